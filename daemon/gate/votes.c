/* votes.c - each job votes on each node, by most of its samples. The votes then say whether the
 * node is at fault, or a switch above it. */
#include "base/memory.h"
#include "gate/parts.h"
#include <math.h>

/* A partner takes the blame if it fares badly this many times as often. */
#define WORSE_PARTNER 1.3
/* A node that was erratic still is if this share of its samples is bad: far more than noise gives,
 * and less than the least share for which the judge opens an incident. */
#define ERRATIC_SHARE 0.2

/* The levels of switch whose uplinks the path classes can tell apart. Level 1 is a leaf. */
enum { TOP_LEVEL = PATH_COUNT - 1 - PATH_SAME_SWITCH };

struct votes {
    int good, bad, failed; /* samples of the job being counted */
    int against, in_favour;
    struct sample_indexes grounds; /* bad samples that no partner excuses */
};

struct node_votes {
    int samples, bad; /* that no switch explains, before any is excused */
    int counted, results, compared;
    struct votes all;
    struct votes within_leaf;
    struct votes leaving[TOP_LEVEL + 1]; /* the switch at each level above the node */
};

struct switch_votes {
    int voters, bad_voters; /* nodes under it, on their samples that leave it */
    int good, bad;          /* samples whose paths meet in it */
    struct complaint complaint;
};

struct vote_count {
    const struct weighing *weighing;
    struct node_votes **nodes;     /* NULL for one without samples */
    struct switch_votes *switches; /* by component */
    int *faulty_levels;            /* for each node, that of a faulty switch above it, or 0 */
};

static int level_of(enum path path)
{
    return path < PATH_SAME_SWITCH ? 0 : (int)(path - PATH_SAME_SWITCH) + 1;
}

/* The switch, or set of parallel switches, at that level above the node; or NO_COMPONENT. */
static int32_t switch_above(const struct weighing *weighing, size_t node, int level)
{
    const struct fabric *fabric = weighing->gate->fabric;
    int32_t above = fabric_leaf(fabric, (int32_t)node, weighing->measured.measure->rail);
    for (; level > 1 && above != NO_COMPONENT; level--)
        above = fabric_component(fabric, above)->parent;
    return above;
}

/* ---- Counting */

static bool leaves_faulty_switch(const struct vote_count *counted, const struct gate_sample *sample,
                                 size_t end)
{
    return counted->faulty_levels[end] && level_of(sample->path) > counted->faulty_levels[end];
}

static bool meets_faulty_switch(const struct vote_count *counted, const struct gate_sample *sample)
{
    return leaves_faulty_switch(counted, sample, sample->node) ||
           leaves_faulty_switch(counted, sample, sample->peer);
}

static void note_sample(struct vote_count *counted, size_t index, size_t end)
{
    const struct weighing *weighing = counted->weighing;
    const struct gate_sample *sample = &weighing->measured.now.items[index];
    const struct grade *grade = &weighing->grades[index];
    struct gate_node *node = &weighing->gate->nodes[end];
    if (!counted->nodes[end])
        counted->nodes[end] = arena_new(weighing->scratch, struct node_votes, 1);
    if (sample->tries_route)
        return;
    struct node_votes *votes = counted->nodes[end];
    if (!meets_faulty_switch(counted, sample)) {
        votes->samples += grade->counts;
        votes->bad += grade->is_bad;
    }
    votes->counted += grade->counts;
    votes->results += sample->outcome == OUTCOME_OK;
    votes->compared += grade->counts && !grade->is_bad;
    node->has_result |= sample->outcome == OUTCOME_OK;
    if (sample->node != sample->peer && !isinf(weighing->least_change) &&
        !weighing->measured.under_load) {
        node->has_pairs = true;
        node->has_compared_pairs |= grade->basis != BASIS_NONE;
    }
}

static bool is_excused(const struct node_votes *own, const struct node_votes *partner)
{
    return own->samples && partner->samples &&
           (double)partner->bad / partner->samples > WORSE_PARTNER * own->bad / own->samples;
}

static void add_sample(const struct weighing *weighing, struct votes *votes, size_t index)
{
    bool is_bad = weighing->grades[index].is_bad;
    votes->good += !is_bad;
    votes->bad += is_bad;
    votes->failed += weighing->measured.now.items[index].outcome != OUTCOME_OK;
    if (is_bad)
        *arena_push(weighing->scratch, votes->grounds.items, votes->grounds.count) = index;
}

