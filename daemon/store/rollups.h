/* rollups.h - each measure by the day, for the fleet and for each cohort. They outlive samples. */
#pragma once
#include "model/cluster.h"
#include "model/cohort.h"
#include "model/config.h"
#include "store/store.h"

struct rollup {
    int64_t day_us;   /* its start, in UTC */
    int64_t count;    /* of samples that are ok and have a value */
    int64_t failures; /* samples with any other outcome */
    int64_t first_us, last_us;
    /* Of those samples' medians, or NAN without any. The spread is robust_spread's. */
    double median, spread, min, p10, p90, max;
};

/* The fleet's days that touch the two times (0 for no limit) and have samples, oldest first. Never
 * out of date: a day whose roll-up is behind is made from its samples. */
int store_rollups(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                  struct arena *arena, struct rollup **rollups, size_t *count,
                  struct pl_error *err);

struct cohort_rollups {
    struct cohort cohort;
    struct rollup *items;
    size_t count;
};

/* Likewise for each cohort that has any, by the cluster's groups. */
int store_cohort_rollups(struct store *store, const struct cluster *cluster, int64_t measure,
                         int64_t since_us, int64_t until_us, struct arena *arena,
                         struct cohort_rollups **cohorts, size_t *count, struct pl_error *err);

/* Stores the roll-ups that are behind, until the monotonic clock passes the deadline (0 for none).
 * Opens its own transactions. */
int store_rollups_refresh(struct store *store, const struct config *config,
                          int64_t deadline_mono_us, struct pl_error *err);
