/* verify.c - a `verify`: rounds of jobs until the gate has decided on every node. */
#include "plan/verify.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "cycle/verify_checks.h"
#include "cycle/verify_evidence.h"
#include "render/verdict.h"
#include "store/fabric.h"
#include "store/findings.h"
#include "store/incidents.h"

/* The gate gives up on each node far sooner. This is for nodes that keep coming and going. */
enum { MAX_ROUNDS = 60 };
/* Without a mark, a roll-out is what changed within this long before the request. */
#define ROLL_OUT_US (3 * DAY_US)

static struct gate *open_gate(struct round *round, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    const struct request *request = round->request;
    const struct cluster *cluster = round->situation->cluster;
    if (store_fabric(turn->store, turn->config, cluster, turn->now_us, turn->arena, &round->fabric,
                     err) < 0)
        return NULL;
    struct gate *gate = gate_create(request, turn->config, cluster, round->fabric, turn->arena);
    for (size_t i = 0; i < request->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, request->nodes.items[i]);
        if (node)
            gate_admit(gate, (size_t)(node - cluster->nodes),
                       request_obstacle(request, node, turn->arena));
    }
    return gate;
}

/* A node with an open incident of its own makes no partner, unless it has just measured well. */
static void shun_culprits(const struct round *round, const struct incident *incident,
                          struct verdict *verdicts)
{
    const struct cluster *cluster = round->situation->cluster;
    if (incident->state != INCIDENT_OPEN || incident->scope != SCOPE_NODE)
        return;
    for (size_t i = 0; i < incident->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, incident->nodes.items[i]);
        if (node && !strings_contain(&round->request->partners, node->name))
            verdicts[node - cluster->nodes].is_shunned |= !verdicts[node - cluster->nodes].is_sound;
    }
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

static int store_passes(const struct round *round, const struct incident *incident,
                        const struct verdict *verdicts, struct pl_error *err)
{
    const struct cluster *cluster = round->situation->cluster;
    for (size_t i = 0; i < incident->nodes.count && incident->state == INCIDENT_OPEN; i++) {
        const struct node *node = cluster_node_named(cluster, incident->nodes.items[i]);
        if (node && verdicts[node - cluster->nodes].state == VERDICT_PASS &&
            store_clearance_add(round->turn->store,
                                &(struct clearance){ node->id, round->turn->now_us }, err) < 0)
            return -1;
    }
    return 0;
}

/* Before the request ends, so that whoever then ends a silence is not paged for a repaired node. */
static int close_incidents(const struct round *round, const struct incident *incidents,
                           size_t count, const struct verdict *verdicts, struct pl_error *err)
{
    struct store *store = round->turn->store;
    if (store_begin(store, err) < 0)
        return -1;
    int result = 0;
    for (size_t i = 0; i < count && result >= 0; i++)
        if (incidents[i].scope == SCOPE_NODE || incidents[i].scope == SCOPE_GROUP ||
            (incidents[i].scope == SCOPE_CLUSTER && incidents[i].kind == KIND_CONTRAST))
            result = store_passes(round, &incidents[i], verdicts, err);
    if (store_end(store, result, err) < 0)
        return -1;
    struct pl_error ignored; /* the judge's own step will meet it too, and report it */
    cycle_judge(round->turn, &ignored);
    return 0;
}

static void conclude(struct round *round, const struct verdict *verdicts, const struct facts *facts)
{
    const struct request *request = round->request;
    const struct cluster *cluster = round->situation->cluster;
    struct arena *arena = round->turn->arena;
    int64_t since_us = request->against_us ? request->against_us : request->time_us - ROLL_OUT_US;
    struct missed_versions missed =
        gate_missed_rollout(cluster, facts->items, facts->count, since_us, arena);
    struct verify_result *result = &round->verified;
    verdicts_describe(request, cluster, verdicts, &missed, arena, result);

    struct strings resumed = { 0 }, drained = { 0 };
    for (size_t i = 0; i < request->resumed.count; i++) {
        const struct node *node = cluster_node_named(cluster, request->resumed.items[i]);
        bool has_passed = node && verdicts[node - cluster->nodes].state == VERDICT_PASS;
        strings_add(has_passed ? &resumed : &drained, arena, request->resumed.items[i]);
    }
    result->resumed = hostlist_compress(&resumed, arena);
    result->still_drained = hostlist_compress(&drained, arena);
    result->against_us = request->against_us;
    result->trouble = round->trouble;
}

int cycle_verify_round(struct round *round, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    struct request *request = round->request;
    struct incident *incidents;
    size_t incident_count;
    struct request_samples samples;
    struct facts facts = { 0 };
    struct gate *gate = open_gate(round, err);
    if (!gate || request_samples_read(round, &samples, err) < 0 ||
        store_judged_incidents(turn->store, request->time_us, turn->arena, &incidents,
                               &incident_count, err) < 0 ||
        verify_demand_recovery(round, incidents, incident_count, gate, err) < 0)
        return -1;
    verify_demand_results(round, &samples, gate);
    if (round->jobs.count && verify_weigh(round, &samples, gate, &facts, err) < 0)
        return -1;

    struct verdict *verdicts = gate_verdicts(gate);
    for (size_t i = 0; i < incident_count; i++)
        shun_culprits(round, &incidents[i], verdicts);
    if (!request->stopped && !is_hopeless(round))
        round->orders = plan_verify(round->situation, request, verdicts,
                                    (uint64_t)(request->time_us + request->round));
    if (round->orders.count == 0) {
        if (close_incidents(round, incidents, incident_count, verdicts, err) < 0)
            return -1;
        conclude(round, verdicts, &facts);
        verify_account_for_checks(round, &samples, verdicts, &round->verified);
    }
    return 0;
}
