#include "query/crossed.h"
#include "base/clock.h"
#include "base/memory.h"
#include "query/expectations.h"
#include "query/headlines.h"
#include "stats/robust.h"
#include "store/incidents.h"
#include <math.h>
#include <stdlib.h>

enum {
    ENOUGH_SAMPLES = 300000, /* past this, no earlier day is read */
    REST_SAMPLES = 10000,    /* of the other nodes, for a median */
    CHART_POINTS = 120,
    POINT_SAMPLES = 3, /* so that no lone wild run sets the scale of a chart */
    MAX_PAIRS = 200,
};

struct crossed_reader {
    struct survey *survey;
    struct crossed *crossed;
    struct expectations expectations;
    enum component_kind kind;
    bool *under; /* by index in the cluster */

    const struct fabric *fabric; /* the version last asked about, and the component in it */
    int32_t component;
    struct crossed_pair *samples[CROSSED_SIDES]; /* on the heap */
    size_t counts[CROSSED_SIDES];
};

/* Finds what stands for the component, and the nodes under that. */
static int choose_component(struct crossed_reader *reader, const char *name, struct pl_error *err)
{
    struct survey *survey = reader->survey;
    const struct fabric *fabric =
        fabric_at(&reader->expectations.fabrics, reader->crossed->until_us);
    int32_t index = fabric_find(fabric, COMPONENT_SWITCH, name);
    if (index == NO_COMPONENT)
        index = fabric_find(fabric, COMPONENT_LINK, name);
    if (index == NO_COMPONENT)
        return pl_missing(err, "there is no switch or link %.200s", name);
    const struct component *own = fabric_component(fabric, index);
    if (!fabric_has_routes(fabric) && own->set != NO_COMPONENT)
        own = fabric_component(fabric, own->set);
    if (!fabric_has_routes(fabric) && own->kind == COMPONENT_LINK && own->level > 0)
        return 0;
    reader->crossed->by = own->name;
    reader->kind = own->kind;

    reader->under = arena_new(survey->arena, bool, survey->cluster.count);
    for (size_t i = 0; i < own->nodes.count; i++)
        reader->under[own->nodes.items[i]] = true;
    return 0;
}

static bool crosses(struct crossed_reader *reader, const struct sample_place *place)
{
    if (place->fabric != reader->fabric)
        reader->component = fabric_find(place->fabric, reader->kind, reader->crossed->by);
    reader->fabric = place->fabric;
    if (reader->component == NO_COMPONENT)
        return false;

    const struct component *own = fabric_component(place->fabric, reader->component);
    for (size_t i = 0; i < 2 && own->kind == COMPONENT_LINK && own->level == 0; i++)
        if (own->ends[0] == place->crossing.rails[i] ||
            own->ends[0] == place->ends[i] - reader->survey->cluster.nodes)
            return true;
    for (size_t i = 0; i < place->crossing.count; i++)
        if (place->crossing.components[i] == reader->component)
            return true;
    return false;
}

/* Takes the pairs with an end under it, or else a spread of the rest. */
static void take_samples(struct crossed_reader *reader, const struct points *points, bool of_own)
{
    const struct cluster *cluster = &reader->survey->cluster;
    const struct culprit own = { .kind =
                                     reader->kind == COMPONENT_LINK ? CULPRIT_LINK : CULPRIT_SWITCH,
                                 .name = reader->crossed->by };
    size_t stride = of_own ? 1 : points->count / REST_SAMPLES + 1;
    for (size_t i = 0; i < points->count; i += stride) {
        const struct point *point = &points->items[i];
        const struct node *a = cluster_node(cluster, point->subject);
        const struct node *b = cluster_node(cluster, point->peer);
        if (!a || !b || (isnan(point->value) && point->outcome == OUTCOME_OK))
            continue;
        int under = reader->under[a - cluster->nodes] + reader->under[b - cluster->nodes];
        if (of_own != (under > 0))
            continue;
        struct sample_place place;
        expectations_place(&reader->expectations, point, &place);
        enum crossed_side side = SIDE_OTHERS;
        if (of_own && crosses(reader, &place))
            side = under == 2 && reader->kind == COMPONENT_SWITCH ? SIDE_WITHIN : SIDE_CROSSED;
        double expected = expected_but_for(&reader->expectations, &own, point, &place);
        if (isnan(expected) && !isnan(expected_value(&reader->expectations, point, &place)))
            continue; /* another culprit hides what this one does */
        *array_push(reader->samples[side], reader->counts[side]) =
            (struct crossed_pair){ .node = a->name,
                                   .peer = b->name,
                                   .time_us = point->time_us,
                                   .value = point->value,
                                   .expected = expected,
                                   .distance = point->value / expected - 1,
                                   .met_other = findings_explain(&reader->expectations.findings,
                                                                 &place, point->time_us) };
    }
}

