/* fabric_graph.h - the inside of a fabric, for the fabric*.c files alone. */
#pragma once
#include "model/fabric.h"

/* Where a switch's port leads. */
struct hop {
    int32_t link, device;
};

/* A switch's domain at a level is all that it reaches without going above that level: itself at
 * level 1, its pod at level 2. Two paths meet at the lowest level at which they share one. */
struct vertex {
    int32_t component;
    int level;
    int32_t domains[FABRIC_MAX_LEVEL + 1]; /* by level, each named by one of its devices */
    int32_t tops[FABRIC_MAX_LEVEL + 1];    /* each domain's switch or set of that level, if any */
    struct hop *hops;                      /* by port */
    int port_count;
};

/* Where a node is plugged in. */
struct attachment {
    const char *rail;
    int32_t node, component, adapter;
    const struct vertex *leaf;
};

struct forwarding {
    const uint8_t *ports;
    size_t count;
};

struct fabric {
    struct cluster cluster;
    struct component *components;
    size_t count;
    const struct component **by_name; /* in the order of kind, then name */
    int levels;

    size_t device_count;
    struct vertex **vertices;       /* by device; NULL for an adapter */
    struct forwarding *forwarding;  /* by device; NULL if no switch has routes */
    struct attachment *attachments; /* in the order of node, then rail */
    size_t *first_attachment;       /* by node, with one more at the end */
};

/* Fills in the level and the domains of each vertex, and the fabric's levels. */
void fabric_find_levels(struct fabric *fabric, const struct wiring *wiring);

int fabric_compare_names(const void *a, const void *b); /* of entries of `by_name` */
