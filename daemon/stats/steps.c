/* Three passes. The noise is learned from each value's distance to the median around it. A CUSUM,
 * started afresh at each alarm, proposes cuts. Then the cuts that do not pay for themselves go, the
 * weakest first. */
#include "stats/steps.h"

#include "base/memory.h"
#include "base/random.h"
#include "stats/robust.h"
#include "stats/shifts.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The noise is measured around a median of this radius, and a cut by this many points a side. */
enum { RADIUS = 15, REACH = 1000 };

/* The series is scaled so that its noise is as wide as the smallest shift on the judge's grid. But
 * quiet series wander by fractions of a per cent over hours, which neighbouring points do not show,
 * so their noise counts as this wide, or as this many times wider than it is if that is less. */
static const double LEAST_WIDTH = 0.012, MOST_WIDENING = 16;

/* In nats. A cut costs this and the logarithm of the number of places for it, and a level whose
 * noise has a width of its own, as under congestion, costs this more. */
static const double PARAMETER_COST = 3;

struct scaled_series {
    double *values, *scratch; /* without gaps, and scaled */
    size_t *indices;          /* in the caller's array */
    size_t count;
    double width, cut_cost;
    struct density noise[2]; /* as it is, and mirrored for falls */
    double log_heights[DENSITY_BINS];
};

/* Where each level starts, and then the end of the series. */
struct cuts {
    size_t *at;
    size_t count;
};

struct fitted_level {
    double centre, widening, log_likelihood;
};

/* One of the values, so that it never falls between two humps. */
static double median_of(const struct scaled_series *series, size_t first, size_t end)
{
    memcpy(series->scratch, series->values + first, (end - first) * sizeof *series->scratch);
    return robust_select(series->scratch, end - first, (end - first) / 2);
}

/* ---------------------------------------------------------------------------------------- noise */

/* Returns what 100% amounts to. Values are divided by the greatest, so that nothing overflows. */
static double take_values(struct scaled_series *series, const double *values, size_t count)
{
    double least = INFINITY, greatest = DBL_MIN;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        least = fmin(least, values[i]);
        greatest = fmax(greatest, fabs(values[i]));
        series->indices[series->count++] = i;
    }
    for (size_t i = 0; i < series->count; i++) {
        double value = values[series->indices[i]];
        series->values[i] = least > 0 ? log(value) : value / greatest;
    }
    return least > 0 || !series->count ? 1 : fabs(median_of(series, 0, series->count));
}

/* A standard deviation, from the 80th percentile, which takes in a common second hump. */
static double width_of(double *deviations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        deviations[i] = fabs(deviations[i]);
    return robust_select(deviations, count, 4 * (count - 1) / 5) / 1.2816;
}

/* For a series that is constant or coarsely rounded: one notch is then a clear move. */
static double notch_of(const struct scaled_series *series)
{
    double smallest = 1;
    for (size_t i = 1; i < series->count; i++)
        if (series->values[i] != series->values[i - 1])
            smallest = fmin(smallest, fabs(series->values[i] - series->values[i - 1]));
    return fmax(smallest, 1e-100);
}

/* Without the value itself, which would make the noise seem narrower than it is. The window narrows
 * towards both ends, so that a step just before the end is not taken for noise. */
static double median_around(const struct scaled_series *series, size_t at)
{
    size_t reach = MIN(RADIUS, MIN(at, series->count - 1 - at));
    if (!reach)
        return series->values[at ? at - 1 : 1];
    memcpy(series->scratch, series->values + at - reach, reach * sizeof *series->scratch);
    memcpy(series->scratch + reach, series->values + at + 1, reach * sizeof *series->scratch);
    return robust_select(series->scratch, 2 * reach, reach - at % 2);
}

/* Returns the noise's width. Correlated noise is widened, since its means stray further. */
static double find_residuals(const struct scaled_series *series, double *residuals)
{
    size_t count = series->count;
    for (size_t i = 0; i < count; i++)
        residuals[i] = series->values[i] - median_around(series, i);
    for (size_t i = 1; i < count; i++)
        series->scratch[i - 1] = series->values[i] - series->values[i - 1];
    double jitter = width_of(series->scratch, count - 1) / M_SQRT2;
    if (jitter == 0)
        return notch_of(series) / 4;
    memcpy(series->scratch, residuals, count * sizeof *residuals);
    double width = fmax(jitter, width_of(series->scratch, count));

    /* For AR(1), jitter^2 = width^2 (1 - r), and a long mean's variance grows by (1 + r) / (1 - r).
     * Few points may seem quieter than they are. Adding noise leaves a second hump where it is. */
    double r = fmin(1 - pow(jitter / width, 2), 0.9);
    double factor = sqrt((1 + r) / (1 - r)) * (1 + 2 * STEPS_MIN_POINTS / (double)count);
    struct random random = { 1 };
    for (size_t i = 0; i < count; i++)
        residuals[i] += width * sqrt(3 * (factor * factor - 1)) * (2 * random_uniform(&random) - 1);
    return fmax(width * factor, 1e-100);
}

