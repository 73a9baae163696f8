#include "store/job_pruning.h"
#include "base/memory.h"
#include "store/query.h"

static const char sql_spooled[] = "SELECT id, finished, spool_bytes, folder\n"
                                  "FROM jobs INDEXED BY jobs_in_spool\n"
                                  "WHERE spool_bytes IS NOT NULL\n"
                                  "ORDER BY id DESC";

int store_jobs_spooled(struct store *store, struct arena *arena, struct spooled_job **jobs,
                       size_t *count, struct pl_error *err)
{
    *jobs = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_spooled);
    while (query_row(query))
        *arena_push(arena, *jobs, *count) = (struct spooled_job){
            .id = query_int(query, 0),
            .finished_us = query_int(query, 1),
            .bytes = query_int(query, 2),
            .folder = query_copy(query, 3, arena),
        };
    return query_end(query, err);
}

static const char *const sql_unspool[] = {
    "UPDATE jobs SET spool_bytes = NULL, excluded_nodes = '' WHERE id = :job",
    "DELETE FROM job_texts WHERE job = :job",
    ("DELETE FROM run_outputs\n"
     "WHERE run IN (SELECT id FROM runs WHERE job = :job AND outcome = 'ok')"),
};

int store_job_unspool(struct store *store, int64_t id, struct pl_error *err)
{
    return store_run_each(store, sql_unspool, COUNT_OF(sql_unspool), ":job", id, err);
}

static const char sql_trim_outputs[] = "DELETE FROM run_outputs WHERE run IN (\n"
                                       "    SELECT run FROM run_outputs\n"
                                       "    CROSS JOIN runs ON runs.id = run\n"
                                       "    CROSS JOIN jobs ON jobs.id = runs.job\n"
                                       "    WHERE spool_bytes IS NULL\n"
                                       "    ORDER BY run DESC LIMIT -1 OFFSET :keep)";

int store_run_outputs_trim(struct store *store, int64_t keep, struct pl_error *err)
{
    return query_run(query_with(store, sql_trim_outputs, ":keep", keep), err);
}

#define OLD_JOBS                                                              \
    "(SELECT id FROM jobs WHERE finished < :before AND spool_bytes IS NULL\n" \
    " ORDER BY finished, id LIMIT 200)"

static const char *const sql_forget[] = {
    ("DELETE FROM run_outputs WHERE run IN (SELECT id FROM runs WHERE job IN " OLD_JOBS ")"),
    ("DELETE FROM runs WHERE job IN " OLD_JOBS),
    ("DELETE FROM job_tasks WHERE job IN " OLD_JOBS),
    ("DELETE FROM jobs WHERE id IN " OLD_JOBS),
};

int store_jobs_forget(struct store *store, int64_t before_us, struct pl_error *err)
{
    return store_run_each(store, sql_forget, COUNT_OF(sql_forget), ":before", before_us, err);
}
