/* What changes on the simulated cluster, and when plumbline learns of it. */
#include "base/memory.h"
#include "sim/machine_parts.h"

#define HEALTH_CHECK_US (5 * MINUTE_US)

static void add_fact(struct machine *machine, struct fact fact)
{
    fact.check = fact.variant = "";
    *arena_push(machine->arena, machine->coming.items, machine->coming.count) = fact;
}

/* Each node gets it at its own moment within `spread_us`. */
static void set_on_nodes(struct machine *machine, int first, int last, struct fact fact,
                         int64_t spread_us)
{
    int64_t from_us = fact.time_us;
    fact.stack = "";
    for (int i = first; i <= last; i++) {
        double share = machine_fate(machine, from_us, i, 8);
        fact.time_us = from_us + (int64_t)(share * (double)spread_us) / SECOND_US * SECOND_US;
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
        set_on_nodes(machine, 0, gpus - 1, change(start_us, facts[i][0], NULL, facts[i][1]), 0);
        set_on_nodes(machine, gpus, last, change(start_us, facts[i][0], NULL, facts[i][2]), 0);
    }
    struct fact version = change(start_us, "mpi.version", NULL, "Open MPI 4.1.6");
    version.stack = "openmpi";
    add_fact(machine, version);
}

/* Harmless changes. The BIOS comes at the very time of a fault, if there is one. */
static void add_decoys(struct machine *machine)
{
    int count = machine->options.node_count;
    int64_t spread_us = machine->options.busy ? 2 * DAY_US : 0;
    int64_t kernel_us = machine_pick_time(machine, 0.2, 0.8),
            bios_us = machine_pick_time(machine, 0.2, 0.8);
    if (machine->flaw_count > 0)
        bios_us = machine->flaws[random_below(&machine->random, machine->flaw_count)].from_us;
    bios_us = MAX(bios_us, machine->options.start_us + HOUR_US);
    set_on_nodes(machine, 0, count - 1,
                 change(kernel_us, "kernel", "5.14.0-427.13", "5.14.0-427.22"), spread_us);
    set_on_nodes(machine, count / 4, count * 3 / 4,
                 change(bios_us, "bios.version", "2.2.4", "2.3.1"), spread_us);
}

/* Harmless marks: one for the whole cluster, and one for a rack just before a node in it fails. */
static void add_marks(struct machine *machine)
{
    struct mark *marks = machine->marks;
    marks[0] = (struct mark){
        1, machine_pick_time(machine, 0.2, 0.8), "Upgraded the file system", "root", { 0 }, NULL
    };
    machine->mark_count = 1;
    int rack = machine->options.switch_size;
    for (const struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count;
         flaw++) {
        if (flaw->kind != FLAW_SLIGHT || machine->mark_count > 1 ||
            machine->options.node_count < rack)
            continue;
        marks[1] = (struct mark){
            2, flaw->from_us - HOUR_US, "Replaced a power strip", "root", { 0 }, NULL
        };
        int first = flaw->first / rack * rack;
        for (int i = first; i < MIN(first + rack, machine->options.node_count); i++)
            strings_add(&marks[1].nodes, machine->arena, machine->cluster.nodes[i].name);
        machine->mark_count = 2;
    }
}

static void add_cause(struct machine *machine, const struct flaw *flaw)
{
    static const char *const values[FLAW_KINDS][2] = {
        [FLAW_GROSS] = { "iommu=pt", "iommu=on" },
        [FLAW_FIRMWARE] = { "28.39.1002", "28.40.1000" },
        [FLAW_UPGRADE] = { "Open MPI 4.1.6", "Open MPI 5.0.3" },
        [FLAW_FASTER] = { "powersave", "performance" },
    };
    const char *from = values[flaw->kind][0], *to = values[flaw->kind][1];
    if (flaw->kind == FLAW_UPGRADE) {
        struct fact fact = change(flaw->from_us, flaw->cause, from, to);
        fact.stack = "openmpi";
        add_fact(machine, fact);
        return;
    }
    if (flaw->kind != FLAW_FIRMWARE)
        set_on_nodes(machine, 0, machine->options.node_count - 1,
                     change(machine->options.start_us, flaw->cause, NULL, from), 0);
    for (int i = flaw->first; i <= flaw->last; i++)
        if (flaw_reaches(flaw, i) != INT64_MAX)
            set_on_nodes(machine, i, i, change(flaw_reaches(flaw, i), flaw->cause, from, to), 0);
}

static int compare_times(const void *left, const void *right)
{
    const struct fact *a = left, *b = right;
    return COMPARE(a->time_us, b->time_us);
}

/* Moves the nodes' facts to where a visit will find them. */
static void hide_facts(struct machine *machine)
{
    struct facts *coming = &machine->coming;
    size_t kept = 0;
    for (size_t i = 0; i < coming->count; i++) {
        const struct node *node = cluster_node_named(&machine->cluster, coming->items[i].node);
        struct facts *unseen = node ? &machine->unseen[node->id - 1] : NULL;
        if (unseen)
            *arena_push(machine->arena, unseen->items, unseen->count) = coming->items[i];
        else
            coming->items[kept++] = coming->items[i];
    }
    coming->count = kept;
}

void machine_open(struct machine *machine)
{
    struct facts *coming = &machine->coming;
    add_first_facts(machine);
    add_decoys(machine);
    if (machine->options.busy)
        add_marks(machine);
    for (size_t i = 0; i < machine->flaw_count; i++)
        if (machine->flaws[i].cause)
            add_cause(machine, &machine->flaws[i]);
    for (size_t i = 0; i < coming->count && machine->options.fact_delay == FACTS_BY_INBOX; i++)
        coming->items[i].time_us += HEALTH_CHECK_US - coming->items[i].time_us % HEALTH_CHECK_US;
    array_sort(coming->items, coming->count, sizeof *coming->items, compare_times);
    machine->unseen = arena_new(machine->arena, struct facts, machine->cluster.count);
    if (machine->options.fact_delay == FACTS_AT_VISITS)
        hide_facts(machine);
}

static struct fact *learn_next(struct machine *machine, struct facts *waiting, int64_t until_us)
{
    if (!waiting->count || waiting->items->time_us > until_us)
        return NULL;
    struct fact *fact = arena_push(machine->arena, machine->facts.items, machine->facts.count);
    *fact = *waiting->items++;
    waiting->count--;
    return fact;
}

void machine_learn(struct machine *machine, int64_t until_us)
{
    while (learn_next(machine, &machine->coming, until_us))
        continue;
}

void machine_visit(struct machine *machine, int node, int64_t time_us)
{
    size_t first = machine->facts.count;
    for (struct fact *fact; (fact = learn_next(machine, &machine->unseen[node], time_us));) {
        fact->time_us = time_us;
        /* A value that came and went between two visits is never seen. */
        for (struct fact *earlier = &machine->facts.items[first]; earlier < fact; earlier++) {
            if (same(earlier->name, fact->name)) {
                earlier->value = fact->value;
                machine->facts.count--;
            }
        }
    }
}
