/* What else could have spoiled a chosen candidate's bad samples. */
#include "base/memory.h"
#include "judge/choose/hearing.h"
#include "judge/expect/expect.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <string.h>

/* By then the rest of a switch has been measured, if it ever is; and sooner, other switches. */
static const int64_t NODE_DOUBT_US = 2 * DAY_US, WIDE_DOUBT_US = 8 * HOUR_US;
/* To clear each uplink takes most of a switch's nodes, and some are in a long job. */
static const int64_t UPLINK_DOUBT_US = 6 * DAY_US;

/* A change that fits all its samples is far likelier than a fault that came by chance just then.
 * Between the other kinds the odds only break ties. */
double standing(const struct candidate *candidate, const struct fit *fit)
{
    if (candidate->key.kind == CULPRIT_CHANGE)
        return fit->weight + 1 + (cell_is_steady(fit->cell) ? LEAD : 0);
    return fit->weight - 0.1 * candidate->key.kind - 0.01 * candidate->key.from_path -
           1e-5 * run_width(candidate->key);
}

/* Some of a hearing's samples, and how many of them each candidate has. */
struct pick {
    const struct observation **samples;
    size_t count, looked_at;
    struct map *met;
};

static void count_candidate(void *counts, struct candidate_key key, bool twice)
{
    (void)twice;
    ++*(size_t *)map_slot(counts, &key, sizeof key);
}

static struct pick pick_samples(struct detector *detector, const struct hearing *hearing, bool bad,
                                struct arena *arena)
{
    const struct candidate *candidate = hearing->candidate;
    struct pick pick = { .met = map_create(sizeof(size_t)) };
    double *ratios = arena_new(arena, double, candidate->entries.count), most = 0;
    for (size_t i = hearing->fit.first; i < candidate->entries.count; i++) {
        ratios[i] =
            sample_ratio(detector, candidate->entries.items[i], &hearing->view, hearing->fit.cell);
        most = fmax(most, ratios[i]);
    }
    /* A wild run fits any fault a little, and must not give a rival an alibi. */
    for (size_t i = hearing->fit.first; i < candidate->entries.count; i++)
        if (bad ? ratios[i] > most / 4 : ratios[i] < 0)
            *arena_push(arena, pick.samples, pick.count) = seen_at(detector, candidate, i);
    for (size_t i = 0; i < pick.count; i += 1 + pick.count / MOST_LOOKED_AT, pick.looked_at++) {
        struct sample_place place;
        detector_place(detector, pick.samples[i], &place);
        list_candidates(detector, &place, pick.samples[i]->time_us, count_candidate, pick.met);
    }
    return pick;
}

/* Another extent of the same switch or group, run of names, or change is the same story. */
static bool is_same_story(struct candidate_key a, struct candidate_key b)
{
    return a.kind == b.kind &&
           (a.id == b.id ||
            (a.kind == CULPRIT_NEIGHBOURS && runs_overlap(a.id, b.id) &&
             MAX(run_width(a), run_width(b)) <= 2 * MIN(run_width(a), run_width(b))) ||
            a.kind == CULPRIT_CHANGE || a.kind == CULPRIT_GROUP);
}

static bool is_of_uplinks(struct candidate_key key)
{
    return kind_is_switch(key.kind) && key.from_path != PATH_UNKNOWN;
}

/* All that goes to one node takes the same uplink, however often it is measured. So each node that
 * the switch's others sent to speaks only once. */
