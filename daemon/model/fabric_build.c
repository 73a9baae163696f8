/* fabric_build.c - makes components of a wiring's devices and cables. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "model/fabric_graph.h"
#include <stdlib.h>
#include <string.h>

enum { SET_NAME_LENGTH = 120 };

struct build {
    struct fabric *fabric;
    const struct wiring *wiring;
    struct arena *arena;
    int32_t *component_of; /* by device */
    size_t attachment_count;
};

static int32_t add_component(struct build *build, enum component_kind kind, const char *name)
{
    struct fabric *fabric = build->fabric;
    fabric->components[fabric->count] = (struct component){
        .name = name,
        .kind = kind,
        .parent = NO_COMPONENT,
        .set = NO_COMPONENT,
        .ends = { NO_COMPONENT, NO_COMPONENT },
        .origin = NO_COMPONENT,
    };
    return (int32_t)fabric->count++;
}

/* The list must have grown by this call alone. */
static void list_add(struct components *list, int32_t index, struct arena *arena)
{
    if (list->count && list->items[list->count - 1] == index)
        return;
    int32_t *items = (int32_t *)list->items;
    *arena_push(arena, items, list->count) = index;
    list->items = items;
}

static void add_nodes(struct build *build)
{
    struct fabric *fabric = build->fabric;
    int32_t *indexes = arena_new(build->arena, int32_t, fabric->cluster.count);
    for (size_t i = 0; i < fabric->cluster.count; i++) {
        indexes[i] = add_component(build, COMPONENT_NODE, fabric->cluster.nodes[i].name);
        fabric->components[i].nodes = (struct components){ &indexes[i], 1 };
    }
}

/* An adapter of which only the node is known is no component: the node stands for it. */
static int32_t add_adapter(struct build *build, int32_t index)
{
    const struct device *device = &build->wiring->devices[index];
    int32_t node = fabric_node(build->fabric, device->node);
    if (node != NO_COMPONENT && is_empty(device->rail))
        return node;
    if (node == NO_COMPONENT && is_empty(device->name))
        return NO_COMPONENT;

    struct component *components = build->fabric->components;
    int32_t rail = add_component(build, COMPONENT_RAIL, device->name);
    components[rail].origin = index;
    if (node != NO_COMPONENT) {
        components[rail].name =
            arena_printf(build->arena, "%s/%s", components[node].name, device->rail);
        components[rail].nodes = components[node].nodes;
        list_add(&components[node].members, rail, build->arena);
    }
    return rail;
}

static void add_devices(struct build *build)
{
    struct fabric *fabric = build->fabric;
    for (int32_t i = 0; (size_t)i < fabric->device_count; i++) {
        const struct device *device = &build->wiring->devices[i];
        if (!device->is_switch) {
            build->component_of[i] = add_adapter(build, i);
            continue;
        }
        struct vertex *vertex = fabric->vertices[i] = arena_new(build->arena, struct vertex, 1);
        vertex->level = MIN(device->level, FABRIC_MAX_LEVEL);
        vertex->component = add_component(build, COMPONENT_SWITCH, device->name);
        build->component_of[i] = vertex->component;
        fabric->components[vertex->component].origin = i;
        fabric->components[vertex->component].guid = device->guid;
    }
}

static int32_t add_set(struct build *build, struct components members, int level)
{
    struct component *components = build->fabric->components;
    struct strings names = { 0 };
    for (size_t i = 0; i < members.count; i++)
        strings_add(&names, build->arena, components[members.items[i]].name);
    int32_t set = add_component(build, COMPONENT_SWITCH,
                                hostlist_fold(&names, SET_NAME_LENGTH, build->arena));
    components[set].level = level;
    components[set].members = members;
    for (size_t i = 0; i < members.count; i++)
        components[members.items[i]].set = set;
    return set;
}

