/* gate.c - takes in the nodes, the jobs and the samples. */
#include "base/map.h"
#include "base/memory.h"
#include "gate/parts.h"
#include <math.h>

struct gate *gate_create(const struct request *request, const struct config *config,
                         const struct cluster *cluster, const struct fabric *fabric,
                         struct arena *arena)
{
    struct gate *gate = arena_new(arena, struct gate, 1);
    *gate = (struct gate){ request, config, cluster,
                           fabric,  arena,  arena_new(arena, struct gate_node, cluster->count) };
    return gate;
}

void gate_admit(struct gate *gate, size_t node, const char *obstacle)
{
    gate->nodes[node].is_asked = true;
    gate->nodes[node].obstacle = obstacle;
}

void gate_demand(struct gate *gate, size_t index, struct demand demand)
{
    struct gate_node *node = &gate->nodes[index];
    arena_push(gate->arena, node->demands, node->demand_count)->demand = demand;
    /* If all nodes have the same fault, they can still be compared with each other. */
    node->has_incident |= demand.incident && demand.incident->scope != SCOPE_CLUSTER &&
                          demand.incident->kind != KIND_CONTRAST;
    node->was_erratic |= demand_is_for_steadiness(&demand);
}

bool demand_is_for_steadiness(const struct demand *demand)
{
    const struct incident *incident = demand->incident;
    return incident && incident->scope == SCOPE_NODE &&
           (incident->kind == KIND_ERRATIC || incident->kind == KIND_FAILING);
}

/* A failed launch is stored under its check's first measure, whichever it would have given. */
bool demand_is_about(const struct demand *demand, const struct measure *measure)
{
    if (!same(demand->check, measure->check) || !same(demand->stack, measure->stack))
        return false;
    const struct incident *incident = demand->incident;
    if (!incident)
        return true;
    const struct measure *wanted = demand->measure;
    return same(wanted->variant, measure->variant) && same(wanted->rail, measure->rail) &&
           (incident->kind == KIND_FAILING ||
            (same(wanted->metric, measure->metric) && wanted->bytes == measure->bytes));
}

void gate_condemn(struct gate *gate, size_t node, const struct incident *incident)
{
    gate->nodes[node].condemned_by = incident;
}

bool job_tries_route(enum pairing pairing, size_t width)
{
    return pairing == PAIRING_ALL && width == 2;
}

void gate_note_job(struct gate *gate, size_t index, const struct gate_job *job)
{
    struct gate_node *node = &gate->nodes[index];
    if (job_tries_route(job->pairing, job->width)) {
        node->route_jobs++;
        return;
    }
    (job->miss ? node->misses : node->jobs)[job->pairing]++;
    if (job->miss)
        node->last_miss[job->pairing] = job->miss;
    if (job->pairing != PAIRING_ROTATE)
        return;
    node->set_up_misses += job->miss && job->is_set_up;
    node->sunk_width = job->miss && !job->is_set_up ? job->width : 0;
}

bool gate_sample_of(const struct sample *sample, const struct sample_place *place,
                    const struct cluster *cluster, int64_t batch, struct gate_sample *converted)
{
    const struct node *node = place->ends[0], *peer = sample->peer ? place->ends[1] : node;
    if (!node || !peer || !same(node->group, peer->group) ||
        sample->outcome == OUTCOME_NOT_STARTED ||
        (sample->outcome == OUTCOME_OK && !(sample->values.median >= 0)))
        return false;
    *converted = (struct gate_sample){ .node = (uint32_t)(node - cluster->nodes),
                                       .peer = (uint32_t)(peer - cluster->nodes),
                                       .path = place->crossing.path,
                                       .outcome = sample->outcome,
                                       .time_us = sample->time_us,
                                       .batch = batch,
                                       .value = sample->values.median };
    return true;
}

static int by_batch(const void *left, const void *right)
{
    return COMPARE(((const struct gate_sample *)left)->batch,
                   ((const struct gate_sample *)right)->batch);
}

static double least_change(const struct gate *gate, const struct measure *measure)
{
    const struct check *check = config_check(gate->config, measure->check);
    if (measure->better == BETTER_NEITHER)
        return INFINITY;
    return log1p(judging_min_change(check ? &check->judging : NULL, measure->metric));
}

void gate_weigh(struct gate *gate, const struct gate_measure *measured)
{
    struct arena *scratch = arena_create();
    struct map *groups = map_create(sizeof(struct gate_samples));
    struct gate_samples all = measured->now;
    array_sort(all.items, all.count, sizeof *all.items, by_batch);
    for (size_t i = 0; i < all.count; i++) {
        struct gate_samples *group =
            map_slot_name(groups, gate->cluster->nodes[all.items[i].node].group);
        *arena_push(scratch, group->items, group->count) = all.items[i];
    }
    for (size_t g = 0; g < map_count(groups); g++) {
        struct weighing weighing = { gate, *measured, least_change(gate, measured->measure),
                                     scratch, .grades = NULL };
        weighing.measured.now = *(struct gate_samples *)map_value_at(groups, g);
        gate_grade(&weighing);
        gate_weigh_nodes(&weighing);
        gate_weigh_pairs(&weighing);
        if (measured->under_load)
            gate_weigh_load(&weighing);
        else
            gate_weigh_noise(&weighing);
    }
    map_destroy(groups);
    arena_destroy(scratch);
}
