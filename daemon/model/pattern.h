/* pattern.h - what the daemon knows of the probe's patterns. */
#pragma once
#include "model/check.h"

/* Whom a result is about. */
enum pattern_reach { OF_PAIR, OF_NODE, OF_ALL, OF_SCALE };

struct pattern_kind {
    const char *name;
    const char *metric, *unit; /* what stands for it where a launch gave no result */
    enum pattern_reach reach;
    int64_t usual_bytes; /* one of the sizes that it measures unasked */
};

const struct pattern_kind *pattern_kind_named(const char *name); /* or NULL */
struct strings pattern_names(struct arena *arena);

/* The name under which a check stores one of this pattern's metrics. */
const char *pattern_metric_name(const struct pattern_kind *kind, const char *metric,
                                const struct check *check, struct arena *arena);

/* How it is laid out unless its check says otherwise. */
enum layout pattern_layout(const struct pattern_kind *kind);
