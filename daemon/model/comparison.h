/* comparison.h - how side B's launches stand against side A's, measure by measure. */
#pragma once
#include "model/cohort.h"
#include "model/summary.h"

enum comparison_verdict {
    COMPARISON_NO_CHANGE,
    COMPARISON_BETTER,
    COMPARISON_WORSE,
    COMPARISON_CHANGED, /* for a metric with no better direction */
    COMPARISON_TOO_LITTLE_DATA,
};
extern const char *const comparison_verdict_names[5];

struct failures {
    size_t failed, total;
};

struct comparison {
    double ratio, low, high; /* of the second to the first; NAN where there is none */
    enum comparison_verdict verdict;
};

enum side_name { SIDE_A, SIDE_B, SIDE_COUNT };

/* Both included; 0 for none. */
struct time_span {
    int64_t first_us, last_us;
};

struct worst_node {
    const char *name; /* NULL if the side has too few nodes to tell */
    double median;
    double change;   /* against the side's median */
    bool stands_out; /* most of its samples are clearly worse than that */
};

struct side_figures {
    const struct measure *measure;
    struct summary launches; /* of those that gave a value */
    size_t failed_launches;  /* those that gave none */
    struct failures samples;
    struct time_span span;
    struct worst_node worst;
};

/* A fault that slows each end of a pair is larger in pairs that have both on its nodes. */
struct incident_ends {
    int64_t incident; /* 0 if none bears on the row in this way */
    double told;      /* the incident's own change */
    double one, both; /* side B's pairs with so many ends on its nodes, against side A; or NAN */
    double one_share, both_share; /* of the row's pairs on side B */
};

struct comparison_row {
    struct cohort cohort;
    bool by_group, by_path; /* else the row holds all groups, or all paths */
    bool apart;             /* the sides should have been measured at one time, and were not */
    struct side_figures sides[SIDE_COUNT];
    struct comparison result;
    struct incident_ends ends;
};

struct differing_fact {
    const char *name, *values[SIDE_COUNT];
    const char *nodes; /* a hostlist, for a change; else NULL */
};

struct comparison_table {
    const char *labels[SIDE_COUNT];
    struct time_span spans[SIDE_COUNT];
    double confidence; /* that all intervals hold */
    double share_read; /* of the samples; below 1 if they were too many */
    struct comparison_row *rows;
    size_t row_count;
    size_t counts[COMPARISON_TOO_LITTLE_DATA + 1]; /* of rows, by verdict */
    enum comparison_verdict verdict;               /* of the whole: worse, if any row is */
    const struct comparison_row *largest;          /* the row that tells most for it, or NULL */
    bool is_worse_by_one_node; /* B's worst in that row, though no row is worse as a whole */
    struct differing_fact *facts;
    size_t fact_count;
};

/* How much worse a ratio of B to A is, in logarithms: negative if better, NAN if unknown. */
double worsening_of(const struct measure *measure, double ratio);

/* NAN without samples. */
double failed_share(struct failures samples);
/* Whether so many more of the second's samples failed that it cannot be called as good, even if
 * they are too few to prove it worse. */
bool fails_notably_more(struct failures first, struct failures second);
