/* incident_detail.h - one incident with all that happened to it. */
#pragma once
#include "model/incident.h"

/* A line of an incident's timeline. */
struct timeline_entry {
    int64_t id, time_us;
    /* opened, updated or resolved; or an action: acked, accepted, drained or undrained */
    const char *event;
    const char *who;  /* "" for plumbline itself */
    const char *text; /* the summary at the time, or the reason for an action */
    bool is_told;     /* it went to the outbox, which imported samples never cause */
};

struct timeline {
    struct timeline_entry *entries; /* oldest first */
    size_t count;
};

struct incident_detail {
    struct incident incident;
    struct timeline timeline;
    const char *dashboard_url; /* NULL for no link */
};
