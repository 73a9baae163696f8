#include "cycle/rulings.h"

#include "base/log.h"
#include "launch/scheduler.h"
#include "render/evidence.h"
#include "render/summary.h"
#include "store/findings.h"
#include "store/incidents.h"
#include "store/judge_state.h"

#include <inttypes.h>

/* An incident that gains nodes one by one is news each time their count passes a power of two. */
static bool has_doubled(size_t before, size_t now)
{
    return now > before && (before ^ now) > before;
}

static bool has_new_cause(const struct incident *old, const struct incident *new)
{
    return new->cause_count > 0 &&
           (old->cause_count == 0 || !same(old->causes[0].fact, new->causes[0].fact) ||
            old->causes[0].mark != new->causes[0].mark);
}

static enum incident_event event_between(const struct incident *old, const struct incident *new)
{
    bool was_open = old && old->state == INCIDENT_OPEN;
    if (new->state != INCIDENT_OPEN)
        return was_open ? EVENT_RESOLVED : EVENT_NONE;
    if (!was_open)
        return EVENT_OPENED;
    bool wider = new->scope > old->scope ||
                 (new->scope == SCOPE_LINK && old->scope != SCOPE_LINK) ||
                 has_doubled(old->nodes.count, new->nodes.count);
    /* The measures of one job show the same turn a moment apart. */
    bool worse = new->severity > old->severity || new->worsened_us > old->worsened_us + HOUR_US;
    return worse || wider || has_new_cause(old, new) ? EVENT_UPDATED : EVENT_NONE;
}

/* An event from imported samples is dated by them. */
static int save(struct store *store, struct incident *incident, enum incident_event event,
                bool tell, int64_t now_us, struct pl_error *err)
{
    int64_t then_us = event == EVENT_OPENED     ? incident->confirmed_us
                      : event == EVENT_RESOLVED ? incident->resolved_us
                                                : incident->judged_us;
    if (store_incident_save(store, incident, event, tell, tell ? now_us : then_us, err) < 0)
        return -1;
    if (tell && event != EVENT_NONE)
        log_info("incident %" PRId64 " %s%s: %s", incident->id, incident_event_names[event],
                 event == EVENT_RESOLVED ? "; it was" : "", incident->summary);
    return 0;
}

struct writing {
    struct store *store;
    const char *undrain;
    int64_t now_us;
    bool is_past;
};

/* Channels hear of an incident once live samples show it, however it was opened. Those that have
 * heard of it also hear of its end. */
static int save_ruling(const struct writing *writing, const struct ruling *ruling,
                       struct incident *incident, struct pl_error *err)
{
    struct store *store = writing->store;
    const struct incident *earlier = ruling->earlier;
    enum incident_event told = EVENT_NONE, event = event_between(earlier, incident);
    if (earlier && store_last_told(store, earlier->id, &told, err) < 0)
        return -1;
    incident->acked = earlier && earlier->acked;
    bool is_known = told == EVENT_OPENED || told == EVENT_UPDATED;
    if (incident->state == INCIDENT_OPEN && !is_known && ruling->is_shown_live)
        return save(store, incident, EVENT_OPENED, true, writing->now_us, err);
    if (incident->state == INCIDENT_RESOLVED && (!earlier || earlier->state == INCIDENT_SUSPECT)) {
        /* It came and went within this pass. */
        struct incident open = *incident;
        open.state = INCIDENT_OPEN;
        open.resolved_us = 0;
        is_known = ruling->live && !writing->is_past;
        if (save(store, &open, EVENT_OPENED, is_known, writing->now_us, err) < 0)
            return -1;
        incident->id = open.id;
        event = EVENT_RESOLVED;
    }
    bool is_news = event == EVENT_RESOLVED || (ruling->live && !writing->is_past);
    return save(store, incident, event, is_known && is_news, writing->now_us, err);
}

/* What was accepted stays as it was said then. */
static int store_ruling(const struct writing *writing, const struct ruling *ruling, int64_t *id,
                        struct arena *arena, struct pl_error *err)
{
    struct incident incident = ruling->incident;
    if (!ruling->earlier || ruling->earlier->state != INCIDENT_ACCEPTED) {
        incident_word(&incident, &ruling->evidence, arena);
        if (incident.state == INCIDENT_OPEN && ruling->earlier && ruling->earlier->drained) {
            incident.drained = ruling->earlier->drained;
            incident_word_drain(&incident, writing->undrain, arena);
        }
        incident.evidence = evidence_json(&ruling->evidence, &incident, arena);
        if (save_ruling(writing, ruling, &incident, err) < 0)
            return -1;
    }
    *id = incident.id;
    for (size_t i = 0; i < ruling->findings.count; i++) {
        ruling->findings.items[i]->incident = incident.id;
        if (store_finding_save(writing->store, ruling->findings.items[i], err) < 0)
            return -1;
    }
    return 0;
}

/* An incident that is no more leaves no trace, unless somebody has heard of it or of one that it
 * took over. */
static int withdraw(const struct writing *writing, struct incident incident, int64_t merged_into,
                    struct pl_error *err)
{
    enum incident_event told;
    int took_over = store_incident_took_over(writing->store, incident.id, err);
    if (took_over < 0 || store_last_told(writing->store, incident.id, &told, err) < 0)
        return -1;
    if (told == EVENT_NONE && !incident.acked && !took_over)
        return store_incident_delete(writing->store, incident.id, err);
    bool was_open = incident.state == INCIDENT_OPEN;
    incident.state = merged_into ? INCIDENT_RESOLVED : INCIDENT_DISMISSED;
    incident.merged_into = merged_into;
    incident.resolved_us = was_open ? writing->now_us : incident.resolved_us;
    return save(writing->store, &incident, was_open ? EVENT_RESOLVED : EVENT_NONE,
                told != EVENT_NONE && told != EVENT_RESOLVED, writing->now_us, err);
}

int rulings_store(struct store *store, const struct config *config, const struct judgment *judgment,
                  int64_t now_us, bool is_past, struct arena *arena, struct pl_error *err)
{
    const struct writing writing = { store, scheduler_of(config)->undrain_by_hand, now_us,
                                     is_past };
    int64_t *ids = arena_new(arena, int64_t, judgment->ruling_count);
    for (size_t i = 0; i < judgment->dropped.count; i++)
        if (store_finding_delete(store, judgment->dropped.items[i]->id, err) < 0)
            return -1;
    for (size_t i = 0; i < judgment->ruling_count; i++)
        if (store_ruling(&writing, &judgment->rulings[i], &ids[i], arena, err) < 0)
            return -1;
    for (size_t i = 0; i < judgment->withdrawal_count; i++) {
        const struct withdrawal *each = &judgment->withdrawals[i];
        if (withdraw(&writing, *each->incident,
                     each->merged_into ? ids[each->merged_into - judgment->rulings] : 0, err) < 0)
            return -1;
    }
    return 0;
}
