/* shift.h - how far one batch of independent values lies from another, and how sure that is. */
#pragma once
#include <stddef.h>

enum { SHIFT_MIN_VALUES = 3 };

struct shift {
    double from;      /* the level of the first batch */
    double size;      /* the second's level minus that */
    double low, high; /* around size; NAN if a batch has fewer than SHIFT_MIN_VALUES */
};

/* Levels are 20% trimmed means, which wild values cannot move and, unlike medians, do not jump
 * between two humps. The interval is Yuen's (1974), which lets the batches differ in spread and
 * size; it misses the true shift with probability `risk`. Reorders the values. All is NAN if a
 * batch is empty. */
struct shift shift_between(double *first, size_t first_count, double *second, size_t second_count,
                           double risk);

/* Likewise from at least SHIFT_MIN_VALUES differences within pairs, with the interval of Tukey and
 * McLaughlin (1963). */
struct shift shift_of_pairs(double from, double *differences, size_t count, double risk);
