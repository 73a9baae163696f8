#include "sim/maintenance.h"
#include "base/clock.h"
#include "base/memory.h"
#include "plan/verify.h"
#include "render/verdict.h"
#include "support/normal.h"
#include <math.h>
#include <stdlib.h>

#define MEASURING_US (20 * SECOND_US)
#define ROUND_US (2 * SECOND_US) /* of pairs */
#define HANG_US (2 * MINUTE_US)
#define WIDE_START_US (50 * MILLISECOND_US) /* for each node of a launch */
enum { LATENCY, BANDWIDTH, MEMORY, PARTNERS = 3 };

const struct measure maintenance_measures[MAINTENANCE_MEASURES] = {
    { 1, "pairs", "default", "", "latency", "", 8, 2, 2, 1, "us", BETTER_LOWER },
    { 2, "pairs", "default", "", "bandwidth", "", 1 << 20, 2, 2, 1, "MB/s", BETTER_HIGHER },
    { 3, "host", "default", "", "memory_bandwidth", "", NO_BYTES, 1, 1, 1, "MB/s", BETTER_HIGHER },
};

void maintenance_wire(struct maintenance *maintenance, size_t leaf_nodes, size_t pod_leaves)
{
    struct guest *site = maintenance->site;
    struct arena *arena = site->arena;
    struct wiring wiring = { 0 };
    struct cable_end top = { .device = wiring_add_switch(&wiring, "top", arena) }, pod = top,
                     leaf = top;
    for (size_t i = 0; i < site->cluster.count; i++) {
        size_t leaves = i / leaf_nodes;
        if (pod_leaves && i % (leaf_nodes * pod_leaves) == 0) {
            pod.device = wiring_add_switch(
                &wiring, arena_printf(arena, "pod%zu", leaves / pod_leaves + 1), arena);
            wiring_add_cable(&wiring, pod, top, "", arena);
        }
        struct node *node = &site->cluster.nodes[i];
        node->switch_name = arena_printf(arena, "s%zu", leaves + 1);
        if (i % leaf_nodes == 0) {
            leaf.device = wiring_add_switch(&wiring, node->switch_name, arena);
            wiring_add_cable(&wiring, leaf, pod, "", arena);
        }
        wiring_add_cable(
            &wiring,
            (struct cable_end){ .device = wiring_add_adapter(&wiring, node->id, "", arena) }, leaf,
            "", arena);
    }
    site->fabric = fabric_build(&wiring, &site->cluster, arena);
}

struct maintenance *maintenance_create(size_t node_count, uint64_t seed)
{
    struct guest *site = guest_create(&(struct queue_model){ .node_count = node_count },
                                      "cluster: {scheduler: slurm}");
    struct arena *arena = site->arena;
    struct maintenance *maintenance = arena_new(arena, struct maintenance, 1);
    *maintenance = (struct maintenance){
        .site = site,
        .request = { .id = 1, .purpose = PURPOSE_VERIFY },
        .ailments = arena_new(arena, struct ailment, node_count),
        .noise = 0.02,
        .random = { seed },
        .offsets = arena_new(arena, double, node_count),
        .now = arena_new(arena, struct gate_samples, MAINTENANCE_MEASURES),
        .past = arena_new(arena, struct gate_samples, MAINTENANCE_MEASURES),
        .loaded = arena_new(arena, struct gate_samples, MAINTENANCE_MEASURES),
    };
    for (size_t i = 0; i < node_count; i++) {
        strings_add(&maintenance->request.nodes, arena, site->cluster.nodes[i].name);
        maintenance->offsets[i] = 0.01 * random_normal(&maintenance->random);
    }
    maintenance_wire(maintenance, NODES_ON_A_SWITCH, 0);
    return maintenance;
}

void maintenance_destroy(struct maintenance *maintenance)
{
    guest_destroy(maintenance->site);
}

/* ---- Measuring */

static double cost_of_end(struct maintenance *maintenance, const struct gate_sample *sample,
                          size_t end, bool loaded)
{
    const struct ailment *ailment = &maintenance->ailments[end];
    if (sample->node == sample->peer)
        return fmax(ailment->memory, 1);
    double cost = fmax(ailment->link, 1);
    if (ailment->is_erratic && random_uniform(&maintenance->random) > 0.35)
        cost = 1;
    if (sample->path >= PATH_ACROSS_3)
        cost = fmax(cost, ailment->pod_uplink);
    if (sample->path >= PATH_ACROSS)
        cost = fmax(cost, fmax(ailment->uplink, loaded ? ailment->loaded_uplink : 0));
    return ailment->route_to == sample->node + sample->peer - end ? fmax(cost, ailment->route)
                                                                  : cost;
}

