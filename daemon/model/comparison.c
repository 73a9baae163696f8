#include "model/comparison.h"

#include <math.h>

static const double NOTABLE_SHARE = 0.1;

const char *const comparison_verdict_names[5] = { "no_change", "better", "worse", "changed",
                                                  "too_little_data" };

double worsening_of(const struct measure *measure, double ratio)
{
    if (measure->better == BETTER_NEITHER)
        return NAN;
    return measure->better == BETTER_HIGHER ? -log(ratio) : log(ratio);
}

double failed_share(struct failures samples)
{
    return samples.total ? (double)samples.failed / (double)samples.total : NAN;
}

bool fails_notably_more(struct failures first, struct failures second)
{
    return failed_share(second) - failed_share(first) >= NOTABLE_SHARE;
}
