/* planning.h - what lets the planner hold back, and save itself work. */
#pragma once
#include "model/coverage.h"
#include "store/store.h"

/* The keys of notes. */
#define NOTE_PAUSE "pause"         /* absent while not paused: see pause.h */
#define NOTE_OTHERS "nodes.others" /* names: what the scheduler has outside cluster.nodes */

/* How many of the group's latest jobs failed, up to a dozen, and when the last of them did. Those
 * asked for by hand count only if they succeed. */
int store_group_failures(struct store *store, const char *group, int *count, int64_t *latest_us,
                         struct pl_error *err);

/* A number that changes with jobs, wishes, requests, the pause and the inventory. Costs a few
 * lookups. */
int store_plan_stamp(struct store *store, uint64_t *stamp, struct pl_error *err);
/* For a change to the nodes, which the stamp would not see. */
int store_nodes_changed(struct store *store, struct pl_error *err);

/* The figures as last saved, for clusters on which they take long to work out. `*saved_us` is 0 if
 * there are none. */
int store_coverage_save(struct store *store, const struct coverage *coverage, int64_t now_us,
                        struct pl_error *err);
int store_coverage_saved(struct store *store, struct coverage *coverage, int64_t *saved_us,
                         struct pl_error *err);
