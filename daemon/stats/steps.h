/* steps.h - where a noisy series moves to a new level, by the judge's noise density and CUSUM.
 *
 * The detector has no settings. It learns the noise from the series, and reports steps up and down
 * that this noise does not explain; whether one is big enough to matter is the caller's question.
 * A slow drift shows as a staircase. Time and memory are linear in the number of values. */
#pragma once
#include "base/arena.h"

/* The fewest points that make a level. */
enum { STEPS_MIN_POINTS = 3 };

struct step {
    size_t index;  /* of the first point at the new level */
    double before; /* median of the points since the previous step */
    double after;  /* median of the points up to the next step */
};

struct steps {
    struct step *items; /* in order of index */
    size_t count;
};

/* The values come oldest first. Their logarithms are judged, unless some are 0 or less. NaN and
 * infinities are gaps: they are skipped and keep their index. */
struct steps steps_find(const double *values, size_t count, struct arena *arena);
