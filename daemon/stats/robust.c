#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* 1 / (the normal distribution's upper quartile) */
static const double SIGMAS_PER_MAD = 1.482602218505602;

/* Partitions that any array needs at most, unless its order defeats the choice of pivot. */
enum { MAX_PARTITIONS = 96 };

size_t robust_keep_finite(const double *values, size_t count, double *out)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            out[kept++] = values[i];
    return kept;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void robust_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, ascending);
}

static double middle_of(double a, double b, double c)
{
    double low = a < b ? a : b, high = a < b ? b : a;
    if (c < low)
        return low;
    return c > high ? high : c;
}

/* Moves the values below limit to the front and returns their number. It has no branch that
 * depends on the data: on noise, half of those would be mispredicted. */
static size_t move_smaller_first(double *values, size_t count, double limit)
{
    size_t smaller = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[smaller];
        values[smaller] = value;
        smaller += value < limit;
    }
    return smaller;
}

double robust_select(double *values, size_t count, size_t rank)
{
    if (rank >= count)
        return NAN;
    for (int round = 0; count > 1 && round < MAX_PARTITIONS; round++) {
        double pivot = middle_of(values[count / 4], values[count / 2], values[count * 3 / 4]);
        size_t split = move_smaller_first(values, count, pivot);
        if (split == 0) { /* the pivot is the minimum: set all its copies aside at once */
            split = move_smaller_first(values, count, nextafter(pivot, INFINITY));
            if (rank < split)
                return pivot;
        }
        if (rank < split) {
            count = split;
        } else {
            values += split;
            count -= split;
            rank -= split;
        }
    }
    robust_sort(values, count);
    return values[rank];
}

double robust_quantile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double position = share * (double)(count - 1);
    size_t rank = (size_t)position;
    double below = robust_select(values, count, rank);
    double weight = position - (double)rank;
    if (weight == 0)
        return below;

    double above = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return above == below ? below : (1 - weight) * below + weight * above;
}

double robust_median(double *values, size_t count)
{
    return robust_quantile(values, count, 0.5);
}

double robust_lower_median(double *values, size_t count)
{
    return count ? robust_select(values, count, (count - 1) / 2) : NAN;
}

double robust_spread(double *values, size_t count, double centre)
{
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return SIGMAS_PER_MAD * robust_median(values, count);
}
