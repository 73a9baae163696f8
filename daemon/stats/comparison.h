/* comparison.h - whether one batch of launches is better or worse than another. */
#pragma once
#include "model/comparison.h"

struct launch_batch {
    const double *values; /* finite, one for each launch that gave one */
    size_t count;
    const struct failures *samples; /* of each launch, with a value or without */
    size_t launch_count;
    const int64_t *times_us; /* of each value; needed for `side_by_side` */
};

/* The samples of all its launches together. */
struct failures batch_failures(const struct launch_batch *batch);

struct comparison_rule {
    enum better better;
    double risk;       /* of calling a change where there is none */
    double min_change; /* 0.02 for 2% */
    bool side_by_side; /* both were measured over one period */
};

struct comparison comparison_of(const struct launch_batch *first, const struct launch_batch *second,
                                const struct comparison_rule *rule);
