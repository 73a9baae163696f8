/* delivery.h - one event on its way to one channel. */
#pragma once
#include "model/incident.h"

/* What a channel has been told of an incident. */
struct heard {
    bool is_open;
    enum severity severity;
    int update_count;
    int64_t time_us; /* of the latest message */
};

enum delivery_fate { FATE_HOLD, FATE_SKIP, FATE_SEND };

struct delivery {
    int64_t event_id, incident;
    enum incident_event event;
    enum severity severity;
    int64_t queued_us;
    bool acked, silenced;
    bool is_moot; /* the incident has closed, and no later event tells of that */
    struct heard heard;

    enum delivery_fate fate; /* this and the next are for triage to decide */
    enum incident_event sent_as;
};

/* All that waits for one channel, and what it was sent of late. */
struct backlog {
    struct delivery *items; /* by incident, and then in order */
    size_t count;
    int64_t recent_events, recent_messages;
    bool awaits_drains; /* plumbline may be about to drain the node of a new incident */
};
