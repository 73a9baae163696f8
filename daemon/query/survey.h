/* survey.h - what the questions about history share: choosing measures and nodes, and reading their
 * samples within a budget, so that no answer grows with the cluster's size or age. */
#pragma once
#include "model/cluster.h"
#include "model/cohort.h"
#include "model/config.h"
#include "model/sample.h"
#include "stats/summary.h"
#include "store/rollups.h"

/* How far back "lately" reaches, in days that have samples. */
enum { RECENT_DAYS = 7 };

struct survey {
    struct store *store;
    const struct config *config;
    int64_t now_us;
    struct arena *arena;    /* holds the answer */
    struct cluster cluster; /* empty until survey_cluster */
    size_t budget;          /* of samples that the answer may still read */
    bool sampled;           /* some read did not fit */
    double share_read;      /* about how much of it did, for the one that fitted worst */
};

struct survey survey_start(struct store *store, const struct config *config, int64_t now_us,
                           struct arena *arena);
int survey_cluster(struct survey *survey, struct pl_error *err);

/* A measure that has had samples. */
struct topic {
    const struct measure *measure;
    int64_t first_us, last_us;
};

struct topics {
    struct topic *items;
    size_t count;
};

/* For sorting: by check, metric, setting and size. */
int measures_in_reading_order(const struct measure *a, const struct measure *b);

/* Those that the filter allows (NULL for all), in the order in which people read them.
 * It is an error if the filter names what does not exist. */
int survey_topics(struct survey *survey, const struct filter *filter, struct topics *topics,
                  struct pl_error *err);

struct node_choice {
    const struct node **items;
    size_t count;
    bool *has; /* by index in the cluster */
};

/* Both live in the survey's arena. Unknown names are left out, but it is an error if all are. No
 * names give NULL, which stands for every node. */
int survey_nodes(struct survey *survey, const struct strings *names,
                 const struct node_choice **choice, struct pl_error *err);
int survey_group(struct survey *survey, const char *group, const struct node_choice **choice,
                 struct pl_error *err);

/* The survey must have its cluster. The choice may be empty. */
const struct node_choice *survey_known_nodes(const struct survey *survey,
                                             const struct strings *names);

/* Which samples of a measure. */
struct extent {
    int64_t since_us, until_us;      /* both included; 0 for no limit */
    const struct node_choice *nodes; /* those that any of these took part in; NULL for all */
    const char *group;               /* NULL for any */
    unsigned paths;                  /* a bit for each class; 0 for any */
    bool every_day;                  /* if they are too many, leave out nodes rather than days */
};

/* What the filter says of places and times. */
int survey_extent(struct survey *survey, const struct filter *filter, struct extent *extent,
                  struct pl_error *err);
/* Likewise, for points_read_all alone. Up to FEW_NODES are found without the cost of reading the
 * cluster, and then have only their ids and names, and no `has`. */
enum { FEW_NODES = 8 };
int survey_extent_lightly(struct survey *survey, const struct filter *filter, struct extent *extent,
                          struct pl_error *err);
/* Narrows the filter's nodes to its switch and group, for questions that go by names. */
int survey_narrow_nodes(struct survey *survey, struct filter *filter, struct pl_error *err);

bool extent_allows(const struct extent *extent, const struct cohort *cohort);

struct days {
    struct rollup *items;
    size_t count;
};

/* The fleet's days that have samples within the extent's times, oldest first. */
int survey_days(struct survey *survey, const struct measure *measure, const struct extent *extent,
                struct days *days, struct pl_error *err);
/* About how many samples those days hold within the extent's times. */
double days_sample_count(const struct days *days, const struct extent *extent);

/* Each closes an open end of the extent, so that RECENT_DAYS days with samples are left. */
int survey_last_days(struct survey *survey, const struct measure *measure, struct extent *extent,
                     struct pl_error *err);
int survey_first_days(struct survey *survey, const struct measure *measure, struct extent *extent,
                      struct pl_error *err);
