/* robust.h - order statistics that wild values cannot move far.
 *
 * Nothing here allocates: each function works in the caller's array and leaves it reordered.
 * The array must hold no NaN (see robust_keep_finite). An empty array gives NaN. */
#pragma once
#include <stddef.h>

/* Copies the finite values to out, which may be the same array. Returns how many there are. */
size_t robust_keep_finite(const double *values, size_t count, double *out);

void robust_sort(double *values, size_t count);

/* The value that would stand at values[rank] after sorting, in linear time. On return it does
 * stand there, with nothing larger before it and nothing smaller after it. */
double robust_select(double *values, size_t count, size_t rank);

/* The quantile for a share in 0..1, interpolated between its two neighbours. */
double robust_quantile(double *values, size_t count, double share);

double robust_median(double *values, size_t count);

/* Of two middle values, the lower. NAN if there are none. */
double robust_lower_median(double *values, size_t count);

/* The median absolute deviation from centre, scaled to equal the standard deviation of normal
 * noise. It is 0 when most values equal the centre. Overwrites values with their deviations. */
double robust_spread(double *values, size_t count, double centre);
