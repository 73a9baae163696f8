/* One measure's samples as rows of like with like, each with one value for every launch. */
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/compare_steps.h"
#include "stats/robust.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>

enum { WORST_NODE_SAMPLES = 3 };
static const double NOTABLE_CHANGE = 0.05;

/* A launch that failed as a whole has no path, and counts against each. */
static bool suits_any_path(const struct side_sample *sample)
{
    return sample->point.path == PATH_UNKNOWN && isnan(sample->point.value);
}

static bool suits_any_group(const struct side_sample *sample)
{
    return sample->point.subject == 0 && isnan(sample->point.value);
}

/* Release the items with free. */
static struct side_samples samples_of_row(const struct side_samples *all,
                                          const struct comparison_row *row, bool with_shared)
{
    struct side_samples own = { xcalloc(all->count, sizeof *own.items), 0 };
    for (const struct side_sample *sample = all->items; sample < all->items + all->count; sample++)
        if ((!row->by_path || sample->point.path == row->cohort.path || suits_any_path(sample)) &&
            (!row->by_group || same(sample->group, row->cohort.group) || suits_any_group(sample)) &&
            (with_shared || !sample->is_shared))
            own.items[own.count++] = *sample;
    return own;
}

static size_t launch_count(const struct side_samples *samples)
{
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++)
        count += i == 0 || !same_launch(&samples->items[i - 1].point, &samples->items[i].point);
    return count;
}

/* Fills in the figures too, but for the worst node. */
static struct launch_batch launches_of(const struct side_samples *samples,
                                       struct side_figures *figures, struct arena *arena)
{
    size_t total = launch_count(samples);
    double *medians = arena_new(arena, double, total),
           *values = xcalloc(samples->count, sizeof *values);
    int64_t *times_us = arena_new(arena, int64_t, total);
    struct failures *failures = arena_new(arena, struct failures, total);
    struct launch_batch batch = { .values = medians, .samples = failures, .times_us = times_us };
    struct time_span *span = &figures->span;
    for (size_t first = 0, end = 0; first < samples->count; first = end) {
        const struct point *start = &samples->items[first].point;
        size_t value_count = 0, failed = 0;
        for (; end < samples->count && same_launch(&samples->items[end].point, start); end++) {
            const struct point *point = &samples->items[end].point;
            failed += point->outcome != OUTCOME_OK;
            if (!isnan(point->value))
                values[value_count++] = point->value;
            span->first_us = span->first_us ? MIN(span->first_us, point->time_us) : point->time_us;
            span->last_us = MAX(span->last_us, point->time_us);
        }
        if (value_count > 0) {
            times_us[batch.count] = start->time_us;
            medians[batch.count++] = robust_median(values, value_count);
        }
        figures->failed_launches += value_count == 0 && failed > 0;
        failures[batch.launch_count++] = (struct failures){ failed, end - first };
    }
    for (size_t i = 0; i < batch.count; i++)
        values[i] = medians[i];
    figures->launches = summary_of(values, batch.count);
    figures->samples = batch_failures(&batch);
    free(values);
    return batch;
}

/* ---- A side's worst node */

struct node_values {
    const struct node *node;
    double *values;
    size_t count;
};

static int gather_nodes(const struct sides *sides, enum side_name name,
                        const struct measure *measure, const struct side_samples *samples,
                        struct map *nodes, struct pl_error *err)
{
    for (size_t i = 0; i < samples->count; i++) {
        const struct point *point = &samples->items[i].point;
        struct place place;
        if (isnan(point->value) || point->subject < 0) /* a set's value tells no node apart */
            continue;
        if (places_find(sides->places, point, &place, err) < 0)
            return -1;
        for (size_t k = 0; k < place.count; k++) {
            struct place end = { &place.nodes[k], 1, place.group };
            if (side_count_nodes(sides, name, measure, &end, point->time_us) == 0)
                continue;
            struct node_values *own = map_slot(nodes, &place.nodes[k]->id, sizeof(int64_t));
            own->node = place.nodes[k];
            *array_push(own->values, own->count) = point->value;
        }
    }
    return 0;
}

/* A slow node is slow with every partner, and its partners only with it. So nodes are ranked by
 * their better samples, and those with very few are passed over if others have more. */
