/* Setting aside what known faults explain, so that what is left can speak of others. */
#include "judge/weigh/weigh.h"

#include <math.h>
#include <string.h>

struct view view_of(const struct candidate *candidate)
{
    return (struct view){ .own = &candidate->effect, .key = candidate->key };
}

struct view view_of_watch(const struct watch *watch)
{
    return (struct view){ .own = &watch->effect,
                          .stands = true,
                          .evens_out = watch->finding->culprit.member_count > 2 };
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

double size_of_toll(struct toll toll, double expected)
{
    return toll.cap > 0     ? -log(toll.cap) - expected
           : toll.delay > 0 ? log1p(toll.delay / exp(expected))
                            : 0;
}

/* On a fast path it is more than the size. One in doubt holds back a candidate, but no finding. */
static double toll_on(const struct effect *effect, const struct observation *seen,
                      const struct view *view)
{
    return isfinite(seen->residual) && (effect->toll.is_plain || !view->stands)
               ? size_of_toll(effect->toll, seen->slowness - seen->residual)
               : 0;
}

/* A fault is worse on some of its nodes than on others, and explains its worst. Over the many nodes
 * of a proven fault that evens out, and to allow for it would wear that one away. Only a
 * lull is allowed for there, since it is in every size and must not be counted twice. */
static double most_of(const struct effect *effect, int meetings, const struct observation *seen,
                      const struct view *view, double lull)
{
    double upper = meetings == 2 ? effect->upper_twice : effect->upper_size;
    double times = upper / effect->upper_size;
    if (view->evens_out)
        upper = fmin(upper, times * effect->size + lull);
    return fmax(upper, times * toll_on(effect, seen, view));
}

/* Faults on one path may add up, or the worst may set the pace, so all between is explained. One
 * that comes and goes explains a sample only if that is bad enough to have met it. */
static struct explained explained_by_others(const struct kept *kept, const struct view *view)
{
    double residual = kept->seen.residual, lull = fmax(0, -kept->seen.load);
    double everywhere = 0, worst = 0, sum = 0, least_at_times = INFINITY, at_times = 0;
    for (size_t i = 0; i < kept->effect_count; i++) {
        const struct effect *effect = kept->effects[i];
        if (effect == view->own || (effect->failing ? residual < CRAWL_SIZE : isinf(residual)))
            continue;
        double upper = most_of(effect, kept->meetings[i], &kept->seen, view, lull);
        if (!memcmp(&effect->key, &view->key, sizeof view->key) && !effect->failing &&
            effect->weight == 0) {
            sum +=
                (effect->told_size + fmax(0, toll_on(effect, &kept->seen, view) - effect->size)) *
                kept->meetings[i];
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
            sum += most_of(effect, 1, &kept->seen, view, 0) - effect->size;
        } else {
            sum += upper;
            worst = fmax(worst, effect->size);
        }
    }
    /* A node may have missed a lull that is others' improvement, but not a whole switch. */
    if (worst > 0 && view->key.id && !view->evens_out && breadth_of(view->key.kind) == OF_PART)
        sum = fmax(worst, sum - lull);
    double surely = (1 - SLACK) * (everywhere + worst);
    if (at_times > 0 && !view->takes_median &&
        residual - everywhere >= (1 - SLACK) * least_at_times) {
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