static struct gate_sample *take(struct maintenance *maintenance, struct gate_samples *into,
                                int measure, size_t node, size_t peer, int64_t batch)
{
    struct random *random = &maintenance->random;
    bool loaded = into == maintenance->loaded;
    struct gate_sample sample = {
        (uint32_t)node, (uint32_t)peer, .batch = batch,
        .time_us = GUEST_START_US + (into == maintenance->past ? (batch - 100) * 4 * HOUR_US : 0)
    };
    if (node != peer)
        sample.path =
            fabric_path_class(maintenance->site->fabric, (int32_t)node, (int32_t)peer, "");
    double cost = fmax(cost_of_end(maintenance, &sample, node, loaded),
                       cost_of_end(maintenance, &sample, peer, loaded));
    cost *= exp(maintenance->noise * random_normal(random) +
                (maintenance->offsets[node] + maintenance->offsets[peer]) / 2);
    if (random_uniform(random) < 0.02)
        cost *= 1.2 + 2 * random_uniform(random);
    if (sample.path >= PATH_ACROSS && random_uniform(random) < (loaded ? 0.7 : 0.05))
        cost *= 1 + random_uniform(random) * (loaded ? 1 : 0.3);
    sample.outcome = isinf(cost) ? OUTCOME_TIMED_OUT : OUTCOME_OK;
    sample.value = measure == LATENCY
                       ? (1.1 + 0.45 * MAX((int)sample.path - PATH_SAME_SWITCH, 0)) * cost
                       : 11900 / cost;
    *arena_push(maintenance->site->arena, into[measure].items, into[measure].count) = sample;
    return &into[measure].items[into[measure].count - 1];
}

