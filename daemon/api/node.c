/* node: one node beside its group, in its measures, facts and error counters. */
#include "api/api.h"
#include "query/portrait.h"
#include "render/standing.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct node_portrait portrait;
    if (node_portrait_at(&survey, arg_text(call, "name"), arg_number(call, "time", call->now_us),
                         &portrait, err) < 0)
        return -1;
    if (call->terminal)
        portrait_print(&portrait, call->terminal);
    else
        json_put_portrait(json, &portrait);
    return 0;
}

static const struct param params[] = {
    { "name", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "NAME", "the node" },
    { "time", PARAM_TIME, 0, "TIME", "as it stood then (default: now)" },
    { 0 },
};

const struct command command_node = {
    .name = "node",
    .summary = "Show one node beside its group",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
