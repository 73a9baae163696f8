/* What one launch on the simulated cluster measures. */
#include "base/memory.h"
#include "sim/machine_parts.h"

#include <math.h>

static bool has(const struct flaw *flaw, int node, int64_t time_us)
{
    return time_us >= flaw_reaches(flaw, node) && time_us < flaw->until_us;
}

static void note_job(struct flaw *flaw, int64_t time_us)
{
    if (flaw->job_us != time_us && ++flaw->job_count == 2)
        flaw->second_us = time_us;
    flaw->job_us = time_us;
}

/* What a fault costs one end of a sample: INFINITY if the run fails. */
static double flaw_cost(const struct sitting *sitting, const struct flaw *flaw,
                        const struct measure *measure, const struct sample *sample, int node)
{
    const struct machine *machine = sitting->machine;
    bool pair = sample->peer != 0, first_end = node + 1 == sample->subject;
    bool of_latency = measure->better == BETTER_LOWER;
    int other = (int)(first_end ? sample->peer : sample->subject) - 1;
    int level = pair ? machine_level(machine, node, other) : 0;
    double cost = of_latency && flaw->spares_latency ? 0 : log1p(flaw->size);
    switch (flaw->kind) {
    case FLAW_ERRATIC:
        return pair && machine_fate(machine, sample->run, machine->options.busy ? other : node, 1) <
                           1.0 / 3
                   ? cost
                   : 0;
    case FLAW_DRIFT:
        return pair ? cost * (double)(sitting->time_us - flaw->from_us) / DAY_US : 0;
    case FLAW_RAIL:
        return same(measure->rail, "mlx5_1") ? cost : 0;
    case FLAW_LEAF:
        return level > 1 ? cost : 0;
    case FLAW_POD:
        return level > 2 ? cost : 0;
    case FLAW_UPLINK: /* data flows from the node to its peer, and 8 bytes hardly notice */
        return level > 1 && !of_latency && machine_uplink_to((int)sample->peer - 1) == flaw->uplink
                   ? cost
                   : 0;
    case FLAW_FIRMWARE:
        return pair && of_latency ? cost : 0;
    case FLAW_FASTER:
        return of_latency ? cost / measure->node_count : 0;
    case FLAW_LAUNCHES:
        return same(measure->stack, "mvapich") &&
                       machine_fate(machine, sample->run, node, 2) < flaw->size
                   ? INFINITY
                   : 0;
    case FLAW_POWER_CUT:
        return INFINITY;
    case FLAW_UPGRADE:
        return first_end && same(measure->stack, "openmpi") ? cost : 0;
    case FLAW_CRASHER:
        return 0;
    case FLAW_HOST:
        return pair ? 0 : cost;
    default:
        return pair ? cost : 0;
    }
}

static double flaws_cost(const struct sitting *sitting, const struct measure *measure,
                         const struct sample *sample)
{
    struct machine *machine = sitting->machine;
    double total = 0;
    for (struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count; flaw++) {
        int ends[] = { (int)sample->subject - 1, (int)sample->peer - 1 };
        double costs[2] = { 0 };
        for (size_t end = 0; end < 2; end++)
            if (has(flaw, ends[end], sitting->time_us))
                costs[end] = flaw_cost(sitting, flaw, measure, sample, ends[end]);
        if (costs[0] + costs[1] > 0)
            note_job(flaw, sitting->time_us);
        total += machine->options.weather.slower_end_sets_speed && flaw->size >= 0
                     ? fmax(costs[0], costs[1])
                     : costs[0] + costs[1];
    }
    return total;
}

static double healthy_value(const struct machine *machine, const struct measure *measure, int level,
                            bool gpu)
{
    if (measure->better == BETTER_HIGHER)
        return (gpu ? 23500 : 11900) * (1 - 0.04 * (level - 1));
    if (measure->node_count == 2)
        return (gpu ? 1.35 : 1.1) * exp(machine->level_costs[level]);
    double value = (same(measure->variant, "shm-off") ? 110 : 4.4) + (double)measure->bytes / 45;
    return value * (gpu ? 0.85 : 1) * (same(measure->variant, "shm-off") ? 1.8 : 1);
}

