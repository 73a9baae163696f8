#include "query/points.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/places.h"
#include "store/samples.h"

#include <math.h>
#include <stdlib.h>

enum {
    SEEK_COST = 60,       /* finding one node's day takes as long as reading this many samples */
    MIN_PICKED_NODES = 8, /* with fewer, one bad node would speak for the fleet */
    MIN_PICKED_DAYS = 3,
    MIN_ALLOWANCE = 2000,
};

/* One call's reading: either whole days, or the days of some picked nodes. */
struct point_reader {
    struct survey *survey;
    const struct measure *measure;
    const struct extent *extent;
    struct days days;
    double total; /* about how many samples the fleet has in the extent's times */
    struct points *points;
    size_t refuse_past;
    struct places *places;
    struct map *reported; /* by nodes: each node or set, to the node that it was first read for */
    int64_t node;         /* the one being read */
};

void points_free(struct points *points)
{
    free(points->items);
    *points = (struct points){ 0 };
}

static struct point point_of(const struct sample *sample)
{
    return (struct point){ .time_us = sample->time_us,
                           .run = sample->run,
                           .value = sample->outcome == OUTCOME_OK ? sample->values.median : NAN,
                           .subject = (int32_t)sample->subject,
                           .peer = (int32_t)sample->peer,
                           .path = sample->path,
                           .outcome = sample->outcome };
}

static int keep(struct point_reader *reader, const struct point *point, struct pl_error *err)
{
    const struct extent *extent = reader->extent;
    bool may_be_others = extent->nodes && reader->node == 0;
    struct place place = { 0 };
    if ((may_be_others || extent->group) && places_find(reader->places, point, &place, err) < 0)
        return -1;
    if (!extent_allows(extent, &(struct cohort){ place.group, point->path }) ||
        (may_be_others && place_count_chosen(reader->survey, &place, extent->nodes) == 0))
        return 0;
    if (reader->points->count >= reader->refuse_past)
        return pl_refuse(err, "that is too many samples to list; narrow the question, have them "
                              "summarised with --points, or use `plumbline export`");
    *array_push(reader->points->items, reader->points->count) = *point;
    return 0;
}

static int visit_fleet_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    struct point point = point_of(sample);
    return keep(context, &point, err);
}

/* A pair or set is met again with each of its nodes, and is kept only the first time. */
static int visit_node_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    struct point_reader *reader = context;
    const int64_t *first_for = NULL;
    if (sample->subject < 0) {
        int64_t *slot = map_slot(reader->reported, &sample->subject, sizeof sample->subject);
        *slot = *slot ? *slot : reader->node;
        first_for = slot;
    } else if (sample->peer != 0) {
        first_for = map_find(reader->reported, &sample->peer, sizeof sample->peer);
    }
    struct point point = point_of(sample);
    return first_for && *first_for != reader->node ? 0 : keep(reader, &point, err);
}

static int read_between(struct point_reader *reader, int64_t since_us, int64_t until_us,
                        struct pl_error *err)
{
    struct store *store = reader->survey->store;
    int64_t measure = reader->measure->id;
    if (reader->node == 0)
        return store_samples(store, measure, since_us, until_us, visit_fleet_sample, reader, err);
    return store_node_samples(store, measure, reader->node, since_us, until_us, visit_node_sample,
                              reader, err);
}

/* Reads one day in every `stride`, ending with the latest. */
static int read_days(struct point_reader *reader, size_t stride, struct pl_error *err)
{
    const struct extent *extent = reader->extent;
    if (stride == 1)
        return read_between(reader, extent->since_us, extent->until_us, err);
    for (size_t i = (reader->days.count - 1) % stride; i < reader->days.count; i += stride) {
        const struct rollup *day = &reader->days.items[i];
        int64_t until_us = extent->until_us ? MIN(day->last_us, extent->until_us) : day->last_us;
        if (read_between(reader, MAX(day->first_us, extent->since_us), until_us, err) < 0)
            return -1;
    }
    return 0;
}

