#include "model/floor.h"
#include "base/text.h"

const struct floor *floors_find(const struct floors *floors, const struct measure *measure)
{
    const struct floor *found = NULL;
    for (size_t i = 0; i < floors->count && measure->better != BETTER_NEITHER; i++) {
        const struct floor *floor = &floors->items[i];
        if (same(floor->check, measure->check) && same(floor->variant, measure->variant) &&
            same(floor->metric, measure->metric) && same(floor->unit, measure->unit) &&
            (floor->bytes == measure->bytes || (floor->bytes == NO_BYTES && !found)))
            found = floor;
    }
    return found;
}
