#include "model/fact.h"
#include "base/memory.h"
#include <stdlib.h>
#include <string.h>

struct fact fact_copy(const struct fact *fact, struct arena *arena)
{
    struct fact copy = *fact;
    const char **texts[] = { &copy.node, &copy.stack, &copy.check,   &copy.variant,
                             &copy.name, &copy.value, &copy.previous };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] && !**texts[i] ? "" : arena_strdup(arena, *texts[i]);
    return copy;
}

/* A rate is in Gb/s, and a speed in Mb/s. */
double fact_port_rate(const struct fact *fact)
{
    double megabits = ends_with(fact->name, ".rate") ? 1000 : ends_with(fact->name, ".speed");
    return megabits > 0 ? strtod(fact->value, NULL) * megabits / 8 : 0;
}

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