static struct worst_node worst_of(const struct map *nodes, const struct measure *measure,
                                  struct arena *arena)
{
    size_t count = map_count(nodes), most = 0;
    double *medians = arena_new(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        struct node_values *own = map_value_at(nodes, i);
        medians[i] = robust_median(own->values, own->count);
        most = MAX(most, own->count);
    }
    struct worst_node worst = { .median = NAN };
    double sign = measure->better == BETTER_HIGHER ? -1 : 1, highest = -INFINITY;
    for (size_t i = 0; i < count && count > 1 && measure->better != BETTER_NEITHER; i++) {
        struct node_values *own = map_value_at(nodes, i);
        double badness = sign * robust_quantile(own->values, own->count, 0.5 - sign / 4);
        if (own->count >= MIN(most, MAX(most / 4, WORST_NODE_SAMPLES)) && badness > highest) {
            highest = badness;
            worst = (struct worst_node){ own->node->name, .median = medians[i] };
        }
    }
    double usual = robust_median(medians, count);
    worst.change = usual > 0 ? worst.median / usual - 1 : NAN;
    worst.stands_out =
        worst.name && usual > 0 && sign * log(sign * highest / usual) >= log(1 + NOTABLE_CHANGE);
    return worst;
}

static int find_worst_node(const struct sides *sides, enum side_name name,
                           const struct side_samples *samples, struct side_figures *figures,
                           struct pl_error *err)
{
    struct map *nodes = map_create(sizeof(struct node_values));
    int status = gather_nodes(sides, name, figures->measure, samples, nodes, err);
    figures->worst = worst_of(nodes, figures->measure, sides->survey->arena);
    for (size_t i = 0; i < map_count(nodes); i++)
        free(((struct node_values *)map_value_at(nodes, i))->values);
    map_destroy(nodes);
    return status;
}

/* ---- One affected end, or two */

static size_t ends_among(const struct cluster *cluster, const struct point *point,
                         const struct map *names)
{
    const struct node *ends[] = { cluster_node(cluster, point->subject),
                                  cluster_node(cluster, point->peer) };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(ends) && ends[0] && ends[1]; i++)
        count += map_find_name(names, ends[i]->name) != NULL;
    return count;
}

/* Of the pairs with so many ends on the nodes. Sets `*count` to their number. */
static double median_by_ends(const struct cluster *cluster, const struct side_samples *samples,
                             const struct map *nodes, size_t ends, size_t *count)
{
    double *values = xcalloc(samples->count, sizeof *values);
    *count = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (!isnan(samples->items[i].point.value) &&
            ends_among(cluster, &samples->items[i].point, nodes) == ends)
            values[(*count)++] = samples->items[i].point.value;
    double median = robust_median(values, *count);
    free(values);
    return median;
}

/* For the first incident of side B's time that some of its pairs have both ends in. */
static struct incident_ends find_ends(const struct cluster *cluster,
                                      const struct incident_list *incidents,
                                      const struct comparison_row *row,
                                      const struct side_samples *all,
                                      const struct side_samples *counted)
{
    const struct side_figures *b = &row->sides[SIDE_B];
    double level = row->sides[SIDE_A].launches.median;
    struct incident_ends ends = { 0 };
    for (size_t i = 0; i < incidents->count && ends.incident == 0 && level > 0; i++) {
        const struct incident *incident = &incidents->items[i];
        if (incident->measure.id != b->measure->id || incident->nodes.count < 2 ||
            isnan(incident->change) || incident->merged_into ||
            incident->began_us > b->span.last_us ||
            (incident->resolved_us && incident->resolved_us < b->span.first_us))
            continue;
        struct map *nodes = map_of_names(&incident->nodes);
        size_t one_count, both_count, uncounted;
        /* The row may count no pair with one end there, and their level is still worth telling. */
        double one = median_by_ends(cluster, all, nodes, 1, &uncounted);
        median_by_ends(cluster, counted, nodes, 1, &one_count);
        double both = median_by_ends(cluster, counted, nodes, 2, &both_count);
        if (both_count > 0)
            ends = (struct incident_ends){ incident->id,
                                           incident->change,
                                           one / level - 1,
                                           both / level - 1,
                                           (double)one_count / (double)counted->count,
                                           (double)both_count / (double)counted->count };
        map_destroy(nodes);
    }
    return ends;
}

/* ---- Rows */

/* A slow node slows its partner, so a pair with an end on each side tells against both. It is given
 * only to a side that has too little else, and never to both. */
