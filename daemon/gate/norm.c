/* norm.c - what is usual, when as many as half of the nodes may be faulty. */
#include "base/memory.h"
#include "gate/parts.h"
#include "stats/robust.h"
#include <math.h>

enum { POINTS_FOR_A_LEVEL = 5, BATCHES_FOR_A_DRIFT = 4 };
/* A node with this share of slow points is faulty, not noisy. */
#define FAULTY_SHARE 0.8
/* 2.5 standard deviations of normal noise, from the 90th percentile of the distances on both sides,
 * and on one. That far out, the percentile also takes in a second hump. */
#define REACH_FROM_BOTH_SIDES (2.5 / 1.645)
#define REACH_FROM_ONE_SIDE (2.5 / 1.282)

struct numbers {
    double *items;
    size_t count;
};

double gate_slowness(const struct measure *measure, double value)
{
    return measure->better == BETTER_HIGHER ? -log(value) : log(value);
}

double gate_value(const struct measure *measure, double slowness)
{
    return exp(measure->better == BETTER_HIGHER ? -slowness : slowness);
}

static void add(struct numbers *numbers, double value, struct arena *arena)
{
    *arena_push(arena, numbers->items, numbers->count) = value;
}

/* Never between two values, of which the slower may be a fault. */
static double fast_quantile(const struct numbers *numbers, double share)
{
    return robust_select(numbers->items, numbers->count,
                         (size_t)(share * (double)(numbers->count - 1)));
}

static bool counts(const struct gate_sample *point, enum path path)
{
    return point->path == path && point->outcome == OUTCOME_OK && point->value > 0 &&
           !point->tries_route;
}

/* A slow partner spoils a node's points, so a node among pairs shows its worth by its better ones.
 */
static double first_guess(struct norm *norm, const struct numbers *by_node, size_t node_count,
                          bool paired, struct arena *scratch)
{
    struct numbers worths = { 0 };
    for (size_t i = 0; i < node_count; i++) {
        const struct numbers *own = &by_node[i];
        norm->levels[i] =
            own->count < POINTS_FOR_A_LEVEL ? NAN : robust_median(own->items, own->count);
        if (own->count)
            add(&worths, fast_quantile(own, paired ? 0.25 : 0.5), scratch);
    }
    norm->nodes = worths.count;
    return fast_quantile(&worths, 0.5);
}

static void describe(struct norm *norm, struct numbers *sound)
{
    double doubt = 1 + 3.0 / (double)sound->count; /* few points understate the noise */
    norm->count = sound->count;
    norm->centre = fast_quantile(sound, 0.5);
    norm->fast_reach = doubt * REACH_FROM_ONE_SIDE * (norm->centre - fast_quantile(sound, 0.1));
    norm->spread = doubt * robust_spread(sound->items, sound->count, norm->centre);
    /* That has left their distances in their place. */
    norm->reach = doubt * REACH_FROM_BOTH_SIDES * robust_quantile(sound->items, sound->count, 0.9);
}

static double drift_of(const struct measure *measure, struct gate_samples points, enum path path,
                       struct arena *scratch)
{
    struct numbers medians = { 0 }, batch = { 0 };
    for (size_t i = 0; i < points.count; i++) {
        if (counts(&points.items[i], path))
            add(&batch, gate_slowness(measure, points.items[i].value), scratch);
        if (batch.count &&
            (i + 1 == points.count || points.items[i + 1].batch != points.items[i].batch)) {
            add(&medians, robust_median(batch.items, batch.count), scratch);
            batch = (struct numbers){ 0 };
        }
    }
    if (medians.count < BATCHES_FOR_A_DRIFT)
        return NAN;
    return robust_spread(medians.items, medians.count, robust_median(medians.items, medians.count));
}

struct norm gate_norm(const struct gate *gate, const struct measure *measure,
                      struct gate_samples points, enum path path, double least_change,
                      struct arena *scratch)
{
    const struct gate_sample *end = points.items + points.count;
    size_t node_count = gate->cluster->count;
    struct numbers *by_node = NULL;
    bool paired = false;
    for (const struct gate_sample *point = points.items; point < end; point++) {
        if (!counts(point, path))
            continue;
        if (!by_node)
            by_node = arena_new(scratch, struct numbers, node_count);
        add(&by_node[point->node], gate_slowness(measure, point->value), scratch);
        if (point->peer != point->node)
            add(&by_node[point->peer], gate_slowness(measure, point->value), scratch);
        paired |= point->peer != point->node;
    }
    if (!by_node)
        return (struct norm){ 0 };

    struct norm norm = { .levels = arena_new(scratch, double, node_count),
                         .drift = drift_of(measure, points, path, scratch) };
    double guess = first_guess(&norm, by_node, node_count, paired, scratch);
    bool *faulty = arena_new(scratch, bool, node_count);
    for (size_t i = 0; i < node_count; i++)
        faulty[i] =
            by_node[i].count && fast_quantile(&by_node[i], 1 - FAULTY_SHARE) > guess + least_change;

    struct numbers sound = { 0 };
    for (const struct gate_sample *point = points.items; point < end; point++)
        if (counts(point, path) && !faulty[point->node] && !faulty[point->peer])
            add(&sound, gate_slowness(measure, point->value), scratch);
    if (sound.count == 0)
        add(&sound, guess, scratch);
    describe(&norm, &sound);
    return norm;
}