static void count_sample(struct vote_count *counted, size_t index, size_t end, size_t partner)
{
    const struct weighing *weighing = counted->weighing;
    const struct gate_sample *sample = &weighing->measured.now.items[index];
    const struct grade *grade = &weighing->grades[index];
    struct node_votes *votes = counted->nodes[end];
    if (!grade->counts || sample->tries_route || meets_faulty_switch(counted, sample) ||
        (grade->is_bad && is_excused(votes, counted->nodes[partner])))
        return;
    add_sample(weighing, &votes->all, index);
    int top = level_of(sample->path);
    if (top == 1)
        add_sample(weighing, &votes->within_leaf, index);
    for (int level = 1; level < top; level++)
        add_sample(weighing, &votes->leaving[level], index);

    int32_t meeting = top ? switch_above(weighing, end, top) : NO_COMPONENT;
    if (meeting != NO_COMPONENT) {
        counted->switches[meeting].good += !grade->is_bad;
        counted->switches[meeting].bad += grade->is_bad;
    }
}

/* A failed pair may be the partner's fault, so most must fail. Of a node's launches by itself, one
 * is enough. */
static void cast_vote(struct votes *votes, bool alone)
{
    if (2 * votes->failed > (alone ? 0 : votes->bad + votes->good))
        votes->against += FAILURE_WEIGHT;
    else if (votes->bad > votes->good)
        votes->against++;
    else if (votes->good)
        votes->in_favour++;
    votes->good = votes->bad = votes->failed = 0;
}

static void cast_votes(struct node_votes *votes, bool alone)
{
    cast_vote(&votes->all, alone);
    cast_vote(&votes->within_leaf, alone);
    for (int level = 1; level <= TOP_LEVEL; level++)
        cast_vote(&votes->leaving[level], alone);
}

static void count_votes(struct vote_count *counted)
{
    const struct gate_sample *samples = counted->weighing->measured.now.items;
    size_t count = counted->weighing->measured.now.count;
    for (size_t i = 0; i < count; i++) {
        note_sample(counted, i, samples[i].node);
        if (samples[i].peer != samples[i].node)
            note_sample(counted, i, samples[i].peer);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && samples[end].batch == samples[first].batch; end++) {
            count_sample(counted, end, samples[end].node, samples[end].peer);
            if (samples[end].peer != samples[end].node)
                count_sample(counted, end, samples[end].peer, samples[end].node);
        }
        for (const struct gate_sample *sample = &samples[first]; sample < &samples[end]; sample++) {
            cast_votes(counted->nodes[sample->node], sample->node == sample->peer);
            cast_votes(counted->nodes[sample->peer], sample->node == sample->peer);
        }
    }
}

static int lead_of(const struct votes *votes)
{
    return votes->against - votes->in_favour;
}

static bool is_cast(const struct votes *votes)
{
    return votes->against || votes->in_favour;
}

static bool is_against(const struct votes *votes)
{
    return votes->against && lead_of(votes) >= 0;
}

/* ---- Switches */

static void count_for_switches(struct vote_count *counted, size_t node)
{
    for (int level = 1; level <= TOP_LEVEL; level++) {
        const struct votes *leaving = &counted->nodes[node]->leaving[level];
        int32_t above = switch_above(counted->weighing, node, level);
        if (above != NO_COMPONENT) {
            counted->switches[above].voters += is_cast(leaving);
            counted->switches[above].bad_voters += is_against(leaving);
        }
    }
}

/* The highest switch above the node within which paths are well, and out of which they are bad for
 * most nodes. Returns its level, or 0. */
static int faulty_level(const struct vote_count *counted, size_t node)
{
    for (int level = TOP_LEVEL; level > 0; level--) {
        int32_t above = switch_above(counted->weighing, node, level);
        const struct switch_votes *votes = above == NO_COMPONENT ? NULL : &counted->switches[above];
        if (votes && votes->bad_voters >= 2 && 2 * votes->bad_voters > votes->voters &&
            votes->good > votes->bad)
            return level;
    }
    return 0;
}

/* ---- Complaints */

static void complain(const struct vote_count *counted, struct complaint *kept,
                     const struct votes *votes, enum bad_samples where, int32_t component)
{
    if (!is_against(votes))
        return;
    struct complaint complaint = complaint_about(counted->weighing, votes->grounds);
    complaint.against = votes->against;
    complaint.in_favour = votes->in_favour;
    complaint.where = where;
    if (component != NO_COMPONENT)
        complaint.other = fabric_component(counted->weighing->gate->fabric, component)->name;
    complaint_keep(kept, &complaint);
}

