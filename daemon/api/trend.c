/* trend: how measures moved over time, as summaries of equal periods or as single samples. */
#include "api/api.h"
#include "api/trend_print.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/points.h"
#include "render/json.h"
#include "stats/robust.h"
#include "store/nodes.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_POINTS = 60, /* for steps below a day; days are merged only on request */
    MAX_POINTS = 5000,
    MAX_LISTED_SAMPLES = 100000,
    MAX_FINE_SAMPLES = 100000, /* read for finer steps where roll-ups would do */
    MIN_ROLLUP_DAYS = 3,       /* fewer make no trend, so a spread of the samples is read */
};

/* Each divides a day, so that periods start at round times. */
static const int64_t fine_steps_s[] = { 1,   2,   5,    10,   30,        60,        120,
                                        300, 600, 1800, 3600, 2L * 3600, 4L * 3600, 6L * 3600 };

struct trend {
    struct survey survey;
    struct extent extent;
    const char *group;
    bool by_sample;
    int64_t max_points; /* 0 if not given */
    size_t series_count;
    size_t listed;     /* samples so far */
    struct map *names; /* for name_of */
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
    while (period_count(first_us, last_us, step_us) > (max_points ? max_points : MAX_POINTS))
        step_us += DAY_US;
    return step_us;
}

static void push_period(json_t *points, int64_t start_us, const struct summary *summary,
                        size_t failed)
{
    json_t *point = json_object();
    json_put(point, "time", json_time(start_us));
    json_put_summary(point, summary, failed);
    json_push(points, point);
}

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

static int summarise_days(struct trend *trend, const struct measure *measure, struct days days,
                          int64_t step_us, json_t *out, struct pl_error *err)
{
    const struct survey *survey = &trend->survey;
    if (trend->group && store_rollups(survey->store, survey->config, measure->id, trend->group,
                                      days.items[0].first_us, days.items[days.count - 1].last_us,
                                      survey->arena, &days.items, &days.count, err) < 0)
        return -1;
    for (size_t first = 0, end = 0; first < days.count; first = end) {
        int64_t period = days.items[first].day_us / step_us;
        while (end < days.count && days.items[end].day_us / step_us == period)
            end++;
        size_t failed;
        struct summary summary = merge_days(days.items + first, end - first, &failed);
        push_period(out, period * step_us, &summary, failed);
    }
    return 0;
}

static int summarise_samples(struct trend *trend, const struct measure *measure, size_t limit,
                             int64_t step_us, json_t *out, struct pl_error *err)
{
    struct points points = { 0 };
    int status = points_read(&trend->survey, measure, &trend->extent, limit, &points, err);
    points_sort_by_time(&points);
    for (size_t first = 0, end = 0; first < points.count; first = end) {
        int64_t period = points.items[first].time_us / step_us;
        while (end < points.count && points.items[end].time_us / step_us == period)
            end++;
        size_t failed;
        struct summary summary = points_summarise(points.items + first, end - first, &failed);
        push_period(out, period * step_us, &summary, failed);
    }
    points_free(&points);
    return status;
}

static bool may_be_pruned(const struct survey *survey, int64_t time_us)
{
    return survey->config->retention_us > 0 &&
           time_us < survey->now_us - survey->config->retention_us;
}

static int put_periods(struct trend *trend, const struct measure *measure, json_t *series,
                       struct pl_error *err)
{
    const struct extent *extent = &trend->extent;
    struct days days;
    if (survey_days(&trend->survey, measure, extent, &days, err) < 0)
        return -1;
    if (days.count == 0)
        return 0;
    int64_t first_us = MAX(days.items[0].first_us, extent->since_us);
    int64_t last_us = days.items[days.count - 1].last_us;
    last_us = extent->until_us ? MIN(last_us, extent->until_us) : last_us;
    int64_t step_us = choose_step(first_us, last_us, trend->max_points);

    bool has_rollups = !extent->nodes || trend->group;
    size_t limit = has_rollups ? MAX_FINE_SAMPLES / trend->series_count + 1
                               : points_allowance(&trend->survey, trend->series_count);
    bool too_many =
        days.count >= MIN_ROLLUP_DAYS && days_sample_count(&days, extent) > (double)limit;
    bool by_days =
        has_rollups && (step_us >= DAY_US || too_many || may_be_pruned(&trend->survey, first_us));
    if (by_days)
        step_us = MAX(step_us, DAY_US);

    json_put(series, "step_s", json_integer(step_us / SECOND_US));
    json_t *out = json_put_array(series, "points");
    return by_days ? summarise_days(trend, measure, days, step_us, out, err)
                   : summarise_samples(trend, measure, limit, step_us, out, err);
}

/* The name of a node or the hostlist of a set, borrowed; each is looked up once. NULL on failure.
 */
