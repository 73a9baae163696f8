#include "query/trend.h"

#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/places.h"
#include "query/points.h"
#include "stats/robust.h"
#include "store/nodes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_POINTS = 60, /* for steps below a day; days are merged only on request */
    MAX_LISTED_SAMPLES = 100000,
    MAX_FINE_SAMPLES = 100000, /* read for finer steps where roll-ups would do */
    MIN_ROLLUP_DAYS = 3,       /* fewer make no trend, so a spread of the samples is read */
};

/* Each divides a day, so that periods start at round times. */
static const int64_t fine_steps_s[] = { 1,   2,   5,    10,   30,        60,        120,
                                        300, 600, 1800, 3600, 2L * 3600, 4L * 3600, 6L * 3600 };

struct trend_reader {
    struct survey *survey;
    const struct filter *filter;
    struct extent extent;
    int64_t max_points;
    bool apart;
    size_t measure_count;
    size_t listed;     /* samples so far */
    struct map *names; /* of each subject */
    struct trend *trend;
};

static int64_t period_count(int64_t first_us, int64_t last_us, int64_t step_us)
{
    return last_us / step_us - first_us / step_us + 1;
}

static int64_t choose_step(int64_t first_us, int64_t last_us, int64_t max_points)
{
    for (size_t i = 0; i < COUNT_OF(fine_steps_s); i++)
        if (period_count(first_us, last_us, fine_steps_s[i] * SECOND_US) <=
            (max_points ? max_points : DEFAULT_POINTS))
            return fine_steps_s[i] * SECOND_US;
    int64_t step_us = DAY_US;
    while (period_count(first_us, last_us, step_us) > (max_points ? max_points : MAX_TREND_POINTS))
        step_us += DAY_US;
    return step_us;
}

static struct trend_series *add_series(struct trend_reader *reader, const struct measure *measure,
                                       struct cohort cohort, int64_t step_us)
{
    struct trend *trend = reader->trend;
    struct trend_series *series = arena_push(reader->survey->arena, trend->series, trend->count);
    *series = (struct trend_series){ .measure = measure,
                                     .cohort = cohort,
                                     .step_us = step_us,
                                     .share_read = reader->survey->share_read };
    return series;
}

/* ---- From roll-ups */

/* Quantiles of several days cannot be had from theirs, so each is the median of the days' own. */
static struct summary merge_days(const struct rollup *days, size_t count, size_t *failed)
{
    double *p10s = xcalloc(3 * count, sizeof *p10s), *medians = p10s + count,
           *p90s = medians + count;
    struct summary summary = { .min = NAN, .max = NAN };
    size_t measured = 0;
    *failed = 0;
    for (const struct rollup *day = days; day < days + count; day++) {
        *failed += (size_t)day->failures;
        if (day->count == 0)
            continue;
        summary.count += (size_t)day->count;
        summary.min = fmin(summary.min, day->min);
        summary.max = fmax(summary.max, day->max);
        p10s[measured] = day->p10;
        medians[measured] = day->median;
        p90s[measured++] = day->p90;
    }
    summary.p10 = robust_median(p10s, measured);
    summary.median = robust_median(medians, measured);
    summary.p90 = robust_median(p90s, measured);
    free(p10s);
    return summary;
}

static void add_days(struct trend_series *series, const struct cohort_rollups *days,
                     struct arena *arena)
{
    int64_t step_us = series->step_us;
    for (size_t first = 0, end = 0; first < days->count; first = end) {
        int64_t index = days->items[first].day_us / step_us;
        while (end < days->count && days->items[end].day_us / step_us == index)
            end++;
        struct period *period = arena_push(arena, series->periods, series->count);
        period->start_us = index * step_us;
        period->summary = merge_days(days->items + first, end - first, &period->failed);
    }
}

