#include "query/spreads.h"
#include "base/memory.h"
#include "query/points.h"
#include <math.h>
#include <stdlib.h>

enum {
    CURVE_SAMPLES = 30000,     /* put the median and its band within a pixel */
    HISTOGRAM_SAMPLES = 60000, /* show what happens to one launch in 10,000 */
};

static void summarise(const struct points *points, struct spread *spread)
{
    double *values = xcalloc(points->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        const struct point *point = &points->items[i];
        spread->first_us = i ? MIN(spread->first_us, point->time_us) : point->time_us;
        spread->last_us = MAX(spread->last_us, point->time_us);
        spread->outcomes[point->outcome]++;
        if (!isnan(point->value))
            values[count++] = point->value;
    }
    spread->summary = summary_of(values, count);
    spread->failed = points->count - spread->outcomes[OUTCOME_OK];
    if (count)
        summary_histogram(values, count, SPREAD_BINS, spread->edges, spread->counts);
    free(values);
}

static int read_spread(struct survey *survey, const struct measure *measure,
                       const struct extent *extent, size_t limit, struct spread *spread,
                       struct pl_error *err)
{
    struct points points = { 0 };
    survey->sampled = false;
    int status = points_read_lately(survey, measure, *extent, limit, &points, err);
    *spread = (struct spread){ .measure = measure, .sampled = survey->sampled };
    summarise(&points, spread);
    points_free(&points);
    return status;
}

static int choose(struct survey *survey, const struct filter *filter, struct topics *topics,
                  struct extent *extent, struct pl_error *err)
{
    if (survey_topics(survey, filter, topics, err) < 0)
        return -1;
    return survey_extent(survey, filter, extent, err);
}

int spreads_of(struct survey *survey, const struct filter *filter, struct spreads *spreads,
               struct pl_error *err)
{
    struct topics topics;
    struct extent extent;
    *spreads = (struct spreads){ 0 };
    if (choose(survey, filter, &topics, &extent, err) < 0)
        return -1;
    for (size_t i = 0; i < topics.count; i++) {
        struct spread spread;
        size_t limit = MIN(points_allowance(survey, topics.count - i), CURVE_SAMPLES);
        if (read_spread(survey, topics.items[i].measure, &extent, limit, &spread, err) < 0)
            return -1;
        if (spread.last_us)
            *arena_push(survey->arena, spreads->items, spreads->count) = spread;
    }
    return 0;
}

int spread_of(struct survey *survey, const struct filter *filter, struct spread *spread,
              struct pl_error *err)
{
    struct topics topics;
    struct extent extent;
    if (choose(survey, filter, &topics, &extent, err) < 0)
        return -1;
    if (topics.count == 0)
        return pl_missing(err, "no samples of that measure match");
    return read_spread(survey, topics.items[0].measure, &extent, HISTOGRAM_SAMPLES, spread, err);
}
