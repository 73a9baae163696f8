#include "render/incident_detail.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/evidence.h"
#include "render/incident.h"
#include "render/incident_list.h"

#include <inttypes.h>

enum { LONGEST_HOSTLIST = 300 };

json_t *json_incident_detail(const struct incident_detail *detail)
{
    json_t *object = json_incident(&detail->incident, detail->dashboard_url);
    json_t *evidence = json_loads(detail->incident.evidence, 0, NULL);
    json_put(object, "evidence", evidence ? evidence : json_null());
    json_t *entries = json_put_array(object, "timeline");
    for (size_t i = 0; i < detail->timeline.count; i++) {
        const struct timeline_entry *entry = &detail->timeline.entries[i];
        json_t *line = json_object();
        json_put(line, "id", json_id(entry->id));
        json_put(line, "time", json_time(entry->time_us));
        json_put(line, "event", json_text(entry->event));
        json_put(line, "who", json_text(entry->who));
        json_put(line, "text", json_text(entry->text));
        json_push(entries, line);
    }
    return object;
}

static void print_fields(const struct incident_detail *detail, struct terminal *terminal)
{
    const struct incident *incident = &detail->incident;
    const struct {
        const char *label;
        int64_t time_us;
    } times[] = { { "Last good", incident->last_good_us },
                  { "Began", incident->began_us },
                  { "Confirmed", incident->confirmed_us },
                  { "Got worse", incident->worsened_us },
                  { "Ended", incident->resolved_us } };
    struct arena *arena = terminal->arena;
    terminal_field(terminal, INCIDENT_LABEL_WIDTH, "Culprit",
                   arena_printf(arena, "%s %s", scope_names[incident->scope], incident->culprit));
    if (incident->nodes.count > 0)
        terminal_field(terminal, INCIDENT_LABEL_WIDTH, "Nodes",
                       hostlist_fold(&incident->nodes, LONGEST_HOSTLIST, arena));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (times[i].time_us)
            terminal_field(terminal, INCIDENT_LABEL_WIDTH, times[i].label,
                           time_local(times[i].time_us).text);
    if (detail->dashboard_url)
        terminal_field(terminal, INCIDENT_LABEL_WIDTH, "Dashboard",
                       arena_printf(arena, INCIDENT_URL, detail->dashboard_url, incident->id));
}

static void print_causes(const struct incident *incident, struct terminal *terminal)
{
    if (incident->cause_count == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nWhat changed, likeliest cause first\n");
    struct table *table = table_create(terminal, "WHEN|AFFECTED>|OTHERS>|CHANGE");
    for (size_t i = 0; i < incident->cause_count; i++) {
        const struct cause *cause = &incident->causes[i];
        table_text(table, cause->time_us ? time_local(cause->time_us).text : "");
        table_cell(table, TONE_PLAIN, "%d", cause->affected_with);
        table_cell(table, TONE_PLAIN, "%d of %d", cause->others_with, cause->others);
        table_text(table, cause_phrase(cause, terminal->arena));
    }
    table_print(table);
}

static void print_timeline(const struct incident_detail *detail, struct terminal *terminal)
{
    if (detail->timeline.count == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nTimeline\n");
    struct table *table = table_create(terminal, "WHEN|EVENT|WHO|NOTE");
    for (size_t i = 0; i < detail->timeline.count; i++) {
        const struct timeline_entry *entry = &detail->timeline.entries[i];
        table_text(table, time_local(entry->time_us).text);
        table_text(table, entry->event);
        table_text(table, entry->who);
        table_text(table, same(entry->text, detail->incident.summary) ? "" : entry->text);
    }
    table_print(table);
}

void incident_print(const struct incident_detail *detail, struct terminal *terminal)
{
    const struct incident *incident = &detail->incident;
    terminal_print(terminal, incident_tone(incident), "Incident %" PRId64 ": %s, %s, %s\n",
                   incident->id, severity_names[incident->severity],
                   incident_kind_names[incident->kind],
                   incident_state_phrase(incident, terminal->arena));
    terminal_paragraph(terminal, 0, incident->summary);
    terminal_print(terminal, TONE_PLAIN, "\n");
    print_fields(detail, terminal);
    evidence_print(incident, terminal);
    print_causes(incident, terminal);
    print_timeline(detail, terminal);

    if (incident->next.count > 0)
        terminal_print(terminal, TONE_STRONG, "\nNext\n");
    for (size_t i = 0; i < incident->next.count; i++)
        terminal_print(terminal, TONE_PLAIN, "  %s\n",
                       printable(incident->next.items[i], false, terminal->arena));
}
