/* A culprit that is back at its old level only because all have got faster is as far behind. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

enum { ENOUGH_SAMPLES = 512 }; /* for a quartile */

static double over_level(const struct detector *detector, const struct observation *seen)
{
    return seen->residual + yardstick_allowance(detector->yardstick, seen).gain;
}

/* What three in four of the latest samples that met no fault have gained on their level. */
static double gain_of_the_rest(struct detector *detector, int64_t since_us)
{
    struct sample_list samples = detector_read(detector, 0, since_us, detector->cursor_us);
    double *gains = xcalloc(samples.count + 1, sizeof *gains);
    size_t count = 0;
    for (size_t i = 0; i < samples.count; i += 1 + samples.count / ENOUGH_SAMPLES) {
        struct sample_place place;
        struct kept kept;
        if (!detector_observe(detector, &samples.items[i], &place, &kept))
            continue;
        explain(detector, &kept, &place, NULL);
        if (kept.effect_count == 0 && isfinite(kept.seen.residual))
            gains[count++] = -over_level(detector, &kept.seen);
    }
    double gain = count ? robust_select(gains, count, (count - 1) / 4) : 0;
    free(gains);
    free(samples.items);
    return gain;
}

bool is_still_behind(struct detector *detector, const struct watch *watch, size_t first_good)
{
    const struct finding *finding = watch->finding;
    const struct entry *entry = watch->entries.items + first_good;
    if (finding_is_failing(finding) || finding->share < 1)
        return false;
    int64_t since_us = MAX(detector->kept[entry->index].seen.time_us, detector->cursor_us - DAY_US);
    double gain = gain_of_the_rest(detector, since_us);
    if (gain < fmax(finding->fit_size / 2, detector->yardstick->least_size))
        return false;
    int votes = 0;
    for (; entry < watch->entries.items + watch->entries.count; entry++) {
        const struct observation *seen = &detector->kept[entry->index].seen;
        if (seen->time_us >= since_us)
            votes += over_level(detector, seen) + gain >= finding->fit_size / 2 ? 1 : -1;
    }
    return votes > 0;
}
