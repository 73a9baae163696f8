/* runs.h - the launches of jobs, and their raw output. */
#pragma once
#include "model/job.h"
#include "store/store.h"

/* Sets the run's id, which is above 0. Makes room for its output by dropping the oldest. */
int store_run_add(struct store *store, struct run *run, struct pl_error *err);

/* Without it, and once it has been pruned, `out` and `err` are "". */
enum run_detail { WITHOUT_OUTPUT, WITH_OUTPUT };

/* Fails with PL_NOT_FOUND for an imported run, and for one that has been pruned. */
int store_run(struct store *store, int64_t id, enum run_detail detail, struct arena *arena,
              struct run *run, struct pl_error *err);

/* In the order in which they ran. */
int store_runs_of_job(struct store *store, int64_t job, enum run_detail detail, struct arena *arena,
                      struct runs *runs, struct pl_error *err);

/* Whether the write that has just failed was refused for what it held, and not for want of space
 * or of a lock, so that trying again is useless. Ask before store_end. */
bool store_refused_data(struct store *store);

/* How many of a job's runs had each outcome. */
int store_run_outcomes(struct store *store, int64_t job, int64_t counts[5], struct pl_error *err);
