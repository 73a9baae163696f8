/* One job on the simulated cluster. */
#include "base/memory.h"
#include "sim/machine_parts.h"

#include <limits.h>
#include <stdlib.h>

/* The probe takes turns within leaves (1) and across them (2), if it knows them (else 0). */
static int wanted_level(const struct machine *machine, const struct job_order *order, int round)
{
    if (!order || machine->options.random_pairs || machine->options.topology == TOPOLOGY_NONE)
        return 0;
    return 1 + round % 2;
}

/* In the job's launch, or with no `run` in one of its own. */
static void measure_pair(const struct sitting *sitting, size_t a, size_t b, int64_t run)
{
    size_t ends[] = { MIN(a, b), MAX(a, b) };
    if (run || !sitting_crashes(sitting, ends, 2, ++sitting->machine->runs))
        sitting_measure(sitting, (int)ends[0], (int)ends[1], run ? run : sitting->machine->runs);
}

/* Pairs the job's nodes as the probe does: with new partners, and at the wanted level if it can.
 * `met` is `count` by `count`. */
static void draw_round(const struct sitting *sitting, const size_t *nodes, size_t count, int level,
                       bool *met, int64_t run)
{
    struct machine *machine = sitting->machine;
    size_t *seats = xcalloc(count, sizeof *seats);
    for (size_t i = 0; i < count; i++)
        seats[i] = i;
    random_shuffle(&machine->random, seats, count, sizeof *seats);
    for (size_t at = 0; at + 1 < count; at += 2) {
        size_t a = seats[at], best = at + 1;
        int least = INT_MAX;
        for (size_t i = at + 1; i < count && least > 0; i++) {
            int apart = machine_level(machine, (int)nodes[a], (int)nodes[seats[i]]);
            int cost = 4 * met[a * count + seats[i]] + (level ? abs(MIN(apart, 2) - level) : 0);
            if (cost < least) {
                least = cost;
                best = i;
            }
        }
        size_t b = seats[best];
        seats[best] = seats[at + 1];
        if (!met[a * count + b])
            measure_pair(sitting, nodes[a], nodes[b], run);
        met[a * count + b] = met[b * count + a] = true;
    }
    free(seats);
}

static void measure_pairs(const struct sitting *sitting, const struct job_order *order,
                          const size_t *nodes, size_t count)
{
    struct machine *machine = sitting->machine;
    int64_t run = ++machine->runs;
    bool crashes = count >= 2 && sitting_crashes(sitting, nodes, count, run);
    if (count < 2 || (crashes && (!order || count == 2)))
        return;
    if (crashes) { /* plumbline's own jobs launch their nodes again in pairs */
        run = 0;
        order = NULL;
    }
    for (size_t i = 0; order && i < order->pair_count; i++)
        measure_pair(
            sitting, (size_t)cluster_node_named(&machine->cluster, order->pairs[i].node)->id - 1,
            (size_t)cluster_node_named(&machine->cluster, order->pairs[i].peer)->id - 1, run);
    if (order && order->pair_count)
        return;
    bool *met = xcalloc(count * count, sizeof *met);
    for (int round = 0; round < machine->options.partners; round++)
        draw_round(sitting, nodes, count, wanted_level(machine, order, round), met, run);
    free(met);
}

static bool wants(const struct job_order *order, const char *check)
{
    for (size_t t = 0; order && t < order->task_count; t++)
        if (same(order->tasks[t].check, check))
            return true;
    return !order;
}

void machine_job(struct machine *machine, int64_t time_us, const struct job_order *order,
                 const size_t *nodes, size_t count, struct samples *samples)
{
    struct sitting sitting = { machine, time_us, 0, NULL, samples, weather_job_cost(machine) };
    machine_learn(machine, time_us);
    for (size_t i = 0; i < count; i++) {
        machine_visit(machine, (int)nodes[i], time_us);
        weather_change_mood(machine, (int)nodes[i]);
        if (wants(order, "allgather"))
            sitting_measure(&sitting, (int)nodes[i], NOBODY, 0);
    }
    sitting.time_us += MACHINE_JOB_US / 2;
    if (wants(order, "pairs"))
        measure_pairs(&sitting, order, nodes, count);
}
