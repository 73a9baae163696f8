/* pause and resume: no new jobs, and back again. */
#include "action/pause.h"
#include "api/action.h"
#include "render/actions.h"

static int show(const struct call *call, const struct pause_change *change, json_t *json)
{
    if (call->terminal)
        pause_change_print(change, call->terminal);
    else
        json_put_pause_change(json, change);
    return 0;
}

static int run_pause(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct pause_change change;
    const char *reason = arg_reason(call, err);
    if (!reason || pause_begin(&actor, reason, arg_flag(call, "cancel"), &change, err) < 0)
        return -1;
    return show(call, &change, json);
}

static int run_resume(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct pause_change change;
    return pause_end(&actor, &change, err) < 0 ? -1 : show(call, &change, json);
}

static const struct param pause_params[] = {
    { "cancel", PARAM_FLAG, 0, NULL, "also cancel the jobs that are queued" },
    { "reason", PARAM_TEXT, 0, "TEXT", "for `status` to show" },
    { 0 },
};

const struct command command_pause = {
    .name = "pause",
    .summary = "Start no new jobs",
    .details = "`run`, `verify` and `doctor` still work. A pause outlasts a restart.",
    .params = pause_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_pause,
};

const struct command command_resume = {
    .name = "resume",
    .summary = "End a pause",
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_resume,
};
