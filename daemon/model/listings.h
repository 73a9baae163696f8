/* listings.h - jobs and nodes, as `jobs` and `nodes` list them. */
#pragma once
#include "model/cluster.h"
#include "model/coverage.h"
#include "model/job.h"

struct job_row {
    struct job job;
    int64_t outcomes[5]; /* how many of its runs had each */
};

struct job_listing {
    struct job_row *items; /* newest first */
    size_t count;

    /* Only where one job was asked for. */
    bool in_full;
    bool is_withheld; /* the script, the log and the runs' output, which may hold secrets */
    const char *script, *log;
    struct runs runs;
};

struct node_row {
    const struct node *node;
    const struct node_coverage *coverage;
    int64_t *incidents; /* the open ones */
    size_t incident_count;
};

struct node_listing {
    struct node_row *items; /* in natural order */
    size_t count;
    struct strings unknown;
};