static size_t candidate_count(const struct point_reader *reader)
{
    return reader->extent->nodes ? reader->extent->nodes->count : reader->survey->cluster.count;
}

static int read_nodes(struct point_reader *reader, size_t picks, size_t day_stride,
                      struct pl_error *err)
{
    const struct node_choice *nodes = reader->extent->nodes;
    int status = 0;
    for (size_t i = 0; i < picks && status == 0; i++) {
        size_t index = (2 * i + 1) * candidate_count(reader) / (2 * picks);
        reader->node = nodes ? nodes->items[index]->id : reader->survey->cluster.nodes[index].id;
        *(int64_t *)map_slot(reader->reported, &reader->node, sizeof reader->node) = reader->node;
        status = read_days(reader, day_stride, err);
    }
    reader->node = 0;
    return status;
}

/* About how many one node has, if all nodes are measured alike. */
static double node_samples(const struct point_reader *reader)
{
    double nodes = (double)reader->survey->cluster.count;
    return reader->total * fmin(MAX(reader->measure->node_count, 1), nodes) / nodes;
}

/* Of reading one node, in samples. */
static double node_cost(const struct point_reader *reader)
{
    return node_samples(reader) + SEEK_COST * (double)reader->days.count;
}

/* Of reading all that is wanted node by node. */
static double nodes_cost(const struct point_reader *reader)
{
    const struct node_choice *nodes = reader->extent->nodes;
    return nodes ? node_cost(reader) * (double)nodes->count : INFINITY;
}

static bool has_few_nodes(const struct extent *extent)
{
    return extent->nodes && extent->nodes->count <= FEW_NODES;
}

static void note_share(struct survey *survey, double share)
{
    survey->sampled |= share < 1;
    survey->share_read = fmin(survey->share_read, share);
}

static int read_some_days(struct point_reader *reader, double limit, struct pl_error *err)
{
    double stride = ceil(reader->total / limit);
    note_share(reader->survey, 1 / stride);
    return read_days(reader, (size_t)stride, err);
}

static int read_some_nodes(struct point_reader *reader, double limit, struct pl_error *err)
{
    size_t candidates = candidate_count(reader), affordable = (size_t)(limit / node_cost(reader));
    size_t picks = MIN(MAX(affordable, MIN_PICKED_NODES), candidates);
    size_t day_stride = (size_t)ceil((double)picks * node_samples(reader) / limit);
    /* Among all nodes, a sample is missed only if each of its own is. */
    double ends = reader->extent->nodes ? 1 : MAX(reader->measure->node_count, 1);
    double missed = pow(1 - (double)picks / (double)candidates, ends);
    note_share(reader->survey, (1 - missed) / (double)MAX(day_stride, 1));
    return read_nodes(reader, picks, MAX(day_stride, 1), err);
}

/* Whole days are cheap to read and favour no node, so they come first where enough of them fit. */
static int read_spread(struct point_reader *reader, double limit, struct pl_error *err)
{
    const struct extent *extent = reader->extent;
    if (survey_cluster(reader->survey, err) < 0)
        return -1;
    bool days_fit = limit / reader->total * (double)reader->days.count >= MIN_PICKED_DAYS;
    if (candidate_count(reader) == 0 || (days_fit && !has_few_nodes(extent) && !extent->every_day))
        return read_some_days(reader, limit, err);

    size_t before = reader->points->count;
    if (read_some_nodes(reader, limit, err) < 0)
        return -1;
    /* Nothing was found if the samples are on a few other nodes, or have no place at all. */
    return reader->points->count > before || extent->nodes ? 0 : read_some_days(reader, limit, err);
}