static bool takes(const struct sitting *sitting, const struct measure *measure, int node, bool pair)
{
    return (measure->node_count == 2) == pair &&
           (node >= sitting->machine->gpu_from || !same(measure->rail, "mlx5_1")) &&
           (!sitting->check || same(sitting->check, measure->check));
}

void sitting_measure(const struct sitting *sitting, int node, int peer, int64_t run)
{
    struct machine *machine = sitting->machine;
    int level = peer == NOBODY ? 0 : machine_level(machine, node, peer);
    double when = machine_fate(machine, sitting->time_us, node, 6);
    enum path path = fabric_path_class(machine->fabric, node, peer, "");
    for (size_t i = 0; i < machine->measures.count; i++) {
        const struct measure *measure = &machine->measures.items[i];
        if (!takes(sitting, measure, node, peer != NOBODY))
            continue;
        struct sample sample = {
            .time_us = sitting->time_us +
                       (int64_t)(when * (double)sitting->spread_us / SECOND_US) * SECOND_US,
            .measure = measure->id,
            .subject = node + 1,
            .peer = peer + 1,
            .run = peer == NOBODY ? ++machine->runs : run,
            .path = path,
            .values = { NAN, NAN, NAN, NAN },
        };
        double cost = weather_cost(sitting, &sample, level) + flaws_cost(sitting, measure, &sample);
        if (isfinite(cost))
            sample.values.median =
                healthy_value(machine, measure, level, node >= machine->gpu_from) *
                exp(measure->better == BETTER_HIGHER ? -cost : cost);
        else
            sample.outcome =
                random_below(&machine->random, 2) ? OUTCOME_TIMED_OUT : OUTCOME_CRASHED;
        *array_push(sitting->samples->items, sitting->samples->count) = sample;
    }
}

static bool is_brought_down(const struct sitting *sitting, const size_t *nodes, size_t count)
{
    struct machine *machine = sitting->machine;
    for (struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count; flaw++) {
        for (size_t i = 0; i < count && flaw->kind == FLAW_CRASHER; i++) {
            if (has(flaw, (int)nodes[i], sitting->time_us) &&
                random_uniform(&machine->random) < flaw->size) {
                note_job(flaw, sitting->time_us);
                return true;
            }
        }
    }
    return random_uniform(&machine->random) < machine->options.weather.failure_share;
}

/* As the probe's output is read: two nodes are a pair, and more are a set. */
bool sitting_crashes(const struct sitting *sitting, const size_t *nodes, size_t count, int64_t run)
{
    struct machine *machine = sitting->machine;
    if (!is_brought_down(sitting, nodes, count))
        return false;
    struct sample sample = { .time_us = sitting->time_us,
                             .run = run,
                             .outcome = OUTCOME_CRASHED,
                             .values = { NAN, NAN, NAN, NAN } };
    if (count == 2) {
        sample.subject = (int64_t)nodes[0] + 1;
        sample.peer = (int64_t)nodes[1] + 1;
        sample.path = fabric_path_class(machine->fabric, (int32_t)nodes[0], (int32_t)nodes[1], "");
    } else {
        struct strings *set = arena_push(machine->arena, machine->sets, machine->set_count);
        for (size_t i = 0; i < count; i++)
            strings_add(set, machine->arena, machine->cluster.nodes[nodes[i]].name);
        sample.subject = -(int64_t)machine->set_count;
    }
    for (size_t i = 0; i < machine->measures.count; i++) {
        sample.measure = machine->measures.items[i].id;
        if (takes(sitting, &machine->measures.items[i], (int)nodes[0], true))
            *array_push(sitting->samples->items, sitting->samples->count) = sample;
    }
    return true;
}