static void learn_noise(struct scaled_series *series, double whole)
{
    double *residuals = xcalloc(series->count, sizeof *residuals);
    double width = find_residuals(series, residuals);
    series->width = shift_size(0);
    double scale = series->width / fmax(width, fmin(LEAST_WIDTH * whole, MOST_WIDENING * width));
    for (size_t i = 0; i < series->count; i++)
        series->values[i] *= scale;
    for (int falls = 0; falls < 2; falls++) {
        for (size_t i = 0; i < series->count; i++)
            series->scratch[i] = residuals[i] * (falls ? -scale : scale);
        density_learn(&series->noise[falls], series->scratch, series->count);
    }
    for (int bin = 0; bin < DENSITY_BINS; bin++)
        series->log_heights[bin] =
            log(density_between(series->noise, density_residual(bin), density_residual(bin + 1)));
    free(residuals);
}

/* ----------------------------------------------------------------------------------- proposing */

/* Where the first shift from the level began, or 0 if there is none before `end`. */
static size_t find_shift(const struct scaled_series *series, struct shifts *const shifts[2],
                         double level, size_t first, size_t end)
{
    struct {
        double sum;
        size_t since;
    } cusums[2][SHIFT_SIZES] = { { { 0 } } };
    for (size_t i = first + STEPS_MIN_POINTS; i < end; i++) {
        double most = series->cut_cost;
        size_t since = 0;
        for (int falls = 0; falls < 2; falls++) {
            double residual = series->values[i] - level;
            const float *ratios = shifts_ratios(shifts[falls], falls ? -residual : residual, false);
            for (size_t size = 0; size < SHIFT_SIZES; size++) {
                double *sum = &cusums[falls][size].sum;
                if (*sum <= 0)
                    cusums[falls][size].since = i;
                *sum = fmax(*sum, 0) + ratios[size * SHIFT_SHARES];
                if (*sum > most && i + 1 - cusums[falls][size].since >= STEPS_MIN_POINTS) {
                    most = *sum;
                    since = cusums[falls][size].since;
                }
            }
        }
        if (since)
            return since;
    }
    return 0;
}

/* A level is that of its first points, and is taken anew whenever it has lasted twice as long. */
static struct cuts propose_cuts(const struct scaled_series *series)
{
    struct shifts *const shifts[2] = { shifts_create(&series->noise[0], 0),
                                       shifts_create(&series->noise[1], 0) };
    struct cuts cuts = { 0 };
    *array_push(cuts.at, cuts.count) = 0;
    for (size_t first = 0, known = STEPS_MIN_POINTS, end = 0; end < series->count;) {
        end = MIN(first + 2 * known + STEPS_MIN_POINTS, series->count);
        size_t cut = find_shift(series, shifts, median_of(series, first, MIN(first + known, end)),
                                first, end);
        known = cut ? STEPS_MIN_POINTS : 2 * known;
        if (cut)
            *array_push(cuts.at, cuts.count) = first = end = cut;
    }
    *array_push(cuts.at, cuts.count) = series->count;
    shifts_destroy(shifts[0]);
    shifts_destroy(shifts[1]);
    return cuts;
}

/* ------------------------------------------------------------------------------------- pruning */

static double log_height(const struct scaled_series *series, const struct fitted_level *level,
                         size_t i)
{
    double residual = (series->values[i] - level->centre) / level->widening;
    return series->log_heights[density_bin(residual)] - log(level->widening);
}

/* Of two equal humps, the median is at the edge of one, and the quartiles are at their tops. */
static struct fitted_level fit_level(const struct scaled_series *series, size_t first, size_t end)
{
    size_t count = end - first;
    double median = median_of(series, first, end),
           lower = robust_select(series->scratch, count, count / 4),
           upper = robust_select(series->scratch, count, 3 * count / 4);
    double widening = fmax(1, robust_spread(series->scratch, count, median) / series->width);
    struct fitted_level levels[] = {
        { median, 1, 0 }, { lower, 1, 0 }, { upper, 1, 0 }, { median, widening, -PARAMETER_COST }
    };
    struct fitted_level *best = levels;
    for (struct fitted_level *level = levels; level < levels + COUNT_OF(levels); level++) {
        for (size_t i = first; i < end; i++)
            level->log_likelihood += log_height(series, level, i);
        best = level->log_likelihood > best->log_likelihood ? level : best;
    }
    return *best;
}

