/* ack and accept: an admin's word on an open incident. */
#include "api/incidents.h"
#include "api/retry.h"
#include "query/incidents.h"
#include "render/actions.h"
#include "render/incident_detail.h"
#include "store/incidents.h"
#include <inttypes.h>

static int accept_incident(const struct call *call, struct incident *incident, struct pl_error *err)
{
    if (incident->watch)
        return pl_refuse(err,
                         "incident %" PRId64 " is plumbline's own, and has no level to accept; "
                         "it resolves once its cause is mended",
                         incident->id);
    incident->state = INCIDENT_ACCEPTED;
    incident->resolved_us = call->now_us;
    return store_incident_save(call->store, incident, EVENT_RESOLVED, true, call->now_us, err);
}

struct word {
    bool accepts;
    const char *reason;
};

/* Reads the incident under the write lock, so that the judge cannot close it in between. */
static int record(const struct call *call, void *context, int64_t *id, struct pl_error *err)
{
    const struct word *word = context;
    struct incident incident;
    *id = arg_number(call, "id", 0);
    if (store_incident(call->store, *id, call->arena, &incident, err) < 0)
        return -1;
    if (incident.state != INCIDENT_OPEN)
        return pl_refuse(err, "incident %" PRId64 " is not open: its state is %s", *id,
                         incident_state_names[incident.state]);
    struct timeline_entry action = { .time_us = call->now_us,
                                     .event = word->accepts ? "accepted" : "acked",
                                     .who = call->who,
                                     .text = word->reason };
    if (store_timeline_add(call->store, *id, &action, err) < 0)
        return -1;
    return word->accepts ? accept_incident(call, &incident, err) : 0;
}

static int act(const struct call *call, bool accepts, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct incident_detail detail;
    struct word word = { accepts, arg_reason(call, err) };
    int64_t id;
    if (!word.reason || act_once(call, accepts ? "accept" : "ack", record, &word, &id, err) < 0 ||
        incident_read(&survey, id, &detail, err) < 0)
        return -1;
    if (call->terminal) {
        ack_print(id, accepts, call->terminal);
        return 0;
    }
    return json_put(answer, "incident", json_incident_detail(&detail));
}

static int run_ack(struct call *call, json_t *answer, struct pl_error *err)
{
    return act(call, false, answer, err);
}

static int run_accept(struct call *call, json_t *answer, struct pl_error *err)
{
    return act(call, true, answer, err);
}

static const struct param params[] = {
    INCIDENT_PARAM(PARAM_REQUIRED),
    { "reason", PARAM_TEXT, 0, "TEXT", "Why, for the incident's timeline" },
    RETRY_KEY_PARAM,
    { 0 },
};

const struct command command_ack = {
    .name = "ack",
    .summary = "Say that an incident has been seen",
    .details = "It stays open. Channels hear of it again only if its severity rises, or it ends.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_ack,
};

const struct command command_accept = {
    .name = "accept",
    .summary = "Close an incident, and take its level as the new normal",
    .details = "Channels that heard of it are told that it is resolved.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_accept,
};