static int summarise_days(struct trend_reader *reader, const struct measure *measure,
                          const struct days *days, int64_t step_us, struct pl_error *err)
{
    struct survey *survey = reader->survey;
    struct cohort_rollups *cohorts;
    size_t count;
    if (survey_cluster(survey, err) < 0 ||
        store_cohort_rollups(survey->store, &survey->cluster, measure->id, days->items[0].first_us,
                             days->items[days->count - 1].last_us, survey->arena, &cohorts, &count,
                             err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (extent_allows(&reader->extent, &cohorts[i].cohort))
            add_days(add_series(reader, measure, cohorts[i].cohort, step_us), &cohorts[i],
                     survey->arena);
    return 0;
}

/* ---- From samples */

static void add_periods(struct trend_series *series, struct points *points, struct arena *arena)
{
    int64_t step_us = series->step_us;
    points_sort_by_time(points);
    for (size_t first = 0, end = 0; first < points->count; first = end) {
        int64_t index = points->items[first].time_us / step_us;
        while (end < points->count && points->items[end].time_us / step_us == index)
            end++;
        struct period *period = arena_push(arena, series->periods, series->count);
        period->start_us = index * step_us;
        period->summary = points_summarise(points->items + first, end - first, &period->failed);
    }
}

/* Takes the points of the first one's cohort off the front, and makes their series. */
static int split_off_cohort(struct trend_reader *reader, const struct measure *measure,
                            int64_t step_us, struct places *places, struct points *rest,
                            struct pl_error *err)
{
    struct cohort own = { 0 };
    struct points taken = { rest->items, 0 };
    for (size_t i = 0; i < rest->count; i++) {
        struct point point = rest->items[i];
        struct place place;
        if (places_find(places, &point, &place, err) < 0)
            return -1;
        struct cohort cohort = { place.group, point.path };
        own = i == 0 ? cohort : own;
        if (cohorts_match(&cohort, &own)) {
            rest->items[i] = rest->items[taken.count];
            rest->items[taken.count++] = point;
        }
    }
    add_periods(add_series(reader, measure, own, step_us), &taken, reader->survey->arena);
    *rest = (struct points){ rest->items + taken.count, rest->count - taken.count };
    return 0;
}

static int summarise_samples(struct trend_reader *reader, const struct measure *measure,
                             size_t limit, int64_t step_us, struct pl_error *err)
{
    struct survey *survey = reader->survey;
    if (survey_cluster(survey, err) < 0)
        return -1;
    struct points points = { 0 };
    int status = points_read(survey, measure, &reader->extent, limit, &points, err);
    if (reader->filter->nodes.count == 0 || reader->apart) {
        struct places *places = places_create(survey);
        for (struct points rest = points; rest.count > 0 && status == 0;)
            status = split_off_cohort(reader, measure, step_us, places, &rest, err);
        places_destroy(places);
    } else if (points.count > 0) {
        add_periods(add_series(reader, measure, (struct cohort){ 0 }, step_us), &points,
                    survey->arena);
    }
    points_free(&points);
    return status;
}

static bool may_be_pruned(const struct survey *survey, int64_t time_us)
{
    return survey->config->retention_us > 0 &&
           time_us < survey->now_us - survey->config->retention_us;
}

static int summarise(struct trend_reader *reader, const struct measure *measure,
                     struct pl_error *err)
{
    const struct extent *extent = &reader->extent;
    struct days days;
    if (survey_days(reader->survey, measure, extent, &days, err) < 0)
        return -1;
    if (days.count == 0)
        return 0;
    int64_t first_us = MAX(days.items[0].first_us, extent->since_us);
    int64_t last_us = days.items[days.count - 1].last_us;
    last_us = extent->until_us ? MIN(last_us, extent->until_us) : last_us;
    int64_t step_us = choose_step(first_us, last_us, reader->max_points);

    if (reader->filter->nodes.count > 0 || reader->filter->switch_name)
        return summarise_samples(
            reader, measure, points_allowance(reader->survey, reader->measure_count), step_us, err);
    size_t limit = MAX_FINE_SAMPLES / reader->measure_count + 1;
    bool too_many =
        days.count >= MIN_ROLLUP_DAYS && days_sample_count(&days, extent) > (double)limit;
    if (step_us >= DAY_US || too_many || may_be_pruned(reader->survey, first_us))
        return summarise_days(reader, measure, &days, MAX(step_us, DAY_US), err);
    return summarise_samples(reader, measure, limit, step_us, err);
}

/* ---- Sample by sample */

/* The name of a node or the hostlist of a set. NULL on failure. */
static const char *name_of(struct trend_reader *reader, int32_t subject, struct pl_error *err)
{
    const char **name = map_slot(reader->names, &subject, sizeof subject);
    if (*name)
        return *name;
    /* A set's names are many, and are not kept. */
    struct arena *kept = reader->survey->arena, *scratch = subject < 0 ? arena_create() : NULL;
    struct strings nodes;
    if (store_subject_names(reader->survey->store, subject, scratch ? scratch : kept, &nodes,
                            err) == 0)
        *name = scratch       ? arena_strdup(kept, hostlist_compress(&nodes, scratch))
                : nodes.count ? nodes.items[0]
                              : "";
    arena_destroy(scratch);
    return *name;
}

static int add_samples(struct trend_reader *reader, struct trend_series *series,
                       struct points *points, struct pl_error *err)
{
    points_sort_by_time(points);
    series->samples = arena_new(reader->survey->arena, struct listed_sample, points->count);
    for (const struct point *point = points->items; series->count < points->count; point++) {
        const char *place = name_of(reader, point->subject, err);
        const char *peer = place ? name_of(reader, point->peer, err) : NULL;
        if (!peer)
            return -1;
        series->samples[series->count++] = (struct listed_sample){
            point->time_us, point->value, point->outcome, point->path, point->subject < 0,
            place,          peer
        };
    }
    return 0;
}

static int list_samples(struct trend_reader *reader, const struct measure *measure,
                        struct pl_error *err)
{
    struct points points = { 0 };
    int status = points_read_all(reader->survey, measure, &reader->extent,
                                 MAX_LISTED_SAMPLES - reader->listed, &points, err);
    reader->listed += points.count;
    if (status == 0 && points.count > 0)
        status =
            add_samples(reader, add_series(reader, measure, (struct cohort){ 0 }, 0), &points, err);
    points_free(&points);
    return status;
}

/* ---- The answer */

static size_t value_count(const struct trend_series *series)
{
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        count += series->periods[i].summary.count;
    return count;
}

static int fullest_first(const void *left, const void *right)
{
    const struct trend_series *a = left, *b = right;
    size_t of_a = value_count(a), of_b = value_count(b);
    if (of_a != of_b)
        return COMPARE(of_b, of_a);
    int order = strcmp(a->cohort.group, b->cohort.group);
    return order ? order : COMPARE(a->cohort.path, b->cohort.path);
}

/* Of one measure's series. */
static void set_apart(struct trend_series *series, size_t count)
{
    bool groups_differ = false, paths_differ = false;
    array_sort(series, count, sizeof *series, fullest_first);
    for (size_t i = 1; i < count; i++) {
        groups_differ |= !same(series[i].cohort.group, series[0].cohort.group);
        paths_differ |= series[i].cohort.path != series[0].cohort.path;
    }
    for (size_t i = 0; i < count; i++) {
        series[i].names_group = groups_differ;
        series[i].names_path = paths_differ;
    }
}

static int read_measures(struct trend_reader *reader, const struct topics *topics, bool by_sample,
                         struct pl_error *err)
{
    struct trend *trend = reader->trend;
    for (const struct topic *topic = topics->items; topic < topics->items + topics->count;
         topic++) {
        size_t before = trend->count;
        reader->survey->share_read = 1;
        if ((by_sample ? list_samples : summarise)(reader, topic->measure, err) < 0)
            return -1;
        if (trend->count > before + 1)
            set_apart(trend->series + before, trend->count - before);
        if (topic->last_us < reader->extent.since_us)
            trend->older_us = MAX(trend->older_us, topic->last_us);
    }
    if (trend->count > 0)
        trend->older_us = 0;
    return 0;
}

int trend_of(struct survey *survey, const struct filter *filter, int64_t max_points, bool apart,
             struct trend *trend, struct pl_error *err)
{
    *trend = (struct trend){ 0 };
    struct trend_reader reader = { survey, filter, .max_points = max_points, .apart = apart,
                                   .trend = trend };
    bool by_sample = filter->nodes.count > 0 && max_points == 0;
    struct topics topics;
    if (survey_topics(survey, filter, &topics, err) < 0 ||
        (by_sample ? survey_extent_lightly : survey_extent)(survey, filter, &reader.extent, err) <
            0)
        return -1;
    reader.extent.every_day = true;
    reader.measure_count = topics.count;

    /* A node's history is thousands of small reads, and each would take the file's lock. */
    if (store_snapshot_begin(survey->store, err) < 0)
        return -1;
    reader.names = map_create(sizeof(char *));
    int status = read_measures(&reader, &topics, by_sample, err);
    map_destroy(reader.names);
    store_snapshot_end(survey->store);
    return status;
}
