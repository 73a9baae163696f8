#include "store/overview.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/incident.h"
#include "store/planning.h"
#include "store/query.h"
#include <jansson.h>

static const char sql_jobs[] = "SELECT sum(state != 'running'), sum(state = 'running')"
                               " FROM jobs"
                               " WHERE finished IS NULL";

static const char sql_counts[] = "SELECT severity, sum(state = 'open'), sum(state = 'suspect')"
                                 " FROM incidents"
                                 " WHERE state IN ('open', 'suspect')"
                                 " GROUP BY severity";

static const char sql_worst[] = "SELECT id, summary"
                                " FROM incidents"
                                " WHERE state = 'open' AND severity != 'info'"
                                " ORDER BY severity = 'critical' DESC, id DESC"
                                " LIMIT :limit";

int store_overview(struct store *store, struct arena *arena, struct overview *overview,
                   struct pl_error *err)
{
    *overview = (struct overview){ 0 };
    struct query *query = store_query(store, sql_jobs);
    if (query_row(query)) {
        overview->queued_jobs = query_int(query, 0);
        overview->running_jobs = query_int(query, 1);
    }
    if (query_end(query, err) < 0)
        return -1;

    query = store_query(store, sql_counts);
    while (query_row(query)) {
        int severity = query_enum(query, 0, severity_names, COUNT_OF(severity_names));
        overview->open[severity] = query_int(query, 1);
        overview->suspects += query_int(query, 2);
    }
    if (query_end(query, err) < 0)
        return -1;

    query = store_query(store, sql_worst);
    query_bind_int(query, ":limit", COUNT_OF(overview->worst));
    for (; query_row(query); overview->worst_count++) {
        overview->worst[overview->worst_count].id = query_int(query, 0);
        overview->worst[overview->worst_count].summary = query_copy(query, 1, arena);
    }
    return query_end(query, err);
}

static const char *member(const json_t *note, const char *key, struct arena *arena)
{
    const char *text = json_string_value(json_object_get(note, key));
    return text ? arena_strdup(arena, text) : "";
}

int store_pause(struct store *store, struct arena *arena, struct pause *pause, struct pl_error *err)
{
    const char *text;
    *pause = (struct pause){ 0 };
    if (store_note_get(store, NOTE_PAUSE, arena, &text, err) < 0)
        return -1;
    if (!text)
        return 0;
    json_t *note = json_loads(text, 0, NULL);
    pause->who = member(note, "who", arena);
    pause->reason = member(note, "reason", arena);
    int result = time_parse_iso(member(note, "time", arena), &pause->since_us, err);
    json_decref(note);
    return result;
}
