/* standing.h - where nodes and pairs stand by the judge's yardstick. A distance is a value over
 * what was expected of it, less 1. Figures that are not known are NAN. */
#pragma once
#include "model/cluster.h"
#include "model/fact.h"
#include "model/measure.h"

struct node_standing {
    double value, expected, distance;
    size_t samples;   /* that the figures are from; 0 if it was not measured */
    int64_t last_us;  /* of those samples */
    bool failed;      /* its launches do */
    bool at_times;    /* its fault comes and goes */
    int64_t incident; /* whose figures these are, or 0 */
};

/* Every node, in one measure. */
struct node_map {
    const struct measure *measure; /* NULL if nothing has been measured */
    int64_t time_us;
    const struct cluster *cluster;
    const struct node_standing *standings; /* by index in the cluster */
    const struct node **shown;             /* those that are not retired, in natural order */
    size_t shown_count;
};

enum matrix_grain { BY_NODE, BY_SWITCH, BY_BLOCK };

struct matrix_line {
    const char *name; /* of a node or a switch, or a hostlist */
    const char *switch_name;
};

struct matrix_cell {
    int row, column;        /* the row is not past the column */
    double value, distance; /* medians; both NAN where most launches failed */
    size_t samples;
    int64_t *incidents; /* whose faults any of its samples met */
    size_t incident_count;
};

/* One measure between every two nodes or switches. */
struct pair_matrix {
    const struct measure *measure;
    int64_t since_us, time_us; /* its first sample, or 0; and the end of the period */
    enum matrix_grain grain;
    struct matrix_line *lines;
    size_t line_count;
    struct matrix_cell *cells;
    size_t cell_count;
};

struct measure_standing {
    const struct measure *measure;
    struct node_standing standing;
};

struct compared_fact {
    struct fact fact;
    const char *usual; /* what most of its group have, or NULL */
    double share;      /* of the group that has the node's own value */
};

/* One node beside its group. */
struct node_portrait {
    const struct node *node;
    struct measure_standing *measures;
    size_t measure_count;
    struct compared_fact *facts;
    size_t fact_count;
    struct counter *counters; /* each with its rises summed, and the time of the last */
    size_t counter_count;
};
