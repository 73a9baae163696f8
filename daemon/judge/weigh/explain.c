/* Setting aside what known faults explain, so that what is left can speak of others. */
#include "judge/weigh/weigh.h"

#include <math.h>
#include <string.h>

struct view view_of(const struct candidate *candidate)
{
    return (struct view){ .own = &candidate->effect, .key = candidate->key };
}

void add_effect(struct kept *kept, const struct effect *effect, int meetings)
{
    if (kept->effect_count == MOST_EFFECTS)
        return;
    kept->meetings[kept->effect_count] = (uint8_t)meetings;
    kept->effects[kept->effect_count++] = effect;
}

bool met_no_other(const struct kept *kept, const struct view *view)
{
    return kept->effect_count == 0 || (kept->effect_count == 1 && kept->effects[0] == view->own);
}

/* How much of a residual is others' doing. NAN if they leave nothing to go by. */
struct explained {
    double least, most;
    double surely; /* the least, if what comes and goes did not come */
};

/* Faults on one path may add up, or the worst may set the pace, so all between is explained. One
 * that comes and goes explains a sample only if that is bad enough to have met it. */
static struct explained explained_by_others(const struct kept *kept, const struct view *view)
{
    double residual = kept->seen.residual;
    double everywhere = 0, worst = 0, sum = 0, least_at_times = INFINITY, at_times = 0;
    for (size_t i = 0; i < kept->effect_count; i++) {
        const struct effect *effect = kept->effects[i];
        double upper = kept->meetings[i] == 2 ? effect->upper_twice : effect->upper_size;
        if (effect == view->own || (effect->failing ? residual < CRAWL_SIZE : isinf(residual)))
            continue;
        if (!memcmp(&effect->key, &view->key, sizeof view->key) && !effect->failing &&
            effect->weight == 0) {
            sum += effect->told_size * kept->meetings[i];
        } else if (effect->failing || effect->key.kind == CULPRIT_NODE ||
                   effect->key.kind == CULPRIT_PAIR) {
            /* A bad node's samples say nothing of its partners, unless it is much the lesser
             * suspect. A good sample speaks for both, or two mended nodes would hide each other. */
            if (effect->weight == 0 ? residual >= effect->size / 3
                                    : !view->own || 2 * effect->weight >= view->own->weight)
                return (struct explained){ NAN, NAN, NAN };
        } else if (!effect->steady) {
            at_times += upper;
            least_at_times = fmin(least_at_times, effect->size);
        } else if (effect->everywhere) {
            everywhere += effect->size;
            sum += effect->upper_size - effect->size;
        } else {
            sum += upper;
            worst = fmax(worst, effect->size);
        }
    }
    double surely = (1 - SLACK) * (everywhere + worst);
    if (at_times > 0 && residual - everywhere >= (1 - SLACK) * least_at_times) {
        worst = fmax(worst, least_at_times);
        sum += at_times;
    }
    return (struct explained){ (1 - SLACK) * (everywhere + worst), everywhere + sum, surely };
}

/* Delays add up, but a rate is that of the narrowest place. */
bool leave_explained(const struct kept *kept, const struct view *view, bool is_rate,
                     double *residual, double *room)
{
    *residual = kept->seen.residual;
    *room = 0;
    if (kept->effect_count > 0) {
        struct explained explained = explained_by_others(kept, view);
        if (explained.least > 0)
            *room = *residual - (is_rate && !view->adds_up ? 0 : explained.surely);
        *residual -=
            isnan(explained.least) ? NAN : fmax(explained.least, fmin(*residual, explained.most));
    }
    return !isnan(*residual);
}

bool residual_left(const struct kept *kept, const struct view *view, double *residual)
{
    return leave_explained(kept, view, false, residual, &(double){ 0 });
}
