/* floor.h - what a group's `expect` demands of a measure, whatever its history or its peers. */
#pragma once
#include "model/measure.h"
#include <stddef.h>

struct floor {
    const char *check, *variant, *metric;
    int64_t bytes; /* NO_BYTES for any size */
    double value;  /* the worst that is good enough: the least bandwidth, or the longest time */
    const char *unit;
};

struct floors {
    struct floor *items;
    size_t count;
};

/* The floor of this measure, or NULL. One for its very size goes before one for any. */
const struct floor *floors_find(const struct floors *floors, const struct measure *measure);
