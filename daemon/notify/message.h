/* message.h - what a channel is sent, as JSON for programs and as words for people. */
#pragma once
#include "notify/told.h"

struct notice {
    int64_t event_id;
    enum incident_event event;
    json_t *json;     /* the incident, as render/incident.h spells it */
    json_t *previous; /* what the channel last heard of it while it was open, or NULL */

    /* Those two, decoded by message_add. Without a `previous`, they are alike. */
    struct told_incident incident, heard;
};

/* Starts as { 0 }. With more than one notice it is a digest. */
struct message {
    struct notice *notices; /* in order */
    size_t count;
    const char *dashboard_url;
    struct arena *arena; /* made by message_add */
};

/* Takes over the notice's JSON, and links it to the dashboard. */
void message_add(struct message *message, struct notice notice);
void message_free(struct message *message);

/* The notice that matters most, whose event id is also the message's. */
const struct notice *message_lead(const struct message *message);

/* A new object: what a webhook gets. */
json_t *message_json(const struct message *message);

/* Plain text, in which nothing from a node or a user can start a line. The headline is one line
 * without its end; the body is whole lines. */
const char *notice_headline(const struct notice *notice, struct arena *arena);
const char *message_headline(const struct message *message, struct arena *arena);
const char *message_body(const struct message *message, struct arena *arena);
