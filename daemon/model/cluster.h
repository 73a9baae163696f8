/* cluster.h - the nodes, with their groups and switches. */
#pragma once
#include "base/text.h"
#include <stdint.h>

/* Stored by name. */
enum node_state {
    NODE_UNLISTED, /* known only from imports, or no longer listed by the scheduler */
    NODE_IDLE,
    NODE_PLANNED, /* idle, but promised to a job that has yet to start */
    NODE_BUSY,
    NODE_RESERVED, /* held for maintenance */
    NODE_DRAINED,
    NODE_DOWN,
    NODE_POWERED_OFF,
};
extern const char *const node_state_names[8];

struct node {
    int64_t id;
    const char *name;
    const char *group;       /* from the configuration, else from its hardware, else "default" */
    const char *switch_name; /* its leaf switch, or "" */
    enum node_state state;
    const char *reason; /* the scheduler's, or "" */
    bool retired;

    /* The rest is what the scheduler must be told, and is "" or 0 where it need not be. */
    const char *island; /* the block, or the top of the tree, that no job may leave */
    const char *host;   /* its name in a request */
    int cpus;
    int64_t memory_bytes;
};

struct cluster {
    struct node *nodes; /* in the order of their ids */
    size_t count;
    struct node **by_name;
};

/* Makes the lookups work, once `nodes` and `count` are filled in. */
void cluster_index(struct cluster *cluster, struct arena *arena);

/* NULL if there is none. A node's index is `node - cluster->nodes`. */
const struct node *cluster_node(const struct cluster *cluster, int64_t id);
const struct node *cluster_node_named(const struct cluster *cluster, const char *name);
