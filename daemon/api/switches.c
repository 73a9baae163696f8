/* switches: the fabric above the nodes, for the dashboard to draw. */
#include "api/api.h"
#include "query/fabric.h"
#include "query/switch_map.h"
#include "render/fabric.h"
#include "render/switch_map.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct switch_map map;
    struct fabric_view view;
    if (fabric_summarise(&survey, arg_number(call, "time", 0), &view, err) < 0 ||
        switch_map_of(&survey, &view, &map, err) < 0)
        return -1;
    json_put_fabric(json, &view, true, call->arena);
    json_put_switch_map(json, &map);
    return 0;
}

static const struct param params[] = {
    { "time", PARAM_TIME, 0, "TIME", "as they stood then (default: now)" },
    { 0 },
};

const struct command command_switches = {
    .name = "switches",
    .summary = "Give the switches, how they are joined, and how many samples crossed each",
    .params = params,
    .flags = COMMAND_GET | COMMAND_HTTP_ONLY,
    .answer = answer,
};
