#include "store/incidents.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/incident.h"
#include "render/json.h"
#include "store/measures.h"
#include "store/nodes.h"
#include "store/query.h"
#include <inttypes.h>

/* ---- Reading */

#define SELECT_INCIDENTS                                                                           \
    "SELECT id, state, severity, kind, scope, culprit, change, last_good, began, confirmed,"       \
    "       resolved, merged_into, summary, next, evidence, watch,"                                \
    "       EXISTS (SELECT 1 FROM events WHERE incident = incidents.id AND event = 'acked'),"      \
    "       measure, check_name, stack, variant, metric, rail, bytes, node_count, ranks, threads," \
    "       unit, better, judged, worsened,"                                                       \
    "       (SELECT CASE WHEN event = 'drained' AND state = 'open' THEN text END FROM events"      \
    "        WHERE incident = incidents.id AND event IN ('drained', 'resolved')"                   \
    "        ORDER BY events.id DESC LIMIT 1)"                                                     \
    " FROM incidents"

static const char sql_incident[] = SELECT_INCIDENTS " WHERE id = :id";
static const char sql_incidents_in_state[] = SELECT_INCIDENTS " WHERE state = :state";
static const char sql_own_incidents[] =
    SELECT_INCIDENTS " WHERE state = 'open' AND watch IS NOT NULL";
static const char sql_judged_incidents[] = SELECT_INCIDENTS
    " WHERE watch IS NULL"
    "   AND (resolved IS NULL OR resolved >= :since"
    "        OR id IN (SELECT incident FROM findings WHERE closed IS NULL OR closed >= :since))"
    " ORDER BY id";

static const char sql_incident_nodes[] = "SELECT name"
                                         " FROM incident_nodes JOIN nodes ON nodes.id = node"
                                         " WHERE incident = :incident";

static const char sql_incident_causes[] =
    "SELECT fact, old_value, new_value, mark, text, time, affected_with, others_with, others"
    " FROM incident_causes"
    " WHERE incident = :incident"
    " ORDER BY rank";

static struct strings read_commands(const char *stored, struct arena *arena)
{
    struct strings commands = { 0 };
    json_t *list = json_loads(stored, 0, NULL);
    for (size_t i = 0; i < json_array_size(list); i++)
        strings_add(&commands, arena,
                    arena_strdup(arena, json_string_value(json_array_get(list, i))));
    json_decref(list);
    return commands;
}

static void read_incident(struct query *query, struct arena *arena, struct incident *incident)
{
    *incident = (struct incident){
        .id = query_int(query, 0),
        .state = query_enum(query, 1, incident_state_names, COUNT_OF(incident_state_names)),
        .severity = query_enum(query, 2, severity_names, COUNT_OF(severity_names)),
        .kind = query_enum(query, 3, incident_kind_names, COUNT_OF(incident_kind_names)),
        .scope = query_enum(query, 4, scope_names, COUNT_OF(scope_names)),
        .culprit = query_copy(query, 5, arena),
        .change = query_real(query, 6),
        .last_good_us = query_int(query, 7),
        .began_us = query_int(query, 8),
        .confirmed_us = query_int(query, 9),
        .resolved_us = query_int(query, 10),
        .merged_into = query_int(query, 11),
        .summary = query_copy(query, 12, arena),
        .next = read_commands(query_text(query, 13), arena),
        .evidence = query_copy(query, 14, arena),
        .watch = query_copy(query, 15, arena),
        .acked = query_int(query, 16),
        .judged_us = query_int(query, 29),
        .worsened_us = query_int(query, 30),
        .drained = query_copy(query, 31, arena),
        .measure = query_measure(query, 17, arena),
    };
}

static int read_nodes_and_causes(struct store *store, struct arena *arena,
                                 struct incident *incident, struct pl_error *err)
{
    struct query *query = query_with(store, sql_incident_nodes, ":incident", incident->id);
    if (query_strings(query, arena, &incident->nodes, err) < 0)
        return -1;
    hostnames_sort(&incident->nodes);

