#include "query/crossed.h"
#include "base/memory.h"
#include "query/points.h"
#include "stats/robust.h"
#include "store/fabric.h"
#include <math.h>
#include <stdlib.h>

enum {
    OWN_SAMPLES = 60000,   /* of the nodes under it, of which one in dozens may cross a link */
    FLEET_SAMPLES = 10000, /* of the rest, for a median */
    CHART_POINTS = 120,
    MAX_PAIRS = 200,
};

struct sorting {
    struct survey *survey;
    struct crossed *crossed;
    struct fabric_history history;
    enum component_kind kind;
    const struct node_choice *under;

    const struct fabric *fabric; /* the version last asked about, and the component in it */
    int32_t component;
    struct crossed_pair *samples[CROSSED_SIDES]; /* on the heap */
    size_t counts[CROSSED_SIDES];
};

/* Finds what stands for the component, and the nodes under that. */
static int choose_component(struct sorting *sorting, const char *name, struct pl_error *err)
{
    struct survey *survey = sorting->survey;
    const struct fabric *fabric = fabric_at(&sorting->history, sorting->crossed->until_us);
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
    sorting->crossed->by = own->name;
    sorting->kind = own->kind;

    struct node_choice *under = arena_new(survey->arena, struct node_choice, 1);
    under->has = arena_new(survey->arena, bool, survey->cluster.count);
    for (size_t i = 0; i < own->nodes.count; i++) {
        under->has[own->nodes.items[i]] = true;
        *arena_push(survey->arena, under->items, under->count) =
            &survey->cluster.nodes[own->nodes.items[i]];
    }
    sorting->under = under;
    return 0;
}

static bool crosses(struct sorting *sorting, const struct point *point, const int32_t ends[2])
{
    const struct measure *measure = sorting->crossed->measure;
    const struct fabric *fabric = fabric_at(&sorting->history, point->time_us);
    if (fabric != sorting->fabric)
        sorting->component = fabric_find(fabric, sorting->kind, sorting->crossed->by);
    sorting->fabric = fabric;
    if (sorting->component == NO_COMPONENT)
        return false;

    struct crossing crossing;
    fabric_path(fabric, ends[0], ends[1], measure->rail,
                measure->better == BETTER_HIGHER ? ONE_WAY : BOTH_WAYS, &crossing);
    const struct component *own = fabric_component(fabric, sorting->component);
    for (size_t i = 0; i < 2 && own->kind == COMPONENT_LINK && own->level == 0; i++)
        if (own->ends[0] == crossing.rails[i] || own->ends[0] == ends[i])
            return true;
    for (size_t i = 0; i < crossing.count; i++)
        if (crossing.components[i] == sorting->component)
            return true;
    return false;
}

