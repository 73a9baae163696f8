/* rejudge: judges the stored samples afresh. */
#include "action/upkeep.h"
#include "api/action.h"
#include "render/upkeep.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct rejudge_result result;
    if (upkeep_rejudge(&actor, arg_number(call, "since", 0), &result, err) < 0)
        return -1;
    if (call->terminal)
        rejudge_print(&result, call->terminal);
    else
        json_put_rejudge(json, &result);
    return 0;
}

static const struct param params[] = {
    { "since", PARAM_TIME, 0, "TIME", "leave incidents that ended before this as they are" },
    { 0 },
};

const struct command command_rejudge = {
    .name = "rejudge",
    .summary = "Judge the stored samples afresh",
    .details = "Run it after importing older samples, undoing an import, or changing a "
               "sensitivity. Incidents that are found again keep their ids, acks and accepts. "
               "No alert is sent for a fault that is over.",
    .params = params,
    .flags = COMMAND_WRITES,
    .answer = answer,
};