/* Whether enough values are nearer their own level than the other. Two wild ones are no level. */
static bool upholds(const struct scaled_series *series, size_t first, size_t end, double own,
                    double other)
{
    size_t nearer = 0;
    for (size_t i = first; i < end && nearer < STEPS_MIN_POINTS; i++)
        nearer += fabs(series->values[i] - own) < fabs(series->values[i] - other);
    return nearer == STEPS_MIN_POINTS;
}

/* What each of the `count` cuts after at[0] gains, on average, over having none of them. */
static double gain_of(const struct scaled_series *series, const size_t *at, size_t count)
{
    size_t first = at[1] - MIN(at[1] - at[0], REACH), end = MIN(at[count + 1], at[count] + REACH);
    if (at[count] - at[1] > REACH)
        return INFINITY;
    struct fitted_level levels[3];
    double gain = -fit_level(series, first, end).log_likelihood;
    for (size_t i = 0; i <= count; i++) {
        levels[i] = fit_level(series, MAX(at[i], first), MIN(at[i + 1], end));
        gain += levels[i].log_likelihood;
    }
    bool is_upheld =
        count > 1 || (upholds(series, first, at[1], levels[0].centre, levels[1].centre) &&
                      upholds(series, at[1], end, levels[1].centre, levels[0].centre));
    return is_upheld ? gain / (double)count : 0;
}

/* Cuts go singly, or in pairs, since the two ends of a bump each look strong beside the other. */
static void drop_cuts(const struct scaled_series *series, struct cuts *cuts, double least_gain)
{
    size_t *at = cuts->at, kept = 1;
    for (size_t next = 1; next < cuts->count; next++) {
        at[kept++] = at[next];
        for (size_t count = 1; count <= 2 && kept >= count + 2; count++) {
            if (gain_of(series, at + kept - count - 2, count) >= least_gain)
                continue;
            kept -= count;
            at[kept - 1] = at[next];
            count = 0;
        }
    }
    cuts->count = kept;
}

/* The CUSUM knew only the level before. */
static void place_cut(const struct scaled_series *series, size_t *at)
{
    size_t first = at[1] - MIN(at[1] - at[0], REACH), end = MIN(at[2], at[1] + REACH);
    struct fitted_level before = fit_level(series, first, at[1]),
                        after = fit_level(series, at[1], end);
    double sum = 0, most = -INFINITY;
    for (size_t i = first; i + STEPS_MIN_POINTS < end; i++) {
        sum += log_height(series, &before, i) - log_height(series, &after, i);
        double next = series->values[i + 1];
        bool is_nearer = fabs(next - after.centre) < fabs(next - before.centre);
        if (i + 1 >= first + STEPS_MIN_POINTS && sum > most && is_nearer) {
            most = sum;
            at[1] = i + 1;
        }
    }
}

static struct cuts find_cuts(const struct scaled_series *series)
{
    struct cuts cuts = propose_cuts(series);
    for (int quarters = 1; quarters <= 4; quarters++) {
        drop_cuts(series, &cuts, series->cut_cost * quarters / 4);
        for (size_t i = 0; quarters < 4 && i + 2 < cuts.count; i++)
            place_cut(series, cuts.at + i);
    }
    return cuts;
}

static double median_as_taken(const struct scaled_series *series, const double *values,
                              const size_t *at)
{
    for (size_t i = at[0]; i < at[1]; i++)
        series->scratch[i - at[0]] = values[series->indices[i]];
    return robust_median(series->scratch, at[1] - at[0]);
}

struct steps steps_find(const double *values, size_t count, struct arena *arena)
{
    struct steps steps = { 0 };
    struct scaled_series series = { .values = xcalloc(count + 1, sizeof *series.values),
                                    .scratch = xcalloc(count + 1, sizeof *series.scratch),
                                    .indices = xcalloc(count + 1, sizeof *series.indices) };
    double whole = take_values(&series, values, count);
    if (series.count / 2 >= STEPS_MIN_POINTS) {
        learn_noise(&series, whole);
        series.cut_cost = PARAMETER_COST + log((double)series.count);
        struct cuts cuts = find_cuts(&series);
        for (const size_t *at = cuts.at + 1; at + 1 < cuts.at + cuts.count; at++)
            *arena_push(arena, steps.items, steps.count) =
                (struct step){ series.indices[*at], median_as_taken(&series, values, at - 1),
                               median_as_taken(&series, values, at) };
        free(cuts.at);
    }
    free(series.values);
    free(series.scratch);
    free(series.indices);
    return steps;
}
