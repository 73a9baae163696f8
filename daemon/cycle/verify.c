/* verify.c - a `verify`: rounds of jobs until the gate has decided on every node. */
#include "plan/verify.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "cycle/verify_evidence.h"
#include "render/node_reasons.h"
#include "render/verify_result.h"
#include "stats/robust.h"
#include "store/incidents.h"

/* The gate gives up on each node far sooner. This is for nodes that keep coming and going. */
enum { MAX_ROUNDS = 60 };
/* Without a mark, a roll-out is what changed within this long before the request. */
#define ROLL_OUT_US (3 * DAY_US)

static struct gate *open_gate(const struct round *round)
{
    const struct request *request = round->request;
    const struct cluster *cluster = round->situation->cluster;
    struct arena *arena = round->turn->arena;
    struct gate *gate = gate_create(
        cluster, (struct gate_terms){ request->all_pairs, request->against_us != 0 }, arena);
    for (size_t i = 0; i < request->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, request->nodes.items[i]);
        if (node)
            gate_admit(gate, (size_t)(node - cluster->nodes),
                       request_obstacle(request, node, arena));
    }
    return gate;
}

/* A node with an open incident of its own makes no partner, unless it has just measured well. */
static int shun_culprits(const struct round *round, struct verdict *verdicts, struct pl_error *err)
{
    const struct cluster *cluster = round->situation->cluster;
    struct incident *incidents = NULL;
    size_t count = 0;
    if (store_incidents(round->turn->store, 1U << INCIDENT_OPEN, round->turn->arena, &incidents,
                        &count, err) < 0)
        return -1;
    for (const struct incident *incident = incidents; incident < incidents + count; incident++) {
        for (size_t i = 0; i < incident->nodes.count && incident->scope == SCOPE_NODE; i++) {
            const struct node *node = cluster_node_named(cluster, incident->nodes.items[i]);
            if (node && !strings_contain(&round->request->partners, node->name))
                verdicts[node - cluster->nodes].is_shunned |=
                    !verdicts[node - cluster->nodes].is_sound;
        }
    }
    return 0;
}

/* After two rounds in which nothing ran, as under a misspelt reservation, smaller jobs would only
 * pester the scheduler. */
static bool is_hopeless(const struct round *round)
{
    for (size_t j = 0; j < round->jobs.count; j++)
        if (round->jobs.items[j].started_us)
            return round->request->round >= MAX_ROUNDS;
    return round->request->round >= 2;
}

/* ---- The result */

/* Nodes that share a reason share its figures too: their medians. */
struct figures {
    double *values, *expected;
    size_t count;
    const char *sentence;
};

static struct map *gather_figures(const struct verdict *verdicts, size_t count, struct arena *arena)
{
    struct map *by_reason = map_create(sizeof(struct figures));
    for (const struct verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        if (verdict->expected == 0)
            continue;
        struct figures *figures = map_slot_name(by_reason, verdict->reason);
        figures->values = arena_grow(arena, figures->values, figures->count, sizeof(double));
        figures->values[figures->count] = verdict->value;
        *arena_push(arena, figures->expected, figures->count) = verdict->expected;
    }
    return by_reason;
}

static const char *sentence_for(const struct round *round, const struct verdict *verdict,
                                const struct node *node, const struct map *by_reason)
{
    struct arena *arena = round->turn->arena;
    const char *stopped = round->request->stopped, *reason = verdict->reason;
    if (verdict->expected != 0) {
        struct figures *figures = map_find_name(by_reason, reason);
        if (!figures->sentence) {
            double value = robust_median(figures->values, figures->count);
            double expected = robust_median(figures->expected, figures->count);
            figures->sentence =
                arena_printf(arena, "%s: %s against %s %s (%s)", reason, number_label(value).text,
                             number_label(expected).text, verdict->unit,
                             change_label(value / expected - 1).text);
        }
        reason = figures->sentence;
    }
    if (!reason)
        reason = verdict->has_run           ? "only one of its two jobs had run"
                 : node->state == NODE_BUSY ? "it was busy with another job"
                                            : "its job had not run";
    return stopped && verdict->standing >= NEEDS_VISIT
               ? arena_printf(arena, "%s; %s", stopped, reason)
               : reason;
}

static struct verdict_list list_of(const struct node_reasons *nodes, struct arena *arena)
{
    return (struct verdict_list){ node_reasons_hostlist(nodes, arena), nodes->count,
                                  node_reasons_group(nodes, arena) };
}

static void put_verdicts(struct round *round, const struct verdict *verdicts)
{
    const struct cluster *cluster = round->situation->cluster;
    struct arena *arena = round->turn->arena;
    struct map *by_reason = gather_figures(verdicts, cluster->count, arena);
    struct strings passed = { 0 };
    struct node_reasons failed = { 0 }, untested = { 0 };
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (verdicts[i].standing == STANDING_PASS)
            strings_add(&passed, arena, node->name);
        else if (verdicts[i].standing != STANDING_ASIDE)
            node_reasons_add(verdicts[i].standing == STANDING_FAIL ? &failed : &untested, arena,
                             node->name, sentence_for(round, &verdicts[i], node, by_reason));
    }
    map_destroy(by_reason);
    for (size_t i = 0; i < round->request->nodes.count; i++)
        if (!cluster_node_named(cluster, round->request->nodes.items[i]))
            node_reasons_add(&untested, arena, round->request->nodes.items[i],
                             "it was renamed meanwhile");

    struct strings resumed = { 0 }, drained = { 0 };
    for (size_t i = 0; i < round->request->resumed.count; i++) {
        const char *name = round->request->resumed.items[i];
        strings_add(strings_contain(&passed, name) ? &resumed : &drained, arena, name);
    }
    round->verified = (struct verify_result){
        .pass = { hostlist_compress(&passed, arena), passed.count },
        .fail = list_of(&failed, arena),
        .untested = list_of(&untested, arena),
        .resumed = hostlist_compress(&resumed, arena),
        .still_drained = hostlist_compress(&drained, arena),
        .against_us = round->request->against_us,
        .trouble = round->trouble,
    };
}

static void put_missed(struct round *round, const struct verdict *verdicts,
                       const struct facts *facts)
{
    const struct request *request = round->request;
    const struct cluster *cluster = round->situation->cluster;
    struct arena *arena = round->turn->arena;
    int64_t since_us = request->against_us ? request->against_us : request->time_us - ROLL_OUT_US;
    const char **reasons =
        gate_missed_rollout(cluster, facts->items, facts->count, since_us, arena);
    struct node_reasons missed = { 0 };
    for (size_t i = 0; i < cluster->count; i++)
        if (reasons[i] && verdicts[i].standing != STANDING_ASIDE)
            node_reasons_add(&missed, arena, cluster->nodes[i].name, reasons[i]);
    round->verified.missed_rollout = list_of(&missed, arena);
}

int cycle_verify_round(struct round *round, struct pl_error *err)
{
    const struct request *request = round->request;
    struct gate *gate = open_gate(round);
    struct facts facts = { 0 };
    if (round->jobs.count && verify_present(round, gate, &facts, err) < 0)
        return -1;
    struct verdict *verdicts = gate_verdicts(gate);
    if (shun_culprits(round, verdicts, err) < 0)
        return -1;
    if (!request->stopped && !is_hopeless(round))
        round->orders = plan_verify(round->situation, request, verdicts,
                                    (uint64_t)(request->time_us + request->round));
    if (round->orders.count == 0) {
        put_verdicts(round, verdicts);
        put_missed(round, verdicts, &facts);
        json_put_verify_result(round->result, &round->verified);
    }
    return 0;
}
