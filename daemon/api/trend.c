/* trend: how measures moved over time, as summaries of equal periods or as single samples. */

#include "query/trend.h"
#include "api/api.h"
#include "render/trend.h"

static int answer(struct call *call, struct text *json, struct pl_error *err)
{
    int64_t max_points = arg_number(call, "points", 0);
    if (arg_given(call, "points") && (max_points < 2 || max_points > MAX_TREND_POINTS))
        return pl_refuse(err, "--points must be from 2 to %d", MAX_TREND_POINTS);
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct trend trend;
    if (trend_of(&survey, &filter, max_points, arg_flag(call, "apart"), &trend, err) < 0)
        return -1;
    if (call->terminal)
        trend_print(&trend, call->terminal);
    else
        text_add_trend_json(json, &trend);
    return 0;
}

static const struct param params[] = {
    CHECK_PARAM(PARAM_POSITIONAL),
    { "points", PARAM_INTEGER, 0, "N", "at most this many points in each series" },
    { "apart", PARAM_FLAG, 0, NULL, "with --nodes and --points: keep groups and paths apart" },
    MEASURE_PARAM(0),
    { 0 },
};

const struct command command_trend = {
    .name = "trend",
    .summary = "Show how measures have moved over time",
    .details = "Shows the median and spread of each group on each class of path. With --nodes, "
               "lists every sample that those "
               "nodes took part in, unless --points asks for a summary.",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer_as_text = answer,
};
