/* Measuring the whole simulated cluster without the planner. */
#include "base/memory.h"
#include "sim/machine_parts.h"

#include <math.h>
#include <stdlib.h>

/* Pairs the nodes from `first` up to `end` at random. */
static void pair_round(const struct sitting *sitting, int first, int end, int64_t run)
{
    size_t count = (size_t)(end - first);
    int *order = xcalloc(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = first + (int)i;
    random_shuffle(&sitting->machine->random, order, count, sizeof *order);
    for (size_t i = 0; i + 1 < count; i += 2)
        sitting_measure(sitting, order[i], order[i + 1], run);
    free(order);
}

static void pair_group(const struct sitting *sitting, int first, int end, bool within_switches)
{
    int step = within_switches ? sitting->machine->options.switch_size : end - first;
    int64_t run = ++sitting->machine->runs;
    for (; first < end; first += step)
        pair_round(sitting, first, MIN(first + step, end), run);
}

static int compare_times(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return COMPARE(a->time_us, b->time_us);
}

/* As on a busy cluster, where a few neighbours come free at a time and pair among themselves. */
static void sweep_in_jobs(struct sitting sitting)
{
    struct machine *machine = sitting.machine;
    const struct machine_options *options = &machine->options;
    for (int first = 0, end; first < options->node_count; first = end) {
        int limit = first < machine->gpu_from ? machine->gpu_from : options->node_count;
        end = first + 2 + (int)random_below(&machine->random, 2 * (size_t)options->job_nodes - 3);
        end = end + 2 > limit ? limit : end;
        struct sitting part = { machine,
                                sitting.time_us + (int64_t)random_below(
                                                      &machine->random,
                                                      (size_t)(sitting.spread_us / SECOND_US) + 1) *
                                                      SECOND_US,
                                0,
                                NULL,
                                sitting.samples,
                                0 };
        for (int node = first; node < end; node++)
            sitting_measure(&part, node, NOBODY, 0);
        for (int i = 0; i < options->partners; i++)
            pair_round(&part, first, end, ++machine->runs);
    }
}

static void sweep_at_once(struct sitting sitting)
{
    struct machine *machine = sitting.machine;
    const struct machine_options *options = &machine->options;
    for (int node = 0; node < options->node_count; node++)
        sitting_measure(&sitting, node, NOBODY, 0);
    for (int i = 0; i < options->partners; i++) {
        int64_t round = sitting.time_us / options->sweep_us * options->partners + i;
        bool within = !options->random_pairs && round % 3 == 0;
        pair_group(&sitting, 0, machine->gpu_from, within);
        pair_group(&sitting, machine->gpu_from, options->node_count, within);
    }
}

struct booking {
    int64_t time_us;
    size_t first, count;
};

static int earliest_first(const void *left, const void *right)
{
    const struct booking *a = left, *b = right;
    return COMPARE(a->time_us, b->time_us);
}

/* As a site's own tests are run: each node once, with some neighbours and some strangers of its
 * kind, in a job of 2 to 16 nodes that starts at any time. */
static void sweep_while_busy(struct machine *machine, int64_t time_us, struct samples *samples)
{
    enum { NEIGHBOURS = 4, WIDEST = 16 };
    struct random *random = &machine->random;
    size_t count = machine->cluster.count, gpus = (size_t)machine->gpu_from, job_count = 0;
    size_t *nodes = xcalloc(count, sizeof *nodes), rack = (size_t)machine->options.switch_size;
    for (size_t i = 0; i < count; i++)
        nodes[i] = i;
    for (size_t i = 0; i < count; i += rack)
        random_shuffle(random, nodes + i, MIN(rack, count - i), sizeof *nodes);
    random_shuffle(random, nodes, gpus / NEIGHBOURS, NEIGHBOURS * sizeof *nodes);
    random_shuffle(random, nodes + gpus, (count - gpus) / NEIGHBOURS, NEIGHBOURS * sizeof *nodes);

    struct booking *jobs = xcalloc(count, sizeof *jobs);
    size_t seconds = (size_t)((machine->options.sweep_us - MACHINE_JOB_US) / SECOND_US);
    for (size_t first = 0, end; first < count; first = end) {
        size_t limit = first < gpus ? gpus : count;
        end = first + (size_t)(2 * pow(WIDEST / 2.0, random_uniform(random)) + 0.5);
        end = end + 2 > limit ? limit : end;
        jobs[job_count++] =
            (struct booking){ time_us + (int64_t)random_below(random, seconds) * SECOND_US, first,
                              end - first };
    }
    array_sort(jobs, job_count, sizeof *jobs, earliest_first);
    for (size_t j = 0; j < job_count && jobs[j].time_us + MACHINE_JOB_US < machine_end_us(machine);
         j++)
        machine_job(machine, jobs[j].time_us, NULL, nodes + jobs[j].first, jobs[j].count, samples);
    free(jobs);
    free(nodes);
}

void machine_sweep(struct machine *machine, int64_t time_us, struct samples *samples)
{
    const struct machine_options *options = &machine->options;
    struct sitting sitting = { machine, time_us, options->spread_us, NULL, samples, 0 };
    size_t first = samples->count;
    for (int node = 0; node < options->node_count && !options->busy; node++)
        weather_change_mood(machine, node);
    if (options->busy)
        sweep_while_busy(machine, time_us, samples);
    else
        (options->job_nodes ? sweep_in_jobs : sweep_at_once)(sitting);
    if (options->spread_us || options->busy)
        array_sort(samples->items + first, samples->count - first, sizeof *samples->items,
                   compare_times);
}

/* Another node of the same kind: on the same switch, or anywhere. NOBODY if there is none. */
static int pick_partner(struct machine *machine, int node, bool within_switch)
{
    int size = machine->options.switch_size;
    int first = node < machine->gpu_from ? 0 : machine->gpu_from;
    int end = node < machine->gpu_from ? machine->gpu_from : machine->options.node_count;
    if (within_switch) {
        first = node / size * size;
        end = MIN(end, first + size);
    }
    if (end - first < 2)
        return NOBODY;
    int partner = first + (int)random_below(&machine->random, (size_t)(end - first - 1));
    return partner + (partner >= node);
}

void machine_rerun(struct machine *machine, int64_t time_us, const char *check,
                   const struct strings *nodes, struct samples *samples)
{
    struct sitting sitting = { machine, time_us, 0, check, samples, 0 };
    size_t count = nodes->count ? nodes->count : MIN(machine->cluster.count, (size_t)16);
    for (size_t i = 0; i < count; i++) {
        int node = nodes->count
                       ? (int)cluster_node_named(&machine->cluster, nodes->items[i])->id - 1
                       : (int)random_below(&machine->random, machine->cluster.count);
        sitting_measure(&sitting, node, NOBODY, 0);
        for (int round = 0; round < machine->options.partners; round++) {
            int partner = pick_partner(machine, node, round == 1);
            if (partner != NOBODY)
                sitting_measure(&sitting, node, partner, ++machine->runs);
        }
    }
}