    query = query_with(store, sql_incident_causes, ":incident", incident->id);
    while (query_row(query))
        *arena_push(arena, incident->causes, incident->cause_count) = (struct cause){
            .fact = query_copy(query, 0, arena),
            .from = query_copy(query, 1, arena),
            .to = query_copy(query, 2, arena),
            .mark = query_int(query, 3),
            .text = query_copy(query, 4, arena),
            .time_us = query_int(query, 5),
            .affected_with = (int)query_int(query, 6),
            .others_with = (int)query_int(query, 7),
            .others = (int)query_int(query, 8),
        };
    return query_end(query, err);
}

int store_incident(struct store *store, int64_t id, struct arena *arena, struct incident *incident,
                   struct pl_error *err)
{
    struct query *query = query_with(store, sql_incident, ":id", id);
    bool found = query_row(query);
    if (found)
        read_incident(query, arena, incident);
    if (query_end(query, err) < 0)
        return -1;
    if (!found)
        return pl_missing(err, "there is no incident %" PRId64, id);
    return read_nodes_and_causes(store, arena, incident, err);
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(((const struct incident *)a)->id, ((const struct incident *)b)->id);
}

/* Adds the query's rows to the list, and ends it. */
static int read_incidents(struct store *store, struct query *query, struct arena *arena,
                          struct incident **incidents, size_t *count, struct pl_error *err)
{
    size_t first = *count;
    while (query_row(query))
        read_incident(query, arena, arena_push(arena, *incidents, *count));
    if (query_end(query, err) < 0)
        return -1;
    for (size_t i = first; i < *count; i++)
        if (read_nodes_and_causes(store, arena, &(*incidents)[i], err) < 0)
            return -1;
    return 0;
}

int store_incidents(struct store *store, unsigned states, struct arena *arena,
                    struct incident **incidents, size_t *count, struct pl_error *err)
{
    *incidents = NULL;
    *count = 0;
    for (size_t state = 0; state < COUNT_OF(incident_state_names); state++) {
        if (!(states & 1U << state))
            continue;
        struct query *query = store_query(store, sql_incidents_in_state);
        query_bind_text(query, ":state", incident_state_names[state]);
        if (read_incidents(store, query, arena, incidents, count, err) < 0)
            return -1;
    }
    array_sort(*incidents, *count, sizeof **incidents, compare_ids);
    return 0;
}

int store_own_incidents(struct store *store, struct arena *arena, struct incident **incidents,
                        size_t *count, struct pl_error *err)
{
    *incidents = NULL;
    *count = 0;
    return read_incidents(store, store_query(store, sql_own_incidents), arena, incidents, count,
                          err);
}

int store_judged_incidents(struct store *store, int64_t since_us, struct arena *arena,
                           struct incident **incidents, size_t *count, struct pl_error *err)
{
    *incidents = NULL;
    *count = 0;
    struct query *query = query_with(store, sql_judged_incidents, ":since", since_us);
    return read_incidents(store, query, arena, incidents, count, err);
}

static const char sql_incident_counts[] = "SELECT state = 'open', severity, count(*)"
                                          " FROM incidents"
                                          " WHERE state IN ('open', 'suspect')"
                                          " GROUP BY state, severity";

int store_incident_counts(struct store *store, struct incident_counts *counts, struct pl_error *err)
{
    *counts = (struct incident_counts){ 0 };
    struct query *query = store_query(store, sql_incident_counts);
    while (query_row(query)) {
        int severity = query_enum(query, 1, severity_names, COUNT_OF(severity_names));
        *(query_int(query, 0) ? &counts->open[severity] : &counts->suspects) += query_int(query, 2);
    }
    return query_end(query, err);
}

/* ---- Writing */

#define INCIDENT_COLUMNS                                                                  \
    "(id, state, severity, kind, scope, culprit, change, last_good, began, confirmed,"    \
    " resolved, merged_into, summary, next, evidence, watch, measure, check_name, stack," \
    " variant, metric, rail, bytes, node_count, ranks, threads, unit, better, judged,"    \
    " worsened)"
