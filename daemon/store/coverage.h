/* coverage.h - which nodes each check has visited. */
#pragma once
#include "base/map.h"
#include "model/cluster.h"
#include "model/config.h"
#include "model/coverage.h"
#include "model/fact.h"
#include "model/job.h"
#include "store/store.h"

/* Notes that a run visited its nodes, of which those in `measured` gave a value. Call it for every
 * run of a job, in order and whatever its outcome, in the transaction that ends the job. */
int store_coverage_add(struct store *store, const struct run *run, const struct map *measured,
                       struct pl_error *err);

/* Call it once the job is final, after its runs. What it should have run and did not is a miss if
 * it failed; if it was done, the check does not apply there. Neither is asked for again at once. */
int store_coverage_end_job(struct store *store, const struct job *job, int64_t now_us,
                           struct pl_error *err);

/* Call it for a fact that a job has just stored. If that is a change, it recalls the node's
 * checks or the stack's; but not again for some hours, because a fact may flap. */
int store_coverage_note_fact(struct store *store, const struct config *config,
                             const struct fact *fact, struct pl_error *err);

/* Likewise for what is known to be a change. Only its time, node and stack count. */
int store_coverage_note_change(struct store *store, const struct config *config,
                               const struct fact *fact, struct pl_error *err);

/* Has the check visit the node again soon; with node 0, wherever it has been. */
int store_coverage_recall(struct store *store, const struct task *task, int64_t node,
                          struct pl_error *err);

/* The node is new, or back in service: it is due at once, and is not stale for a while. */
int store_node_arrived(struct store *store, int64_t node, int64_t now_us, struct pl_error *err);

/* Steps to the next task that has visits, from one of two empty names. Returns 1, 0 or -1. */
int store_next_visited_task(struct store *store, struct arena *arena, struct task *task,
                            struct pl_error *err);

/* Both fill in an array that has an item for each of the cluster's nodes. */
int store_visits(struct store *store, const struct task *task, const struct cluster *cluster,
                 struct visit *visits, struct pl_error *err);
int store_arrivals(struct store *store, const struct cluster *cluster, int64_t *arrived_us,
                   struct pl_error *err);
