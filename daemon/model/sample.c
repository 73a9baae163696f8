#include "model/sample.h"
#include "base/memory.h"

struct reading reading_copy(struct reading reading, struct arena *arena)
{
    struct measure *measure = &reading.measure;
    const char **strings[] = { &measure->check,  &measure->stack, &measure->variant,
                               &measure->metric, &measure->rail,  &measure->unit,
                               &reading.node,    &reading.peer,   &reading.nodes,
                               &reading.run };
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = arena_strdup(arena, *strings[i]);
    return reading;
}

static bool allows(const char *wanted, const char *actual)
{
    return !wanted || same(wanted, actual);
}

bool filter_matches(const struct filter *filter, const struct measure *measure)
{
    return (filter->measure == 0 || filter->measure == measure->id) &&
           allows(filter->check, measure->check) && allows(filter->metric, measure->metric) &&
           allows(filter->stack, measure->stack) && allows(filter->variant, measure->variant) &&
           allows(filter->rail, measure->rail) &&
           (filter->bytes == NO_BYTES || filter->bytes == measure->bytes);
}
