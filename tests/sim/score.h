/* score.h - whether a trial's incidents are its machine's faults. */
#pragma once
#include "sim/trial.h"

/* A fault is found if an incident names its culprit, and its cause or none, and is open as long as
 * the fault lasts. Without a topology, a switch's fault may have two, which must say what they
 * lack. */
struct score {
    bool right; /* each fault is found, and there is no stray */
    bool found[FLAW_KINDS];
    double
        hours[FLAW_KINDS]; /* from the fault's start, or a roll-out's fourth node, to its alert */
    double sweeps[FLAW_KINDS]; /* the same in sweeps, the first bad one included */
    size_t strays;             /* incidents that are no fault's, and those that opened again */
};

struct score trial_score(const struct trial *trial);
/* When the clock starts for a fault's alert. */
int64_t flaw_counts_from(const struct flaw *flaw);
/* The faults and the incidents, for a person. */
void trial_print(const struct trial *trial);
