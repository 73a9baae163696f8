/* judging.h - what a check's configuration tells the judge. All zeros gives the defaults. */
#pragma once
#include "base/text.h"
#include "model/incident.h"

#define DEFAULT_MIN_CHANGE 0.05

/* The smallest change for the worse that is worth telling. */
struct sensitivity {
    const char *metric; /* "" for all those that have no entry of their own */
    double min_change;  /* 0.05 for 5%; INFINITY where the metric is not judged */
};

enum contrast_kind {
    AGAINST_VARIANT,      /* a sibling variant */
    AGAINST_OTHER_STACKS, /* the best of the other stacks */
    AGAINST_ONE_NODE,     /* the same measure on a single node */
    AGAINST_PORT_RATE,    /* the adapter's nominal rate */
};

/* Where a measure should stand beside a yardstick, whatever its history. */
struct contrast {
    const char *name;
    const char *variant, *metric; /* "" for any */
    int64_t min_bytes, max_bytes; /* both included; NO_BYTES for no limit */
    enum contrast_kind yardstick;
    const char *sibling; /* under AGAINST_VARIANT */
    double at_least;     /* times as good as the yardstick: 2 is twice as fast, 0.5 half */
    const char *path;    /* that its messages must take, however fast they are; or NULL */
    double toy_below_us; /* a one-node time below this is too small a problem to scale; or 0 */
    enum severity severity;
    const char *means; /* a sentence on what falling short means, or "" */
    struct strings next;
};

struct judging {
    struct sensitivity *sensitivities;
    size_t sensitivity_count;
    struct contrast *contrasts;
    size_t contrast_count;
};

/* `judging` is NULL for a check that the configuration does not know. */
double judging_min_change(const struct judging *judging, const char *metric);

/* Whether the measure has the contrast's variant, metric and size. */
bool contrast_covers(const struct contrast *contrast, const struct measure *measure);
