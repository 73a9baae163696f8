/* What the simulated cluster is made of, and what happens to it. machine_samples.c measures it. */
#include "sim/machine.h"

#include "base/memory.h"
#include "support/normal.h"

#include <stdlib.h>

const char *const flaw_names[FLAW_KINDS] = { "slight",   "gross",   "from-new", "erratic",
                                             "drift",    "passing", "rail",     "uplink",
                                             "firmware", "upgrade", "launches", "power-cut" };

#define PAIRS(metric_, rail_, bytes_, unit_, better_)                              \
    {                                                                              \
        0, "pairs", "openmpi", "", metric_, rail_, bytes_, 2, 2, 0, unit_, better_ \
    }
#define ALLGATHER(stack_, variant_, bytes_)                                                   \
    {                                                                                         \
        0, "allgather", stack_, variant_, "latency", "", bytes_, 1, 32, 0, "us", BETTER_LOWER \
    }

static const struct measure measures[MACHINE_MEASURES] = {
    PAIRS("latency", "", 8, "us", BETTER_LOWER),
    PAIRS("bandwidth", "mlx5_0", 1 << 20, "MB/s", BETTER_HIGHER),
    PAIRS("bandwidth", "mlx5_1", 1 << 20, "MB/s", BETTER_HIGHER),
    ALLGATHER("openmpi", "shm-on", 8),
    ALLGATHER("mvapich", "shm-on", 8),
    ALLGATHER("openmpi", "shm-off", 8),
    ALLGATHER("openmpi", "shm-on", 1024),
    ALLGATHER("openmpi", "shm-off", 1024),
    ALLGATHER("openmpi", "shm-on", 100000),
    ALLGATHER("openmpi", "shm-off", 100000),
};

struct machine_options machine_defaults(uint64_t seed)
{
    return (struct machine_options){
        .seed = seed,
        .node_count = 256,
        .switch_size = 16,
        .partners = 3,
        .measure_count = 6,
        .days = 30,
        .start_us = INT64_C(1772323200) * SECOND_US, /* 1 March 2026 */
        .sweep_us = 4 * HOUR_US,
        .weather = { .noise = 0.02,
                     .node_spread = 0.007,
                     .daily_load = 0.015,
                     .wild_share = 0.01,
                     .wild_min = 0.4,
                     .wild_max = 2.3,
                     .congested_share = 0.05,
                     .congestion = 0.3 },
    };
}

void machine_set_weather(struct machine_options *options, enum weather_kind kind)
{
    struct weather *weather = &options->weather;
    if (kind == WEATHER_STORMY) {
        weather->wild_nodes = weather->slower_end_sets_speed = options->random_pairs = true;
        weather->congestion_sweeps = 3;
    } else if (kind == WEATHER_MOODY) {
        weather->hump_share = 0.2;
        weather->hump = 0.1;
        weather->memory = 0.6;
        weather->failure_share = 0.002;
    } else if (kind == WEATHER_NOISY) {
        weather->noise = 0.03;
        weather->node_spread = 0.01;
        weather->daily_load = 0.04;
        weather->congested_share = 0.1;
    }
}

static void add_nodes(struct machine *machine)
{
    int count = machine->options.node_count, switch_size = machine->options.switch_size;
    struct arena *arena = machine->arena;
    machine->gpu_from =
        count >= 4 * switch_size ? count / switch_size * 3 / 4 * switch_size : count;
    machine->cluster =
        (struct cluster){ arena_new(arena, struct node, count), (size_t)count, NULL };
    machine->offsets = arena_new(arena, double, count);
    machine->moods = arena_new(arena, double, count);

    int digits = count < 1000 ? 3 : 5;
    for (int i = 0; i < count; i++) {
        bool gpu = i >= machine->gpu_from;
        machine->cluster.nodes[i] = (struct node){
            .id = i + 1,
            .name = gpu ? arena_printf(arena, "gpu%0*d", digits, i - machine->gpu_from + 1)
                        : arena_printf(arena, "cn%0*d", digits, i + 1),
            .group = gpu ? "gpu" : "cpu",
            .switch_name = arena_printf(arena, "leaf%02d", i / switch_size + 1),
            .reason = "",
        };
        machine->offsets[i] =
            machine->options.weather.node_spread * random_normal(&machine->random);
    }
    cluster_index(&machine->cluster, arena);
}