static json_t *name_of(struct trend *trend, int32_t subject, struct pl_error *err)
{
    json_t **name = map_slot(trend->names, &subject, sizeof subject);
    if (*name)
        return *name;
    /* A set's names are many, and are not kept. */
    struct arena *scratch = subject < 0 ? arena_create() : NULL;
    struct arena *arena = scratch ? scratch : trend->survey.arena;
    struct strings nodes;
    if (store_subject_names(trend->survey.store, subject, arena, &nodes, err) == 0)
        *name = json_text(nodes.count == 1 ? nodes.items[0] : hostlist_compress(&nodes, arena));
    arena_destroy(scratch);
    return *name;
}

/* Shares what it can with the point before, if any: building JSON is most of the work. */
static int push_sample(struct trend *trend, const struct point *point, const struct point *before,
                       json_t *out, struct pl_error *err)
{
    json_t *subject = name_of(trend, point->subject, err), *peer = name_of(trend, point->peer, err);
    if (!subject || !peer)
        return -1;
    json_t *sample = json_object();
    const json_t *last = before ? json_array_get(out, json_array_size(out) - 1) : NULL;
    json_put(sample, "time",
             last && before->time_us == point->time_us ? json_incref(json_object_get(last, "time"))
                                                       : json_time(point->time_us));
    json_put(sample, "value", json_measured(point->value));
    json_put(sample, "outcome",
             last && before->outcome == point->outcome
                 ? json_incref(json_object_get(last, "outcome"))
                 : json_text(outcome_names[point->outcome]));
    json_object_set(sample, point->subject < 0 ? "nodes" : "node", subject);
    if (point->subject >= 0)
        json_object_set(sample, "peer", peer);
    json_push(out, sample);
    return 0;
}

static int put_samples(struct trend *trend, const struct measure *measure, json_t *series,
                       struct pl_error *err)
{
    struct points points = { 0 };
    int status = points_read_all(&trend->survey, measure, &trend->extent,
                                 MAX_LISTED_SAMPLES - trend->listed, &points, err);
    trend->listed += points.count;
    points_sort_by_time(&points);
    json_put(series, "step_s", json_integer(0));
    json_t *out = json_put_array(series, "points");
    for (size_t i = 0; i < points.count && status == 0; i++)
        status = push_sample(trend, &points.items[i], i ? &points.items[i - 1] : NULL, out, err);
    points_free(&points);
    return status;
}

static int push_series(struct trend *trend, const struct measure *measure, json_t *list,
                       struct pl_error *err)
{
    json_t *series = json_topic(measure);
    trend->survey.sampled = false;
    int status = (trend->by_sample ? put_samples : put_periods)(trend, measure, series, err);
    json_put(series, "sampled", json_boolean(trend->survey.sampled));
    if (json_array_size(json_object_get(series, "points")) > 0)
        json_array_append(list, series);
    json_decref(series);
    return status;
}

static int choose_nodes(struct trend *trend, const struct strings *names, struct pl_error *err)
{
    if (trend->group && names->count > 0)
        return pl_refuse(err, "give --nodes or --group, not both");
    if (trend->group)
        return survey_group(&trend->survey, trend->group, &trend->extent.nodes, err);
    if (trend->by_sample)
        return survey_nodes_lightly(&trend->survey, names, &trend->extent.nodes, err);
    return survey_nodes(&trend->survey, names, &trend->extent.nodes, err);
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct filter filter = arg_filter(call);
    struct trend trend = {
        .survey = call_survey(call),
        .extent = { .since_us = filter.since_us, .until_us = filter.until_us, .every_day = true },
        .group = arg_text(call, "group"),
        .by_sample = filter.nodes.count > 0 && !arg_given(call, "points"),
        .max_points = arg_number(call, "points", 0)
    };
    if (arg_given(call, "points") && (trend.max_points < 2 || trend.max_points > MAX_POINTS))
        return pl_refuse(err, "--points must be from 2 to %d", MAX_POINTS);

    struct topics topics;
    if (survey_topics(&trend.survey, &filter, &topics, err) < 0 ||
        choose_nodes(&trend, &filter.nodes, err) < 0)
        return -1;
    /* A node's history is thousands of small reads, and each would take the file's lock. */
    if (store_snapshot_begin(call->store, err) < 0)
        return -1;
    trend.series_count = topics.count;
    json_t *list = json_put_array(answer, "series");
    trend.names = map_create(sizeof(json_t *));
    int status = 0;
    for (size_t i = 0; i < topics.count && status == 0; i++)
        status = push_series(&trend, topics.items[i].measure, list, err);
    for (size_t i = 0; i < map_count(trend.names); i++)
        json_decref(*(json_t **)map_value_at(trend.names, i));
    map_destroy(trend.names);
    store_snapshot_end(call->store);
    return status;
}

static const struct param params[] = {
    CHECK_PARAM(PARAM_POSITIONAL),
    { "group", PARAM_TEXT, 0, "NAME", "only this group's nodes" },
    { "points", PARAM_INTEGER, 0, "N", "at most this many points in each series" },
    MEASURE_PARAM(0),
    { 0 },
};

const struct command command_trend = {
    .name = "trend",
    .summary = "Show how measures have moved over time",
    .details = "Shows the fleet's median and spread. With --nodes, lists every sample that those "
               "nodes took part in, unless --points asks for a summary.",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .run = run,
    .print = trend_print,
};
