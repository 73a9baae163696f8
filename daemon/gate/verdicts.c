/* verdicts.c - from each node's jobs and complaints to its verdict, or to the job that it needs. */
#include "base/map.h"
#include "base/memory.h"
#include "gate/parts.h"

/* A node passes on two jobs, so on two sets of partners. */
enum { LEAST_JOBS = 2, LEAST_JOBS_IF_ERRATIC = 6 };
/* How long the gate persists. */
enum {
    MOST_JOBS = 8,
    MOST_JOBS_AMID_NOISE = 16,
    MOST_JOBS_FOR_A_DEMAND = 4,
    MOST_MISSES = 3,
    MOST_SET_UP_MISSES = 2,
    MOST_WIDE_MISSES = 2,
    MOST_WIDE_JOBS = 3,
    MOST_ROUTE_JOBS = 30
};
/* Fewer nodes than this have all met, and loaded their switches, in their ordinary jobs. */
enum { LEAST_FOR_A_WIDE_JOB = 4 };

static void decide(struct verdict *verdict, enum verdict_state state, enum doubt doubt)
{
    verdict->state = state;
    verdict->doubt = doubt;
}

/* A node behind a faulty switch has nothing wrong with it, and yet is not fit for users. */
static void decide_on(struct verdict *verdict, const struct complaint *complaint, bool is_confirmed,
                      enum verdict_state otherwise)
{
    enum verdict_state state =
        complaint->where == BAD_FOR_THE_SWITCH ? VERDICT_UNTESTED : VERDICT_FAIL;
    decide(verdict, is_confirmed ? state : otherwise, DOUBT_COMPLAINT);
    verdict->complaint = *complaint;
    verdict->is_confirmed = is_confirmed;
}

static const struct demand *unmet_demand(const struct gate_node *node)
{
    for (size_t i = 0; i < node->demand_count; i++)
        if (!node->demands[i].is_met)
            return &node->demands[i].demand;
    return NULL;
}

/* Once it has had its jobs, and nothing is said against it. */
static void decide_on_evidence(const struct gate *gate, const struct gate_node *node, bool is_spent,
                               struct verdict *verdict)
{
    int jobs = node->jobs[PAIRING_ROTATE];
    const struct demand *demand = unmet_demand(node);
    if (node->is_masked) {
        decide(verdict, is_spent ? VERDICT_UNTESTED : NEEDS_PARTNERS, DOUBT_NO_SOUND_PARTNER);
    } else if (!node->has_result) {
        decide(verdict, VERDICT_UNTESTED, DOUBT_NO_RESULT);
    } else if (gate->request->against_us && !node->has_past) {
        decide(verdict, VERDICT_UNTESTED, DOUBT_NO_PAST);
    } else if (node->has_pairs && !node->has_compared_pairs) {
        decide(verdict, jobs > LEAST_JOBS || is_spent ? VERDICT_UNTESTED : NEEDS_PARTNERS,
               DOUBT_NO_THIRD_NODE);
    } else if (demand) {
        decide(verdict,
               jobs >= MOST_JOBS_FOR_A_DEMAND || is_spent ? VERDICT_UNTESTED : NEEDS_PARTNERS,
               DOUBT_DEMAND);
        verdict->demand = *demand;
    } else {
        decide(verdict, VERDICT_PASS, DOUBT_NONE);
    }
}

static bool has_had_its_jobs(const struct gate_node *node, int most_jobs)
{
    return node->jobs[PAIRING_ROTATE] >= most_jobs || node->misses[PAIRING_ROTATE] >= MOST_MISSES ||
           node->set_up_misses >= MOST_SET_UP_MISSES;
}

/* On what the node's ordinary jobs showed. */
static void decide_on_node(const struct gate *gate, const struct gate_node *node,
                           struct verdict *verdict)
{
    const struct complaint *complaint = node->own.measure ? &node->own : &node->uplink;
    int jobs = node->jobs[PAIRING_ROTATE];
    bool is_spent = has_had_its_jobs(node, MOST_JOBS);
    if (node->sunk_width)
        verdict->most_nodes = MAX(node->sunk_width / 4, 2U);
    else if (node->own.measure && node->own.outcome != OUTCOME_OK)
        verdict->most_nodes = 2;

    if (complaint->measure) {
        decide_on(verdict, complaint,
                  complaint_is_decisive(complaint) ||
                      (is_spent && complaint->against >= DECISIVE_LEAD),
                  is_spent ? VERDICT_UNTESTED : NEEDS_PARTNERS);
    } else if (jobs < (node->was_erratic ? LEAST_JOBS_IF_ERRATIC : LEAST_JOBS)) {
        decide(verdict,
               is_spent                   ? VERDICT_UNTESTED
               : verdict->most_nodes == 2 ? NEEDS_PARTNERS
                                          : NEEDS_VISIT,
               DOUBT_TOO_FEW_JOBS);
        verdict->detail = node->last_miss[PAIRING_ROTATE];
    } else {
        decide_on_evidence(gate, node, is_spent, verdict);
    }
    if (verdict->state == VERDICT_PASS && node->condemned_by) {
        decide(verdict, VERDICT_FAIL, DOUBT_HARDWARE);
        verdict->demand.incident = node->condemned_by;
    }
}

