#include "stats/shifts.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Each size stands for those up to its neighbours, so the grid has no gaps. */
static const double FIRST_SIZE = 0.021, SIZE_STEP = 1.15;
/* Nearly always; and now and then, or over one uplink of two or of four. */
static const double shares[SHIFT_SHARES] = { 0.97, 0.5, 0.25 };

struct shifts {
    const struct density *noise;
    double least_size;
    float *rows[2][DENSITY_BINS]; /* made when first asked for */
};

double shift_size(int cell)
{
    double size = FIRST_SIZE, factor = SIZE_STEP;
    for (int steps = cell / SHIFT_SHARES; steps > 0; steps /= 2, factor *= factor)
        size *= steps % 2 ? factor : 1;
    return size;
}

double shift_share(int cell)
{
    return shares[cell % SHIFT_SHARES];
}

int shift_cell(double size)
{
    double steps = log(fmax(size, FIRST_SIZE) / FIRST_SIZE) / log(SIZE_STEP);
    return (int)fmin(round(steps), SHIFT_SIZES - 1) * SHIFT_SHARES;
}

struct shifts *shifts_create(const struct density *noise, double least_size)
{
    struct shifts *shifts = xcalloc(1, sizeof *shifts);
    shifts->noise = noise;
    shifts->least_size = least_size;
    return shifts;
}

void shifts_destroy(struct shifts *shifts)
{
    for (int bin = 0; shifts && bin < DENSITY_BINS; bin++) {
        free(shifts->rows[0][bin]);
        free(shifts->rows[1][bin]);
    }
    free(shifts);
}

/* A residual below the size counts only as far as noise goes both ways. Else a node that is as ever
 * would look slow beside many that have got faster. */
static double shifted_height(const struct density *noise, double residual, double size)
{
    double from = residual - size * SIZE_STEP, to = residual - size / SIZE_STEP;
    double height = density_between(noise, from, to);
    return to < 0 ? fmin(height, density_between(noise, -to, -from)) : height;
}

static float *make_row(struct shifts *shifts, int bin, bool twice)
{
    float *row = xcalloc(SHIFT_CELLS, sizeof *row);
    /* The largest size stands for all beyond it. */
    bin = MIN(bin, density_bin(shift_size(SHIFT_CELLS - 1)));
    double residual = density_residual(bin + 0.5),
           most = residual < shifts->least_size / 2 ? 1 : INFINITY;
    double noise = density_between(shifts->noise, density_residual(bin), density_residual(bin + 1));
    for (int cell = 0; cell < SHIFT_CELLS; cell += SHIFT_SHARES) {
        double height = shifted_height(shifts->noise, residual, shift_size(cell));
        if (twice)
            height = (height + shifted_height(shifts->noise, residual, 2 * shift_size(cell))) / 2;
        double ratio = fmin(height / noise, most);
        for (int share = 0; share < SHIFT_SHARES; share++)
            row[cell + share] = logf((float)(1 - shares[share] + shares[share] * ratio));
    }
    /* Better than usual, however rare, speaks against a shift no less than usual does. */
    const float *usual = bin < density_bin(0) ? shifts_ratios(shifts, 0, twice) : row;
    for (int cell = 0; cell < SHIFT_CELLS; cell++)
        row[cell] = fminf(row[cell], usual[cell]);
    return row;
}

const float *shifts_ratios(struct shifts *shifts, double residual, bool twice)
{
    int bin = density_bin(residual);
    float **row = &shifts->rows[twice][bin];
    if (!*row)
        *row = make_row(shifts, bin, twice);
    return *row;
}
