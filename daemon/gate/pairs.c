/* pairs.c - two sound nodes may have a bad route between them. */
#include "base/map.h"
#include "base/memory.h"
#include "gate/parts.h"

struct pair_votes {
    struct sample_indexes bad;
    int against, in_favour;
};

static void weigh_pair(const struct weighing *weighing, const struct pair_votes *votes)
{
    struct gate *gate = weighing->gate;
    const struct gate_sample *sample = &weighing->measured.now.items[votes->bad.items[0]];
    const size_t ends[] = { sample->node, sample->peer };
    if (gate_node_is_suspect(&gate->nodes[ends[0]]) || gate_node_is_suspect(&gate->nodes[ends[1]]))
        return;
    struct complaint complaint = complaint_about(weighing, votes->bad);
    complaint.against = votes->against;
    complaint.where = BAD_WITH_ONE_PARTNER;
    for (int end = 0; end < 2; end++) {
        complaint.other = gate->cluster->nodes[ends[!end]].name;
        if (complaint_keep(&gate->nodes[ends[end]].pair, &complaint))
            gate->nodes[ends[end]].other = ends[!end];
    }
}

void gate_weigh_pairs(const struct weighing *weighing)
{
    struct map *pairs = map_create(sizeof(struct pair_votes));
    for (size_t i = 0; i < weighing->measured.now.count; i++) {
        const struct gate_sample *sample = &weighing->measured.now.items[i];
        const uint32_t ends[] = { MIN(sample->node, sample->peer),
                                  MAX(sample->node, sample->peer) };
        if (ends[0] == ends[1] || !weighing->grades[i].counts)
            continue;
        struct pair_votes *votes = map_slot(pairs, ends, sizeof ends);
        votes->in_favour += !weighing->grades[i].is_bad;
        if (weighing->grades[i].is_bad) {
            votes->against += sample->outcome == OUTCOME_OK ? 1 : FAILURE_WEIGHT;
            *arena_push(weighing->scratch, votes->bad.items, votes->bad.count) = i;
        }
    }
    /* One slow sample is followed up only where every pair is in question. */
    int least_votes = weighing->gate->request->all_pairs ? 1 : 2;
    for (size_t i = 0; i < map_count(pairs); i++) {
        const struct pair_votes *votes = map_value_at(pairs, i);
        if (!votes->in_favour && votes->against >= least_votes)
            weigh_pair(weighing, votes);
    }
    map_destroy(pairs);
}
