/* report.h - a period of the cluster's life: what its faults cost, and how they were handled. */
#pragma once
#include "model/change.h"
#include "model/cluster.h"
#include "model/incident.h"
#include "model/status.h"
#include "model/trend.h"

/* An incident of the period. Its figures are NAN where they do not apply. */
struct reported_incident {
    const struct incident *incident;
    struct strings groups; /* of its nodes */
    double node_hours;     /* its nodes, times the hours of the period in which it lasted */
    double detect_us;      /* from its first bad sample until it was confirmed */
    double repair_us;      /* from then until it was resolved */
};

/* The faults of a group, or of all that are reported. */
struct fault_account {
    const char *group;
    size_t node_count, fault_count, open_count;
    double node_hours;           /* a node with two faults at once counts once */
    double share;                /* of all its node-hours */
    double detect_us, repair_us; /* medians, or NAN */
};

/* A node, switch or link that was at fault in the period, and not for the first time. */
struct repeat_offender {
    const char *name;
    enum scope scope;
    const struct incident **incidents; /* oldest first, some from before the period */
    size_t count;
};

struct report {
    int64_t since_us, until_us;
    const char *group;    /* NULL for the whole cluster */
    struct status status; /* now; but its spending is the period's */

    struct reported_incident *incidents; /* the costliest first */
    size_t incident_count;
    struct fault_account total, *groups;
    size_t group_count;
    struct repeat_offender *offenders; /* the most frequent first */
    size_t offender_count;
    int64_t offences_since_us;

    struct trend *trends; /* one for each headline measure */
    size_t trend_count;
    struct change_log changes;
    const struct cluster *cluster;                              /* the survey's */
    struct strings nodes_by_freshness[FRESHNESS_UNWATCHED + 1]; /* now */
};
