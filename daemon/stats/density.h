/* density.h - the shape of a series' noise, learned from its residuals. All is in logarithms.
 *
 * Its tails are wide, so that no one value proves much, and the wider the fewer values it has seen.
 * A second hump, congestion and wild runs are normal where they are usual. */
#pragma once
#include <stddef.h>

enum { DENSITY_BINS = 196 };

struct density {
    float below[DENSITY_BINS + 1]; /* the share of residuals below each bin's edge */
};

/* Takes any number of finite residuals, none included, and reorders them. */
void density_learn(struct density *density, double *residuals, size_t count);

/* The mean height between two residuals, of which `from` is the lower. Never 0. */
double density_between(const struct density *density, double from, double to);

/* Bins are 0.4% wide near zero, and 4% of the residual far out. The outermost take all beyond. */
int density_bin(double residual);
/* The residual at a position among the bins: at a bin's lower edge, or with 0.5 in its middle. */
double density_residual(double position);