/* A measure may have found a switch's fault only in pieces, which must not be taken out of it. */
static int drop_own_findings(struct crossed_reader *reader, struct pl_error *err)
{
    struct findings *findings = &reader->expectations.findings;
    struct incident *incidents;
    size_t count;
    if (store_judged_incidents(reader->survey->store, reader->crossed->since_us,
                               reader->survey->arena, &incidents, &count, err) < 0)
        return -1;
    for (const struct incident *own = incidents; own < incidents + count; own++) {
        if (!same(own->culprit, reader->crossed->by))
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < findings->count; i++)
            if (findings->items[i]->incident != own->id)
                findings->items[kept++] = findings->items[i];
        findings->count = kept;
    }
    return 0;
}

/* Reads every node's samples, for those read by node have lost their direction. */
static int read_samples(struct crossed_reader *reader, struct pl_error *err)
{
    struct crossed *crossed = reader->crossed;
    struct extent extent = { .since_us = crossed->since_us, .until_us = crossed->until_us };
    struct points points = { 0 };
    if (expectations_choose(&reader->expectations, crossed->measure, crossed->until_us, err) < 0 ||
        expectations_find_faults(&reader->expectations, crossed->since_us, crossed->until_us, err) <
            0)
        return -1;
    int status =
        points_read_days(reader->survey, crossed->measure, &extent, ENOUGH_SAMPLES, &points, err);
    expectations_find_lull(&reader->expectations, &points);
    if (status == 0)
        status = drop_own_findings(reader, err);
    int64_t first_us = points.count ? crossed->until_us : crossed->since_us;
    for (size_t i = 0; i < points.count; i++)
        first_us = MIN(first_us, points.items[i].time_us);
    crossed->since_us = first_us;
    crossed->counted_since_us = MAX(crossed->counted_since_us, crossed->since_us);
    take_samples(reader, &points, true);
    crossed->others_share_nodes = reader->counts[SIDE_OTHERS] > 0;
    if (!crossed->others_share_nodes)
        take_samples(reader, &points, false);
    points_free(&points);
    return status;
}

static int earlier_first(const void *left, const void *right)
{
    return COMPARE(((const struct crossed_pair *)left)->time_us,
                   ((const struct crossed_pair *)right)->time_us);
}

static double median_of(const struct crossed_pair *samples, size_t count, bool of_distances)
{
    double *figures = xcalloc(count, sizeof *figures);
    for (size_t i = 0; i < count; i++)
        figures[i] = of_distances ? samples[i].distance : samples[i].value;
    double median = robust_median(figures, robust_keep_finite(figures, count, figures));
    free(figures);
    return median;
}

static double distance_of(const struct crossed_pair *samples, size_t count)
{
    double *distances = xcalloc(count, sizeof *distances);
    size_t alone = 0;
    for (size_t i = 0; i < count; i++)
        if (!samples[i].met_other && isfinite(samples[i].distance))
            distances[alone++] = samples[i].distance;
    double size = size_to_tell(log1p(robust_median(distances, alone)), alone,
                               log1p(median_of(samples, count, true)));
    free(distances);
    return expm1(size);
}

