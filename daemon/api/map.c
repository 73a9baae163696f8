/* map: every node's distance from what was expected, for one measure at one time. */
#include "api/api.h"
#include "query/portrait.h"
#include "render/standing.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct node_map map;
    if (node_map_at(&survey, arg_number(call, "measure", 0), arg_number(call, "time", call->now_us),
                    &map, err) < 0)
        return -1;
    if (call->terminal)
        node_map_print(&map, call->terminal);
    else
        json_put_node_map(json, &map);
    return 0;
}

static const struct param params[] = {
    MEASURE_PARAM(0),
    { "time", PARAM_TIME, 0, "TIME", "as it stood then (default: now)" },
    { 0 },
};

const struct command command_map = {
    .name = "map",
    .summary = "Give every node's distance from what was expected",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