static void decide_on_pair(const struct gate *gate, const struct gate_node *node,
                           struct verdict *verdict)
{
    const struct gate_node *other = &gate->nodes[node->other];
    if (verdict->state != VERDICT_PASS || !node->pair.measure || gate_node_is_suspect(other))
        return;
    bool is_spent = node->route_jobs >= MOST_ROUTE_JOBS || other->obstacle;
    decide_on(verdict, &node->pair, complaint_is_decisive(&node->pair),
              is_spent ? VERDICT_UNTESTED : NEEDS_PAIR);
    verdict->other = node->other;
}

/* ---- The jobs of a whole group, for nodes that have passed so far */

struct wide_job_need {
    size_t nodes_without;
    bool is_to_be_repeated;
};

static bool is_spent_on(const struct gate_node *node, enum pairing pairing)
{
    return node->misses[pairing] >= MOST_WIDE_MISSES || node->jobs[pairing] >= MOST_WIDE_JOBS;
}

static bool lags_under(const struct gate_node *node, enum pairing pairing)
{
    return pairing == PAIRING_ACROSS && node->load.measure;
}

static void decide_on_wide_job(const struct gate_node *node, enum pairing pairing,
                               const struct wide_job_need *need, struct verdict *verdict)
{
    enum verdict_state next = is_spent_on(node, pairing) ? VERDICT_UNTESTED
                              : pairing == PAIRING_ALL   ? NEEDS_ALL_PAIRS
                                                         : NEEDS_LOAD;
    if (lags_under(node, pairing)) {
        decide_on(verdict, &node->load, complaint_is_decisive(&node->load), next);
    } else if (!node->jobs[pairing] && need->nodes_without >= LEAST_FOR_A_WIDE_JOB) {
        decide(verdict, next,
               pairing == PAIRING_ALL ? DOUBT_ALL_PAIRS_UNFINISHED : DOUBT_LOAD_UNFINISHED);
        verdict->detail = node->last_miss[pairing];
    } else if (need->is_to_be_repeated) {
        decide(verdict, NEEDS_LOAD, DOUBT_LOAD_TO_BE_REPEATED);
    }
}

static void decide_on_wide_jobs(const struct gate *gate, enum pairing pairing,
                                struct verdict *verdicts)
{
    const struct cluster *cluster = gate->cluster;
    struct map *groups = map_create(sizeof(struct wide_job_need));
    for (size_t i = 0; i < cluster->count; i++) {
        const struct gate_node *node = &gate->nodes[i];
        if (verdicts[i].state != VERDICT_PASS || !node->has_pairs)
            continue;
        struct wide_job_need *need = map_slot_name(groups, cluster->nodes[i].group);
        need->nodes_without += !node->jobs[pairing];
        need->is_to_be_repeated |= lags_under(node, pairing) &&
                                   !complaint_is_decisive(&node->load) &&
                                   !is_spent_on(node, pairing);
    }
    for (size_t i = 0; i < cluster->count; i++)
        if (verdicts[i].state == VERDICT_PASS && gate->nodes[i].has_pairs)
            decide_on_wide_job(&gate->nodes[i], pairing,
                               map_find_name(groups, cluster->nodes[i].group), &verdicts[i]);
    map_destroy(groups);
}

struct verdict *gate_verdicts(struct gate *gate)
{
    struct verdict *verdicts = arena_new(gate->arena, struct verdict, gate->cluster->count);
    for (size_t i = 0; i < gate->cluster->count; i++) {
        const struct gate_node *node = &gate->nodes[i];
        struct verdict *verdict = &verdicts[i];
        verdict->has_run = node->jobs[PAIRING_ROTATE] || node->has_result;
        verdict->is_shunned = gate_node_is_suspect(node) || node->obstacle || node->sunk_width;
        verdict->is_sound = node->jobs[PAIRING_ROTATE] && !verdict->is_shunned;
        if (!node->is_asked)
            continue;
        decide_on_node(gate, node, verdict);
        decide_on_pair(gate, node, verdict);
        if (verdict->state == VERDICT_PASS && node->unproven.measure)
            decide_on(verdict, &node->unproven, false,
                      has_had_its_jobs(node, MOST_JOBS_AMID_NOISE) ? VERDICT_UNTESTED
                                                                   : NEEDS_PARTNERS);
        if (node->obstacle && verdict->state != VERDICT_FAIL)
            *verdict = (struct verdict){ VERDICT_UNTESTED, DOUBT_OBSTACLE, node->obstacle,
                                         .is_shunned = true };
    }
    if (gate->request->all_pairs)
        decide_on_wide_jobs(gate, PAIRING_ALL, verdicts);
    decide_on_wide_jobs(gate, PAIRING_ACROSS, verdicts);
    return verdicts;
}