struct machine *machine_create(const struct machine_options *options)
{
    struct arena *arena = arena_create();
    struct machine *machine = arena_new(arena, struct machine, 1);
    *machine = (struct machine){ .options = *options, .arena = arena, .random = { options->seed } };
    add_nodes(machine);
    machine->measures.count = (size_t)options->measure_count;
    machine->measures.items = arena_copy(arena, measures, MACHINE_MEASURES, sizeof *measures);
    for (size_t i = 0; i < MACHINE_MEASURES; i++)
        machine->measures.items[i].id = (int64_t)i + 1;
    return machine;
}

void machine_destroy(struct machine *machine)
{
    arena_destroy(machine->arena);
}

int64_t machine_end_us(const struct machine *machine)
{
    return machine->options.start_us + machine->options.days * DAY_US;
}

/* ---- Faults */

void machine_add_flaw(struct machine *machine, struct flaw flaw)
{
    if (!flaw.until_us)
        flaw.until_us = INT64_MAX;
    if (machine->flaw_count < COUNT_OF(machine->flaws))
        machine->flaws[machine->flaw_count++] = flaw;
}

/* A time just before a sweep, between two shares of the machine's life. */
static int64_t pick_time(struct machine *machine, double from, double to)
{
    const struct machine_options *options = &machine->options;
    double share = from + (to - from) * random_uniform(&machine->random);
    int64_t sweeps = options->days * DAY_US / options->sweep_us;
    int64_t sweep = (int64_t)(share * (double)sweeps);
    return options->start_us + sweep * options->sweep_us - options->sweep_us / 8;
}