static int read_cheapest(struct point_reader *reader, double limit, struct pl_error *err)
{
    struct survey *survey = reader->survey;
    if (isinf(limit) && has_few_nodes(reader->extent)) /* asks nothing about the fleet */
        return read_nodes(reader, candidate_count(reader), 1, err);

    if (survey_days(survey, reader->measure, reader->extent, &reader->days, err) < 0)
        return -1;
    if (reader->days.count == 0)
        return 0;
    reader->total = days_sample_count(&reader->days, reader->extent);
    double cost = fmin(reader->total, nodes_cost(reader));
    survey->budget -= (size_t)fmin(fmin(cost, limit), (double)survey->budget);
    if (cost > limit)
        return read_spread(reader, limit, err);
    return cost < reader->total ? read_nodes(reader, candidate_count(reader), 1, err)
                                : read_days(reader, 1, err);
}

static int read_within(struct point_reader *reader, double limit, struct pl_error *err)
{
    reader->places = places_create(reader->survey);
    reader->reported = map_create(sizeof(int64_t));
    int status = read_cheapest(reader, limit, err);
    places_destroy(reader->places);
    map_destroy(reader->reported);
    return status;
}

int points_read(struct survey *survey, const struct measure *measure, const struct extent *extent,
                size_t limit, struct points *points, struct pl_error *err)
{
    struct point_reader reader = { .survey = survey,
                                   .measure = measure,
                                   .extent = extent,
                                   .points = points,
                                   .refuse_past = SIZE_MAX };
    return read_within(&reader, (double)limit, err);
}

int points_read_lately(struct survey *survey, const struct measure *measure, struct extent extent,
                       size_t limit, struct points *points, struct pl_error *err)
{
    if (survey_last_days(survey, measure, &extent, err) < 0)
        return -1;
    return points_read(survey, measure, &extent, limit, points, err);
}

int points_read_all(struct survey *survey, const struct measure *measure,
                    const struct extent *extent, size_t limit, struct points *points,
                    struct pl_error *err)
{
    struct point_reader reader = { .survey = survey,
                                   .measure = measure,
                                   .extent = extent,
                                   .points = points,
                                   .refuse_past = limit };
    return read_within(&reader, INFINITY, err);
}

int points_read_days(struct survey *survey, const struct measure *measure,
                     const struct extent *extent, size_t enough, struct points *points,
                     struct pl_error *err)
{
    struct days days;
    if (survey_days(survey, measure, extent, &days, err) < 0)
        return -1;
    size_t most = extent->since_us ? days.count : MIN(days.count, RECENT_DAYS);
    for (size_t back = 1; back <= most; back++) {
        if (points->count >= enough) {
            survey->sampled = true;
            break;
        }
        int64_t day_us = days.items[days.count - back].day_us;
        struct extent day = *extent;
        day.since_us = MAX(day_us, extent->since_us);
        day.until_us = MIN(day_us + DAY_US - 1, extent->until_us ? extent->until_us : INT64_MAX);
        if (points_read_all(survey, measure, &day, SIZE_MAX, points, err) < 0)
            return -1;
    }
    return 0;
}

size_t points_allowance(const struct survey *survey, size_t reads_left)
{
    return MAX(survey->budget / reads_left, MIN_ALLOWANCE);
}

static int earlier_first(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    if (a->time_us != b->time_us)
        return COMPARE(a->time_us, b->time_us);
    return a->subject != b->subject ? COMPARE(a->subject, b->subject) : COMPARE(a->peer, b->peer);
}

void points_sort_by_time(struct points *points)
{
    array_sort(points->items, points->count, sizeof *points->items, earlier_first);
}

struct summary points_summarise(const struct point *points, size_t count, size_t *failed)
{
    double *values = xcalloc(count, sizeof *values);
    size_t value_count = 0;
    *failed = 0;
    for (size_t i = 0; i < count; i++) {
        *failed += points[i].outcome != OUTCOME_OK;
        if (!isnan(points[i].value))
            values[value_count++] = points[i].value;
    }
    struct summary summary = summary_of(values, value_count);
    free(values);
    return summary;
}
