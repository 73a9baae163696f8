/* Measuring the simulated cluster. All slowness here is in logarithms. */
#include "sim/machine.h"

#include "base/memory.h"
#include "model/place.h"
#include "support/normal.h"

#include <math.h>
#include <stdlib.h>

enum { NOBODY = -1 };

/* One job. */
struct job {
    struct machine *machine;
    int64_t time_us, spread_us;
    const char *check; /* or NULL for all */
    struct samples *samples;
};

/* A number between 0 and 1 that is the same whenever it is asked for with these keys. */
static double fate(const struct machine *machine, int64_t a, int64_t b, int64_t c)
{
    struct random random = { machine->options.seed };
    const int64_t keys[] = { a, b, c };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        random.state = random_next(&random) ^ (uint64_t)keys[i];
    return random_uniform(&random);
}

static bool has(const struct flaw *flaw, int node, int64_t time_us)
{
    return node >= flaw->first && node <= flaw->last && time_us >= flaw->from_us &&
           time_us < flaw->until_us;
}

/* What a fault costs one end of a sample: INFINITY if the run fails. */
static double flaw_cost(const struct job *job, const struct flaw *flaw,
                        const struct measure *measure, const struct sample *sample, int node)
{
    bool pair = sample->peer != 0, first_end = node + 1 == sample->subject;
    double cost = log1p(flaw->size);
    switch (flaw->kind) {
    case FLAW_ERRATIC:
        return pair && fate(job->machine, sample->run, node, 1) < 1.0 / 3 ? cost : 0;
    case FLAW_DRIFT:
        return pair ? cost * (double)(job->time_us - flaw->from_us) / DAY_US : 0;
    case FLAW_RAIL:
        return same(measure->rail, "mlx5_1") ? cost : 0;
    case FLAW_UPLINK:
        return sample->path == PATH_ACROSS ? cost : 0;
    case FLAW_FIRMWARE:
        return pair && measure->better == BETTER_LOWER ? cost : 0;
    case FLAW_LAUNCHES:
        return same(measure->stack, "mvapich") &&
                       fate(job->machine, sample->run, node, 2) < flaw->size
                   ? INFINITY
                   : 0;
    case FLAW_POWER_CUT:
        return INFINITY;
    case FLAW_UPGRADE:
        return first_end && same(measure->stack, "openmpi") ? cost : 0;
    default:
        return pair ? cost : 0;
    }
}

static double flaws_cost(const struct job *job, const struct measure *measure,
                         const struct sample *sample)
{
    const struct machine *machine = job->machine;
    double total = 0;
    for (size_t i = 0; i < machine->flaw_count; i++) {
        const struct flaw *flaw = &machine->flaws[i];
        int ends[] = { (int)sample->subject - 1, (int)sample->peer - 1 };
        double costs[2] = { 0 };
        for (size_t end = 0; end < 2; end++)
            if (has(flaw, ends[end], job->time_us))
                costs[end] = flaw_cost(job, flaw, measure, sample, ends[end]);
        total += machine->options.weather.slower_end_sets_speed ? fmax(costs[0], costs[1])
                                                                : costs[0] + costs[1];
    }
    return total;
}

static double wildness(const struct job *job, const struct sample *sample, int64_t node)
{
    const struct weather *weather = &job->machine->options.weather;
    int64_t launch = weather->wild_nodes ? job->time_us : sample->run;
    double draw = fate(job->machine, launch, node, 3) / weather->wild_share;
    return draw < 1 ? weather->wild_min + draw * (weather->wild_max - weather->wild_min) : 0;
}

static double congestion(const struct job *job, const struct sample *sample)
{
    const struct machine_options *options = &job->machine->options;
    const struct weather *weather = &options->weather;
    double draw = fate(job->machine, sample->run, sample->subject, 4);
    if (weather->congestion_sweeps > 0) {
        int64_t a = (sample->subject - 1) / options->switch_size;
        int64_t b = (sample->peer - 1) / options->switch_size;
        int64_t spell = job->time_us / (options->sweep_us * weather->congestion_sweeps);
        draw = fate(job->machine, spell, MIN(a, b), MAX(a, b));
    }
    draw /= weather->congested_share;
    return draw < 1 ? weather->congestion * (0.2 + 0.8 * draw) : 0;
}

static double weather_cost(const struct job *job, const struct sample *sample)
{
    struct machine *machine = job->machine;
    const struct weather *weather = &machine->options.weather;
    if (fate(machine, sample->run, sample->subject, 5) < weather->failure_share)
        return INFINITY;
    double load = weather->daily_load * sin(2 * M_PI * (double)(sample->time_us % DAY_US) / DAY_US);
    double cost = weather->noise * random_normal(&machine->random) + load;
    cost += machine->offsets[sample->subject - 1] + machine->moods[sample->subject - 1];
    cost += wildness(job, sample, sample->subject);
    if (random_uniform(&machine->random) < weather->hump_share)
        cost += weather->hump;
    if (sample->peer)
        cost += machine->offsets[sample->peer - 1] + machine->moods[sample->peer - 1];
    if (sample->peer && weather->wild_nodes)
        cost += wildness(job, sample, sample->peer);
    if (sample->path == PATH_ACROSS)
        cost += load + congestion(job, sample);
    return cost;
}

