/* A second fault on most of a finding's paths looks like growth. If the finding took that in, it
 * would explain the second fault away before that had lasted long enough to be believed. */
#include "judge/follow/follow.h"

#include <string.h>

/* Whether it has a quarter of the finding's samples since its own first. */
static bool shares_many(const struct candidate *candidate, const struct entries *entries)
{
    const struct entry *own = candidate->entries.items + candidate->fit.first,
                       *end = candidate->entries.items + candidate->entries.count;
    size_t since = 0, shared = 0;
    for (const struct entry *each = entries->items; each < entries->items + entries->count;
         each++) {
        if (each->index < candidate->entries.items[candidate->fit.first].index)
            continue;
        while (own < end && own->index < each->index)
            own++;
        since++;
        shared += own < end && own->index == each->index;
    }
    return shared > 0 && 4 * shared >= since;
}

bool may_be_overlaid(const struct detector *detector, const struct watch *watch)
{
    for (size_t i = 0; i < detector->listed_count; i++) {
        const struct candidate *other = detector->listed[i];
        if (breadth_of(other->key.kind) == OF_PART && other->entries.count > 0 &&
            memcmp(&other->key, &watch->effect.key, sizeof other->key) != 0 &&
            has_proof(detector, other, &other->fit) && shares_many(other, &watch->entries))
            return true;
    }
    return false;
}
