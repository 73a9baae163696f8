/* sets.h - disjoint sets of the numbers below a count (union-find). */
#pragma once
#include "base/memory.h"
#include <stdint.h>

/* Each number in a set of its own. Release with free. */
static inline int32_t *sets_create(size_t count)
{
    int32_t *sets = xcalloc(count, sizeof *sets);
    for (size_t i = 0; i < count; i++)
        sets[i] = (int32_t)i;
    return sets;
}

/* The number that stands for this one's set. */
static inline int32_t sets_find(int32_t *sets, int32_t number)
{
    while (sets[number] != number)
        number = sets[number] = sets[sets[number]];
    return number;
}

static inline void sets_join(int32_t *sets, int32_t a, int32_t b)
{
    int32_t root = sets_find(sets, a);
    sets[root] = sets_find(sets, b);
}
