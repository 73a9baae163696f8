/* spread.h - how one measure's samples are spread over one period. */
#pragma once
#include "model/measure.h"
#include "model/summary.h"

enum { SPREAD_BINS = 48 };

struct spread {
    const struct measure *measure;
    int64_t first_us, last_us; /* of the samples that were read; 0 for none */
    struct summary summary;
    size_t failed, outcomes[5];
    bool sampled; /* the period holds more samples than were read */

    double edges[SPREAD_BINS + 1]; /* a histogram, if there are values */
    size_t counts[SPREAD_BINS];
};

struct spreads {
    struct spread *items;
    size_t count;
};
