/* metrics.h - what Prometheus is given. The number of series is bounded: a few for each node and
 * headline measure, whatever the checks, the sizes, the rails and the history. */
#pragma once
#include "model/cluster.h"
#include "model/incident_list.h"
#include "model/status.h"

/* A node's latest result for one headline, on its worst rail. */
struct node_gauge {
    const struct measure *measure; /* that of the rail; NULL without a result */
    double value, distance;        /* NAN where there is none */
    int64_t time_us;
};

struct metrics {
    struct status status;
    struct incident_list incidents; /* the worst open ones */
    struct cluster cluster;
    struct node_gauge **headlines; /* each has a gauge for each of the cluster's nodes */
    size_t headline_count;
};
