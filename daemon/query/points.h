/* points.h - one measure's samples in memory, read in full or as an even spread. */
#pragma once
#include "query/survey.h"

/* A sample without what questions do not need. */
struct point {
    int64_t time_us;
    int64_t run;
    double value; /* NAN unless the outcome is ok and there is one */
    int32_t subject, peer;
    enum path path;
    enum outcome outcome;
};

/* In no particular order. Starts as { 0 }. */
struct points {
    struct point *items;
    size_t count;
};

void points_free(struct points *points);

/* Adds the extent's samples, each once. If they are more than about `limit`, it adds those of an
 * even spread of the nodes and days, and sets survey->sampled. */
int points_read(struct survey *survey, const struct measure *measure, const struct extent *extent,
                size_t limit, struct points *points, struct pl_error *err);

/* Likewise, but an extent without a start reaches back RECENT_DAYS days with samples. */
int points_read_lately(struct survey *survey, const struct measure *measure, struct extent extent,
                       size_t limit, struct points *points, struct pl_error *err);

/* Adds whole days, newest first, until `points` holds `enough`: for answers in which a spread of
 * the nodes would leave holes. Without a start, it reads at most RECENT_DAYS. */
int points_read_days(struct survey *survey, const struct measure *measure,
                     const struct extent *extent, size_t enough, struct points *points,
                     struct pl_error *err);

/* The limit for the next of so many reads, if they are to share what is left of the budget. */
size_t points_allowance(const struct survey *survey, size_t reads_left);

/* Adds every sample of the extent, and refuses once `points` holds more than `limit`. */
int points_read_all(struct survey *survey, const struct measure *measure,
                    const struct extent *extent, size_t limit, struct points *points,
                    struct pl_error *err);

void points_sort_by_time(struct points *points);

/* Sets *failed to the number whose outcome is not ok. */
struct summary points_summarise(const struct point *points, size_t count, size_t *failed);
