/* curves: each measure summarised over one period, to be drawn against size or node count. */
#include "api/api.h"
#include "query/spreads.h"
#include "render/spread.h"

static int run(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct spreads spreads;
    if (spreads_of(&survey, &filter, &spreads, err) < 0)
        return -1;
    if (call->terminal)
        curves_print(&spreads, call->terminal);
    else
        json_put_curves(json, &spreads);
    return 0;
}

static const struct param params[] = { CHECK_PARAM(PARAM_POSITIONAL), MEASURE_PARAM(0), { 0 } };

const struct command command_curves = {
    .name = "curves",
    .summary = "Summarise each measure over one period, by default the latest week",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer = run,
};
