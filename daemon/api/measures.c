/* measures: all that has been measured. */

#include "api/api.h"
#include "query/headlines.h"
#include "render/measure_list.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct measure_list list;
    if (measures_list(&survey, &filter, &list, err) < 0)
        return -1;
    if (call->terminal)
        measure_list_print(&list, call->terminal);
    else
        json_put_measure_list(json, &list);
    return 0;
}

static const struct param params[] = { CHECK_PARAM(PARAM_POSITIONAL), MEASURE_PARAM(0), { 0 } };

const struct command command_measures = {
    .name = "measures",
    .summary = "List all that has been measured",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer = answer,
};
