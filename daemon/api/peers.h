/* peers.h - what is usual for one measure in each group, on each kind of path. */
#pragma once
#include "query/points.h"

/* A node is judged by its latest few samples, so that one slow partner does not colour it. */
enum { LATEST_SAMPLES = 5 };

/* Starts as { 0 }. */
struct latest {
    struct point points[LATEST_SAMPLES]; /* newest first */
    size_t count;
};

void latest_add(struct latest *latest, const struct point *point);
/* Adds each point for both its ends. Here and below, arrays go by index in the cluster. */
void latest_add_all(struct latest *by_node, const struct cluster *cluster,
                    const struct points *points);

struct peers;

/* A group's level is this quantile of its values: 0.5 for the median. */
struct peers *peers_create(const struct cluster *cluster, double quantile);
struct peers *peers_of_latest(const struct cluster *cluster, const struct latest *by_node,
                              double quantile);
void peers_destroy(struct peers *peers); /* accepts NULL */

/* Counts the point for the node's group. Add all points before asking anything. */
void peers_add(struct peers *peers, const struct node *node, const struct point *point);

/* The level of the node's group on that path; NAN if fewer than 3 of its nodes were measured. */
double peers_level(struct peers *peers, const struct node *node, enum path path);

/* The point's value over that level, minus 1; NAN if the level is unknown or not positive. */
double peers_distance(struct peers *peers, const struct node *node, const struct point *point);

/* Where a node stands. These are the figures of the middle one of its latest samples, or NAN. */
struct standing {
    double value, peers, distance;
    bool failed; /* most of those samples did */
};

struct standing peers_standing(struct peers *peers, const struct node *node,
                               const struct latest *latest);

/* Whether each node looks worse than its peers at first sight, and so may spoil its pairs. */
bool *peers_suspects(const struct cluster *cluster, const struct latest *by_node,
                     const struct measure *measure, struct arena *arena);
