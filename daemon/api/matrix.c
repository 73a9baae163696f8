/* matrix: one measure between every two nodes or switches, where a bad node is a cross and a bad
 * switch a band. */
#include "query/matrix.h"
#include "api/api.h"
#include "render/standing.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    filter.until_us = arg_number(call, "time", call->now_us);
    struct pair_matrix matrix;
    if (matrix_of(&survey, &filter, &matrix, err) < 0)
        return -1;
    if (call->terminal)
        matrix_print(&matrix, call->terminal);
    else
        json_put_matrix(json, &matrix);
    return 0;
}

static const struct param params[] = {
    MEASURE_PARAM(0),
    { "time", PARAM_TIME, 0, "TIME", "as it stood then (default: now)" },
    { "since", PARAM_TIME, 0, "TIME", "from this time on (default: the latest week with samples)" },
    { "nodes", PARAM_NODES, 0, "LIST", "only pairs among these nodes" },
    { 0 },
};

const struct command command_matrix = {
    .name = "matrix",
    .summary = "Give one measure between every two nodes or switches",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