static bool are_others_well(struct detector *detector, const struct hearing *hearing,
                            const struct candidate *rival, int cell)
{
    int64_t since_us = seen_at(detector, hearing->candidate, hearing->fit.first)->time_us;
    struct voice {
        double sum, count;
    } * voice;
    struct map *voices = map_create(sizeof *voice);
    struct view view = view_of(rival);
    for (size_t i = 0; i < rival->entries.count; i++) {
        const struct observation *seen = seen_at(detector, rival, i);
        if (takes_part((int32_t)hearing->candidate->key.id, seen) || seen->time_us < since_us)
            continue;
        double ratio = sample_ratio(detector, rival->entries.items[i], &view, cell);
        voice = map_slot(voices, &seen->peer, sizeof seen->peer);
        /* Another node that takes this uplink may be a suspect already. */
        voice->sum += ratio == 0 && seen->residual > hearing->size / 2 ? LEAD / 2 : ratio;
        voice->count++;
    }
    double weight = 0;
    for (size_t i = 0; i < map_count(voices); i++) {
        voice = map_value_at(voices, i);
        weight += voice->sum / voice->count;
    }
    map_destroy(voices);
    return weight <= -LEAD / 2;
}

static bool is_in_doubt(const struct detector *detector, const struct pick *bad, int64_t doubt_us)
{
    return detector->cursor_us - bad->samples[bad->count / 2]->time_us < doubt_us;
}

/* Of a node whose bad samples all left by the uplinks of `key`. */
static bool may_be_uplink(struct detector *detector, const struct hearing *hearing,
                          struct candidate_key key, const struct pick *bad, struct arena *arena)
{
    struct pick good = pick_samples(detector, hearing, false, arena);
    const size_t *left = map_find(good.met, &key, sizeof key);
    size_t good_across = left ? *left : 0, good_within = good.looked_at - good_across;
    map_destroy(good.met);
    if (good_within >= 2 && 2 * good_across < bad->looked_at)
        return true;

    const struct candidate *rival = candidate_find(detector, key);
    /* A switch that has let go of the node's first bad sample has measured well since. */
    bool stands = rival && rival->entries.count > 0 &&
                  seen_at(detector, rival, 0)->time_us <= bad->samples[0]->time_us;
    if (!is_in_doubt(detector, bad, stands ? UPLINK_DOUBT_US : NODE_DOUBT_US))
        return false;
    /* The smallest share of the switch's paths in which so much would be a fault. */
    int cell = hearing->fit.cell - hearing->fit.cell % SHIFT_SHARES + SHIFT_SHARES - 1;
    while (!cell_is_steady(cell) &&
           hearing->size * cell_share(cell) < detector->yardstick->least_size)
        cell--;
    if (rival && rival->entries.count > 0)
        return !are_others_well(detector, hearing, rival, cell);
    /* A switch gathers no evidence from a node that is at fault already. */
    const struct entries *own = &hearing->candidate->entries;
    return detector->kept[own->items[own->count - 1].index].effect_count > 1;
}

static bool may_be_path(struct detector *detector, const struct hearing *hearing,
                        struct candidate_key key, const struct pick *bad, struct arena *arena)
{
    struct candidate_key own = hearing->candidate->key;
    if (!is_of_uplinks(key) || cell_is_failing(hearing->fit.cell))
        return false;
    if (own.kind == CULPRIT_NODE)
        return may_be_uplink(detector, hearing, key, bad, arena);
    return own.kind == key.kind && (key.from_path == MAX(own.from_path, (uint32_t)PATH_ACROSS)) &&
           hearing->size < MOST_OF_TRAFFIC && run_width(key) <= run_width(own) &&
           detector->cursor_us - bad->samples[0]->time_us < TRAFFIC_LASTS_US;
}

/* A change that fits leads any node. But one node does not speak for all that got it, and a partner
 * that has not got it may be at fault by itself. */
static bool may_be_one_node(struct detector *detector, const struct hearing *hearing,
                            struct candidate_key key, const struct pick *bad, struct arena *arena)
{
    if (hearing->candidate->key.kind != CULPRIT_CHANGE || key.kind != CULPRIT_NODE ||
        cell_is_failing(hearing->fit.cell) || !is_in_doubt(detector, bad, NODE_DOUBT_US))
        return false;
    struct culprit change = candidate_culprit(detector, hearing->candidate, arena);
    return change.member_count > 2 || !culprit_member(&change, (int64_t)key.id);
}

