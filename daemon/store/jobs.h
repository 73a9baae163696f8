/* jobs.h - jobs, from planned to final. Their launches are in runs.h.
 * In what is read, a string that does not apply is "", but for `reservation` and `cancelling`. */
#pragma once
#include "model/job.h"
#include "store/store.h"

/* Stores the order as a planned job, with a fresh token. `id` may be NULL. */
int store_job_add(struct store *store, const struct job_order *order, int64_t now_us, int64_t *id,
                  struct pl_error *err);

/* A planned job is cancelled at once, and one that the scheduler has by the next turn of the cycle.
 * What it measured until then is kept. A final job stays as it is. */
int store_job_cancel(struct store *store, int64_t id, const char *reason, int64_t now_us,
                     struct pl_error *err);

/* Stores the state and everything after it in `job`, but for `cancelling`. Returns 1, or 0 if the
 * stored job is final already, or -1. `spool_bytes` is what a final job leaves in the spool. */
int store_job_update(struct store *store, const struct job *job, int64_t spool_bytes,
                     int64_t now_us, struct pl_error *err);

/* Likewise for a job that is not final, in a transaction of its own. */
int store_job_save(struct store *store, const struct job *job, struct pl_error *err);

/* Fails with PL_NOT_FOUND if there is none. */
int store_job(struct store *store, int64_t id, struct arena *arena, struct job *job,
              struct pl_error *err);

/* These three give the oldest first. Active jobs are those that are not final. */
int store_jobs_active(struct store *store, struct arena *arena, struct jobs *jobs,
                      struct pl_error *err);
int store_jobs_of_request(struct store *store, int64_t request, struct arena *arena,
                          struct jobs *jobs, struct pl_error *err);

/* Returns 1 if the token is that of a recent job which is final, else 0, or -1. */
int store_job_is_over(struct store *store, const char *token, struct pl_error *err);

/* NULL, an empty list and 0 mean "any". */
struct job_filter {
    const char *states;   /* their names, with commas between */
    struct strings nodes; /* it got or asked for one of these */
    int64_t request;
    int64_t before_id;
    size_t limit;
};

/* Newest first. */
int store_jobs_find(struct store *store, const struct job_filter *filter, struct arena *arena,
                    struct jobs *jobs, struct pl_error *err);

struct job_cost {
    const char *group;
    enum job_purpose purpose;
    int64_t job_count;
    int64_t node_us; /* overhead included */
};

/* What the jobs that became final since a time have cost, for each group and purpose. */
int store_job_costs(struct store *store, int64_t since_us, struct arena *arena,
                    struct job_cost **costs, size_t *count, struct pl_error *err);

/* The earliest time that a sample still to be collected from a running job can have, or 0 if no
 * job is running. A job that is still queued can add nothing older than the latest poll. */
int store_uncollected_since(struct store *store, int64_t *since_us, struct pl_error *err);

/* What the cycle has to do, at the cost of one lookup. */
struct job_counts {
    int64_t planned, in_flight;
    int64_t by_hand;   /* of both */
    int64_t abandoned; /* of those, the ones to be cancelled */
};

int store_job_counts(struct store *store, struct job_counts *counts, struct pl_error *err);

/* Moves the times of active jobs along with a clock that was stepped. */
int store_jobs_shift(struct store *store, int64_t step_us, struct pl_error *err);

/* A job's script, and what that printed outside its runs. Setting NULL leaves one as it is. Both
 * read as "" before the job is submitted and once it is pruned. */
struct job_texts {
    const char *script, *log;
};

int store_job_texts_set(struct store *store, int64_t id, const struct job_texts *texts,
                        struct pl_error *err);
int store_job_texts(struct store *store, int64_t id, struct arena *arena, struct job_texts *texts,
                    struct pl_error *err);
