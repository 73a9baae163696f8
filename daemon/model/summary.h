/* summary.h - a batch of values in five numbers. */
#pragma once
#include <stddef.h>

struct summary {
    double min, p10, median, p90, max; /* NAN without values */
    size_t count;
};
