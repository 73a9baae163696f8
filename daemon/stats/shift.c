#include "stats/shift.h"

#include "stats/robust.h"
#include "stats/tails.h"

#include <math.h>

enum { TRIM_ONE_IN = 5 };

struct trimmed_mean {
    double mean;
    double variance; /* of that mean */
    double freedom;
};

static struct trimmed_mean trim(double *values, size_t count)
{
    size_t cut = count / TRIM_ONE_IN, kept = count - 2 * cut;
    double low = robust_select(values, count, cut);
    double high = robust_select(values + cut, count - cut, kept - 1);

    /* Sums are taken from `low`, so that equal values give exactly no variance. */
    double sum = 0;
    for (size_t i = cut; i < cut + kept; i++)
        sum += values[i] - low;

    /* For the variance, the values that were cut count as the nearest that were kept. */
    double clamped_mean = (sum + (double)cut * (high - low)) / (double)count, squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], low), high) - low - clamped_mean, 2);

    double freedom = (double)kept - 1;
    return (struct trimmed_mean){ .mean = low + sum / (double)kept,
                                  .variance =
                                      freedom > 0 ? squares / ((double)kept * freedom) : NAN,
                                  .freedom = freedom };
}

/* A few launches may all miss a second hump, so they are not believed to be steadier than more. */
static void doubt_if_fewer(struct trimmed_mean *own, const struct trimmed_mean *other)
{
    double borrowed = other->variance * (other->freedom + 1) / (own->freedom + 1);
    if (own->freedom < other->freedom && own->variance < borrowed)
        *own = (struct trimmed_mean){ own->mean, borrowed, other->freedom };
}

struct shift shift_between(double *first, size_t first_count, double *second, size_t second_count,
                           double risk)
{
    struct shift shift = { NAN, NAN, NAN, NAN };
    if (first_count == 0 || second_count == 0)
        return shift;
    struct trimmed_mean a = trim(first, first_count), b = trim(second, second_count);
    shift.from = a.mean;
    shift.size = b.mean - a.mean;
    if (first_count < SHIFT_MIN_VALUES || second_count < SHIFT_MIN_VALUES)
        return shift;

    doubt_if_fewer(&a, &b);
    doubt_if_fewer(&b, &a);
    double variance = a.variance + b.variance, margin = 0;
    if (variance > 0) {
        double share = a.variance / variance; /* Welch's degrees of freedom follow from it */
        double freedom = 1 / (pow(share, 2) / a.freedom + pow(1 - share, 2) / b.freedom);
        margin = tails_student_inverse(risk / 2, (size_t)(freedom + 1e-9)) * sqrt(variance);
    }
    shift.low = shift.size - margin;
    shift.high = shift.size + margin;
    return shift;
}

struct shift shift_of_pairs(double from, double *differences, size_t count, double risk)
{
    struct trimmed_mean size = trim(differences, count);
    double margin = tails_student_inverse(risk / 2, (size_t)size.freedom) * sqrt(size.variance);
    return (struct shift){ from, size.mean, size.mean - margin, size.mean + margin };
}
