/* incidents.h - incidents, and their events, which are both their timeline and the outbox. */
#pragma once
#include "model/incident_detail.h"
#include "store/store.h"

/* Inserts the incident, setting its id, or updates it. An incident that an admin has accepted
 * meanwhile stays accepted, and acks are kept. Any event but EVENT_NONE joins its timeline and,
 * if `tell`, the outbox. */
int store_incident_save(struct store *store, struct incident *incident, enum incident_event event,
                        bool tell, int64_t time_us, struct pl_error *err);

/* Fails with PL_NOT_FOUND if there is none. */
int store_incident(struct store *store, int64_t id, struct arena *arena, struct incident *incident,
                   struct pl_error *err);

/* Those whose state is in `states`, a set of bits 1 << state, oldest first. plumbline's own
 * incidents are among them: see `watch` in struct incident. */
int store_incidents(struct store *store, unsigned states, struct arena *arena,
                    struct incident **incidents, size_t *count, struct pl_error *err);

struct incident_counts {
    int64_t open[3]; /* by severity */
    int64_t suspects;
};

int store_incident_counts(struct store *store, struct incident_counts *counts,
                          struct pl_error *err);

/* plumbline's own that are open. */
int store_own_incidents(struct store *store, struct arena *arena, struct incident **incidents,
                        size_t *count, struct pl_error *err);

/* The judge's that lasted until a time or later, or have a finding that did; oldest first. */
int store_judged_incidents(struct store *store, int64_t since_us, struct arena *arena,
                           struct incident **incidents, size_t *count, struct pl_error *err);

/* 1 if another incident was merged into it, 0 if none, or -1. */
int store_incident_took_over(struct store *store, int64_t id, struct pl_error *err);
/* Removes it, with its timeline. Its id is not used again. */
int store_incident_delete(struct store *store, int64_t id, struct pl_error *err);

int store_timeline(struct store *store, int64_t incident, struct arena *arena,
                   struct timeline *timeline, struct pl_error *err);

/* Records an action, which no channel is told of. The action "acked" is what acks an incident. */
int store_timeline_add(struct store *store, int64_t incident, const struct timeline_entry *action,
                       struct pl_error *err);