static void add_tops(struct build *build, int level)
{
    struct fabric *fabric = build->fabric;
    struct components *members = xcalloc(fabric->device_count, sizeof *members); /* by domain */
    int32_t *tops = xcalloc(fabric->device_count, sizeof *tops);
    for (size_t i = 0; i < fabric->device_count; i++) {
        const struct vertex *vertex = fabric->vertices[i];
        if (vertex && vertex->level == level) {
            fabric->components[vertex->component].level = level;
            list_add(&members[vertex->domains[level]], vertex->component, build->arena);
        }
    }
    for (size_t i = 0; i < fabric->device_count; i++)
        tops[i] = members[i].count > 1 ? add_set(build, members[i], level)
                  : members[i].count   ? members[i].items[0]
                                       : NO_COMPONENT;
    for (size_t i = 0; i < fabric->device_count; i++)
        if (fabric->vertices[i])
            fabric->vertices[i]->tops[level] = tops[fabric->vertices[i]->domains[level]];
    free(members);
    free(tops);
}

static int compare_attachments(const void *left, const void *right)
{
    const struct attachment *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    /* A rail with a name is a better default than one without. */
    if (is_empty(a->rail) != is_empty(b->rail))
        return is_empty(a->rail) ? 1 : -1;
    int order = hostname_compare(a->rail, b->rail);
    return order ? order : COMPARE(a->adapter, b->adapter);
}

static void attach(struct build *build, int32_t adapter, const struct vertex *leaf)
{
    struct fabric *fabric = build->fabric;
    const struct device *device = &build->wiring->devices[adapter];
    int32_t component = build->component_of[adapter], node = fabric_node(fabric, device->node);
    if (component != node)
        fabric->components[component].parent = leaf->component;
    if (node != NO_COMPONENT)
        *arena_push(build->arena, fabric->attachments, build->attachment_count) =
            (struct attachment){ .rail = device->rail,
                                 .node = node,
                                 .component = component == node ? NO_COMPONENT : component,
                                 .adapter = adapter,
                                 .leaf = leaf };
}

static void attach_nodes(struct build *build)
{
    struct fabric *fabric = build->fabric;
    for (size_t i = 0; i < 2 * build->wiring->cable_count; i++) {
        const struct cable_end *ends = build->wiring->cables[i / 2].ends;
        const struct vertex *leaf = fabric->vertices[ends[1 - i % 2].device];
        if (leaf && !fabric->vertices[ends[i % 2].device])
            attach(build, ends[i % 2].device, leaf);
    }
    array_sort(fabric->attachments, build->attachment_count, sizeof *fabric->attachments,
               compare_attachments);

    fabric->first_attachment = arena_new(build->arena, size_t, fabric->cluster.count + 1);
    for (size_t i = 0; i < build->attachment_count; i++) {
        const struct attachment *at = &fabric->attachments[i];
        if (fabric->first_attachment[at->node + 1]++ == 0)
            fabric->components[at->node].parent = at->leaf->component;
        for (int level = at->leaf->level; level <= fabric->levels; level++)
            if (at->leaf->tops[level] != NO_COMPONENT)
                list_add(&fabric->components[at->leaf->tops[level]].nodes, at->node, build->arena);
    }
    for (size_t i = 0; i < fabric->cluster.count; i++)
        fabric->first_attachment[i + 1] += fabric->first_attachment[i];
}

static void find_parents(struct fabric *fabric)
{
    for (size_t i = 0; i < fabric->device_count; i++) {
        const struct vertex *vertex = fabric->vertices[i];
        if (!vertex)
            continue;
        struct component *own = &fabric->components[vertex->component];
        for (int level = fabric->levels; level > vertex->level; level--)
            if (vertex->tops[level] != NO_COMPONENT)
                own->parent = vertex->tops[level];
        if (own->set != NO_COMPONENT) {
            fabric->components[own->set].parent = own->parent;
            own->nodes = fabric->components[own->set].nodes;
        }
    }
}

static bool is_lower(const struct build *build, struct cable_end a, struct cable_end b)
{
    const struct component *x = &build->fabric->components[build->component_of[a.device]];
    const struct component *y = &build->fabric->components[build->component_of[b.device]];
    if (x->level != y->level)
        return x->level < y->level;
    return x == y ? a.port < b.port : hostname_compare(x->name, y->name) < 0;
}

