/* load.c - the round under load. Routes collide at random there, so that one pair says little, but
 * a switch with a weak uplink lags with all of its pairs. */
#include "base/map.h"
#include "base/memory.h"
#include "gate/parts.h"
#include "stats/robust.h"
#include <math.h>

/* Between two switches, every pair belongs to both. */
enum { LEAST_SWITCHES = 3 };
#define LEAST_LAG 1.25

struct loaded_leaf {
    double *slownesses; /* in the job being counted */
    size_t count;
    double level;
    struct complaint complaint;
};

static struct loaded_leaf *leaf_of(const struct weighing *weighing, struct map *leaves, size_t node)
{
    const struct fabric *fabric = weighing->gate->fabric;
    int32_t index = fabric_leaf(fabric, (int32_t)node, weighing->measured.measure->rail);
    struct loaded_leaf *leaf = map_slot(leaves, &index, sizeof index);
    if (!leaf->complaint.measure && index != NO_COMPONENT)
        leaf->complaint = (struct complaint){ .measure = weighing->measured.measure,
                                              .basis = BASIS_OTHER_SWITCHES,
                                              .where = BAD_FOR_THE_SWITCH,
                                              .other = fabric_component(fabric, index)->name };
    return leaf;
}

static void compare_leaves(const struct weighing *weighing, struct map *leaves)
{
    double *levels = arena_new(weighing->scratch, double, map_count(leaves));
    double *loads = arena_new(weighing->scratch, double, map_count(leaves));
    size_t count = 0;
    for (size_t i = 0; i < map_count(leaves); i++) {
        struct loaded_leaf *leaf = map_value_at(leaves, i);
        if (leaf->count) {
            levels[count] = leaf->level = robust_median(leaf->slownesses, leaf->count);
            loads[count++] = (double)leaf->count;
        }
    }
    double usual = robust_median(levels, count), usual_load = robust_median(loads, count);
    double margin =
        fmax(fmax(log(LEAST_LAG), weighing->least_change), 3 * robust_spread(levels, count, usual));
    for (size_t i = 0; i < map_count(leaves); i++) {
        struct loaded_leaf *leaf = map_value_at(leaves, i);
        /* More nodes than on the other switches share its uplinks. */
        double crowding = log(fmax((double)leaf->count / usual_load, 1));
        if (leaf->count && count >= LEAST_SWITCHES && leaf->level > usual + margin + crowding) {
            leaf->complaint.against += DECISIVE_LEAD / 2;
            leaf->complaint.value = value_of(weighing->measured.measure, leaf->level);
            leaf->complaint.expected = value_of(weighing->measured.measure, usual);
        } else if (leaf->count) {
            leaf->complaint.in_favour += DECISIVE_LEAD;
        }
        leaf->slownesses = NULL;
        leaf->count = 0;
    }
}

void gate_weigh_load(const struct weighing *weighing)
{
    const struct measure *measure = weighing->measured.measure;
    if (measure->better != BETTER_HIGHER)
        return;
    const struct gate_sample *first = weighing->measured.now.items;
    const struct gate_sample *end = first + weighing->measured.now.count;
    struct map *leaves = map_create(sizeof(struct loaded_leaf));
    for (const struct gate_sample *sample = first; sample < end; sample++) {
        bool counts =
            sample->path >= PATH_ACROSS && sample->outcome == OUTCOME_OK && sample->value > 0;
        for (int side = 0; side < 2 && counts; side++) {
            struct loaded_leaf *leaf =
                leaf_of(weighing, leaves, side ? sample->peer : sample->node);
            *arena_push(weighing->scratch, leaf->slownesses, leaf->count) =
                slowness_of(measure, sample->value);
        }
        if (sample + 1 == end || sample[1].batch != sample->batch)
            compare_leaves(weighing, leaves);
    }
    for (const struct gate_sample *sample = first; sample < end; sample++) {
        for (int side = 0; side < 2; side++) {
            size_t node = side ? sample->peer : sample->node;
            const struct complaint *complaint = &leaf_of(weighing, leaves, node)->complaint;
            if (complaint->measure && complaint->against > complaint->in_favour)
                complaint_keep(&weighing->gate->nodes[node].load, complaint);
        }
    }
    map_destroy(leaves);
}
