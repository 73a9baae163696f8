#include "stats/density.h"

#include "base/memory.h"
#include "stats/robust.h"

#include <math.h>

enum { ZERO_BIN = 93 };
static const double FINE_UNTIL = 0.1, BIN_STEP = 0.04;

/* Each residual is smoothed narrowly, and a tenth of it widely, for the near misses. One with few
 * others near it is mostly smoothed widely: the next wild run will not be of the same size. */
static const double NARROW = 0.008, WIDE = 0.05, WIDE_OF_SIZE = 0.3, WIDE_SHARE = 0.09;
enum { NEAR_BINS = 4 };
/* What is believed before anything is seen counts for two residuals, and never for under 1%. The
 * floor is that of one wild run in a hundred, of any size. */
static const struct {
    double share, width;
} prior[] = { { 0.7, 0.15 }, { 0.25, 0.5 }, { 0.05, 2 } };
static const double PRIOR_COUNT = 2, LEAST_PRIOR = 0.01, FLOOR = 4e-3;

static double position_of(double residual)
{
    /* asinh, which libm takes four times as long over. */
    float size = (float)fabs(residual / FINE_UNTIL);
    double position = copysign(logf(size + sqrtf(size * size + 1)), residual) / BIN_STEP + ZERO_BIN;
    return position > 0 ? MIN(position, DENSITY_BINS - 1e-9) : 0;
}

int density_bin(double residual)
{
    return (int)position_of(residual);
}

double density_residual(double position)
{
    return FINE_UNTIL * sinh((position - ZERO_BIN) * BIN_STEP);
}

static void add_bell(double *masses, const double *edges, double mass, double centre, double width)
{
    int last = density_bin(centre + 4 * width);
    for (int bin = density_bin(centre - 4 * width); bin <= last; bin++) {
        double z = ((edges[bin] + edges[bin + 1]) / 2 - centre) / width;
        masses[bin] +=
            mass * exp(-z * z / 2) * (edges[bin + 1] - edges[bin]) / (width * sqrt(2 * M_PI));
    }
}

void density_learn(struct density *density, double *residuals, size_t count)
{
    double edges[DENSITY_BINS + 1], counts[DENSITY_BINS] = { 0 }, masses[DENSITY_BINS] = { 0 };
    for (int bin = 0; bin <= DENSITY_BINS; bin++)
        edges[bin] = density_residual(bin);
    for (size_t i = 0; i < count; i++)
        counts[density_bin(residuals[i])]++;

    double n = (double)count, doubt = fmax(PRIOR_COUNT / (n + PRIOR_COUNT), LEAST_PRIOR);
    for (size_t i = 0; i < COUNT_OF(prior); i++)
        add_bell(masses, edges, doubt * prior[i].share, 0, prior[i].width);

    /* Half of Silverman's width, since his blurs humps together. */
    double spread = robust_spread(residuals, count, robust_median(residuals, count));
    double narrow = fmax(NARROW, 0.5 * spread * pow(n, -0.2)), wide = fmax(WIDE, 4 * narrow);
    for (int bin = 0; bin < DENSITY_BINS; bin++) {
        if (counts[bin] == 0)
            continue;
        double mass = (1 - doubt) * counts[bin] / n, middle = (edges[bin] + edges[bin + 1]) / 2;
        double width = hypot(narrow, BIN_STEP * middle);
        double near = 0;
        for (int other = MAX(bin - NEAR_BINS, 0); other <= MIN(bin + NEAR_BINS, DENSITY_BINS - 1);
             other++)
            near += counts[other];
        double share = fmax(WIDE_SHARE, 2 / (near + 1.5));
        add_bell(masses, edges, mass * (1 - share), middle, width);
        add_bell(masses, edges, mass * share, middle, hypot(wide, WIDE_OF_SIZE * middle));
    }

    double sum = 0;
    for (int bin = 0; bin <= DENSITY_BINS; bin++) {
        density->below[bin] = (float)sum;
        sum += bin < DENSITY_BINS ? masses[bin] : 0;
    }
}

static double share_below(const struct density *density, double residual)
{
    double position = position_of(residual);
    const float *edge = &density->below[(int)position];
    return edge[0] + (edge[1] - edge[0]) * (position - floor(position));
}

double density_between(const struct density *density, double from, double to)
{
    return (share_below(density, to) - share_below(density, from)) / (to - from) + FLOOR;
}
