/* repack.c - moves samples out of format 1, which had a row for each. */
#include "base/memory.h"
#include "store/connection.h"
#include "store/sample_sql.h"
#include <stdlib.h>

/* A step ends after so many samples, or days of a measure. */
enum { SAMPLES_PER_STEP = 50000, DAYS_PER_STEP = 2000 };

static const char sql_first_day[] =
    "SELECT measure, day, subject, second, serial, micro, peer, path, outcome, import, run,"
    "       median, min, p99, max"
    " FROM samples"
    " WHERE (measure, day) = (SELECT measure, day FROM samples ORDER BY measure, day LIMIT 1)"
    " ORDER BY subject, second, serial"
    " LIMIT :limit";

static const char sql_remove[] = "DELETE FROM samples"
                                 " WHERE measure = :measure AND day = :day"
                                 "   AND (subject, second, serial) <= (:subject, :second, :serial)";

static const char sql_remove_peers[] =
    "DELETE FROM sample_peers WHERE measure = :measure AND day = :day";

static struct sample_row read_row(struct query *query, struct arena *arena)
{
    int64_t second = query_int(query, 1) * 86400 + query_int(query, 3);
    const char *run_name = query_copy(query, 10, arena);
    return (struct sample_row){
        .sample = { .time_us = second * SECOND_US + query_int(query, 5),
                    .measure = query_int(query, 0),
                    .subject = query_int(query, 2),
                    .peer = query_int(query, 6),
                    .path = (enum path)query_int(query, 7),
                    .outcome = (enum outcome)query_int(query, 8),
                    .values = { query_real(query, 11), query_real(query, 12), query_real(query, 13),
                                query_real(query, 14) } },
        .import = query_int(query, 9),
        .run_name = run_name ? run_name : "",
    };
}

static int move_rows(struct store *store, struct sample_row *rows, size_t count,
                     int64_t last_serial, struct pl_error *err)
{
    const struct sample last = rows[count - 1].sample;
    struct query *query = query_on_day(store, sql_remove, last.measure, day_of(last.time_us));
    query_bind_int(query, ":subject", last.subject);
    query_bind_int(query, ":second", last.time_us % DAY_US / SECOND_US);
    query_bind_int(query, ":serial", last_serial);
    if (query_run(query, err) < 0 ||
        query_run(query_on_day(store, sql_remove_peers, last.measure, day_of(last.time_us)), err) <
            0)
        return -1;
    sample_rows_sort(rows, count);
    return store_rows_restore(store, rows, count, err);
}

/* Returns how many it moved, or -1. */
static int move_first_day(struct store *store, int limit, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct sample_row *rows = NULL;
    size_t count = 0;
    int64_t last_serial = 0;
    struct query *query = query_with(store, sql_first_day, ":limit", limit);
    while (query_row(query)) {
        *array_push(rows, count) = read_row(query, arena);
        last_serial = query_int(query, 4);
    }
    bool failed =
        query_end(query, err) < 0 || (count && move_rows(store, rows, count, last_serial, err) < 0);
    free(rows);
    arena_destroy(arena);
    return failed ? -1 : (int)count;
}

int store_repack_some(struct store *store, struct pl_error *err)
{
    int moved = 0;
    for (int days = 0; days < DAYS_PER_STEP && moved < SAMPLES_PER_STEP; days++) {
        int count = move_first_day(store, SAMPLES_PER_STEP, err);
        if (count <= 0)
            return count < 0 ? -1 : moved;
        moved += count;
    }
    return moved;
}
