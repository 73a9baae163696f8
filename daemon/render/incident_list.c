#include "render/incident_list.h"

#include "base/clock.h"
#include "render/incident.h"

#include <inttypes.h>

void json_put_incident_list(json_t *object, const struct incident_list *list)
{
    json_t *rows = json_put_array(object, "incidents");
    for (size_t i = 0; i < list->count; i++)
        json_push(rows, json_incident(&list->items[i], list->dashboard_url));
    json_put(object, "total", json_count(list->total));
}

enum tone incident_tone(const struct incident *incident)
{
    static const enum tone tones[] = { [SEVERITY_INFO] = TONE_PLAIN,
                                       [SEVERITY_WARNING] = TONE_WARNING,
                                       [SEVERITY_CRITICAL] = TONE_BAD };
    return incident->state == INCIDENT_OPEN ? tones[incident->severity] : TONE_DIM;
}

const char *incident_state_phrase(const struct incident *incident, struct arena *arena)
{
    if (incident->merged_into)
        return arena_printf(arena, "merged into %" PRId64, incident->merged_into);
    if (incident->state != INCIDENT_OPEN)
        return incident_state_names[incident->state];
    return arena_printf(arena, "open%s%s", incident->acked ? ", acked" : "",
                        incident->silenced ? ", silenced" : "");
}

void incident_list_print(const struct incident_list *list, struct terminal *terminal)
{
    if (list->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "No incidents.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|SEVERITY|STATE|BEGAN|LASTED>|SUMMARY");
    for (size_t i = 0; i < list->count; i++) {
        const struct incident *incident = &list->items[i];
        table_cell(table, TONE_PLAIN, "%" PRId64, incident->id);
        table_cell(table, incident_tone(incident), "%s", severity_names[incident->severity]);
        table_text(table, incident_state_phrase(incident, terminal->arena));
        table_text(table, incident->began_us ? time_local(incident->began_us).text : "");
        table_text(table, incident->resolved_us
                              ? duration_label(incident->resolved_us - incident->began_us).text
                              : "");
        table_text(table, incident->summary);
    }
    table_print(table);
    if (list->total > list->count)
        terminal_print(terminal, TONE_DIM, "%zu more left out; raise --limit.\n",
                       list->total - list->count);
}
