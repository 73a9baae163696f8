/* pairs.h - who measures with whom, where the planner knows the fabric better than the probe. */
#pragma once
#include "plan/orders.h"

/* The pairs of one job so far. The probe runs each in the first round in which both its nodes are
 * free, and the node that comes first by name sends. */
struct pairer {
    const struct situation *situation;
    struct strings rails; /* those that the job measures; "" is the default one */
    int rounds;
    uint64_t *taken; /* for each node and link, a bit for each round that uses it */
    struct pair *pairs;
    size_t pair_count;
    struct picks nodes, links; /* each once */
};

struct pairer pairer_start(const struct situation *situation, const struct fleet *fleet,
                           int rounds);

/* Refuses a pair that is there already, that fits no round, or that would share a link with another
 * pair of its round: each would seem to get half the bandwidth. */
bool pairer_add(struct pairer *pairer, size_t a, size_t b);

/* Whether what the pair sends crosses the switch or link on some rail; with BOTH_WAYS, or the
 * reply. A pair that stays within its leaf crosses nothing. */
bool pairer_crosses(const struct pairer *pairer, size_t a, size_t b, int32_t component,
                    enum direction direction);

/* Pairs the nodes within leaves in one round of three, and at each higher level in turn in the
 * others, over the links that have gone unmeasured the longest. */
void pairer_cover(struct pairer *pairer, struct picks nodes, struct random *random);
