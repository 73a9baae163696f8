/* summary.h - summarising a batch of values, in five numbers or as a histogram. */
#pragma once
#include "model/summary.h"

/* Reorders the values, which must be finite. Takes linear time. */
struct summary summary_of(double *values, size_t count);

/* Fills bin_count + 1 edges from the least value to the greatest, and the counts between them.
 * Edges are evenly spaced in logarithms if all values are positive, so that a second hump and a
 * run a thousand times too slow both show. There must be at least one value. */
void summary_histogram(const double *values, size_t count, size_t bin_count, double *edges,
                       size_t *counts);