static int in_order(const void *left, const void *right)
{
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* As the probe does: the first round within switches where it can, the others at random. */
static void measure_job(struct maintenance *maintenance, struct gate_samples *into, size_t *nodes,
                        size_t count, enum pairing pairing, int64_t batch)
{
    for (size_t i = 0; i < count && pairing == PAIRING_ROTATE; i++)
        take(maintenance, into, MEMORY, nodes[i], nodes[i], batch);
    bool all = pairing == PAIRING_ALL || (count <= PARTNERS + 1 && pairing == PAIRING_ROTATE);
    for (int measure = LATENCY; measure <= BANDWIDTH; measure++) {
        for (size_t a = 0; a < count && all; a++)
            for (size_t b = 0; b < a; b++)
                take(maintenance, into, measure, nodes[a], nodes[b], batch)->tries_route =
                    job_tries_route(pairing, count);
    }
    for (int round = 0; round < PARTNERS && !all; round++) {
        random_shuffle(&maintenance->random, nodes, count, sizeof *nodes);
        if (round == 0 && pairing == PAIRING_ROTATE)
            array_sort(nodes, count, sizeof *nodes, in_order);
        for (size_t i = 0; i + 1 < count; i += 2) {
            take(maintenance, into, LATENCY, nodes[i], nodes[i + 1], batch);
            take(maintenance, into, BANDWIDTH, nodes[i], nodes[i + 1], batch);
        }
    }
}

void maintenance_remember(struct maintenance *maintenance, int sweeps)
{
    const struct situation *situation = maintenance->site->kept;
    const struct picks all = { situation->fleets[0].members, situation->fleets[0].count };
    for (int sweep = 0; sweep < sweeps; sweep++) {
        size_t count = 0;
        struct picks *hands = deal_nodes(situation, &all, 16, &maintenance->random, &count);
        for (size_t h = 0; h < count; h++)
            measure_job(maintenance, maintenance->past, hands[h].items, hands[h].count,
                        PAIRING_ROTATE, sweep);
    }
}

/* ---- The rounds */

struct simulated_job {
    size_t *nodes, count;
    enum pairing pairing;
    bool sank;
};

struct verify_run {
    struct maintenance *maintenance;
    struct simulated_job *jobs;
    size_t waiting, unfinished;
};

static void hear(void *context, const struct queued_job *queued, bool ended)
{
    struct verify_run *run = context;
    struct maintenance *maintenance = run->maintenance;
    struct simulated_job *job = &run->jobs[queued->guest - 1];
    run->waiting -= !ended;
    run->unfinished -= ended;
    if (!ended)
        return;
    job->nodes =
        arena_copy(maintenance->site->arena, queued->nodes, job->count, sizeof *job->nodes);
    for (size_t i = 0; i < job->count; i++)
        job->sank |= maintenance->ailments[job->nodes[i]].sinks_jobs;
    if (!job->sank)
        measure_job(maintenance,
                    job->pairing == PAIRING_ACROSS ? maintenance->loaded : maintenance->now,
                    job->nodes, job->count, job->pairing, queued->guest);
}

static void submit(struct verify_run *run, const struct job_order *order)
{
    struct maintenance *maintenance = run->maintenance;
    *arena_push(maintenance->site->arena, run->jobs, maintenance->job_count) =
        (struct simulated_job){ .count = (size_t)order->node_count, .pairing = order->pairing };
    struct queued_job queued =
        guest_queued_job(maintenance->site, order, (int64_t)maintenance->job_count);
    queued.run_us += order->node_count * WIDE_START_US +
                     (order->pairing == PAIRING_ALL ? order->node_count * ROUND_US : MEASURING_US);
    bool hangs = false;
    for (size_t i = 0; i < queued.pinned; i++)
        hangs |= maintenance->ailments[queued.nodes[i]].sinks_jobs;
    queued.limit_us = queued.run_us += hangs ? HANG_US : 0;
    queue_submit(maintenance->site->queue, queued);
    run->waiting++;
}

/* As the cycle does: at each poll, as many as the cap on waiting jobs allows. */
static void run_orders(struct verify_run *run, const struct orders *orders)
{
    struct guest *site = run->maintenance->site;
    const struct cluster_config *config = &site->config->cluster;
    run->unfinished = orders->count;
    for (size_t next = 0; run->unfinished;) {
        while (next < orders->count && run->waiting < (size_t)config->max_queued_jobs)
            submit(run, &orders->items[next++]);
        site->now_us += config->poll_every_us;
        queue_advance(site->queue, site->now_us, hear, run);
    }
}

static struct verdict *ask_gate(const struct verify_run *run)
{
    struct maintenance *maintenance = run->maintenance;
    const struct request *request = &maintenance->request;
    const struct cluster *cluster = &maintenance->site->cluster;
    struct arena *arena = maintenance->site->arena;
    struct gate *gate =
        gate_create(request, maintenance->site->config, cluster, maintenance->site->fabric, arena);
    for (size_t i = 0; i < request->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, request->nodes.items[i]);
        gate_admit(gate, (size_t)(node - cluster->nodes), request_obstacle(request, node, arena));
        const struct incident *incident = maintenance->ailments[node - cluster->nodes].incident;
        if (incident)
            gate_demand(gate, (size_t)(node - cluster->nodes),
                        (struct demand){ incident->measure.check, incident->measure.stack, incident,
                                         &incident->measure });
    }
    for (const struct simulated_job *job = run->jobs; job < run->jobs + maintenance->job_count;
         job++)
        for (size_t i = 0; i < job->count; i++)
            gate_note_job(gate, job->nodes[i],
                          &(struct gate_job){ job->pairing, job->count,
                                              .miss = job->sank ? "the launch hung" : NULL });

    double *port_rates = arena_new(arena, double, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        port_rates[i] = maintenance->port_rate;
    for (int m = 0; m < MAINTENANCE_MEASURES; m++) {
        const struct measure *measure = &maintenance_measures[m];
        struct yardstick *past = gate_learn(gate, measure, maintenance->past[m]);
        gate_weigh(gate,
                   &(struct gate_measure){ measure, false, maintenance->now[m], past, port_rates });
        gate_weigh(gate, &(struct gate_measure){ measure, true, .now = maintenance->loaded[m] });
        yardstick_destroy(past);
    }
    return gate_verdicts(gate);
}

void maintenance_verify(struct maintenance *maintenance)
{
    struct guest *site = maintenance->site;
    struct verify_run run = { .maintenance = maintenance };
    int64_t start_us = site->now_us;
    for (;; maintenance->request.round++) {
        maintenance->verdicts = ask_gate(&run);
        struct orders orders =
            plan_verify(guest_situation(site, site->arena), &maintenance->request,
                        maintenance->verdicts, random_next(&maintenance->random));
        if (!orders.count)
            break;
        run_orders(&run, &orders);
    }
    maintenance->duration_us = site->now_us - start_us;
    verdicts_describe(&maintenance->request, &site->cluster, maintenance->verdicts,
                      &(struct missed_versions){ 0 }, site->arena, &maintenance->result);
}
