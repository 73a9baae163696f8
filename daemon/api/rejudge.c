/* rejudge: judges the stored samples afresh. */
#include "api/api.h"
#include "base/memory.h"
#include "cycle/judge.h"
#include "render/json.h"
#include "store/incidents.h"

#include <inttypes.h>

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    int64_t since_us = arg_number(call, "since", 0), open = 0, ended = 0;
    struct incident *incidents;
    size_t count;
    if (rejudge_stored(call->store, call->config, since_us, call->now_us, err) < 0 ||
        store_judged_incidents(call->store, since_us, call->arena, &incidents, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        open += incidents[i].state == INCIDENT_OPEN;
        ended += incidents[i].resolved_us >= MAX(since_us, 1) &&
                 incidents[i].state != INCIDENT_DISMISSED;
    }
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN,
                       "Judged afresh. Incidents: %" PRId64 " open, %" PRId64
                       " ended. See `plumbline incidents --all`.\n",
                       open, ended);
        return 0;
    }
    json_put(json, "open", json_integer(open));
    json_put(json, "ended", json_integer(ended));
    return 0;
}

static const struct param params[] = {
    { "since", PARAM_TIME, 0, "T", "Leave incidents that ended before this as they are" },
    { 0 },
};

const struct command command_rejudge = {
    .name = "rejudge",
    .summary = "Judge the stored samples afresh",
    .details = "Run it after importing older samples, undoing an import, or changing a "
               "sensitivity. Incidents that are found again keep their ids, acks and accepts. "
               "No alert is sent for a fault that is over.",
    .params = params,
    .flags = COMMAND_WRITES,
    .answer = answer,
};