/* Reads the samples of the nodes under it, or else those of the rest. */
static int sort_samples(struct sorting *sorting, bool of_own, struct pl_error *err)
{
    const struct cluster *cluster = &sorting->survey->cluster;
    const struct crossed *crossed = sorting->crossed;
    struct extent extent = { .since_us = crossed->since_us,
                             .until_us = crossed->until_us,
                             .nodes = of_own ? sorting->under : NULL,
                             .every_day = true };
    struct points points = { 0 };
    int status = points_read(sorting->survey, crossed->measure, &extent,
                             of_own ? OWN_SAMPLES : FLEET_SAMPLES, &points, err);
    points_sort_by_time(&points);
    for (const struct point *point = points.items; point < points.items + points.count; point++) {
        const struct node *a = cluster_node(cluster, point->subject);
        const struct node *b = cluster_node(cluster, point->peer);
        if (!a || !b || (isnan(point->value) && point->outcome == OUTCOME_OK))
            continue;
        const int32_t ends[] = { (int32_t)(a - cluster->nodes), (int32_t)(b - cluster->nodes) };
        int under = sorting->under->has[ends[0]] + sorting->under->has[ends[1]];
        if (!of_own && under)
            continue;
        enum crossed_side side = !of_own || !crosses(sorting, point, ends)         ? SIDE_OTHERS
                                 : under == 2 && sorting->kind == COMPONENT_SWITCH ? SIDE_WITHIN
                                                                                   : SIDE_CROSSED;
        double expected = NAN;
        *array_push(sorting->samples[side], sorting->counts[side]) =
            (struct crossed_pair){ a->name,      b->name,  point->time_us,
                                   point->value, expected, point->value / expected - 1 };
    }
    points_free(&points);
    return status;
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

static void add_points(const struct sorting *sorting, enum crossed_side side)
{
    struct crossed *crossed = sorting->crossed;
    struct crossed_figures *figures = &crossed->sides[side];
    const struct crossed_pair *samples = sorting->samples[side];
    int64_t step_us = (crossed->until_us - crossed->since_us) / CHART_POINTS + 1;
    for (size_t first = 0, end = 0; first < sorting->counts[side]; first = end) {
        while (end < sorting->counts[side] &&
               samples[end].time_us / step_us == samples[first].time_us / step_us)
            end++;
        struct timed_distance point = { samples[(first + end) / 2].time_us,
                                        median_of(samples + first, end - first, true) };
        if (!isnan(point.distance))
            *arena_push(sorting->survey->arena, figures->points, figures->point_count) = point;
    }
}

/* Leaves only the samples that count. */
static void summarise(struct sorting *sorting, enum crossed_side side)
{
    struct crossed_figures *figures = &sorting->crossed->sides[side];
    struct crossed_pair *samples = sorting->samples[side];
    add_points(sorting, side);
    for (size_t i = 0; i < sorting->counts[side]; i++)
        if (samples[i].time_us >= sorting->crossed->counted_since_us) {
            figures->failed += isnan(samples[i].value) != 0;
            samples[figures->count++] = samples[i];
        }
    sorting->counts[side] = figures->count;
    figures->value = median_of(samples, figures->count, false);
    figures->distance = median_of(samples, figures->count, true);
}

/* Failures first, and those that cannot be compared last. */
static double size_of(const struct crossed_pair *pair)
{
    return isnan(pair->value) ? INFINITY : isnan(pair->distance) ? -1 : fabs(log1p(pair->distance));
}

static int furthest_first(const void *left, const void *right)
{
    const struct crossed_pair *a = left, *b = right;
    return size_of(a) != size_of(b) ? COMPARE(size_of(b), size_of(a))
                                    : COMPARE(b->time_us, a->time_us);
}

static void list_pairs(struct sorting *sorting)
{
    struct crossed *crossed = sorting->crossed;
    enum crossed_side side = sorting->counts[SIDE_CROSSED] ? SIDE_CROSSED : SIDE_WITHIN;
    struct crossed_pair *samples = sorting->samples[side];
    array_sort(samples, sorting->counts[side], sizeof *samples, furthest_first);
    for (size_t i = 0; i < MIN(sorting->counts[side], MAX_PAIRS); i++)
        *arena_push(sorting->survey->arena, crossed->pairs, crossed->pair_count) = samples[i];
}

int crossed_find(struct survey *survey, const char *name, struct crossed *crossed,
                 struct pl_error *err)
{
    struct sorting sorting = { .survey = survey, .crossed = crossed };
    if (survey_cluster(survey, err) < 0 ||
        store_fabric_history(survey->store, survey->config, &survey->cluster, crossed->since_us,
                             crossed->until_us, survey->arena, &sorting.history, err) < 0 ||
        choose_component(&sorting, name, err) < 0)
        return -1;

    bool has_samples = crossed->by && crossed->measure && sorting.under->count;
    int status = has_samples ? sort_samples(&sorting, true, err) : 0;
    crossed->sampled = survey->sampled;
    crossed->others_share_nodes = sorting.counts[SIDE_OTHERS] > 0;
    if (status == 0 && has_samples && !crossed->others_share_nodes)
        status = sort_samples(&sorting, false, err);
    for (enum crossed_side side = 0; side < (int)CROSSED_SIDES; side++)
        summarise(&sorting, side);
    list_pairs(&sorting);
    for (size_t side = 0; side < CROSSED_SIDES; side++)
        free(sorting.samples[side]);
    return status;
}
