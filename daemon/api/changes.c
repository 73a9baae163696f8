/* changes: marks and changed facts, newest first. */

#include "render/changes.h"
#include "api/api.h"
#include "query/change_log.h"

enum { DEFAULT_LIMIT = 200, MAX_LIMIT = 10000 };

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    size_t limit;
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct change_log log;
    if (arg_limit(call, DEFAULT_LIMIT, MAX_LIMIT, &limit, err) < 0 ||
        survey_narrow_nodes(&survey, &filter, err) < 0 ||
        change_log_read(&survey, &filter, limit, &log, err) < 0)
        return -1;
    if (call->terminal)
        changes_print(&log, "raise --limit", call->terminal);
    else
        json_put_change_log(json, &log, call->arena);
    return 0;
}

static const struct param params[] = {
    { "limit", PARAM_INTEGER, 0, "N", "at most this many rows (default: 200)" },
    { 0 },
};

const struct command command_changes = {
    .name = "changes",
    .summary = "List marks and changed facts",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer = answer,
};
