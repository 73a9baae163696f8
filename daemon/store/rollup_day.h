/* rollup_day.h - making one day's roll-ups from its samples. For store/ alone. */
#pragma once
#include "model/cluster.h"
#include "store/rollups.h"

#define FLEET ""

struct cohort_rollup {
    struct cohort cohort; /* the fleet's has the group FLEET, and PATH_UNKNOWN for all paths */
    struct rollup rollup;
};

struct day_rollups {
    struct cohort_rollup *items; /* none for a day without samples */
    size_t count;
};

/* Each sample counts for the fleet and for its cohort. */
int roll_up_day(struct store *store, const struct cluster *cluster, int64_t measure, int64_t day,
                struct arena *arena, struct day_rollups *rollups, struct pl_error *err);
