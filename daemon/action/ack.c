#include "action/ack.h"
#include "store/incidents.h"
#include <inttypes.h>

static int accept_incident(const struct actor *actor, struct incident *incident,
                           struct pl_error *err)
{
    if (incident->watch)
        return pl_refuse(err,
                         "incident %" PRId64 " is plumbline's own, and has no level to accept; "
                         "it resolves once its cause is mended",
                         incident->id);
    incident->state = INCIDENT_ACCEPTED;
    incident->resolved_us = actor->now_us;
    return store_incident_save(actor->store, incident, EVENT_RESOLVED, true, actor->now_us, err);
}

struct ack {
    int64_t incident;
    bool accepts;
    const char *reason;
};

/* Reads the incident under the write lock, so that the judge cannot close it in between. */
static int record(const struct actor *actor, void *context, int64_t *id, struct pl_error *err)
{
    const struct ack *ack = context;
    struct incident incident;
    *id = ack->incident;
    if (store_incident(actor->store, *id, actor->arena, &incident, err) < 0)
        return -1;
    if (incident.state != INCIDENT_OPEN)
        return pl_refuse(err, "incident %" PRId64 " is not open: its state is %s", *id,
                         incident_state_names[incident.state]);
    struct timeline_entry action = { .time_us = actor->now_us,
                                     .event = ack->accepts ? "accepted" : "acked",
                                     .who = actor->who,
                                     .text = ack->reason };
    if (store_timeline_add(actor->store, *id, &action, err) < 0)
        return -1;
    return ack->accepts ? accept_incident(actor, &incident, err) : 0;
}

int incident_ack(const struct actor *actor, int64_t *id, bool accepts, const char *reason,
                 struct pl_error *err)
{
    struct ack ack = { *id, accepts, reason };
    return act_once(actor, accepts ? "accept" : "ack", record, &ack, id, err);
}
