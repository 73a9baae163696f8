/* situation.h - all that the planner knows, as plain values in an arena.
 *
 * situation_create lays it out from the configuration and the nodes. The caller then fills in what
 * has happened, from the store or from a simulation, and calls plan_pace (pace.h). */
#pragma once
#include "model/cluster.h"
#include "model/config.h"
#include "model/coverage.h"
#include "model/fabric.h"
#include "model/incident.h"
#include "model/job.h"

/* One check on one stack. */
struct duty {
    const struct check *check;
    const char *stack;
    struct visit *visits; /* one for each of the cluster's nodes */
    int64_t cost_us;      /* how long it holds a node: set by plan_pace */
};

/* A budget, and what is drawn on it: the cluster's, or a group's own. */
struct purse {
    double budget; /* a share of its nodes' time; INFINITY for no limit */
    size_t node_count;
    int64_t spent_node_us; /* within the last day */

    /* Set by plan_pace. */
    int64_t reserved_node_us;
    int64_t floor_us;          /* the shortest interval that it pays for */
    int64_t learning_floor_us; /* likewise, were every check to run that often */
};

/* The watched nodes of one group on one island. No job spans two. */
struct fleet {
    const char *name, *island;
    size_t *members; /* indexes into the cluster's nodes */
    size_t count;
    struct purse *purse;
    const struct duty **duties; /* those that run on it */
    size_t duty_count;
    int failures;      /* jobs in a row that were refused, or lost... */
    int64_t failed_us; /* ...and when the last one was */
};

struct situation {
    struct arena *arena;
    const struct config *config;
    const struct cluster *cluster;
    int64_t now_us;
    struct duty *duties;
    size_t duty_count;
    struct fleet *fleets;
    size_t fleet_count;
    struct purse *purses; /* the cluster's comes first */
    size_t purse_count;

    /* For the caller to fill in, with the visits, the spending and the failures above. */
    int64_t *arrived_us;   /* for each node, when it was first listed or came back into service */
    int64_t *formerly_us;  /* likewise, its last value in a check or stack that is no more, or 0 */
    struct strings others; /* what the scheduler lists outside `cluster.nodes` */
    struct jobs active;
    const struct fabric *fabric;     /* on the same nodes; or NULL, and then no crossings */
    struct last_crossing *crossings; /* for each of its components */
    const struct wish *wishes;       /* those that name a switch or link */
    size_t wish_count;
    int minute_of_day; /* in local time */
    bool paused;
    bool must_name_nodes; /* the scheduler cannot be asked for any nodes of a pool */
};

struct situation *situation_create(const struct config *config, const struct cluster *cluster,
                                   int64_t now_us, struct arena *arena);

/* NULL if there is none. */
struct duty *situation_duty(const struct situation *situation, const char *check,
                            const char *stack);
/* The cluster's, for a group that has none of its own or no longer exists. */
struct purse *situation_purse(const struct situation *situation, const char *group);

/* A stack check belongs to a fleet, not to a node: its latest visit to any member. */
struct visit fleet_visit(const struct fleet *fleet, const struct duty *duty);

bool node_is_watched(const struct node *node);    /* listed, and not retired */
bool node_is_free(const struct node *node);       /* a short job could start on it now */
bool node_is_in_service(const struct node *node); /* free, or running somebody's job */
/* "drained (bad cable)" */
const char *node_condition(const struct node *node, struct arena *arena);
