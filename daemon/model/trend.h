/* trend.h - how measures moved over time. */
#pragma once
#include "model/cohort.h"
#include "model/summary.h"

struct period {
    int64_t start_us;
    struct summary summary;
    size_t failed;
};

struct listed_sample {
    int64_t time_us;
    double value; /* or NAN */
    enum outcome outcome;
    enum path path;
    bool is_of_set;
    const char *place, *peer; /* a node or a set's hostlist; and the other end of a pair, or "" */
};

/* Either summaries of equal periods, without the empty ones, or single samples. Oldest first. */
struct trend_series {
    const struct measure *measure;
    struct cohort cohort; /* with a NULL group where chosen nodes' samples are all together */
    bool names_group, names_path; /* the measure has other series, from which these set it apart */
    int64_t step_us;              /* 0 for single samples */
    struct period *periods;
    struct listed_sample *samples;
    size_t count;
    double share_read; /* of the samples; below 1 if they were too many */
};

struct trend {
    struct trend_series *series; /* measure by measure, the one with the most samples first */
    size_t count;
    int64_t older_us; /* if there are none: the latest sample before the period, or 0 */
};
