#include "store/imports.h"
#include "base/memory.h"
#include "store/facts.h"
#include "store/rollups.h"
#include "store/sample_sql.h"

static const char sql_unfinished[] = "SELECT id"
                                     " FROM imports"
                                     " WHERE state = 'unfinished' AND source = :source";

static const char sql_insert[] = "INSERT INTO imports (time_us, who, source, state)"
                                 " VALUES (:time, :who, :source, 'unfinished')";

static const char sql_add_span[] =
    "INSERT INTO import_spans (import, measure, first_day, last_day)"
    " VALUES (:import, :measure, :first_day, :last_day)"
    " ON CONFLICT (import, measure) DO UPDATE"
    " SET first_day = min(first_day, :first_day), last_day = max(last_day, :last_day)";

static const char sql_undated_time[] = "SELECT time_us FROM undated_texts WHERE key = :key";

static const char sql_add_undated[] = "INSERT OR IGNORE INTO undated_texts (key, time_us, import)"
                                      " VALUES (:key, :time, :import)";

static const char sql_update[] =
    "UPDATE imports"
    " SET state = :state, samples = samples + :samples, facts = facts + :facts"
    " WHERE id = :import";

static const char sql_is_empty[] = "SELECT samples = 0 AND facts = 0"
                                   " AND NOT EXISTS (SELECT 1 FROM dumps WHERE import = :import)"
                                   " FROM imports"
                                   " WHERE id = :import";

static const char sql_remove_spans[] = "DELETE FROM import_spans WHERE import = :import";
static const char sql_remove_undated[] = "DELETE FROM undated_texts WHERE import = :import";
static const char sql_remove[] = "DELETE FROM imports WHERE id = :import";

static const char sql_imports[] = "SELECT id, time_us, who, source, state, samples, facts"
                                  " FROM imports"
                                  " ORDER BY id";

static const char sql_spans[] = "SELECT measure, first_day, last_day"
                                " FROM import_spans"
                                " WHERE import = :import";

/* A day that is stale again by now has live samples, which have extended the span themselves. */
static const char sql_shrink_measures[] =
    "UPDATE measures"
    " SET first_us = (SELECT first_us FROM rollups WHERE measure = id AND group_name = ''"
    "                 ORDER BY day LIMIT 1),"
    "     last_us = (SELECT last_us FROM rollups WHERE measure = id AND group_name = ''"
    "                ORDER BY day DESC LIMIT 1)"
    " WHERE id IN (SELECT measure FROM import_spans WHERE import = :import)"
    "   AND id NOT IN (SELECT measure FROM stale_rollups)";

struct day_span {
    int64_t measure, first_day, last_day;
};

int store_import_begin(struct store *store, struct import_record *record, struct pl_error *err)
{
    struct query *query = store_query(store, sql_unfinished);
    query_bind_name(query, ":source", record->source);
    if (query_one_int(query, &record->id, err) < 0)
        return -1;
    if (record->id)
        return 0;

    query = store_query(store, sql_insert);
    query_bind_int(query, ":time", record->time_us);
    query_bind_name(query, ":who", record->who);
    query_bind_name(query, ":source", record->source);
    return query_insert(query, &record->id, err);
}

int store_import_span(struct store *store, int64_t id, const struct measure_span *span,
                      struct pl_error *err)
{
    struct query *query = query_with(store, sql_add_span, ":import", id);
    query_bind_int(query, ":measure", span->measure);
    query_bind_int(query, ":first_day", day_of(span->first_us));
    query_bind_int(query, ":last_day", day_of(span->last_us));
    return query_run(query, err);
}

int store_undated_time(struct store *store, const char *key, int64_t *time_us, struct pl_error *err)
{
    struct query *query = store_query(store, sql_undated_time);
    query_bind_text(query, ":key", key);
    return query_one_int(query, time_us, err);
}

int store_undated_add(struct store *store, int64_t id, const char *key, int64_t time_us,
                      struct pl_error *err)
{
    struct query *query = query_with(store, sql_add_undated, ":import", id);
    query_bind_text(query, ":key", key);
    query_bind_int(query, ":time", time_us);
    return query_run(query, err);
}

