/* lesson.h - what the parts of yardstick_learn() share. */
#pragma once
#include "base/clock.h"
#include "judge/expect/yardstick.h"

#include <math.h>

/* A level takes this long to settle, and so does a better one. */
#define SETTLING_US (5 * DAY_US)

struct lesson {
    struct yardstick *yardstick;
    struct observation *observations;
    size_t count;
    struct known_faults faults;
    double small;    /* the largest difference that is allowed for without a word */
    double *scratch; /* for two values of each observation */
    struct side *sides;
    size_t side_count;
    bool *is_changed; /* by series */
};

static inline double clamp(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

/* Forgets all but the latest `kept` samples. */
void series_forget(struct series *series, size_t kept);
/* Returns whether an improvement has become the level. */
bool follow_improvement(const struct lesson *lesson);
/* Sets its level, blocks and noise from what it remembers. */
void settle_series(const struct lesson *lesson, struct series *series);
