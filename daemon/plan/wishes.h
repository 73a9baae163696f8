/* wishes.h - which visits a wish of the judge's calls for. */
#pragma once
#include "model/incident.h"
#include "plan/situation.h"

struct rerun {
    const struct duty *duty;
    const struct node *node; /* NULL for a stack check, which any nodes can run */
};

struct reruns {
    struct rerun *items;
    size_t count;
};

/* In the situation's arena. None for a wish that names a switch or link: that waits in the
 * situation until a plan grants it. */
struct reruns wish_reruns(const struct situation *situation, const struct wish *wish);

bool wish_is_for(const struct wish *wish, const struct duty *duty);
