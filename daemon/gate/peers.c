/* peers.c - which of this run's samples set the standard. Half of the nodes may be slow. */
#include "base/memory.h"
#include "gate/parts.h"
#include "stats/robust.h"
#include <math.h>

/* A node with this share of slow samples is faulty, not noisy. */
#define FAULTY_SHARE 0.8
/* Two standard deviations, in units of the gap between the lower quartile and the median. */
#define NOISE_GAPS 3.0

struct numbers {
    double *items;
    size_t count;
};

/* Takes the faster of two neighbours, since the slower may be a fault. */
static double fast_quantile(const struct numbers *numbers, double share)
{
    return robust_select(numbers->items, numbers->count,
                         (size_t)(share * (double)(numbers->count - 1)));
}

/* A node that has an incident sets no standard for others, or for itself. */
static bool may_serve(const struct gate *gate, const struct gate_sample *sample, enum path path)
{
    return sample->path == path && sample->outcome == OUTCOME_OK && sample->value > 0 &&
           !sample->tries_route && !gate->nodes[sample->node].has_incident &&
           !gate->nodes[sample->peer].has_incident;
}

/* The slowness above which a node counts as slow. A slow partner spoils some of a node's pairs, so
 * its better samples give both its rank and the noise. */
static double limit_of(const struct weighing *weighing, const struct numbers *by_node, bool paired)
{
    struct numbers ranks = { 0 }, gaps = { 0 };
    for (size_t i = 0; i < weighing->gate->cluster->count; i++) {
        if (by_node[i].count == 0)
            continue;
        double better = fast_quantile(&by_node[i], 0.25), middle = fast_quantile(&by_node[i], 0.5);
        *arena_push(weighing->scratch, ranks.items, ranks.count) = paired ? better : middle;
        *arena_push(weighing->scratch, gaps.items, gaps.count) = middle - better;
    }
    return fast_quantile(&ranks, 0.5) +
           fmax(weighing->least_change, NOISE_GAPS * fast_quantile(&gaps, 0.5));
}

size_t gate_add_peers(const struct weighing *weighing, enum path path, struct gate_samples *peers)
{
    const struct gate *gate = weighing->gate;
    const struct gate_samples *now = &weighing->measured.now;
    struct arena *scratch = weighing->scratch;
    struct numbers *by_node = NULL;
    bool paired = false;
    for (const struct gate_sample *sample = now->items; sample < now->items + now->count;
         sample++) {
        if (!may_serve(gate, sample, path))
            continue;
        by_node = by_node ? by_node : arena_new(scratch, struct numbers, gate->cluster->count);
        paired |= sample->peer != sample->node;
        for (int side = 0; side <= (sample->peer != sample->node); side++) {
            struct numbers *own = &by_node[side ? sample->peer : sample->node];
            *arena_push(scratch, own->items, own->count) =
                slowness_of(weighing->measured.measure, sample->value) - sample->accepted;
        }
    }
    if (!by_node)
        return 0;

    double limit = limit_of(weighing, by_node, paired);
    bool *is_slow = arena_new(scratch, bool, gate->cluster->count);
    size_t nodes = 0;
    for (size_t i = 0; i < gate->cluster->count; i++) {
        nodes += by_node[i].count > 0;
        is_slow[i] = by_node[i].count && fast_quantile(&by_node[i], 1 - FAULTY_SHARE) > limit;
    }
    for (const struct gate_sample *sample = now->items; sample < now->items + now->count; sample++)
        if (may_serve(gate, sample, path) && !is_slow[sample->node] && !is_slow[sample->peer])
            *arena_push(scratch, peers->items, peers->count) = *sample;
    return nodes;
}