/* Returns whether any is at fault. Every node under one gets the gravest complaint about it. */
static bool weigh_switches(struct vote_count *counted)
{
    const struct weighing *weighing = counted->weighing;
    size_t count = weighing->gate->cluster->count;
    bool has_fault = false;
    for (size_t node = 0; node < count; node++) {
        int level = counted->nodes[node] ? faulty_level(counted, node) : 0;
        int32_t above = level ? switch_above(weighing, node, level) : NO_COMPONENT;
        if (above == NO_COMPONENT)
            continue;
        complain(counted, &counted->switches[above].complaint,
                 &counted->nodes[node]->leaving[level], BAD_FOR_THE_SWITCH, above);
        counted->faulty_levels[node] = level;
        has_fault = true;
    }
    for (size_t node = 0; node < count; node++) {
        int level = counted->faulty_levels[node];
        if (level)
            complaint_keep(&weighing->gate->nodes[node].uplink,
                           &counted->switches[switch_above(weighing, node, level)].complaint);
    }
    return has_fault;
}

static void weigh_node(const struct vote_count *counted, size_t index)
{
    const struct node_votes *votes = counted->nodes[index];
    struct gate_node *node = &counted->weighing->gate->nodes[index];
    /* If most samples were bad and its partners were blamed, the few good ones may be luck. */
    bool is_thin = 2 * votes->bad > votes->samples && votes->all.in_favour < DECISIVE_LEAD;
    node->is_masked |= votes->counted && (!is_cast(&votes->all) || is_thin);

    int32_t above = switch_above(counted->weighing, index, 1);
    const struct votes *across = &votes->leaving[1];
    if (is_cast(across) && !is_cast(&votes->within_leaf) && above != NO_COMPONENT &&
        counted->switches[above].voters == counted->switches[above].bad_voters) {
        complain(counted, &node->own, across, BAD_AND_ALL_ACROSS, above);
    } else if (across->against && lead_of(across) > lead_of(&votes->all)) {
        complain(counted, &node->own, across,
                 is_against(&votes->all) ? BAD_MOSTLY : BAD_ACROSS_ONLY, NO_COMPONENT);
    } else {
        complain(counted, &node->own, &votes->all, BAD_MOSTLY, NO_COMPONENT);
    }
}

/* Here each bad sample is a vote, since most samples of an erratic node are good. */
static void weigh_steadiness(const struct vote_count *counted, size_t index)
{
    const struct node_votes *votes = counted->nodes[index];
    struct votes bad = { .against = (int)votes->all.grounds.count, .grounds = votes->all.grounds };
    if (bad.against >= ERRATIC_SHARE * (votes->results + bad.against) && !is_against(&votes->all))
        complain(counted, &counted->weighing->gate->nodes[index].own, &bad, BAD_NOW_AND_THEN,
                 NO_COMPONENT);
}

static void meet_demands(const struct vote_count *counted, size_t index)
{
    const struct node_votes *votes = counted->nodes[index];
    struct gate_node *node = &counted->weighing->gate->nodes[index];
    for (size_t i = 0; i < node->demand_count; i++) {
        struct gate_demand *entry = &node->demands[i];
        const struct incident *incident = entry->demand.incident;
        if (!demand_is_about(&entry->demand, counted->weighing->measured.measure))
            continue;
        entry->is_met |=
            incident && incident->kind != KIND_FAILING ? votes->compared : votes->results;
        if (demand_is_for_steadiness(&entry->demand))
            weigh_steadiness(counted, index);
    }
}

static void count_all(struct vote_count *counted)
{
    const struct weighing *weighing = counted->weighing;
    const struct gate *gate = weighing->gate;
    counted->nodes = arena_new(weighing->scratch, struct node_votes *, gate->cluster->count);
    counted->switches =
        arena_new(weighing->scratch, struct switch_votes, fabric_size(gate->fabric));
    count_votes(counted);
    for (size_t node = 0; node < gate->cluster->count; node++)
        if (counted->nodes[node])
            count_for_switches(counted, node);
}

void gate_weigh_nodes(const struct weighing *weighing)
{
    const struct gate *gate = weighing->gate;
    struct vote_count counted = { .weighing = weighing,
                                  .faulty_levels =
                                      arena_new(weighing->scratch, int, gate->cluster->count) };
    count_all(&counted);
    if (weigh_switches(&counted))
        count_all(&counted); /* again, without the samples that those explain */
    for (size_t node = 0; node < gate->cluster->count; node++) {
        if (!counted.nodes[node])
            continue;
        weigh_node(&counted, node);
        if (!weighing->measured.under_load)
            meet_demands(&counted, node);
    }
}
