/* cohort.h - the samples of a measure that may be pooled: of like hardware, on like paths. */
#pragma once
#include "model/sample.h"

/* The group of a sample whose nodes are in several. One without nodes is in DEFAULT_NAME. */
#define MIXED_GROUP "(mixed)"

struct cohort {
    const char *group;
    enum path path;
};

/* The group of a sample so far (NULL at first), with one more of its nodes. */
static inline const char *group_join(const char *group, const char *another)
{
    return !group || same(group, another) ? another : MIXED_GROUP;
}

static inline bool cohorts_match(const struct cohort *a, const struct cohort *b)
{
    return a->path == b->path && same(a->group, b->group);
}
