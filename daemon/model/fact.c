#include "model/fact.h"
#include <string.h>

static bool ties_agree(const char *own, const char *asked)
{
    return is_empty(own) || is_empty(asked) || same(own, asked);
}

bool fact_concerns(const struct fact *fact, const char *stack, const char *check,
                   const char *variant)
{
    return ties_agree(fact->stack, stack) && ties_agree(fact->check, check) &&
           ties_agree(fact->variant, variant);
}

bool counter_counts_drops(const char *name)
{
    return strstr(name, "link_downed") || strstr(name, "link_error_recovery") ||
           strstr(name, "carrier_changes") || strstr(name, "uncorr");
}