#define INCIDENT_VALUES                                                                          \
    "(:id, :state, :severity, :kind, :scope, :culprit, :change, :last_good, :began, :confirmed," \
    " :resolved, :merged_into, :summary, :next, :evidence, :watch, :measure, :check, :stack,"    \
    " :variant, :metric, :rail, :bytes, :node_count, :ranks, :threads, :unit, :better,"          \
    " :judged, :worsened)"

static const char sql_incident_put[] =
    "INSERT INTO incidents " INCIDENT_COLUMNS " VALUES " INCIDENT_VALUES
    " ON CONFLICT (id) DO UPDATE SET " INCIDENT_COLUMNS " = " INCIDENT_VALUES
    " WHERE state != 'accepted'";

static const char sql_took_over[] = "SELECT 1 FROM incidents WHERE merged_into = :incident";
static const char sql_incident_delete[] = "DELETE FROM incidents WHERE id = :incident";
static const char sql_incident_nodes_clear[] =
    "DELETE FROM incident_nodes WHERE incident = :incident";
static const char sql_incident_causes_clear[] =
    "DELETE FROM incident_causes WHERE incident = :incident";
static const char sql_events_clear[] = "DELETE FROM events WHERE incident = :incident";
static const char sql_deliveries_clear[] = "DELETE FROM deliveries WHERE incident = :incident";

static const char sql_incident_node_add[] =
    "INSERT OR IGNORE INTO incident_nodes (incident, node) VALUES (:incident, :node)";

static const char sql_incident_cause_add[] =
    "INSERT INTO incident_causes (incident, rank, fact, old_value, new_value, mark, text, time,"
    "                             affected_with, others_with, others)"
    " VALUES (:incident, :rank, :fact, :from, :to, :mark, :text, :time,"
    "         :affected_with, :others_with, :others)";

static const char sql_event_add[] =
    "INSERT INTO events (incident, time, event, who, text, severity, told)"
    " VALUES (:incident, :time, :event, :who, :text, :severity, :told)";

/* Takes over the value. */
static void bind_json(struct query *query, const char *name, json_t *value)
{
    struct text text = { 0 };
    text_add_json(&text, value);
    query_bind_text(query, name, text_string(&text));
    text_free(&text);
    json_decref(value);
}

static int put_row(struct store *store, const struct incident *incident, struct pl_error *err)
{
    struct query *query = store_query(store, sql_incident_put);
    query_bind_id(query, ":id", incident->id);
    query_bind_text(query, ":state", incident_state_names[incident->state]);
    query_bind_text(query, ":severity", severity_names[incident->severity]);
    query_bind_text(query, ":kind", incident_kind_names[incident->kind]);
    query_bind_text(query, ":scope", scope_names[incident->scope]);
    query_bind_name(query, ":culprit", incident->culprit);
    query_bind_real(query, ":change", incident->change);
    query_bind_id(query, ":last_good", incident->last_good_us);
    query_bind_id(query, ":began", incident->began_us);
    query_bind_id(query, ":confirmed", incident->confirmed_us);
    query_bind_id(query, ":worsened", incident->worsened_us);
    query_bind_id(query, ":resolved", incident->resolved_us);
    query_bind_id(query, ":merged_into", incident->merged_into);
    query_bind_name(query, ":summary", incident->summary);
    bind_json(query, ":next", json_strings(&incident->next));
    query_bind_text(query, ":evidence", incident->evidence);
    query_bind_text(query, ":watch", incident->watch);
    query_bind_id(query, ":judged", incident->judged_us);
    query_bind_id(query, ":measure", incident->measure.id);
    query_bind_measure(query, &incident->measure);
    query_bind_text(query, ":better", better_names[incident->measure.better]);
    return query_run(query, err);
}

