#include "store/runs.h"
#include "base/memory.h"
#include "store/query.h"
#include <inttypes.h>
#include <string.h>

static const char sql_add_run[] =
    "INSERT INTO runs (job, check_name, stack, variant, nodes, ranks, started, duration,\n"
    "                  exit_status, outcome, fault, reason)\n"
    "VALUES (:job, :check, :stack, :variant, :nodes, :ranks, :started, :duration,\n"
    "        :exit_status, :outcome, :fault, :reason)";

static const char sql_add_output[] = "INSERT INTO run_outputs (run, stdout, stderr)\n"
                                     "VALUES (:run, :out, :err)";

/* Failed launches and good ones each have this much, so that neither pushes out the other. */
enum { MAX_OUTPUT_BYTES = 32 << 20, RUNS_BETWEEN_TRIMS = 64 };

/* Output is stored as blobs, whose length SQLite knows without reading them. The limit keeps the
 * transaction short where an older version has left far more. */
static const char sql_trim_outputs[] =
    "DELETE FROM run_outputs WHERE run IN (\n"
    "    SELECT run\n"
    "    FROM (SELECT run, sum(bytes) OVER (PARTITION BY is_ok ORDER BY run DESC) AS bytes_since\n"
    "          FROM (SELECT run, outcome = 'ok' AS is_ok, length(stdout) + length(stderr) AS "
    "bytes\n"
    "                FROM run_outputs CROSS JOIN runs ON id = run LIMIT -1))\n"
    "    WHERE bytes_since > :bytes\n"
    "    ORDER BY run LIMIT 1000)";

static void bind_output(struct query *query, const char *name, const char *output)
{
    query_bind_blob(query, name, output, output ? strlen(output) : 0);
}

static int add_output(struct store *store, const struct run *run, struct pl_error *err)
{
    struct query *query = query_with(store, sql_add_output, ":run", run->id);
    bind_output(query, ":out", run->out);
    bind_output(query, ":err", run->err);
    if (query_run(query, err) < 0)
        return -1;
    if (run->id % RUNS_BETWEEN_TRIMS != 0)
        return 0;
    query = query_with(store, sql_trim_outputs, ":bytes", MAX_OUTPUT_BYTES);
    return query_run(query, err);
}

int store_run_add(struct store *store, struct run *run, struct pl_error *err)
{
    struct query *query = store_query(store, sql_add_run);
    query_bind_int(query, ":job", run->job);
    query_bind_name(query, ":check", run->check);
    query_bind_name(query, ":stack", run->stack);
    query_bind_name(query, ":variant", run->variant);
    query_bind_name(query, ":nodes", run->nodes);
    query_bind_int(query, ":ranks", run->ranks);
    query_bind_int(query, ":started", run->started_us);
    query_bind_int(query, ":duration", run->duration_us);
    query_bind_int(query, ":exit_status", run->exit_status);
    query_bind_text(query, ":outcome", outcome_names[run->outcome]);
    query_bind_text(query, ":fault", fault_names[run->fault]);
    query_bind_name(query, ":reason", run->reason);
    if (query_insert(query, &run->id, err) < 0)
        return -1;
    return add_output(store, run, err);
}

#define SELECT_RUNS                                                                               \
    "SELECT id, job, check_name, stack, variant, nodes, ranks, started, duration, exit_status,\n" \
    "       outcome, fault, reason, ifnull(stdout, ''), ifnull(stderr, '')\n"                     \
    "FROM runs LEFT JOIN run_outputs ON :with_output AND run = id\n"

static const char sql_run[] = SELECT_RUNS "WHERE id = :id";
static const char sql_runs_of_job[] = SELECT_RUNS "WHERE job = :id ORDER BY id";

static int read_runs(struct query *query, int64_t id, enum run_detail detail, struct arena *arena,
                     struct runs *runs, struct pl_error *err)
{
    *runs = (struct runs){ 0 };
    query_bind_int(query, ":id", id);
    query_bind_int(query, ":with_output", detail == WITH_OUTPUT);
    while (query_row(query))
        *arena_push(arena, runs->items, runs->count) = (struct run){
            .id = query_int(query, 0),
            .job = query_int(query, 1),
            .check = query_copy(query, 2, arena),
            .stack = query_copy(query, 3, arena),
            .variant = query_copy(query, 4, arena),
            .nodes = query_copy(query, 5, arena),
            .ranks = (int)query_int(query, 6),
            .started_us = query_int(query, 7),
            .duration_us = query_int(query, 8),
            .exit_status = (int)query_int(query, 9),
            .outcome = query_enum(query, 10, outcome_names, COUNT_OF(outcome_names)),
            .fault = query_enum(query, 11, fault_names, COUNT_OF(fault_names)),
            .reason = query_copy(query, 12, arena),
            .out = query_copy(query, 13, arena),
            .err = query_copy(query, 14, arena),
        };
    return query_end(query, err);
}

int store_run(struct store *store, int64_t id, enum run_detail detail, struct arena *arena,
              struct run *run, struct pl_error *err)
{
    struct runs runs;
    if (read_runs(store_query(store, sql_run), id, detail, arena, &runs, err) < 0)
        return -1;
    if (runs.count == 0)
        return pl_missing(err, "there is no run %" PRId64, id);
    *run = runs.items[0];
    return 0;
}

int store_runs_of_job(struct store *store, int64_t job, enum run_detail detail, struct arena *arena,
                      struct runs *runs, struct pl_error *err)
{
    return read_runs(store_query(store, sql_runs_of_job), job, detail, arena, runs, err);
}

static const char sql_outcomes[] = "SELECT outcome, count(*) FROM runs\n"
                                   "WHERE job = :job\n"
                                   "GROUP BY outcome";

int store_run_outcomes(struct store *store, int64_t job, int64_t counts[5], struct pl_error *err)
{
    memset(counts, 0, COUNT_OF(outcome_names) * sizeof *counts);
    struct query *query = query_with(store, sql_outcomes, ":job", job);
    while (query_row(query))
        counts[query_enum(query, 0, outcome_names, COUNT_OF(outcome_names))] = query_int(query, 1);
    return query_end(query, err);
}

bool store_refused_data(struct store *store)
{
    switch (sqlite3_errcode(store_sqlite(store)) & 0xff) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_NOMEM:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_CORRUPT:
    case SQLITE_INTERRUPT:
        return false;
    default:
        return true;
    }
}
