/* incidents: the list, or one in full. */
#include "api/incidents.h"
#include "api/api.h"
#include "api/bundle.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "cycle/judge.h"
#include "query/names.h"
#include "render/evidence.h"
#include "render/incident.h"
#include "render/json.h"
#include "store/health.h"
#include "store/incidents.h"
#include "store/silences.h"
#include <inttypes.h>
#include <string.h>

enum { MAX_REASON_BYTES = 1000, NODES_LENGTH = 300 };

const char *arg_reason(const struct call *call, struct pl_error *err)
{
    const char *reason = arg_text(call, "reason");
    if (reason && strlen(reason) > MAX_REASON_BYTES) {
        pl_error_set(err, PL_BAD_INPUT, "a reason may have %d bytes, and this one has %zu",
                     MAX_REASON_BYTES, strlen(reason));
        return NULL;
    }
    return reason ? trim(arena_strdup(call->arena, reason)) : "";
}

int incidents_reword(const struct call *call, struct pl_error *err)
{
    return call->door == DOOR_CLI ? reword_stored(call->store, call->config, call->now_us, err) : 0;
}

json_t *incident_in_full(const struct call *call, struct incident *incident, struct pl_error *err)
{
    const char *url;
    struct timeline timeline;
    if (store_dashboard_url(call->store, call->config, call->arena, &url, err) < 0 ||
        store_silences_apply(call->store, call->now_us, incident, 1, err) < 0 ||
        store_timeline(call->store, incident->id, call->arena, &timeline, err) < 0)
        return NULL;

    json_t *object = json_incident(incident, url);
    json_t *evidence = json_loads(incident->evidence, 0, NULL);
    json_put(object, "evidence", evidence ? evidence : json_null());
    json_t *entries = json_put_array(object, "timeline");
    for (size_t i = 0; i < timeline.count; i++) {
        const struct timeline_entry *entry = &timeline.entries[i];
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

static int answer_one(struct call *call, json_t *answer, struct pl_error *err)
{
    struct incident incident;
    if (store_incident(call->store, arg_number(call, "id", 0), call->arena, &incident, err) < 0)
        return -1;
    json_t *object = incident_in_full(call, &incident, err);
    if (!object)
        return -1;
    json_push(json_put_array(answer, "incidents"), object);
    if (!arg_given(call, "bundle"))
        return 0;
    json_put(answer, "bundle", json_text(arg_text(call, "bundle")));
    return bundle_write(call, &incident, object, arg_text(call, "bundle"), err);
}

/* ---- The list */

static int rank(const struct incident *incident)
{
    if (incident->state == INCIDENT_OPEN)
        return 2 + (int)incident->severity;
    return incident->state == INCIDENT_SUSPECT;
}

static int compare_incidents(const void *left, const void *right)
{
    const struct incident *a = left, *b = right;
    return rank(a) != rank(b) ? COMPARE(rank(b), rank(a)) : COMPARE(b->id, a->id);
}

/* `nodes` is a set of names, or empty for all. A fault of the whole cluster affects every node. */
static bool is_wanted(const struct call *call, const struct map *nodes,
                      const struct incident *incident)
{
    if (incident->began_us > arg_number(call, "until", INT64_MAX) ||
        (incident->resolved_us && incident->resolved_us < arg_number(call, "since", 0)) ||
        (!incident->confirmed_us && incident->state == INCIDENT_RESOLVED))
        return false;
    for (size_t i = 0; i < incident->nodes.count; i++)
        if (map_find_name(nodes, incident->nodes.items[i]))
            return true;
    return map_count(nodes) == 0 || (incident->nodes.count == 0 && !incident->watch);
}

static size_t keep_wanted(const struct call *call, const struct strings *names,
                          struct incident *incidents, size_t count)
{
    struct map *nodes = map_of_names(names);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (is_wanted(call, nodes, &incidents[i]))
            incidents[kept++] = incidents[i];
    map_destroy(nodes);
    return kept;
}

static int answer_list(struct call *call, json_t *answer, struct pl_error *err)
{
    int64_t limit = arg_number(call, "limit", INT64_MAX);
    if (arg_given(call, "bundle"))
        return pl_refuse(err, "a bundle is of one incident: give its id");
    if (limit < 1)
        return pl_refuse(err, "the limit must be at least 1");
    unsigned states = 1U << INCIDENT_OPEN;
    if (arg_flag(call, "all"))
        states |= 1U << INCIDENT_RESOLVED | 1U << INCIDENT_ACCEPTED;
    if (arg_flag(call, "suspects"))
        states |= 1U << INCIDENT_SUSPECT;

    struct incident *incidents;
    size_t count;
    const char *url;
    struct strings nodes = arg_list(call, "nodes");
    if (names_require_node(call->store, call->arena, &nodes, err) < 0 ||
        store_incidents(call->store, states, call->arena, &incidents, &count, err) < 0 ||
        store_silences_apply(call->store, call->now_us, incidents, count, err) < 0 ||
        store_dashboard_url(call->store, call->config, call->arena, &url, err) < 0)
        return -1;
    count = keep_wanted(call, &nodes, incidents, count);
    array_sort(incidents, count, sizeof *incidents, compare_incidents);
    json_t *list = json_put_array(answer, "incidents");
    for (size_t i = 0; i < count && (int64_t)i < limit; i++)
        json_push(list, json_incident(&incidents[i], url));
    return 0;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    return arg_given(call, "id") ? answer_one(call, answer, err) : answer_list(call, answer, err);
}

/* ---- For people */

static enum tone tone_of(const json_t *incident)
{
    const char *severity = json_get_text(incident, "severity");
    if (!same(json_get_text(incident, "state"), "open"))
        return TONE_DIM;
    if (same(severity, "info"))
        return TONE_PLAIN;
    return same(severity, "critical") ? TONE_BAD : TONE_WARNING;
}

static const char *standing_of(const json_t *incident, struct arena *arena)
{
    int64_t wider = json_get_integer(incident, "merged_into");
    if (wider)
        return arena_printf(arena, "merged into %" PRId64, wider);
    const char *state = json_get_text(incident, "state");
    if (!same(state, "open"))
        return state;
    return arena_printf(arena, "open%s%s", json_get_flag(incident, "acked") ? ", acked" : "",
                        json_get_flag(incident, "silenced") ? ", silenced" : "");
}

static void print_list(const json_t *incidents, struct terminal *terminal)
{
    if (json_array_size(incidents) == 0) {
        terminal_print(terminal, TONE_PLAIN, "No incidents.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|SEVERITY|STATE|BEGAN|SUMMARY");
    size_t i;
    const json_t *incident;
    json_array_foreach (incidents, i, incident) {
        int64_t began_us = json_get_time(incident, "began");
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(incident, "id"));
        table_cell(table, tone_of(incident), "%s", json_get_text(incident, "severity"));
        table_text(table, standing_of(incident, terminal->arena));
        table_text(table, began_us ? time_local(began_us).text : "");
        table_text(table, json_get_text(incident, "summary"));
    }
    table_print(table);
}

static void print_field(struct terminal *terminal, const char *label, const char *text)
{
    if (is_empty(text))
        return;
    terminal_print(terminal, TONE_DIM, "%-11s", label);
    terminal_print(terminal, TONE_PLAIN, "%s\n", printable(text, false, terminal->arena));
}

static void print_fields(const json_t *incident, struct terminal *terminal)
{
    static const struct setting times[] = { { "last_good", "Last good" },
                                            { "began", "Began" },
                                            { "confirmed", "Confirmed" },
                                            { "worsened", "Got worse" },
                                            { "resolved", "Ended" } };
    struct arena *arena = terminal->arena;
    struct strings nodes = json_get_strings(incident, "nodes", arena);
    print_field(terminal, "Culprit",
                arena_printf(arena, "%s %s", json_get_text(incident, "scope"),
                             json_get_text(incident, "culprit")));
    if (nodes.count > 0)
        print_field(terminal, "Nodes", hostlist_fold(&nodes, NODES_LENGTH, arena));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (json_get_time(incident, times[i].name))
            print_field(terminal, times[i].value,
                        time_local(json_get_time(incident, times[i].name)).text);
    print_field(terminal, "Dashboard", json_get_text(incident, "url"));
}

static void print_causes(const json_t *causes, struct terminal *terminal)
{
    if (json_array_size(causes) == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nWhat changed, likeliest cause first\n");
    struct table *table = table_create(terminal, "WHEN|AFFECTED>|OTHERS>|CHANGE");
    size_t i;
    const json_t *cause;
    json_array_foreach (causes, i, cause) {
        int64_t time_us = json_get_time(cause, "time");
        table_text(table, time_us ? time_local(time_us).text : "");
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(cause, "affected_with"));
        table_cell(table, TONE_PLAIN, "%" PRId64 " of %" PRId64,
                   json_get_integer(cause, "others_with"), json_get_integer(cause, "others"));
        table_text(table, cause_phrase(cause, terminal->arena));
    }
    table_print(table);
}

static void print_timeline(const json_t *timeline, const char *summary, struct terminal *terminal)
{
    if (json_array_size(timeline) == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nTimeline\n");
    struct table *table = table_create(terminal, "WHEN|EVENT|WHO|NOTE");
    size_t i;
    const json_t *entry;
    json_array_foreach (timeline, i, entry) {
        const char *text = json_get_text(entry, "text");
        table_text(table, time_local(json_get_time(entry, "time")).text);
        table_text(table, json_get_text(entry, "event"));
        table_text(table, json_get_text(entry, "who"));
        table_text(table, same(text, summary) ? "" : text);
    }
    table_print(table);
}

void incident_print(const json_t *incident, struct terminal *terminal)
{
    const char *summary = json_get_text(incident, "summary");
    terminal_print(terminal, tone_of(incident), "Incident %" PRId64 ": %s, %s, %s\n",
                   json_get_integer(incident, "id"), json_get_text(incident, "severity"),
                   json_get_text(incident, "kind"), standing_of(incident, terminal->arena));
    terminal_paragraph(terminal, 0, summary);
    terminal_print(terminal, TONE_PLAIN, "\n");
    print_fields(incident, terminal);
    evidence_print(json_object_get(incident, "evidence"), terminal);
    print_causes(json_object_get(incident, "causes"), terminal);
    print_timeline(json_object_get(incident, "timeline"), summary, terminal);

    struct strings next = json_get_strings(incident, "next", terminal->arena);
    if (next.count > 0)
        terminal_print(terminal, TONE_STRONG, "\nNext\n");
    for (size_t i = 0; i < next.count; i++)
        terminal_print(terminal, TONE_PLAIN, "  %s\n",
                       printable(next.items[i], false, terminal->arena));
}

static void print(const json_t *answer, struct terminal *terminal)
{
    const json_t *incidents = json_object_get(answer, "incidents");
    const json_t *first = json_array_get(incidents, 0);
    if (json_object_get(answer, "bundle"))
        terminal_print(terminal, TONE_PLAIN, "Wrote %s\n", json_get_text(answer, "bundle"));
    else if (json_object_get(first, "timeline"))
        incident_print(first, terminal);
    else
        print_list(incidents, terminal);
}

static const struct param params[] = {
    INCIDENT_PARAM(0),
    { "all", PARAM_FLAG, 0, NULL, "All that were ever confirmed" },
    { "suspects", PARAM_FLAG, 0, NULL, "Also findings that await confirmation" },
    { "nodes", PARAM_NODES, 0, "LIST", "Only those that affect any of these nodes" },
    { "since", PARAM_TIME, 0, "T", "Only those that lasted until this time or later" },
    { "until", PARAM_TIME, 0, "T", "Only those that had begun by this time" },
    { "limit", PARAM_INTEGER, 0, "N", "At most this many" },
    { "bundle", PARAM_TEXT, PARAM_LOCAL, "FILE", "Write an archive for a vendor's ticket" },
    { 0 },
};

const struct command command_incidents = {
    .name = "incidents",
    .summary = "List open incidents, or show one with its evidence",
    .details = "A bundle is a gzipped tar file (or a plain one, if FILE ends in .tar) with the "
               "summary, samples, facts, counters, raw output and a script that repeats the "
               "measurement with no daemon. It runs plumbline-probe or the check's own program, "
               "and names the nearest OSU benchmark where there is one.",
    .params = params,
    .flags = COMMAND_GET,
    .run = run,
    .print = print,
};
