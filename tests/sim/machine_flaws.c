/* Where and when the simulated cluster's faults strike. */
#include "base/memory.h"
#include "sim/machine_parts.h"

const char *const flaw_names[FLAW_KINDS] = {
    "slight",  "gross",    "from-new",  "erratic", "drift",  "passing", "rail", "leaf",  "firmware",
    "upgrade", "launches", "power-cut", "pod",     "uplink", "crasher", "host", "faster"
};

void machine_add_flaw(struct machine *machine, struct flaw flaw)
{
    if (!flaw.until_us)
        flaw.until_us = INT64_MAX;
    if (machine->flaw_count < COUNT_OF(machine->flaws))
        machine->flaws[machine->flaw_count++] = flaw;
}

int64_t flaw_reaches(const struct flaw *flaw, int node)
{
    if (node < flaw->first || node > flaw->last)
        return INT64_MAX;
    return flaw->since_us ? flaw->since_us[node] : flaw->from_us;
}

/* On an idle machine, it is just before a sweep. */
int64_t machine_pick_time(struct machine *machine, double from, double to)
{
    const struct machine_options *options = &machine->options;
    double share = from + (to - from) * random_uniform(&machine->random);
    if (options->busy)
        return options->start_us + (int64_t)(share * options->days * 86400) * SECOND_US;
    int64_t sweeps = options->days * DAY_US / options->sweep_us;
    int64_t sweep = (int64_t)(share * (double)sweeps);
    return options->start_us + sweep * options->sweep_us - options->sweep_us / 8;
}

/* On a busy machine faults share nodes. Only two of one extent keep apart, such as two on one node,
 * since those could rightly be one incident. */
static bool is_taken(const struct machine *machine, int first, int last)
{
    for (size_t i = 0; i < machine->flaw_count; i++) {
        const struct flaw *flaw = &machine->flaws[i];
        bool everywhere =
            flaw->kind == FLAW_UPGRADE || flaw->kind == FLAW_LAUNCHES || flaw->kind == FLAW_FASTER;
        if (!everywhere && first <= flaw->last && last >= flaw->first &&
            (!machine->options.busy || last - first == flaw->last - flaw->first))
            return true;
    }
    return false;
}

/* Finds `count` free nodes in a row between two indices, starting at a multiple of `step`. */
static bool place(struct machine *machine, struct flaw *flaw, int from, int to, int count, int step)
{
    for (int attempt = 0; attempt < 200 && count > 0 && to - from >= count; attempt++) {
        size_t choices = (size_t)((to - from - count) / step) + 1;
        flaw->first = from + step * (int)random_below(&machine->random, choices);
        flaw->last = flaw->first + count - 1;
        if (!is_taken(machine, flaw->first, flaw->last))
            return true;
    }
    return false;
}

/* On a busy machine, every other faulty node lies within a wider fault. */
static bool place_on_node(struct machine *machine, struct flaw *flaw)
{
    if (machine->options.busy && machine->flaw_count && random_below(&machine->random, 2)) {
        for (int attempt = 0; attempt < 20; attempt++) {
            const struct flaw *wider =
                &machine->flaws[random_below(&machine->random, machine->flaw_count)];
            if (wider->kind != FLAW_FASTER &&
                place(machine, flaw, wider->first, wider->last + 1, 1, 1))
                return true;
        }
    }
    return place(machine, flaw, 0, machine->options.node_count, 1, 1);
}

/* A share of the fault's nodes get it, each at its own moment within two to five days. */
static void roll_out(struct machine *machine, struct flaw *flaw, double share)
{
    struct random *random = &machine->random;
    size_t seconds = 86400 * (2 + random_below(random, 4));
    flaw->from_us = machine_pick_time(machine, 0.2, 0.6);
    flaw->since_us = arena_new(machine->arena, int64_t, machine->options.node_count);
    for (int node = flaw->first; node <= flaw->last; node++)
        flaw->since_us[node] =
            random_uniform(random) < share
                ? flaw->from_us + (int64_t)random_below(random, seconds) * SECOND_US
                : INT64_MAX;
}

