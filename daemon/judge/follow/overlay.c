/* A second fault on most of a finding's paths looks like growth. If the finding took that in, it
 * would explain the second fault away before that had lasted long enough to be believed. */
#include "judge/follow/follow.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <string.h>

/* Whether it has a quarter of the finding's samples since its own first, and the others lack the
 * growth. */
static bool may_overlie(const struct detector *detector, const struct candidate *candidate,
                        const struct watch *watch, double grown_size)
{
    const struct entries *entries = &watch->entries;
    const struct entry *own = candidate->entries.items + candidate->fit.first,
                       *end = candidate->entries.items + candidate->entries.count;
    struct view view = view_of_watch(watch);
    size_t since = 0, shared = 0;
    double apart = 0, grown = 0;
    for (const struct entry *each = entries->items; each < entries->items + entries->count;
         each++) {
        const struct kept *kept = &detector->kept[each->index];
        if (each->index < candidate->entries.items[candidate->fit.first].index)
            continue;
        while (own < end && own->index < each->index)
            own++;
        since++;
        if (own < end && own->index == each->index) {
            shared++;
        } else if (!each->twice && met_no_other(kept, &view)) {
            apart++;
            grown += kept->seen.residual >= (watch->finding->fit_size + grown_size) / 2;
        }
    }
    /* It is asked after every job, so it takes three deviations more than half. */
    bool has_grown_apart = 2 * grown > apart + 3 * sqrt(apart);
    return shared > 0 && 4 * shared >= since && !has_grown_apart;
}

bool may_be_overlaid(const struct detector *detector, const struct watch *watch, double grown_size)
{
    for (size_t i = 0; i < detector->listed_count; i++) {
        const struct candidate *other = detector->listed[i];
        if (breadth_of(other->key.kind) == OF_PART && other->entries.count > 0 &&
            memcmp(&other->key, &watch->effect.key, sizeof other->key) != 0 &&
            has_proof(detector, other, &other->fit) &&
            may_overlie(detector, other, watch, grown_size))
            return true;
    }
    return false;
}
