#include "store/redate.h"
#include "base/memory.h"
#include "store/findings.h"
#include "store/measures.h"
#include "store/sample_sql.h"

static const char sql_jump_add[] = "INSERT INTO clock_jumps (from_us, to_us) VALUES (:from, :to)";
static const char sql_jumps[] = "SELECT from_us, to_us"
                                " FROM clock_jumps"
                                " WHERE to_us >= :since AND to_us > from_us"
                                " ORDER BY to_us";

int store_jump_add(struct store *store, const struct jump *jump, struct pl_error *err)
{
    struct query *query = store_query(store, sql_jump_add);
    query_bind_int(query, ":from", jump->from_us);
    query_bind_int(query, ":to", jump->to_us);
    return query_run(query, err);
}

int store_jumps(struct store *store, int64_t since_us, struct arena *arena, struct jump **jumps,
                size_t *count, struct pl_error *err)
{
    *jumps = NULL;
    *count = 0;
    struct query *query = query_with(store, sql_jumps, ":since", since_us);
    while (query_row(query))
        *arena_push(arena, *jumps, *count) =
            (struct jump){ query_int(query, 0), query_int(query, 1) };
    return query_end(query, err);
}

/* ---- Moving */

#define MOVE_IF(table, column, condition)                                             \
    ("UPDATE OR REPLACE " table " SET " column " = " column " - :shift WHERE " column \
     " >= :since" condition)
#define MOVE(table, column) MOVE_IF(table, column, "")
#define MOVE_OF_FINAL_JOBS(column) MOVE_IF("jobs", column, " AND finished IS NOT NULL")

/* Every column that holds a reading of our own clock. */
static const char *const sql_moves[] = {
    MOVE("clock_jumps", "from_us"),
    MOVE("clock_jumps", "to_us"),
    MOVE("topologies", "time_us"),
    MOVE("cables", "since_us"),
    MOVE("cables", "until_us"),
    MOVE("link_states", "time_us"),
    MOVE("link_states", "before_us"),
    MOVE("routes", "time_us"),
    MOVE("link_errors", "time_us"),
    MOVE("link_errors", "before_us"),
    MOVE("fabric_changes", "time_us"),
    MOVE("defects", "last_good_us"),
    MOVE("defects", "since_us"),
    MOVE("defects", "until_us"),
    MOVE("dumps", "time_us"),
    MOVE("fabric_sources", "seen_us"),
    MOVE("clearances", "time_us"),
    MOVE("former_names", "until_us"),
    MOVE_OF_FINAL_JOBS("planned"),
    MOVE_OF_FINAL_JOBS("submitted"),
    MOVE_OF_FINAL_JOBS("started"),
    MOVE_OF_FINAL_JOBS("ended"),
    MOVE_OF_FINAL_JOBS("overdue"),
    MOVE("jobs", "finished"),
    MOVE("runs", "started"),
    MOVE("requests", "time"),
    MOVE("requests", "deadline"),
    MOVE("requests", "ended"),
    MOVE("retry_keys", "time"),
    MOVE("visits", "tried"),
    MOVE("visits", "measured"),
    MOVE("visits", "changed"),
    MOVE("arrivals", "time"),
    MOVE("imports", "time_us"),
    MOVE_IF("facts", "time_us", " AND import = 0"),
    MOVE_IF("facts", "seen_us", " AND import = 0"),
    MOVE("counters", "time_us"),
    MOVE("node_reports", "time_us"),
    MOVE("marks", "time"),
    MOVE("wishes", "time"),
    MOVE("crossings", "time"),
    MOVE("incidents", "last_good"),
    MOVE("incidents", "began"),
    MOVE("incidents", "confirmed"),
    MOVE("incidents", "worsened"),
    MOVE("incidents", "resolved"),
    MOVE("incidents", "judged"),
    MOVE("incident_causes", "time"),
    MOVE("events", "time"),
    MOVE("deliveries", "time"),
    ("UPDATE silences SET since = since - :shift, until = until - :shift WHERE since >= :since"),
    MOVE("silences", "cleared"),
    MOVE("troubles", "since"),
    MOVE("measures", "first_us"),
    MOVE("measures", "last_us"),
    ("UPDATE import_spans SET first_day = min(first_day, (:since - :shift) / 86400000000)"
     " WHERE last_day >= :since / 86400000000"),
};

struct move {
    struct store *store;
    int64_t since_us, shift_us, now_us;

    /* One day of one measure. */
    struct arena *arena;
    struct sample_row *rows;
    size_t count;
};

static int keep_row(void *context, const struct sample_row *row, struct pl_error *err)
{
    (void)err;
    struct move *move = context;
    struct sample_row *kept = arena_push(move->arena, move->rows, move->count);
    int64_t time_us = row->sample.time_us;
    *kept = *row;
    kept->run_name = arena_strdup(move->arena, row->run_name);
    if (time_us >= move->since_us && (!row->import || time_us > move->now_us))
        kept->sample.time_us -= move->shift_us;
    return 0;
}

static int put_back(struct move *move, struct pl_error *err)
{
    struct sample_row *rows = move->rows;
    sample_rows_sort(rows, move->count);
    for (size_t first = 0, end = 0; first < move->count; first = end) {
        int64_t measure = rows[first].sample.measure, day = day_of(rows[first].sample.time_us);
        int64_t earliest_us = INT64_MAX, latest_us = 0;
        for (; end < move->count && day_of(rows[end].sample.time_us) == day; end++) {
            earliest_us = MIN(earliest_us, rows[end].sample.time_us);
            latest_us = MAX(latest_us, rows[end].sample.time_us);
        }
        if (store_rows_restore(move->store, rows + first, end - first, err) < 0 ||
            store_rollups_outdate(move->store, measure, day, err) < 0 ||
            store_measure_extend(move->store, measure, earliest_us, latest_us, err) < 0)
            return -1;
    }
    return 0;
}

static int move_day(struct move move, int64_t measure, int64_t day, struct pl_error *err)
{
    move.arena = arena_create();
    bool failed = store_day_rows(move.store, measure, day, keep_row, &move, err) < 0 ||
                  store_day_remove(move.store, measure, day, err) < 0 ||
                  store_rollups_outdate(move.store, measure, day, err) < 0 ||
                  put_back(&move, err) < 0;
    arena_destroy(move.arena);
    return failed ? -1 : 0;
}

/* Oldest first, so that no sample lands on a day that is still to be moved. */
static int move_measure(const struct move *move, int64_t measure, struct pl_error *err)
{
    for (int64_t day = day_of(move->since_us);; day++) {
        if (store_seek_day(move->store, measure, &day, err) < 0)
            return -1;
        if (day == NO_DAY)
            return 0;
        if (move_day(*move, measure, day, err) < 0)
            return -1;
    }
}

int store_redate(struct store *store, int64_t since_us, int64_t shift_us, int64_t now_us,
                 struct pl_error *err)
{
    for (size_t i = 0; i < COUNT_OF(sql_moves); i++) {
        struct query *query = store_query(store, sql_moves[i]);
        query_bind_int(query, ":since", since_us);
        query_bind_int(query, ":shift", shift_us);
        if (query_run(query, err) < 0)
            return -1;
    }
    if (store_findings_redate(store, since_us, shift_us, err) < 0)
        return -1;
    struct move move = { store, since_us, shift_us, now_us, .arena = NULL };
    struct arena *arena = arena_create();
    struct measure_span *spans;
    size_t count;
    int result = store_measure_spans(store, arena, &spans, &count, err);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = move_measure(&move, spans[i].measure, err);
    arena_destroy(arena);
    return result;
}
