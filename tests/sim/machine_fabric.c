/* The simulated cluster's switches, as far as plumbline is told of them.
 *
 * Each leaf has one uplink to each of its pod's four spines, and each spine one to each of the two
 * cores of its plane. A GPU node has both rails on one leaf. */
#include "base/memory.h"
#include "sim/machine_parts.h"

enum { RAILS = 2, PLANE_CORES = 2, FIRST_CORE_PORT = 17 };
static const char RATE[] = "4xHDR";

/* The devices begin with the leaves, then the spines, then the cores. */
struct switch_counts {
    int leaves, pods, pod_leaves;
};

static struct switch_counts count_switches(const struct machine *machine)
{
    int count = machine->options.node_count, rack = machine->options.switch_size;
    return (struct switch_counts){ (count + rack - 1) / rack,
                                   (count + machine->pod_size - 1) / machine->pod_size,
                                   (machine->pod_size + rack - 1) / rack };
}

int machine_uplink_port(const struct machine *machine, int uplink)
{
    return RAILS * machine->options.switch_size + 1 + uplink;
}

static void add_switches(struct machine *machine, const char *prefix, int digits, int count,
                         int level)
{
    for (int i = 0; i < count; i++) {
        const char *name = arena_printf(machine->arena, "%s%0*d", prefix, digits, i + 1);
        int32_t device = wiring_add_switch(&machine->wiring, name, machine->arena);
        machine->wiring.devices[device].level = level;
    }
}

static void join(struct machine *machine, int lower, int lower_port, int upper, int upper_port)
{
    wiring_add_cable(&machine->wiring, (struct cable_end){ lower, lower_port },
                     (struct cable_end){ upper, upper_port }, lower_port ? RATE : "",
                     machine->arena);
}

static void wire_tree(struct machine *machine, struct switch_counts has)
{
    add_switches(machine, "pod", 1, has.leaves > 1 ? has.pods : 0, 2);
    add_switches(machine, "core", 1, has.pods > 1, 3);
    for (int leaf = 0; leaf < has.leaves && has.leaves > 1; leaf++)
        join(machine, leaf, 0, has.leaves + leaf / has.pod_leaves, 0);
    for (int pod = 0; pod < has.pods && has.pods > 1; pod++)
        join(machine, has.leaves + pod, 0, has.leaves + has.pods, 0);
    for (int node = 0; node < machine->options.node_count; node++)
        join(machine, wiring_add_adapter(&machine->wiring, node + 1, "", machine->arena), 0,
             node / machine->options.switch_size, 0);
}

static int node_port(const struct machine *machine, int node, int rail)
{
    return rail * machine->options.switch_size + node % machine->options.switch_size + 1;
}

static void wire_cables(struct machine *machine, struct switch_counts has)
{
    static const char *const rails[RAILS] = { "mlx5_0", "mlx5_1" };
    int spines = UPLINKS * has.pods, cores = has.pods > 1 ? UPLINKS * PLANE_CORES : 0;
    add_switches(machine, "spine", 2, spines, 2);
    add_switches(machine, "core", 1, cores, 3);
    for (int leaf = 0; leaf < has.leaves; leaf++)
        for (int uplink = 0; uplink < UPLINKS; uplink++)
            join(machine, leaf, machine_uplink_port(machine, uplink),
                 has.leaves + leaf / has.pod_leaves * UPLINKS + uplink, leaf % has.pod_leaves + 1);
    for (int spine = 0; spine < spines && cores; spine++)
        for (int core = 0; core < PLANE_CORES; core++)
            join(machine, has.leaves + spine, FIRST_CORE_PORT + core,
                 has.leaves + spines + spine % UPLINKS * PLANE_CORES + core, spine / UPLINKS + 1);
    for (int node = 0; node < machine->options.node_count; node++)
        for (int rail = 0; rail < (node < machine->gpu_from ? 1 : RAILS); rail++)
            join(machine,
                 wiring_add_adapter(&machine->wiring, node + 1, rails[rail], machine->arena), 1,
                 node / machine->options.switch_size, node_port(machine, node, rail));
}

static int port_towards(const struct machine *machine, struct switch_counts has, int at, int node,
                        int rail)
{
    int leaf = node / machine->options.switch_size, pod = leaf / has.pod_leaves;
    if (at < has.leaves)
        return at == leaf ? node_port(machine, node, rail)
                          : machine_uplink_port(machine, machine_uplink_to(node));
    if (at >= has.leaves + UPLINKS * has.pods)
        return pod + 1;
    return (at - has.leaves) / UPLINKS == pod ? leaf % has.pod_leaves + 1
                                              : FIRST_CORE_PORT + node / UPLINKS % PLANE_CORES;
}

static void route(struct machine *machine, struct switch_counts has)
{
    struct wiring *wiring = &machine->wiring;
    for (int32_t at = 0; wiring->devices[at].is_switch; at++) {
        for (int32_t to = 0; to < (int32_t)wiring->device_count; to++) {
            const struct device *device = &wiring->devices[to];
            if (!device->is_switch)
                wiring_set_route(wiring, at, to,
                                 port_towards(machine, has, at, (int)device->node - 1,
                                              same(device->rail, "mlx5_1")),
                                 machine->arena);
        }
    }
}

void machine_wire(struct machine *machine)
{
    enum topology_kind topology = machine->options.topology;
    struct switch_counts has = count_switches(machine);
    if (topology != TOPOLOGY_NONE) {
        add_switches(machine, "leaf", 2, has.leaves, 1);
        (topology == TOPOLOGY_TREE ? wire_tree : wire_cables)(machine, has);
    }
    if (topology == TOPOLOGY_ROUTES)
        route(machine, has);
    machine->fabric = fabric_build(&machine->wiring, &machine->cluster, machine->arena);
}

const char *flaw_component(const struct machine *machine, const struct flaw *flaw)
{
    const struct fabric *fabric = machine->fabric;
    int32_t index = fabric_leaf(fabric, flaw->first, "");
    if (index != NO_COMPONENT && flaw->kind == FLAW_POD)
        index = fabric_component(fabric, index)->parent;
    if (index == NO_COMPONENT)
        return NULL;
    for (size_t i = 0;
         i < fabric_size(fabric) && flaw->kind == FLAW_UPLINK && fabric_has_routes(fabric); i++) {
        const struct component *link = fabric_component(fabric, (int32_t)i);
        if (link->kind == COMPONENT_LINK && link->ends[0] == index &&
            link->ports[0] == machine_uplink_port(machine, flaw->uplink))
            return link->name;
    }
    return fabric_component(fabric, index)->name;
}
