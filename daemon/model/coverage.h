/* coverage.h - what has been measured when, and what that costs. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Why a visit is wanted before its time, weakest first. These numbers are stored. */
enum recall { RECALL_NONE, RECALL_CHANGED, RECALL_SUSPECT };

/* What one check on one stack has done on one node. */
struct visit {
    int64_t tried_us;    /* the start of its latest job's first launch */
    int64_t measured_us; /* the latest launch that gave a value for the node */
    int64_t busy_us;     /* how long its launches took in the latest job */
    int count;           /* of jobs that gave one */
    int misses;          /* of jobs in a row that gave none */
    enum recall recall;
};

/* When a job last had a pair chosen to cross a switch or link, or loaded a leaf's uplinks. */
struct last_crossing {
    int64_t crossed_us, loaded_us;
};

enum freshness {
    FRESHNESS_FRESH,
    FRESHNESS_PENDING, /* newly listed, and waiting for its first values */
    FRESHNESS_STALE,
    FRESHNESS_UNWATCHED, /* retired, unlisted, or without a check that runs on it */
};
extern const char *const freshness_names[4];

struct node_coverage {
    enum freshness freshness;
    int64_t measured_us; /* by any check; 0 for never */
    const char *why;     /* a stale or pending node is not fresh; else NULL */
};

/* The whole cluster in a few figures. */
struct coverage {
    int64_t nodes; /* those watched: fresh + pending + stale */
    int64_t fresh, pending, stale;
    int64_t stale_in_service; /* the stale ones that are not down, drained or switched off */
    int64_t retired;
    int64_t latest_us; /* the newest measurement of any node; 0 for none */

    int64_t sweep_node_us;      /* every node check on every node once, overhead included */
    int64_t budget_interval_us; /* how often the budget pays for a sweep; 0 without a limit */
    int64_t interval_us;        /* of the most frequent check, once the budget has had its say */
    int64_t stale_after_us;     /* likewise */

    int64_t spent_node_us;    /* in the last 24 hours, without what was asked for by hand */
    int64_t reserved_node_us; /* by jobs in flight */
    double budget;            /* a share of the node-hours; INFINITY for no limit */
    double used;              /* `spent_node_us`, as such a share */
};
