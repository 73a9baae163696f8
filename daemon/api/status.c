/* status: the verdict in a line, and the figures behind it. */
#include "query/status.h"
#include "api/api.h"
#include "cycle/coverage.h"
#include "render/json.h"
#include "render/status.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct coverage coverage;
    struct status status;
    if (cycle_coverage(call->store, call->config, call->now_us, &coverage, err) < 0 ||
        query_status(&survey, &coverage, arg_number(call, "since", 0), &status, err) < 0)
        return -1;

    const char *line = NULL;
    call->exit_status = status.health != HEALTH_OK && status.health != HEALTH_UNKNOWN;
    if (arg_flag(call, "nagios")) {
        call->exit_status = status_nagios_code(&status);
        line = status_nagios_line(&status, call->arena);
    }
    if (!call->terminal) {
        json_put_status(json, &status, call->arena);
        if (line)
            json_put(json, "nagios", json_text(line));
    } else if (line) {
        terminal_print(call->terminal, TONE_PLAIN, "%s\n", line);
    } else {
        status_print(&status, call->terminal);
    }
    return 0;
}

static const struct param params[] = {
    { "nagios", PARAM_FLAG, 0, NULL, "print one line and exit as a monitoring plugin does" },
    { "since", PARAM_TIME, 0, "TIME", "count the node-hours from then on (default: 1d)" },
    { 0 },
};

const struct command command_status = {
    .name = "status",
    .summary = "Show health, coverage and the budget used",
    .details = "Exits 1 if a warning or critical incident is open, a node in service is stale, or "
               "the daemon has stopped.",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