static double healthy_value(const struct measure *measure, enum path path, bool gpu)
{
    if (measure->better == BETTER_HIGHER)
        return (gpu ? 23500 : 11900) * (path == PATH_ACROSS ? 0.96 : 1);
    if (measure->node_count == 2)
        return (gpu ? 1.35 : 1.1) + (path == PATH_ACROSS ? 0.45 : 0);
    double value = (same(measure->variant, "shm-off") ? 110 : 4.4) + (double)measure->bytes / 45;
    return value * (gpu ? 0.85 : 1) * (same(measure->variant, "shm-off") ? 1.8 : 1);
}

/* Takes every measure that suits a node alone, or with a peer. */
static void launch(const struct job *job, int node, int peer, int64_t run)
{
    struct machine *machine = job->machine;
    bool gpu = node >= machine->gpu_from;
    double when = fate(machine, job->time_us, node, 6);
    for (size_t i = 0; i < machine->measures.count; i++) {
        const struct measure *measure = &machine->measures.items[i];
        if ((measure->node_count == 2) != (peer != NOBODY) ||
            (!gpu && same(measure->rail, "mlx5_1")) ||
            (job->check && !same(job->check, measure->check)))
            continue;
        struct sample sample = {
            .time_us =
                job->time_us + (int64_t)(when * (double)job->spread_us / SECOND_US) * SECOND_US,
            .measure = measure->id,
            .subject = node + 1,
            .peer = peer + 1,
            .run = peer == NOBODY ? ++machine->runs : run,
            .path =
                peer == NOBODY ? PATH_UNKNOWN : path_between(&machine->cluster, node + 1, peer + 1),
            .values = { NAN, NAN, NAN, NAN },
        };
        double cost = weather_cost(job, &sample) + flaws_cost(job, measure, &sample);
        if (isfinite(cost))
            sample.values.median = healthy_value(measure, sample.path, gpu) *
                                   exp(measure->better == BETTER_HIGHER ? -cost : cost);
        else
            sample.outcome =
                random_below(&machine->random, 2) ? OUTCOME_TIMED_OUT : OUTCOME_CRASHED;
        *array_push(job->samples->items, job->samples->count) = sample;
    }
}

/* Pairs the nodes from `first` up to `end` at random. */
static void pair_round(const struct job *job, int first, int end, int64_t run)
{
    size_t count = (size_t)(end - first);
    int *order = xcalloc(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = first + (int)i;
    random_shuffle(&job->machine->random, order, count, sizeof *order);
    for (size_t i = 0; i + 1 < count; i += 2)
        launch(job, order[i], order[i + 1], run);
    free(order);
}

static void pair_group(const struct job *job, int first, int end, bool within_switches)
{
    int step = within_switches ? job->machine->options.switch_size : end - first;
    int64_t run = ++job->machine->runs;
    for (; first < end; first += step)
        pair_round(job, first, MIN(first + step, end), run);
}

static int compare_times(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return COMPARE(a->time_us, b->time_us);
}

/* As on a busy cluster, where a few neighbours come free at a time and pair among themselves. */
static void sweep_in_jobs(struct job job)
{
    struct machine *machine = job.machine;
    const struct machine_options *options = &machine->options;
    for (int first = 0, end; first < options->node_count; first = end) {
        int limit = first < machine->gpu_from ? machine->gpu_from : options->node_count;
        end = first + 2 + (int)random_below(&machine->random, 2 * (size_t)options->job_nodes - 3);
        end = end + 2 > limit ? limit : end;
        struct job part = { machine,
                            job.time_us +
                                (int64_t)random_below(&machine->random,
                                                      (size_t)(job.spread_us / SECOND_US) + 1) *
                                    SECOND_US,
                            0, NULL, job.samples };
        for (int node = first; node < end; node++)
            launch(&part, node, NOBODY, 0);
        for (int i = 0; i < options->partners; i++)
            pair_round(&part, first, end, ++machine->runs);
    }
}

static void sweep_at_once(struct job job)
{
    struct machine *machine = job.machine;
    const struct machine_options *options = &machine->options;
    for (int node = 0; node < options->node_count; node++)
        launch(&job, node, NOBODY, 0);
    for (int i = 0; i < options->partners; i++) {
        int64_t round = job.time_us / options->sweep_us * options->partners + i;
        bool within = !options->random_pairs && round % 3 == 0;
        pair_group(&job, 0, machine->gpu_from, within);
        pair_group(&job, machine->gpu_from, options->node_count, within);
    }
}

void machine_sweep(struct machine *machine, int64_t time_us, struct samples *samples)
{
    const struct machine_options *options = &machine->options;
    const struct weather *weather = &options->weather;
    struct job job = { machine, time_us, options->spread_us, NULL, samples };
    size_t first = samples->count;
    for (int node = 0; node < options->node_count && weather->memory > 0; node++)
        machine->moods[node] = weather->memory * machine->moods[node] +
                               weather->noise / 2 * random_normal(&machine->random);
    (options->job_nodes ? sweep_in_jobs : sweep_at_once)(job);
    if (options->spread_us)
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
    struct job job = { machine, time_us, 0, check, samples };
    size_t count = nodes->count ? nodes->count : MIN(machine->cluster.count, (size_t)16);
    for (size_t i = 0; i < count; i++) {
        int node = nodes->count
                       ? (int)cluster_node_named(&machine->cluster, nodes->items[i])->id - 1
                       : (int)random_below(&machine->random, machine->cluster.count);
        launch(&job, node, NOBODY, 0);
        for (int round = 0; round < machine->options.partners; round++) {
            int partner = pick_partner(machine, node, round == 1);
            if (partner != NOBODY)
                launch(&job, node, partner, ++machine->runs);
        }
    }
}