static int add_row(const struct sides *sides, const struct both_samples *samples,
                   const struct incident_list *incidents, struct comparison_row row,
                   struct row_drafts *drafts, struct pl_error *err)
{
    struct side_samples all[SIDE_COUNT], own[SIDE_COUNT];
    const struct side_samples *counted[SIDE_COUNT];
    bool suffices[SIDE_COUNT];
    for (int name = 0; name < SIDE_COUNT; name++) {
        all[name] = samples_of_row(&samples->sides[name], &row, true);
        own[name] = samples_of_row(&samples->sides[name], &row, false);
        suffices[name] = launch_count(&own[name]) >= SHIFT_MIN_VALUES;
    }
    struct row_draft draft = { .row = row };
    int status = 0;
    for (int name = 0; name < SIDE_COUNT; name++) {
        counted[name] = !suffices[name] && suffices[SIDE_B - name] ? &all[name] : &own[name];
        struct side_figures *figures = &draft.row.sides[name];
        size_t count = counted[name]->count;
        figures->measure = samples->measures[name];
        draft.launches[name] = launches_of(counted[name], figures, sides->survey->arena);
        draft.witness_counts[name] = MIN(count, MAX_WITNESSES);
        for (size_t i = 0; i < draft.witness_counts[name]; i++)
            draft.witnesses[name][i] =
                counted[name]->items[i * count / draft.witness_counts[name]].point;
        if (status == 0)
            status = find_worst_node(sides, name, &all[name], figures, err);
    }
    draft.row.ends =
        find_ends(&sides->survey->cluster, incidents, &draft.row, &all[SIDE_B], counted[SIDE_B]);
    if (counted[SIDE_A]->count > 0 || counted[SIDE_B]->count > 0)
        *arena_push(sides->survey->arena, drafts->items, drafts->count) = draft;
    for (int name = 0; name < SIDE_COUNT; name++) {
        free(all[name].items);
        free(own[name].items);
    }
    return status;
}

/* One bit for each that the row's group has. */
static unsigned paths_of(const struct side_samples *samples, const struct comparison_row *row)
{
    unsigned paths = 0;
    for (const struct side_sample *sample = samples->items;
         sample < samples->items + samples->count; sample++)
        if (!suits_any_path(sample) && (!row->by_group || same(sample->group, row->cohort.group)))
            paths |= 1U << sample->point.path;
    return paths;
}

/* A further switch adds more latency than most faults do, so a median over several paths would
 * follow their mix. A side from before the topology was known can only be taken whole. */
static int add_paths(const struct sides *sides, const struct both_samples *samples,
                     const struct incident_list *incidents, struct comparison_row row,
                     struct row_drafts *drafts, struct pl_error *err)
{
    unsigned of_a = paths_of(&samples->sides[SIDE_A], &row),
             of_b = paths_of(&samples->sides[SIDE_B], &row);
    unsigned paths = of_a | of_b, unknown = 1U << PATH_UNKNOWN;
    row.by_path = __builtin_popcount(paths) > 1 && of_a != unknown && of_b != unknown;
    if (!row.by_path)
        return add_row(sides, samples, incidents, row, drafts, err);
    for (row.cohort.path = 0; (int)row.cohort.path < PATH_COUNT; row.cohort.path++)
        if ((paths & 1U << row.cohort.path) &&
            add_row(sides, samples, incidents, row, drafts, err) < 0)
            return -1;
    return 0;
}

static struct strings groups_of(const struct side_samples *samples, struct arena *arena)
{
    struct strings groups = { 0 };
    for (const struct side_sample *sample = samples->items;
         sample < samples->items + samples->count; sample++)
        if (!suits_any_group(sample) && !strings_contain(&groups, sample->group))
            strings_add(&groups, arena, sample->group);
    hostnames_sort(&groups);
    return groups;
}

/* One set of rows for each of B's groups. Sides with no group in common are being compared for
 * their hardware, so they are not split. */
int rows_add(const struct sides *sides, const struct both_samples *samples,
             const struct incident_list *incidents, struct row_drafts *drafts, struct pl_error *err)
{
    struct arena *arena = sides->survey->arena;
    struct strings of_a = groups_of(&samples->sides[SIDE_A], arena),
                   of_b = groups_of(&samples->sides[SIDE_B], arena);
    bool share_a_group = false;
    for (size_t i = 0; i < of_b.count; i++)
        share_a_group |= strings_contain(&of_a, of_b.items[i]) && !same(of_b.items[i], MIXED_GROUP);
    struct comparison_row row = { .by_group = share_a_group && MAX(of_a.count, of_b.count) > 1,
                                  .apart = samples->apart };
    if (!row.by_group)
        return add_paths(sides, samples, incidents, row, drafts, err);
    for (size_t i = 0; i < of_b.count; i++) {
        row.cohort.group = of_b.items[i];
        if (add_paths(sides, samples, incidents, row, drafts, err) < 0)
            return -1;
    }
    return 0;
}
