#include "model/sample.h"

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
