#include "cycle/verify_checks.h"
#include "base/map.h"
#include "base/memory.h"
#include "plan/verify.h"
#include "store/findings.h"
#include "store/samples.h"

/* One that the judge has closed since the request began still counts, so that every round runs the
 * same checks. */
static bool bears_on_nodes(const struct incident *incident, const struct request *request)
{
    bool holds = incident->state == INCIDENT_OPEN ||
                 (incident->state == INCIDENT_RESOLVED && !incident->merged_into &&
                  incident->resolved_us >= request->time_us);
    return holds && incident->kind != KIND_SETUP && incident->scope != SCOPE_STACK;
}

static bool can_measure(const struct situation *situation, const struct measure *measure)
{
    const struct duty *duty = situation_duty(situation, measure->check, measure->stack);
    return duty && check_tells_nodes_apart(duty->check);
}

static bool blames_its_nodes(const struct incident *incident)
{
    return incident->severity >= SEVERITY_WARNING &&
           (incident->scope == SCOPE_NODE || incident->scope == SCOPE_GROUP);
}

/* The incident's worst measure is demanded even where it cannot be measured. The round under load
 * comes after a node's other jobs, and has its own verdict. */
static void demand_measure(const struct round *round, const struct incident *incident,
                           const struct measure *measure, const struct picks *nodes,
                           struct gate *gate)
{
    struct request *request = round->request;
    bool is_worst = measure->id == incident->measure.id;
    if (ends_with(measure->variant, LOADED_VARIANT) ||
        !(can_measure(round->situation, measure) || (is_worst && blames_its_nodes(incident))))
        return;
    for (size_t i = 0; i < nodes->count; i++)
        gate_demand(gate, nodes->items[i],
                    (struct demand){ measure->check, measure->stack, incident, measure });
    *arena_push(round->turn->arena, request->further, request->further_count) =
        (struct task){ measure->check, measure->stack };
}

/* A counter that has stood still since the request began may have been mended. A fact has not. */
static void condemn_part(const struct round *round, const struct incident *incident,
                         const struct finding *finding, const struct picks *nodes,
                         struct gate *gate)
{
    bool is_counter = finding->bad_jobs > 0;
    if (finding->closed_us || finding->severity < SEVERITY_WARNING ||
        finding->culprit.kind != CULPRIT_NODE ||
        (is_counter && finding->judged_us < round->request->time_us))
        return;
    for (size_t i = 0; i < nodes->count; i++)
        if (culprit_member(&finding->culprit, round->situation->cluster->nodes[nodes->items[i]].id))
            gate_condemn(gate, nodes->items[i], incident);
}

static struct picks nodes_in_question(const struct round *round, const struct incident *incident,
                                      const struct map *asked)
{
    const struct cluster *cluster = round->situation->cluster;
    struct picks nodes = { 0 };
    for (size_t i = 0; i < incident->nodes.count && bears_on_nodes(incident, round->request); i++) {
        const struct node *node = cluster_node_named(cluster, incident->nodes.items[i]);
        if (node && map_find_name(asked, node->name))
            picks_add(&nodes, round->situation, (size_t)(node - cluster->nodes));
    }
    return nodes;
}

int verify_demand_recovery(const struct round *round, const struct incident *incidents,
                           size_t count, struct gate *gate, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    struct measures measures;
    struct findings findings;
    if (store_measures(turn->store, turn->arena, &measures, err) < 0 ||
        store_findings(turn->store, round->request->time_us, turn->arena, &findings, err) < 0)
        return -1;
    struct map *asked = map_of_names(&round->request->nodes);
    for (const struct incident *incident = incidents; incident < incidents + count; incident++) {
        struct picks nodes = nodes_in_question(round, incident, asked);
        if (nodes.count && incident->measure.id)
            demand_measure(round, incident, &incident->measure, &nodes, gate);
        for (size_t i = 0; i < findings.count && nodes.count; i++) {
            const struct finding *finding = findings.items[i];
            const struct measure *measure = measures_find(&measures, finding->measure);
            if (finding->incident != incident->id)
                continue;
            if (finding->kind == KIND_HARDWARE)
                condemn_part(round, incident, finding, &nodes, gate);
            else if (measure && measure->id != incident->measure.id)
                demand_measure(round, incident, measure, &nodes, gate);
        }
    }
    map_destroy(asked);
    return 0;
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
                            (struct demand){ duty->check->name, duty->stack, .incident = NULL });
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
