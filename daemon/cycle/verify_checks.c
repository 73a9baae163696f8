#include "cycle/verify_checks.h"
#include "base/map.h"
#include "base/memory.h"
#include "plan/verify.h"

/* One that the judge has closed since the request began still counts, so that every round runs the
 * same checks. */
static bool bears_on_nodes(const struct incident *incident, const struct request *request)
{
    return (incident->state == INCIDENT_OPEN || incident->resolved_us >= request->time_us) &&
           !incident->merged_into && !incident->watch && incident->severity >= SEVERITY_WARNING &&
           incident->kind != KIND_STALE && incident->kind != KIND_SETUP &&
           incident->scope != SCOPE_STACK && incident->scope != SCOPE_CLUSTER;
}

static bool can_measure(const struct situation *situation, const struct measure *measure)
{
    const struct duty *duty = situation_duty(situation, measure->check, measure->stack);
    return duty && check_tells_nodes_apart(duty->check);
}

static void demand_of_node(const struct round *round, const struct incident *incident, size_t node,
                           struct gate *gate)
{
    const struct measure *measure = &incident->measure;
    bool is_culprit = incident->scope == SCOPE_NODE || incident->scope == SCOPE_GROUP;
    if (incident->kind == KIND_HARDWARE && is_culprit && incident->state == INCIDENT_OPEN)
        gate_condemn(gate, node, incident);
    /* The round under load comes after a node's other jobs, and has its own verdict. */
    if (!is_empty(measure->check) && !ends_with(measure->variant, LOADED_VARIANT) &&
        (is_culprit || can_measure(round->situation, measure)))
        gate_demand(gate, node, (struct demand){ measure->check, measure->stack, incident });
}

void verify_demand_recovery(const struct round *round, const struct incident *incident,
                            struct gate *gate)
{
    struct request *request = round->request;
    const struct cluster *cluster = round->situation->cluster;
    if (!bears_on_nodes(incident, request))
        return;
    struct map *asked = map_of_names(&request->nodes);
    bool is_in_question = false;
    for (size_t i = 0; i < incident->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, incident->nodes.items[i]);
        if (!node || !map_find_name(asked, node->name))
            continue;
        is_in_question = true;
        demand_of_node(round, incident, (size_t)(node - cluster->nodes), gate);
    }
    map_destroy(asked);
    if (is_in_question)
        *arena_push(round->turn->arena, request->further, request->further_count) =
            (struct task){ incident->measure.check, incident->measure.stack };
}

/* With a value or a failure, of a single node or a pair. */
static bool has_results(const struct request_samples *samples, const struct duty *duty)
{
    for (size_t m = 0; m < samples->measure_count; m++) {
        const struct measure_samples *taken = &samples->measures[m];
        if (!same(taken->measure->check, duty->check->name) ||
            !same(taken->measure->stack, duty->stack))
            continue;
        for (size_t i = 0; i < taken->count; i++)
            if (taken->items[i].sample.subject > 0 &&
                taken->items[i].sample.outcome != OUTCOME_NOT_STARTED)
                return true;
    }
    return false;
}

void verify_demand_results(const struct round *round, const struct request_samples *samples,
                           struct gate *gate)
{
    const struct situation *situation = round->situation;
    for (const struct fleet *fleet = situation->fleets;
         fleet < situation->fleets + situation->fleet_count; fleet++) {
        for (size_t d = 0; d < fleet->duty_count; d++) {
            const struct duty *duty = fleet->duties[d];
            if (!verify_runs(round->request, duty) || !check_tells_nodes_apart(duty->check) ||
                !has_results(samples, duty))
                continue;
            for (size_t m = 0; m < fleet->count; m++)
                gate_demand(gate, fleet->members[m],
                            (struct demand){ duty->check->name, duty->stack, NULL });
        }
    }
}

static bool is_in_question(const struct situation *situation, const struct duty *duty,
                           const struct verdict *verdicts)
{
    for (size_t i = 0; i < situation->cluster->count; i++)
        if (verdicts[i].state != VERDICT_NOT_ASKED &&
            check_runs_on_group(duty->check, situation->cluster->nodes[i].group))
            return true;
    return false;
}

/* NULL if the verdicts rest on it. */
static const char *why_left_out(const struct request *request,
                                const struct request_samples *samples, const struct duty *duty)
{
    bool tells_apart = check_tells_nodes_apart(duty->check);
    if (verify_runs(request, duty)) {
        if (has_results(samples, duty))
            return NULL;
        return tells_apart ? "gave no result"
                           : "ran, but on several nodes together, so only failures count";
    }
    if (duty->check->scope == CHECK_OF_NODES)
        return "not asked for";
    return tells_apart
               ? "checks of the stack, which run on every node only if named with --check"
               : "checks of the stack on several nodes together, which say nothing of single ones";
}

void verify_account_for_checks(const struct round *round, const struct request_samples *samples,
                               const struct verdict *verdicts, struct verify_result *result)
{
    const struct situation *situation = round->situation;
    struct arena *arena = round->turn->arena;
    struct map *by_reason = map_create(sizeof(struct strings));
    for (size_t d = 0; d < situation->duty_count && round->jobs.count; d++) {
        const struct duty *duty = &situation->duties[d];
        if (!is_in_question(situation, duty, verdicts))
            continue;
        const char *name = situation->config->stack_count > 1
                               ? arena_printf(arena, "%s (%s)", duty->check->name, duty->stack)
                               : duty->check->name;
        const char *why = why_left_out(round->request, samples, duty);
        strings_add(why ? map_slot_name(by_reason, why) : &result->checks, arena, name);
    }
    for (size_t i = 0; i < map_count(by_reason); i++)
        *arena_push(arena, result->left_out.items, result->left_out.count) =
            (struct setting){ strings_join(map_value_at(by_reason, i), ", ", arena),
                              arena_strdup(arena, map_key_at(by_reason, i)) };
    map_destroy(by_reason);
}
