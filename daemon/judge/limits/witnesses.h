/* witnesses.h - what a few nodes' facts say of a measure's launches. For limits.c alone. */
#pragma once
#include "judge/pass.h"

/* A measure in one group and class of path. */
struct contrast_side {
    const struct measure *measure;
    const struct level *level;
};

/* The group's usual rate in MB/s, on the measure's rail or else the fastest. NAN if unknown. */
double port_rate(const struct judge *judge, struct contrast_side side);

/* How many of the latest jobs, up to `most`, took another path than this. Sets `*taken` to the
 * latest one's. Jobs on a single node count as one, since it cannot speak for the stack. */
size_t jobs_off_path(struct judge *judge, struct contrast_side side, const char *path, size_t most,
                     const char **taken);

/* Why the two sides were not launched as the contrast assumes, so that it says nothing of the
 * fabric: a phrase that starts with EFFECT_NONE. NULL if they were, or nothing is known. */
const char *set_up_fault(struct judge *judge, struct contrast_side own, struct contrast_side other);