static void add_link(struct build *build, int32_t cable)
{
    struct fabric *fabric = build->fabric;
    const struct cable_end *given = build->wiring->cables[cable].ends;
    for (int i = 0; i < 2; i++)
        if (!given[i].port || build->component_of[given[i].device] == NO_COMPONENT)
            return;
    bool in_order = is_lower(build, given[0], given[1]);
    const struct cable_end ends[2] = { given[!in_order], given[in_order] };
    const struct component *lower = &fabric->components[build->component_of[ends[0].device]];
    const struct component *upper = &fabric->components[build->component_of[ends[1].device]];
    int32_t index = add_component(build, COMPONENT_LINK,
                                  arena_printf(build->arena, "%s:%d--%s:%d", lower->name,
                                               ends[0].port, upper->name, ends[1].port));
    struct component *link = &fabric->components[index];
    link->level = lower->level;
    link->nodes = lower->nodes;
    link->origin = cable;
    link->parent = build->component_of[ends[0].device];
    for (int i = 0; i < 2; i++) {
        link->ends[i] = build->component_of[ends[i].device];
        link->ports[i] = ends[i].port;
        if (fabric->vertices[ends[i].device])
            fabric->vertices[ends[i].device]->hops[ends[i].port] =
                (struct hop){ index, ends[1 - i].device };
    }
}

static void add_links(struct build *build)
{
    struct fabric *fabric = build->fabric;
    for (size_t i = 0; i < 2 * build->wiring->cable_count; i++) {
        struct cable_end end = build->wiring->cables[i / 2].ends[i % 2];
        struct vertex *vertex = fabric->vertices[end.device];
        if (vertex)
            vertex->port_count = MAX(vertex->port_count, end.port + 1);
    }
    for (size_t i = 0; i < fabric->device_count; i++) {
        struct vertex *vertex = fabric->vertices[i];
        if (!vertex)
            continue;
        vertex->hops = arena_new(build->arena, struct hop, (size_t)vertex->port_count);
        for (int port = 0; port < vertex->port_count; port++)
            vertex->hops[port].link = NO_COMPONENT;
    }
    for (size_t i = 0; i < build->wiring->cable_count; i++)
        add_link(build, (int32_t)i);
}

static void take_routes(struct fabric *fabric, const struct device *devices, struct arena *arena)
{
    fabric->forwarding = NULL;
    for (size_t i = 0; i < fabric->device_count; i++) {
        if (!devices[i].routes)
            continue;
        if (!fabric->forwarding)
            fabric->forwarding = arena_new(arena, struct forwarding, fabric->device_count);
        fabric->forwarding[i] = (struct forwarding){ devices[i].routes, devices[i].route_count };
    }
}

const struct fabric *fabric_build(const struct wiring *wiring, const struct cluster *cluster,
                                  struct arena *arena)
{
    /* A set takes two switches or more. */
    size_t most = cluster->count + wiring->cable_count + wiring->device_count * 3 / 2;
    struct fabric *fabric = arena_new(arena, struct fabric, 1);
    *fabric = (struct fabric){
        .cluster = *cluster,
        .components = arena_new(arena, struct component, most),
        .device_count = wiring->device_count,
        .vertices = arena_new(arena, struct vertex *, wiring->device_count),
    };
    struct build build = { .fabric = fabric,
                           .wiring = wiring,
                           .arena = arena,
                           .component_of = xcalloc(wiring->device_count, sizeof(int32_t)) };
    add_nodes(&build);
    add_devices(&build);
    fabric_find_levels(fabric, wiring);
    for (int level = 1; level <= FABRIC_MAX_LEVEL; level++)
        add_tops(&build, level);
    attach_nodes(&build);
    find_parents(fabric);
    add_links(&build);
    take_routes(fabric, wiring->devices, arena);
    free(build.component_of);

    fabric->by_name = arena_new(arena, const struct component *, fabric->count);
    for (size_t i = 0; i < fabric->count; i++)
        fabric->by_name[i] = &fabric->components[i];
    array_sort(fabric->by_name, fabric->count, sizeof *fabric->by_name, fabric_compare_names);
    return fabric;
}

const struct fabric *fabric_reroute(const struct fabric *fabric, const struct device *devices,
                                    struct arena *arena)
{
    struct fabric *copy = arena_copy(arena, fabric, 1, sizeof *fabric);
    take_routes(copy, devices, arena);
    return copy;
}