static bool is_taken(const struct machine *machine, int first, int last)
{
    for (size_t i = 0; i < machine->flaw_count; i++) {
        const struct flaw *flaw = &machine->flaws[i];
        bool everywhere = flaw->kind == FLAW_UPGRADE || flaw->kind == FLAW_LAUNCHES;
        if (!everywhere && first <= flaw->last && last >= flaw->first)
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

static bool plan_flaw(struct machine *machine, struct flaw *flaw)
{
    int count = machine->options.node_count, rack = machine->options.switch_size;
    int cpus = machine->gpu_from;
    flaw->from_us = pick_time(machine, 0.2, 0.8);
    switch (flaw->kind) {
    case FLAW_FROM_NEW:
        flaw->from_us = machine->options.start_us;
        break;
    case FLAW_ERRATIC:
    case FLAW_DRIFT:
        flaw->from_us = pick_time(machine, 0.15, 0.45);
        break;
    case FLAW_PASSING:
        flaw->until_us = flaw->from_us + 3 * DAY_US;
        break;
    case FLAW_RAIL:
        return machine->measures.count >= 3 && place(machine, flaw, cpus, count, 1, 1);
    case FLAW_UPLINK:
        return cpus >= 3 * rack && place(machine, flaw, 0, cpus, rack, rack);
    case FLAW_FIRMWARE:
        return count >= 16 && place(machine, flaw, 0, cpus, count * 3 / 16, 1);
    case FLAW_POWER_CUT:
        flaw->until_us = flaw->from_us + MAX(DAY_US / 2, 3 * machine->options.sweep_us);
        return count >= 8 * rack && place(machine, flaw, 0, count, 2 * rack, rack);
    case FLAW_UPGRADE:
    case FLAW_LAUNCHES:
        flaw->last = count - 1;
        return flaw->kind == FLAW_UPGRADE || machine->measures.count >= 5;
    default:
        break;
    }
    return place(machine, flaw, 0, count, 1, 1);
}

void machine_add_flaws(struct machine *machine, unsigned kinds)
{
    static const double sizes[FLAW_KINDS] = {
        [FLAW_SLIGHT] = 0.08,   [FLAW_GROSS] = 0.5,    [FLAW_FROM_NEW] = 0.2,  [FLAW_ERRATIC] = 0.6,
        [FLAW_DRIFT] = 0.008,   [FLAW_PASSING] = 0.3,  [FLAW_RAIL] = 0.9,      [FLAW_UPLINK] = 0.3,
        [FLAW_FIRMWARE] = 0.15, [FLAW_UPGRADE] = 0.06, [FLAW_LAUNCHES] = 0.15,
    };
    /* The widest go first, while there is room. */
    for (int kind = FLAW_KINDS - 1; kind >= 0; kind--) {
        struct flaw flaw = { .kind = (enum flaw_kind)kind, .size = sizes[kind] };
        if (kinds & 1U << kind && plan_flaw(machine, &flaw))
            machine_add_flaw(machine, flaw);
    }
}

/* ---- Facts */

static void add_fact(struct machine *machine, struct fact fact)
{
    fact.check = fact.variant = "";
    *arena_push(machine->arena, machine->facts, machine->fact_count) = fact;
}

static void set_on_nodes(struct machine *machine, int first, int last, struct fact fact)
{
    fact.stack = "";
    for (int i = first; i <= last; i++) {
        fact.node = machine->cluster.nodes[i].name;
        add_fact(machine, fact);
    }
}

static struct fact change(int64_t time_us, const char *name, const char *from, const char *to)
{
    return (
        struct fact){ .time_us = time_us, .node = "", .name = name, .value = to, .previous = from };
}

static void add_first_facts(struct machine *machine)
{
    static const char *const facts[][3] = {
        { "cpu.model", "AMD EPYC 7763", "Intel Xeon 8480+" },
        { "mlx5_0.model", "MT4123", "MT4129" },
        { "mlx5_0.firmware", "28.39.1002", "28.39.1002" },
        { "mlx5_0.p1.rate", "100 Gb/sec (4X EDR)", "200 Gb/sec (4X HDR)" },
        { "kernel", "5.14.0-427.13", "5.14.0-427.13" },
        { "bios.version", "2.2.4", "2.2.4" },
    };
    int64_t start_us = machine->options.start_us;
    int last = machine->options.node_count - 1, gpus = machine->gpu_from;
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        set_on_nodes(machine, 0, gpus - 1, change(start_us, facts[i][0], NULL, facts[i][1]));
        set_on_nodes(machine, gpus, last, change(start_us, facts[i][0], NULL, facts[i][2]));
    }
    struct fact version = change(start_us, "mpi.version", NULL, "Open MPI 4.1.6");
    version.stack = "openmpi";
    add_fact(machine, version);
}

/* Harmless changes. The BIOS comes at the very time of a fault, if there is one. */
static void add_decoys(struct machine *machine)
{
    int count = machine->options.node_count;
    int64_t kernel_us = pick_time(machine, 0.2, 0.8), bios_us = pick_time(machine, 0.2, 0.8);
    if (machine->flaw_count > 0)
        bios_us = machine->flaws[random_below(&machine->random, machine->flaw_count)].from_us;
    bios_us = MAX(bios_us, machine->options.start_us + HOUR_US);
    set_on_nodes(machine, 0, count - 1,
                 change(kernel_us, "kernel", "5.14.0-427.13", "5.14.0-427.22"));
    set_on_nodes(machine, count / 4, count * 3 / 4,
                 change(bios_us, "bios.version", "2.2.4", "2.3.1"));
}

static int compare_times(const void *left, const void *right)
{
    const struct fact *a = left, *b = right;
    return COMPARE(a->time_us, b->time_us);
}

void machine_open(struct machine *machine)
{
    add_first_facts(machine);
    add_decoys(machine);
    for (size_t i = 0; i < machine->flaw_count; i++) {
        const struct flaw *flaw = &machine->flaws[i];
        if (flaw->kind == FLAW_FIRMWARE)
            set_on_nodes(machine, flaw->first, flaw->last,
                         change(flaw->from_us, "mlx5_0.firmware", "28.39.1002", "28.40.1000"));
        if (flaw->kind == FLAW_UPGRADE) {
            struct fact fact =
                change(flaw->from_us, "mpi.version", "Open MPI 4.1.6", "Open MPI 5.0.3");
            fact.stack = "openmpi";
            add_fact(machine, fact);
        }
    }
    array_sort(machine->facts, machine->fact_count, sizeof *machine->facts, compare_times);
}
