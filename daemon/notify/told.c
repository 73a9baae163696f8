#include "notify/told.h"
#include "render/incident.h"
#include "render/json.h"

static const char *phrase_of(const json_t *stored, struct arena *arena)
{
    struct cause cause = { json_get_text(stored, "fact"), json_get_text(stored, "from"),
                           json_get_text(stored, "to"), .mark = json_get_integer(stored, "mark"),
                           .text = json_get_text(stored, "text") };
    return cause_phrase(&cause, arena);
}

struct told_incident told_incident_decode(const json_t *stored, struct arena *arena)
{
    const json_t *cause = json_array_get(json_object_get(stored, "causes"), 0);
    return (struct told_incident){
        .id = json_get_integer(stored, "id"),
        .merged_into = json_get_integer(stored, "merged_into"),
        .state = json_get_word(stored, "state", incident_state_names),
        .severity = json_get_word(stored, "severity", severity_names),
        .kind = json_get_word(stored, "kind", incident_kind_names),
        .scope = json_get_word(stored, "scope", scope_names),
        .culprit = json_copy_text(stored, "culprit", arena),
        .watch = json_copy_text(stored, "watch", arena),
        .summary = json_copy_text(stored, "summary", arena),
        .url = json_copy_text(stored, "url", arena),
        .cause = cause ? phrase_of(cause, arena) : "",
        .nodes = json_get_strings(stored, "nodes", arena),
        .next = json_get_strings(stored, "next", arena),
        .measure = json_get_measure(stored, arena),
        .change = json_get_number(stored, "change"),
        .confirmed_us = json_get_time(stored, "confirmed"),
    };
}
