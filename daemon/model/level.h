/* level.h - what the judge expects of like samples: those of one measure, hardware and path class.
 * Slowness is the logarithm of a value, turned so that more is worse. */
#pragma once
#include "model/sample.h"

enum { LEVEL_JOBS = 32 };

struct job_slowness {
    int64_t time_us;
    double slowness;
};

struct level {
    int64_t measure;
    const char *group, *peer_group; /* in order by name; the same but for a pair of unlike nodes */
    enum path path;
    double slowness, spread;
    int64_t first_us; /* its first sample */
    /* The middle of each latest job, oldest first, without what a narrower culprit explains. */
    struct job_slowness jobs[LEVEL_JOBS];
    size_t job_count;
    bool live; /* the latest was measured here */
};

struct levels {
    struct level *items;
    size_t count;
};

/* The one with the same groups and path as `like`, or NULL. */
struct level *levels_find(const struct levels *levels, const struct level *like);
