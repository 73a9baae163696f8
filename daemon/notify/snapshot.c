#include "notify/snapshot.h"
#include "base/memory.h"
#include "render/incident.h"
#include "render/json.h"

#define WORD_AT(stored, key, names) \
    MAX(word_index(names, COUNT_OF(names), json_get_text(stored, key)), 0)

static const char *text_at(const json_t *stored, const char *key, struct arena *arena)
{
    return arena_strdup(arena, json_get_text(stored, key));
}

struct snapshot snapshot_decode(const json_t *stored, struct arena *arena)
{
    const json_t *cause = json_array_get(json_object_get(stored, "causes"), 0);
    const json_t *bytes = json_object_get(stored, "bytes");
    return (struct snapshot){
        .id = json_get_integer(stored, "id"),
        .merged_into = json_get_integer(stored, "merged_into"),
        .state = WORD_AT(stored, "state", incident_state_names),
        .severity = WORD_AT(stored, "severity", severity_names),
        .kind = WORD_AT(stored, "kind", incident_kind_names),
        .scope = WORD_AT(stored, "scope", scope_names),
        .culprit = text_at(stored, "culprit", arena),
        .watch = text_at(stored, "watch", arena),
        .summary = text_at(stored, "summary", arena),
        .url = text_at(stored, "url", arena),
        .cause = cause ? cause_phrase(cause, arena) : "",
        .nodes = json_get_strings(stored, "nodes", arena),
        .next = json_get_strings(stored, "next", arena),
        .measure = { .check = text_at(stored, "check", arena),
                     .metric = text_at(stored, "metric", arena),
                     .bytes = json_is_integer(bytes) ? json_integer_value(bytes) : NO_BYTES },
        .change = json_get_number(stored, "change"),
        .confirmed_us = json_get_time(stored, "confirmed"),
    };
}
