#include "stats/caps.h"

#include <math.h>

static const float tried[TRIED_CAPS] = { 2, 5, 8, 11 };

void flukes_add(struct flukes *flukes, float sum)
{
    for (int i = 0; i < TRIED_CAPS; i++)
        flukes->odds[i] += expf(fminf(sum, tried[i]));
}

void flukes_fade(struct flukes *flukes, float factor)
{
    for (int i = 0; i < TRIED_CAPS; i++)
        flukes->odds[i] *= factor;
}

float flukes_cap(const struct flukes *flukes, float jobs)
{
    const float *odds = flukes->odds;
    int i = 0;
    while (i < TRIED_CAPS && odds[i] <= jobs)
        i++;
    if (i == 0 || i == TRIED_CAPS)
        return i ? INFINITY : tried[0];
    return tried[i - 1] +
           (tried[i] - tried[i - 1]) * logf(jobs / odds[i - 1]) / logf(odds[i] / odds[i - 1]);
}
