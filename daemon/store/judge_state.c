#include "store/judge_state.h"

#include "base/memory.h"
#include "store/query.h"

static const char sql_page[] = "SELECT value FROM judge_state WHERE key = :key";
static const char sql_page_put[] = "INSERT INTO judge_state (key, value) VALUES (:key, :value)"
                                   " ON CONFLICT (key) DO UPDATE SET value = excluded.value"
                                   " WHERE value != excluded.value";
static const char sql_pages_clear[] = "DELETE FROM judge_state";

static const char sql_stamp[] =
    "SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'runs'),"
    "       (SELECT total(id + samples + facts) FROM imports WHERE state = 'done'),"
    "       (SELECT total(id) FROM marks) + 1000003 * (SELECT total(id) FROM nodes WHERE retired)"
    "       + 1009 * (SELECT total(value) FROM notes WHERE key = 'nodes.renames')"
    "       + 7919 * (SELECT count(*) FROM clearances) + 104729 * graph,"
    "       facts, hardware + defects"
    " FROM fact_stamps, fabric_stamps";

static const char sql_job_of_run[] = "SELECT job FROM runs WHERE id = :run";

static const char sql_last_told[] = "SELECT event"
                                    " FROM events"
                                    " WHERE incident = :incident AND told IS NOT NULL"
                                    "   AND event IN ('opened', 'updated', 'resolved')"
                                    " ORDER BY id DESC LIMIT 1";

int store_page(struct store *store, struct arena *arena, struct page *page, struct pl_error *err)
{
    struct query *query = store_query(store, sql_page);
    query_bind_text(query, ":key", page->key);
    if (query_row(query)) {
        const void *bytes = query_blob(query, 0, &page->size);
        page->bytes = arena_copy(arena, bytes, 1, page->size);
    }
    return query_end(query, err);
}

int store_page_put(struct store *store, const struct page *page, struct pl_error *err)
{
    struct query *query = store_query(store, sql_page_put);
    query_bind_text(query, ":key", page->key);
    query_bind_blob(query, ":value", page->bytes, page->size);
    return query_run(query, err);
}

int store_pages_clear(struct store *store, struct pl_error *err)
{
    return query_run(store_query(store, sql_pages_clear), err);
}

int store_judge_stamp(struct store *store, struct judge_stamp *stamp, struct pl_error *err)
{
    struct query *query = store_query(store, sql_stamp);
    if (query_row(query))
        *stamp =
            (struct judge_stamp){ query_int(query, 0), query_int(query, 1), query_int(query, 2),
                                  query_int(query, 3), query_int(query, 4) };
    return query_end(query, err);
}

int store_job_of_run(struct store *store, int64_t run, int64_t *job, struct pl_error *err)
{
    return query_one_int(query_with(store, sql_job_of_run, ":run", run), job, err);
}

int store_last_told(struct store *store, int64_t incident, enum incident_event *event,
                    struct pl_error *err)
{
    struct query *query = query_with(store, sql_last_told, ":incident", incident);
    *event = query_row(query)
                 ? query_enum(query, 0, incident_event_names, COUNT_OF(incident_event_names))
                 : EVENT_NONE;
    return query_end(query, err);
}
