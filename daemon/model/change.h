/* change.h - what was changed and when: marks, and changes of facts gathered into roll-outs. */
#pragma once
#include "model/fact.h"

/* The same change on any number of nodes, with no pause longer than a day. */
struct rollout {
    struct fact fact;     /* the first of its changes */
    int64_t until_us;     /* the time of the last */
    struct strings nodes; /* empty for a fact that is about no node */
    const char *part;     /* "link" or "switch" for a fact of the fabric, else NULL */
};

struct rollouts {
    struct rollout *items;
    size_t count;
};

/* One of the two. */
struct change {
    const struct mark *mark;
    const struct rollout *rollout;
};

struct change_log {
    struct change *items; /* newest first */
    size_t count;
    size_t total; /* with the older ones that were left out */
};

static inline int64_t change_time_us(const struct change *change)
{
    return change->mark ? change->mark->time_us : change->rollout->fact.time_us;
}

static inline const struct strings *change_nodes(const struct change *change)
{
    return change->mark ? &change->mark->nodes : &change->rollout->nodes;
}
