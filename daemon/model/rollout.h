/* rollout.h - one change of a fact, as it spread over the nodes. */
#pragma once
#include "model/fact.h"

/* The same change on any number of nodes, with no pause longer than a day. */
struct rollout {
    struct fact fact;     /* the first of its changes */
    int64_t until_us;     /* the time of the last */
    struct strings nodes; /* empty for a fact that is about no node */
};

struct rollouts {
    struct rollout *items;
    size_t count;
};
