/* shifts.h - how well "a share of the values is higher by some size" explains a residual, beside
 * noise alone. The answer is a log-likelihood ratio, in nats, for each cell of a grid of sizes and
 * shares. Summed from the time at which the sum is largest, a cell's ratios are Page's CUSUM. */
#pragma once
#include "stats/density.h"

#include <stdbool.h>

/* Sizes go from 2% to a factor of 14. A cell is size * SHIFT_SHARES + share, the steady one first.
 */
enum { SHIFT_SIZES = 36, SHIFT_SHARES = 3, SHIFT_CELLS = SHIFT_SIZES * SHIFT_SHARES };

double shift_size(int cell);
double shift_share(int cell);
/* The steady cell that is nearest to a size. */
int shift_cell(double size);

struct shifts;

/* Borrows the density. A residual under half of `least_size` never speaks for a shift. */
struct shifts *shifts_create(const struct density *noise, double least_size)
    __attribute__((returns_nonnull));
void shifts_destroy(struct shifts *shifts); /* accepts NULL */

/* SHIFT_CELLS ratios, which last as long as `shifts`. With `twice`, the value may have met the
 * shift once or twice, as a pair does whose ends are both at fault. */
const float *shifts_ratios(struct shifts *shifts, double residual, bool twice);
