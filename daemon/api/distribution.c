/* distribution: one measure's histogram, in which a second hump and rare wild runs show. */
#include "api/api.h"
#include "query/spreads.h"
#include "render/spread.h"

static int run(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct spread spread;
    if (spread_of(&survey, &filter, &spread, err) < 0)
        return -1;
    if (call->terminal)
        distribution_print(&spread, call->terminal);
    else
        json_put_distribution(json, &spread);
    return 0;
}

static const struct param params[] = { MEASURE_PARAM(PARAM_REQUIRED), { 0 } };

const struct command command_distribution = {
    .name = "distribution",
    .summary = "Give the histogram of one measure",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer = run,
};