int store_import_update(struct store *store, int64_t id, enum import_state state, int64_t samples,
                        int64_t facts, struct pl_error *err)
{
    struct query *query = query_with(store, sql_update, ":import", id);
    query_bind_text(query, ":state", import_state_names[state]);
    query_bind_int(query, ":samples", samples);
    query_bind_int(query, ":facts", facts);
    return query_run(query, err);
}

int store_import_finish(struct store *store, int64_t *id, struct pl_error *err)
{
    struct query *query = query_with(store, sql_is_empty, ":import", *id);
    bool added_nothing = query_row(query) && query_int(query, 0);
    if (query_end(query, err) < 0)
        return -1;
    if (!added_nothing)
        return store_import_update(store, *id, IMPORT_DONE, 0, 0, err);
    if (query_run(query_with(store, sql_remove_spans, ":import", *id), err) < 0 ||
        query_run(query_with(store, sql_remove, ":import", *id), err) < 0)
        return -1;
    *id = 0;
    return 0;
}

int store_imports(struct store *store, struct arena *arena, struct import_record **records,
                  size_t *count, struct pl_error *err)
{
    *records = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_imports);
    while (query_row(query)) {
        *arena_push(arena, *records, *count) = (struct import_record){
            .id = query_int(query, 0),
            .time_us = query_int(query, 1),
            .who = query_copy(query, 2, arena),
            .source = query_copy(query, 3, arena),
            .state = query_enum(query, 4, import_state_names, COUNT_OF(import_state_names)),
            .samples = query_int(query, 5),
            .facts = query_int(query, 6),
        };
    }
    return query_end(query, err);
}

static int remove_day(struct store *store, int64_t id, int64_t measure, int64_t day,
                      int64_t *removed, struct pl_error *err)
{
    if (store_day_remove_import(store, measure, day, id, removed, err) < 0)
        return -1;
    return *removed ? store_rollups_outdate(store, measure, day, err) : 0;
}

static int remove_span(struct store *store, int64_t id, const struct day_span *span,
                       int64_t *removed, struct pl_error *err)
{
    for (int64_t day = span->first_day;; day++) {
        if (store_seek_day(store, span->measure, &day, err) < 0)
            return -1;
        if (day > span->last_day)
            return 0;
        int64_t count;
        if (store_begin(store, err) < 0 ||
            store_end(store, remove_day(store, id, span->measure, day, &count, err), err) < 0)
            return -1;
        *removed += count;
    }
}

static int remove_samples(struct store *store, int64_t id, int64_t *removed, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct day_span *spans = NULL;
    size_t count = 0;
    struct query *query = query_with(store, sql_spans, ":import", id);
    while (query_row(query))
        *arena_push(arena, spans, count) =
            (struct day_span){ query_int(query, 0), query_int(query, 1), query_int(query, 2) };
    int result = query_end(query, err);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = remove_span(store, id, &spans[i], removed, err);
    arena_destroy(arena);
    return result;
}

static int mark_undone(struct store *store, int64_t id, struct pl_error *err)
{
    if (query_run(query_with(store, sql_shrink_measures, ":import", id), err) < 0 ||
        query_run(query_with(store, sql_remove_undated, ":import", id), err) < 0 ||
        query_run(query_with(store, sql_remove_spans, ":import", id), err) < 0)
        return -1;
    return store_import_update(store, id, IMPORT_UNDONE, 0, 0, err);
}

int store_import_undo(struct store *store, const struct config *config,
                      struct import_record *record, struct pl_error *err)
{
    int64_t id = record->id;
    record->samples = record->facts = 0;
    if (remove_samples(store, id, &record->samples, err) < 0 ||
        store_facts_remove(store, id, &record->facts, err) < 0 ||
        store_rollups_refresh(store, config, 0, err) < 0 || store_begin(store, err) < 0)
        return -1;
    return store_end(store, mark_undone(store, id, err), err);
}
