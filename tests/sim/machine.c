/* What the simulated cluster is made of. */
#include "base/memory.h"
#include "sim/machine_parts.h"
#include "support/normal.h"

#include <math.h>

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
        .levels = 2,
        .level_step = 0.4,
        .partners = 3,
        .measure_count = 6,
        .days = 30,
        .start_us = INT64_C(1772323200) * SECOND_US, /* 1 March 2026 */
        .sweep_us = 4 * HOUR_US,
        .weather = { .noise = 0.02,
                     .node_spread = 0.007,
                     .load = 0.015,
                     .wild_share = 0.01,
                     .wild_min = 0.4,
                     .wild_max = 2.3,
                     .congested_share = 0.05,
                     .congestion = 0.3 },
    };
}

struct machine_options machine_busy(uint64_t seed)
{
    struct machine_options options = machine_defaults(seed);
    options.node_count = 1024;
    options.levels = 3;
    options.level_step = 0;
    options.fact_delay = FACTS_AT_VISITS;
    options.sweep_us = 36 * HOUR_US;
    options.busy = true;
    options.weather.noise = 0;
    options.weather.irregular_load = true;
    options.weather.job_spread = 0.008;
    options.weather.disturbed_share = 0.02;
    options.weather.disturbance = 0.3;
    options.weather.failure_share = 0.001;
    return options;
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
            .switch_name = machine->options.topology == TOPOLOGY_NONE
                               ? ""
                               : arena_printf(arena, "leaf%02d", i / switch_size + 1),
            .reason = "",
        };
        machine->offsets[i] =
            machine->options.weather.node_spread * random_normal(&machine->random);
    }
    cluster_index(&machine->cluster, arena);
}

/* A pod is two to eight leaves, so that a small machine has several too. */
static void add_levels(struct machine *machine)
{
    const struct machine_options *options = &machine->options;
    int leaves = options->node_count / options->switch_size;
    machine->pod_size = options->levels > 2 ? MIN(MAX(leaves / 8, 2), 8) * options->switch_size
                                            : options->node_count;
    for (int level = 2; level <= 3; level++) {
        double drawn = 0.15 + 0.15 * machine_fate(machine, level, 0, 7);
        machine->level_costs[level] = machine->level_costs[level - 1] +
                                      log1p(options->level_step > 0 ? options->level_step : drawn);
    }
}

struct machine *machine_create(const struct machine_options *options)
{
    struct arena *arena = arena_create();
    struct machine *machine = arena_new(arena, struct machine, 1);
    *machine = (struct machine){ .options = *options, .arena = arena, .random = { options->seed } };
    add_nodes(machine);
    add_levels(machine);
    machine_wire(machine);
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

int machine_level(const struct machine *machine, int node, int peer)
{
    if (node / machine->options.switch_size == peer / machine->options.switch_size)
        return 1;
    return node / machine->pod_size == peer / machine->pod_size ? 2 : 3;
}

/* As a subnet manager routes a fat tree: by the destination alone. */
int machine_uplink_to(int node)
{
    return node % UPLINKS;
}

double machine_fate(const struct machine *machine, int64_t a, int64_t b, int64_t c)
{
    struct random random = { machine->options.seed };
    const int64_t keys[] = { a, b, c };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        random.state = random_next(&random) ^ (uint64_t)keys[i];
    return random_uniform(&random);
}
