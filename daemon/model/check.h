/* check.h - what to measure, and how often. */
#pragma once
#include "model/judging.h"
#include "model/measure.h"
#include "model/stack.h"

enum check_scope {
    CHECK_OF_NODES,  /* visits every node */
    CHECK_OF_STACKS, /* runs on a few nodes, and after the stack changes */
};

/* How a check spreads over the nodes of its job. */
enum layout {
    LAYOUT_EACH,     /* a launch on each node, all at once */
    LAYOUT_PAIRS,    /* pair rounds in one launch; two ranks on a lone host */
    LAYOUT_TOGETHER, /* one launch over `node_count` nodes */
    LAYOUT_SCALING,  /* launches over 1, 2, 4... up to `node_count` nodes */
};

struct sizes {
    int64_t *items; /* bytes */
    size_t count;
};

struct pattern {
    const char *name;
    struct sizes sizes; /* empty for a pattern without sizes, or for the probe's own sweep */
};

struct variant {
    const char *name; /* "" in a check without variants */
    struct settings env;
    struct strings args;     /* for the probe */
    struct strings features; /* see stack.h */
};

/* A number in the output of a site's own program. */
struct metric_rule {
    const char *name;
    const char *match; /* a POSIX extended regular expression, whose first group is the number */
    const char *unit;
    enum better better;
};

struct check {
    const char *name;
    enum check_scope scope;
    enum layout layout;
    bool loads_uplinks; /* it runs once for each leaf switch, with a pair for each uplink */
    int64_t every_us;
    int64_t timeout_us;       /* of one launch */
    int launches;             /* of each variant in one job */
    int node_count;           /* the most that a stack check uses */
    int ranks_per_node;       /* 0 for one on each core */
    int rounds;               /* partners for each node, under LAYOUT_PAIRS */
    struct strings stacks;    /* empty for all */
    struct strings groups;    /* empty for all */
    struct variant *variants; /* at least one */
    size_t variant_count;

    /* Either the probe's patterns... */
    struct pattern *patterns;
    size_t pattern_count;
    struct strings args; /* with the keys `threads`, `window`, `transport` and `provider` */

    /* ...or a site's own program. */
    const char *command;
    struct metric_rule *metrics;
    size_t metric_count;
    struct settings facts;

    struct judging judging;
};

/* Whether its samples are of single nodes or of pairs. */
#define check_tells_nodes_apart(check) \
    ((check)->layout == LAYOUT_EACH || (check)->layout == LAYOUT_PAIRS)
