/* told.h - an incident as it was at an event. The outbox stores it as the JSON that a webhook
 * gets, so that a message can be sent again unchanged, by a later release too. */
#pragma once
#include "model/incident.h"
#include <jansson.h>

/* What messages say of it. */
struct told_incident {
    int64_t id, merged_into;
    enum incident_state state;
    enum severity severity;
    enum incident_kind kind;
    enum scope scope;
    const char *culprit, *watch, *summary, *url; /* these and `cause` are "" if there is none */
    const char *cause;                           /* the likeliest, as a phrase */
    struct strings nodes, next;
    struct measure measure;
    double change;
    int64_t confirmed_us;
};

/* Its strings are in the arena. */
struct told_incident told_incident_decode(const json_t *stored, struct arena *arena);