static bool has_most_nodes(const struct detector *detector, const struct pick *pick)
{
    size_t nodes = 0;
    for (size_t i = 0; i < map_count(pick->met); i++) {
        struct candidate_key key;
        memcpy(&key, map_key_at(pick->met, i), sizeof key);
        nodes += key.kind == CULPRIT_NODE;
    }
    return 2 * nodes > detector->nodes_seen;
}

/* On a full cluster re-runs get the same few free nodes again and again, so proof grows while the
 * rivals stay level. It takes time for other nodes to come free, if there are others. */
static bool may_yet_part(const struct detector *detector, const struct hearing *hearing,
                         struct candidate_key rival, const struct pick *bad)
{
    int nodes = (hearing->candidate->key.kind == CULPRIT_NODE) + (rival.kind == CULPRIT_NODE);
    if (nodes == 2 || cell_is_failing(hearing->fit.cell) || rival.kind == CULPRIT_CHANGE ||
        has_most_nodes(detector, bad))
        return false;
    return nodes == 1 ? is_in_doubt(detector, bad, NODE_DOUBT_US)
                      : detector->cursor_us - bad->samples[0]->time_us < WIDE_DOUBT_US;
}

static bool is_led(struct detector *detector, const struct hearing *hearing,
                   const struct candidate *rival, bool is_proven, struct arena *arena)
{
    struct view view = hearing->view;
    view.key = rival->key;
    struct fit fit = weigh(detector, rival, &view);
    return standing(rival, &fit) <= standing(hearing->candidate, &hearing->fit) - LEAD ||
           (is_proven && parts_of(detector, rival, &fit, &view, arena).weight >= fit.weight);
}

void find_rivals(struct detector *detector, struct hearing *hearing, struct arena *arena)
{
    struct candidate_key own = hearing->candidate->key, key;
    /* Until it is, few rivals matter. */
    bool is_proven = has_proof(detector, hearing->candidate, &hearing->fit);
    struct pick bad = pick_samples(detector, hearing, true, arena);
    for (size_t i = 0; bad.count > 0 && i < map_count(bad.met); i++) {
        size_t count = *(size_t *)map_value_at(bad.met, i);
        memcpy(&key, map_key_at(bad.met, i), sizeof key);
        if (2 * count < bad.looked_at || is_same_story(key, own) ||
            (!is_proven && key.kind != own.kind && key.kind != CULPRIT_NODE))
            continue;
        bool has_all = count == bad.looked_at;
        if (has_all && key.kind == CULPRIT_NODE && own.kind == CULPRIT_NODE && bad.samples[0]->peer)
            hearing->only_partner = (int32_t)key.id;
        bool holds_up = is_proven && has_all &&
                        (may_be_path(detector, hearing, key, &bad, arena) ||
                         may_be_one_node(detector, hearing, key, &bad, arena));
        hearing->must_wait |= holds_up;
        struct candidate *rival = candidate_find(detector, key);
        if (!rival || rival->entries.count == 0 ||
            (!holds_up &&
             (rival->effect.weight != 0 || is_led(detector, hearing, rival, is_proven, arena))))
            continue;
        *arena_push(arena, hearing->rivals, hearing->rival_count) = rival;
        hearing->is_contested |= key.kind == own.kind || key.kind == CULPRIT_NODE ||
                                 is_in_doubt(detector, &bad, NODE_DOUBT_US);
        hearing->must_wait |= is_proven && may_yet_part(detector, hearing, key, &bad);
    }
    map_destroy(bad.met);
    if (!is_proven || own.kind == CULPRIT_CHANGE)
        return;
    struct parts parts =
        parts_of(detector, hearing->candidate, &hearing->fit, &hearing->view, arena);
    hearing->is_some = parts.are_many && parts.weight > hearing->fit.weight &&
                       outweighs_lulls(detector, &hearing->candidate->entries, hearing->size);
    hearing->may_be_parts = !parts.are_many && parts.weight > hearing->fit.weight - LEAD;
}
