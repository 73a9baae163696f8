#include "notify/message.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/incident.h"
#include "render/json.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CULPRIT_LENGTH = 60,
    PHRASE_LENGTH = 120,
    NODES_LENGTH = 200,
    LINE_LENGTH = 1500,
    DIGEST_LINES = 10,
    NEXT_LINES = 3,
};

void message_add(struct message *message, struct notice notice)
{
    if (!message->arena)
        message->arena = arena_create();
    json_incident_link(notice.json, message->dashboard_url);
    notice.incident = told_incident_decode(notice.json, message->arena);
    notice.heard =
        notice.previous ? told_incident_decode(notice.previous, message->arena) : notice.incident;
    *array_push(message->notices, message->count) = notice;
}

void message_free(struct message *message)
{
    for (size_t i = 0; i < message->count; i++) {
        json_decref(message->notices[i].json);
        json_decref(message->notices[i].previous);
    }
    free(message->notices);
    arena_destroy(message->arena);
    *message = (struct message){ 0 };
}

/* Good news last, and bad news by its severity. */
static int urgency(const struct notice *notice)
{
    return notice->event == EVENT_RESOLVED ? 0 : 1 + (int)notice->incident.severity;
}

const struct notice *message_lead(const struct message *message)
{
    const struct notice *lead = message->notices;
    for (size_t i = 1; i < message->count; i++)
        if (urgency(&message->notices[i]) > urgency(lead))
            lead = &message->notices[i];
    return lead;
}

static json_t *notice_json(const struct notice *notice)
{
    return json_pack("{s:I, s:s, s:O}", "event_id", (json_int_t)notice->event_id, "event",
                     incident_event_names[notice->event], "incident", notice->json);
}

json_t *message_json(const struct message *message)
{
    json_t *object = notice_json(message_lead(message));
    if (message->count > 1) {
        json_t *digest = json_put_array(object, "digest");
        for (size_t i = 0; i < message->count; i++)
            json_push(digest, notice_json(&message->notices[i]));
    }
    return object;
}

/* ---- Words */

/* On one line, and cut at a character's edge. */
static const char *clip(const char *text, size_t max_length, struct arena *arena)
{
    const char *line = printable(text, false, arena);
    if (strlen(line) <= max_length)
        return line;
    while (max_length > 0 && (line[max_length] & 0xc0) == 0x80)
        max_length--;
    return arena_printf(arena, "%.*s...", (int)max_length, line);
}

static void add_line(struct text *body, const char *label, const char *text, struct arena *arena)
{
    if (!is_empty(text))
        text_printf(body, "%s%s\n", label, clip(text, LINE_LENGTH, arena));
}

static const char *culprit_of(const struct told_incident *incident, struct arena *arena)
{
    if (strlen(incident->culprit) > CULPRIT_LENGTH &&
        same(incident->culprit, hostlist_compress(&incident->nodes, arena)))
        return arena_printf(arena, "%zu nodes", incident->nodes.count);
    return clip(incident->culprit, CULPRIT_LENGTH, arena);
}

/* "pairs 8 B latency +15%", or the summary where there is no such figure. */
static const char *symptom_of(const struct told_incident *incident, struct arena *arena)
{
    const struct measure *measure = &incident->measure;
    if (isnan(incident->change) || is_empty(measure->metric))
        return incident->summary;
    return arena_printf(arena, "%s %s %s", measure->check, measure_quantity(measure, arena),
                        change_label(incident->change).text);
}

