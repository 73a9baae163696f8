/* silence and silences: no alerts about some nodes, for a while. */
#include "action/silences.h"
#include "api/action.h"
#include "base/clock.h"
#include "render/actions.h"
#include "store/silences.h"

#define LONGEST_SILENCE_US (366 * DAY_US)

static int add_silence(const struct call *call, struct silence_list *list, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings nodes = arg_list(call, "nodes");
    int64_t duration_us = arg_number(call, "for", 0);
    if (duration_us <= 0 || duration_us > LONGEST_SILENCE_US)
        return pl_refuse(err, "say how long the silence lasts, up to a year, as in %s4h",
                         call->door == DOOR_CLI ? "--for " : "");
    const char *reason = arg_reason(call, err);
    return reason ? silence_add(&actor, &nodes, duration_us, reason, list, err) : -1;
}

static int clear_silence(const struct call *call, struct silence_list *list, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    list->cleared = arg_number(call, "clear", 0);
    return silence_clear(&actor, list->cleared, err);
}

static int show(const struct call *call, struct silence_list *list, json_t *json,
                struct pl_error *err)
{
    if (store_silences(call->store, call->now_us, call->arena, &list->items, &list->count, err) < 0)
        return -1;
    if (call->terminal)
        silences_print(list, call->terminal);
    else
        json_put_silences(json, list, call->arena);
    return 0;
}

static int list_silences(struct call *call, json_t *json, struct pl_error *err)
{
    return show(call, &(struct silence_list){ 0 }, json, err);
}

static int run(struct call *call, json_t *json, struct pl_error *err)
{
    struct silence_list list = { 0 };
    int adds = arg_given(call, "nodes") + arg_flag(call, "all");
    if (adds + arg_given(call, "clear") + arg_flag(call, "list") != 1)
        return pl_refuse(err, "give one of: a list of nodes, --all, --list, or --clear ID");
    if ((adds && add_silence(call, &list, err) < 0) ||
        (arg_given(call, "clear") && clear_silence(call, &list, err) < 0))
        return -1;
    return show(call, &list, json, err);
}

static const struct param params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL, "LIST", "the nodes" },
    { "all", PARAM_FLAG, 0, NULL, "everything, in place of a list" },
    { "for", PARAM_DURATION, 0, "DURATION", "how long, such as 4h" },
    { "reason", PARAM_TEXT, 0, "TEXT", "why" },
    { "list", PARAM_FLAG, 0, NULL, "list the silences in force" },
    { "clear", PARAM_INTEGER, 0, "ID", "end a silence now" },
    RETRY_KEY_PARAM,
    { 0 },
};

const struct command command_silence = {
    .name = "silence",
    .summary = "Send no alerts about some nodes for a while",
    .details = "An incident is silenced while all of its nodes are. It is still measured and "
               "shown, and if it outlasts the silence it is told then.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run,
};

const struct command command_silences = {
    .name = "silences",
    .summary = "List the silences in force",
    .flags = COMMAND_GET | COMMAND_HTTP_ONLY,
    .answer = list_silences,
};