static int put_nodes(struct store *store, const struct incident *incident, struct pl_error *err)
{
    if (query_run(query_with(store, sql_incident_nodes_clear, ":incident", incident->id), err) < 0)
        return -1;
    for (size_t i = 0; i < incident->nodes.count; i++) {
        int64_t node;
        if (store_node_intern(store, incident->nodes.items[i], &node, err) < 0)
            return -1;
        struct query *query = store_query(store, sql_incident_node_add);
        query_bind_int(query, ":incident", incident->id);
        query_bind_int(query, ":node", node);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

static int put_causes(struct store *store, const struct incident *incident, struct pl_error *err)
{
    if (query_run(query_with(store, sql_incident_causes_clear, ":incident", incident->id), err) < 0)
        return -1;
    for (size_t i = 0; i < incident->cause_count; i++) {
        const struct cause *cause = &incident->causes[i];
        struct query *query = store_query(store, sql_incident_cause_add);
        query_bind_int(query, ":incident", incident->id);
        query_bind_int(query, ":rank", (int64_t)i);
        query_bind_text(query, ":fact", cause->fact);
        query_bind_text(query, ":from", cause->from);
        query_bind_text(query, ":to", cause->to);
        query_bind_id(query, ":mark", cause->mark);
        query_bind_text(query, ":text", cause->text);
        query_bind_id(query, ":time", cause->time_us);
        query_bind_int(query, ":affected_with", cause->affected_with);
        query_bind_int(query, ":others_with", cause->others_with);
        query_bind_int(query, ":others", cause->others);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

int store_incident_save(struct store *store, struct incident *incident, enum incident_event event,
                        bool tell, int64_t time_us, struct pl_error *err)
{
    if (put_row(store, incident, err) < 0)
        return -1;
    if (sqlite3_changes(store_sqlite(store)) == 0)
        return 0; /* accepted meanwhile, which was its last word */
    if (!incident->id)
        incident->id = sqlite3_last_insert_rowid(store_sqlite(store));
    if (put_nodes(store, incident, err) < 0 || put_causes(store, incident, err) < 0)
        return -1;
    if (event == EVENT_NONE)
        return 0;

    struct query *query = store_query(store, sql_event_add);
    query_bind_int(query, ":incident", incident->id);
    query_bind_int(query, ":time", time_us);
    query_bind_text(query, ":event", incident_event_names[event]);
    query_bind_name(query, ":who", NULL);
    query_bind_name(query, ":text", incident->summary);
    query_bind_text(query, ":severity", severity_names[incident->severity]);
    if (tell)
        bind_json(query, ":told", json_incident(incident, NULL));
    return query_run(query, err);
}

int store_incident_took_over(struct store *store, int64_t id, struct pl_error *err)
{
    return query_has_row(query_with(store, sql_took_over, ":incident", id), err);
}

int store_incident_delete(struct store *store, int64_t id, struct pl_error *err)
{
    static const char *const statements[] = { sql_deliveries_clear, sql_events_clear,
                                              sql_incident_causes_clear, sql_incident_nodes_clear,
                                              sql_incident_delete };
    return store_run_each(store, statements, COUNT_OF(statements), ":incident", id, err);
}

/* ---- The timeline */

static const char sql_timeline[] = "SELECT id, time, event, who, text, told IS NOT NULL"
                                   " FROM events"
                                   " WHERE incident = :incident"
                                   " ORDER BY id";

int store_timeline(struct store *store, int64_t incident, struct arena *arena,
                   struct timeline *timeline, struct pl_error *err)
{
    *timeline = (struct timeline){ 0 };
    struct query *query = query_with(store, sql_timeline, ":incident", incident);
    while (query_row(query))
        *arena_push(arena, timeline->entries, timeline->count) = (struct timeline_entry){
            .id = query_int(query, 0),
            .time_us = query_int(query, 1),
            .event = query_copy(query, 2, arena),
            .who = query_copy(query, 3, arena),
            .text = query_copy(query, 4, arena),
            .is_told = query_int(query, 5),
        };
    return query_end(query, err);
}

int store_timeline_add(struct store *store, int64_t incident, const struct timeline_entry *action,
                       struct pl_error *err)
{
    struct query *query = store_query(store, sql_event_add);
    query_bind_int(query, ":incident", incident);
    query_bind_int(query, ":time", action->time_us);
    query_bind_text(query, ":event", action->event);
    query_bind_name(query, ":who", action->who);
    query_bind_name(query, ":text", action->text);
    return query_run(query, err);
}