static const char *verdict_of(const struct notice *notice, struct arena *arena)
{
    const struct told_incident *incident = &notice->incident;
    if (incident->merged_into)
        return "MERGED";
    char *word =
        arena_strdup(arena, notice->event == EVENT_RESOLVED ? incident_state_names[incident->state]
                                                            : severity_names[incident->severity]);
    for (char *c = word; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return notice->event == EVENT_UPDATED ? arena_printf(arena, "%s (update)", word) : word;
}

const char *notice_headline(const struct notice *notice, struct arena *arena)
{
    const struct told_incident *incident = &notice->incident;
    struct text line = { 0 };
    text_printf(&line, "%s %s: %s", verdict_of(notice, arena), culprit_of(incident, arena),
                clip(symptom_of(incident, arena), PHRASE_LENGTH, arena));
    if (*incident->cause && notice->event != EVENT_RESOLVED)
        text_printf(&line, "; likely cause: %s", clip(incident->cause, PHRASE_LENGTH, arena));
    return text_finish(&line, arena);
}

static void add_nodes(struct text *body, const struct message *message, struct arena *arena)
{
    struct map *seen = map_create(sizeof(bool));
    struct strings nodes = { 0 };
    for (size_t i = 0; i < message->count; i++) {
        struct strings names = message->notices[i].incident.nodes;
        for (size_t n = 0; n < names.count; n++) {
            bool *is_listed = map_slot_name(seen, names.items[n]);
            if (!*is_listed)
                strings_add(&nodes, arena, names.items[n]);
            *is_listed = true;
        }
    }
    map_destroy(seen);
    if (nodes.count > 1)
        add_line(body, arena_printf(arena, "Nodes (%zu): ", nodes.count),
                 hostlist_fold(&nodes, NODES_LENGTH, arena), arena);
}

static void add_notice_body(struct text *body, const struct message *message, struct arena *arena)
{
    const struct notice *notice = message->notices;
    const struct told_incident *incident = &notice->incident;
    int64_t id = incident->id, wider = incident->merged_into;
    bool is_over = notice->event == EVENT_RESOLVED;
    add_line(body, is_over && id ? "Was: " : "", incident->summary, arena);
    if (wider)
        text_printf(body, "It is now part of incident %" PRId64 ".\n", wider);
    add_nodes(body, message, arena);
    add_line(body, "", incident->url, arena);
    if (is_over)
        return;
    for (size_t i = 0; i < MIN(incident->next.count, NEXT_LINES); i++)
        add_line(body, "Next: ", incident->next.items[i], arena);
    if (id)
        text_printf(body, "Details: plumbline incidents %" PRId64 "\n", id);
}

static void add_digest_body(struct text *body, const struct message *message, struct arena *arena)
{
    size_t listed = 0;
    for (int level = 1 + SEVERITY_CRITICAL; level >= 0; level--) {
        for (size_t i = 0; i < message->count && listed < DIGEST_LINES; i++) {
            if (urgency(&message->notices[i]) == level) {
                add_line(body, "- ", notice_headline(&message->notices[i], arena), arena);
                listed++;
            }
        }
    }
    if (listed < message->count)
        text_printf(body, "... and %zu more\n", message->count - listed);
    add_nodes(body, message, arena);
    add_line(body, "", message->dashboard_url, arena);
    text_add(body, "Next: plumbline incidents\n");
}

const char *message_headline(const struct message *message, struct arena *arena)
{
    if (message->count == 1)
        return notice_headline(message->notices, arena);
    size_t counts[COUNT_OF(incident_event_names)] = { 0 };
    for (size_t i = 0; i < message->count; i++)
        counts[message->notices[i].event]++;
    struct strings parts = { 0 };
    for (size_t event = EVENT_OPENED; event < COUNT_OF(counts); event++)
        if (counts[event])
            strings_add(&parts, arena,
                        arena_printf(arena, "%zu incident%s %s", counts[event],
                                     plural(counts[event]), incident_event_names[event]));
    return arena_printf(arena, "%s, among them %s", strings_join(&parts, ", ", arena),
                        notice_headline(message_lead(message), arena));
}

const char *message_body(const struct message *message, struct arena *arena)
{
    struct text body = { 0 };
    if (message->count == 1)
        add_notice_body(&body, message, arena);
    else
        add_digest_body(&body, message, arena);
    return text_finish(&body, arena);
}