/* It goes to a run of neighbours, or on a busy machine as often to nodes here and there. */
static bool plan_firmware(struct machine *machine, struct flaw *flaw)
{
    int count = machine->options.node_count;
    bool busy = machine->options.busy,
         scattered = busy && count >= 64 && random_below(&machine->random, 2);
    flaw->cause = "mlx5_0.firmware";
    if (count < 16 || !place(machine, flaw, 0, machine->gpu_from,
                             scattered ? machine->gpu_from : count * 3 / 16, 1))
        return false;
    if (busy)
        roll_out(machine, flaw, scattered ? 0.25 : 1);
    return true;
}

static bool plan_flaw(struct machine *machine, struct flaw *flaw)
{
    int count = machine->options.node_count, rack = machine->options.switch_size;
    int cpus = machine->gpu_from, pod = machine->pod_size;
    bool busy = machine->options.busy;
    flaw->from_us = machine_pick_time(machine, 0.2, busy ? 0.7 : 0.8);
    switch (flaw->kind) {
    case FLAW_GROSS:
        flaw->cause = busy ? "kernel.cmdline" : NULL;
        break;
    case FLAW_FROM_NEW:
        flaw->from_us = machine->options.start_us;
        break;
    case FLAW_ERRATIC:
    case FLAW_DRIFT:
    case FLAW_CRASHER:
        flaw->from_us = machine_pick_time(machine, 0.15, 0.45);
        break;
    case FLAW_PASSING: /* long enough for a few visits, and with time for a few more after it */
        if (busy)
            flaw->from_us = machine_pick_time(machine, 0.2, 0.5);
        flaw->until_us = flaw->from_us + (busy ? 7 : 3) * DAY_US;
        break;
    case FLAW_RAIL:
        return machine->measures.count >= 3 && place(machine, flaw, cpus, count, 1, 1);
    case FLAW_UPLINK:
        flaw->uplink = (int)random_below(&machine->random, UPLINKS);
        return cpus >= 3 * rack && place(machine, flaw, 0, cpus, rack, rack);
    case FLAW_LEAF:
        return cpus >= 3 * rack && place(machine, flaw, 0, cpus, rack, rack);
    case FLAW_POD:
        return cpus >= 3 * pod && place(machine, flaw, 0, cpus, pod, pod);
    case FLAW_FIRMWARE:
        return plan_firmware(machine, flaw);
    case FLAW_POWER_CUT:
        flaw->until_us = flaw->from_us + MAX(DAY_US / 2, 3 * machine->options.sweep_us);
        return count >= 8 * rack && place(machine, flaw, 0, count, 2 * rack, rack);
    case FLAW_UPGRADE:
        flaw->cause = "mpi.version";
        flaw->last = count - 1;
        return true;
    case FLAW_LAUNCHES:
        flaw->last = count - 1;
        return machine->measures.count >= 5;
    case FLAW_FASTER:
        flaw->cause = "cpu.governor";
        flaw->last = count - 1;
        roll_out(machine, flaw, 0.5);
        return true;
    default:
        break;
    }
    return place_on_node(machine, flaw);
}

void machine_add_flaws(struct machine *machine, unsigned kinds)
{
    static const double sizes[FLAW_KINDS] = {
        [FLAW_SLIGHT] = 0.08, [FLAW_GROSS] = 0.5,     [FLAW_FROM_NEW] = 0.2, [FLAW_ERRATIC] = 0.6,
        [FLAW_DRIFT] = 0.008, [FLAW_PASSING] = 0.3,   [FLAW_RAIL] = 0.9,     [FLAW_LEAF] = 0.3,
        [FLAW_POD] = 0.2,     [FLAW_UPLINK] = 1,      [FLAW_CRASHER] = 0.7,  [FLAW_HOST] = 0.3,
        [FLAW_FASTER] = -0.1, [FLAW_FIRMWARE] = 0.15, [FLAW_UPGRADE] = 0.06, [FLAW_LAUNCHES] = 0.15,
    };
    /* Wide ones go first, while there is room. */
    for (int kind = FLAW_KINDS - 1; kind >= 0; kind--) {
        struct flaw flaw = { .kind = (enum flaw_kind)kind, .size = sizes[kind] };
        if (kinds & 1U << kind && plan_flaw(machine, &flaw))
            machine_add_flaw(machine, flaw);
    }
}
