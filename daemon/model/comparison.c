#include "model/comparison.h"

#include <math.h>

const char *const comparison_verdict_names[5] = { "no_change", "better", "worse", "changed",
                                                  "too_little_data" };

double worsening_of(const struct measure *measure, double ratio)
{
    if (measure->better == BETTER_NEITHER)
        return NAN;
    return measure->better == BETTER_HIGHER ? -log(ratio) : log(ratio);
}