/* Where the samples of one point end. None has samples from both sides of the count's start. */
static size_t end_of_point(const struct crossed *crossed, const struct crossed_pair *samples,
                           size_t first, size_t count)
{
    int64_t step_us = (crossed->until_us - crossed->since_us) / CHART_POINTS + 1;
    bool is_counted = samples[first].time_us >= crossed->counted_since_us;
    size_t end = first;
    while (end < count && is_counted == (samples[end].time_us >= crossed->counted_since_us) &&
           (end - first < POINT_SAMPLES || samples[end].time_us - samples[first].time_us < step_us))
        end++;
    return end;
}

static void add_points(const struct crossed_reader *reader, enum crossed_side side)
{
    struct crossed_figures *figures = &reader->crossed->sides[side];
    const struct crossed_pair *samples = reader->samples[side];
    for (size_t first = 0, end = 0; first < reader->counts[side]; first = end) {
        end = end_of_point(reader->crossed, samples, first, reader->counts[side]);
        struct timed_distance point = { samples[(first + end) / 2].time_us,
                                        median_of(samples + first, end - first, true) };
        if (!isnan(point.distance))
            *arena_push(reader->survey->arena, figures->points, figures->point_count) = point;
    }
}

/* Leaves only the samples that count. */
static void summarise(struct crossed_reader *reader, enum crossed_side side)
{
    struct crossed_figures *figures = &reader->crossed->sides[side];
    struct crossed_pair *samples = reader->samples[side];
    array_sort(samples, reader->counts[side], sizeof *samples, earlier_first);
    add_points(reader, side);
    for (size_t i = 0; i < reader->counts[side]; i++)
        if (samples[i].time_us >= reader->crossed->counted_since_us) {
            figures->failed += isnan(samples[i].value) != 0;
            samples[figures->count++] = samples[i];
        }
    reader->counts[side] = figures->count;
    figures->value = median_of(samples, figures->count, false);
    figures->distance = distance_of(samples, figures->count);
}

static void list_pairs(struct crossed_reader *reader)
{
    struct crossed *crossed = reader->crossed;
    enum crossed_side side = reader->counts[SIDE_CROSSED] ? SIDE_CROSSED : SIDE_WITHIN;
    size_t count = reader->counts[side];
    for (size_t back = 1; back <= MIN(count, MAX_PAIRS); back++)
        *arena_push(reader->survey->arena, crossed->pairs, crossed->pair_count) =
            reader->samples[side][count - back];
}

int crossed_find(struct survey *survey, const struct crossed_question *question,
                 struct crossed *crossed, struct pl_error *err)
{
    int64_t until_us = question->until_us;
    int64_t since_us =
        question->since_us ? MIN(question->since_us, until_us) : until_us - RECENT_DAYS * DAY_US;
    *crossed = (struct crossed){ .since_us = since_us,
                                 .until_us = until_us,
                                 .counted_since_us = MAX(question->counted_since_us, since_us) };
    if (headline_or_chosen(survey, question->measure, &crossed->measure, err) < 0)
        return -1;
    if (crossed->measure && crossed->measure->node_count != 2)
        crossed->measure = NULL;

    struct crossed_reader reader = { .survey = survey, .crossed = crossed };
    if (expectations_open(survey, crossed->since_us, crossed->until_us, &reader.expectations, err) <
            0 ||
        choose_component(&reader, question->name, err) < 0)
        return -1;
    int status = crossed->by && crossed->measure ? read_samples(&reader, err) : 0;
    for (enum crossed_side side = 0; side < (int)CROSSED_SIDES; side++)
        summarise(&reader, side);
    list_pairs(&reader);
    expectations_close(&reader.expectations);
    for (size_t side = 0; side < CROSSED_SIDES; side++)
        free(reader.samples[side]);
    return status;
}
