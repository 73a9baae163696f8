#include "model/wiring.h"
#include "base/map.h"
#include "base/memory.h"
#include <stdlib.h>

int32_t wiring_add_switch(struct wiring *wiring, const char *name, struct arena *arena)
{
    *arena_push(arena, wiring->devices, wiring->device_count) =
        (struct device){ .name = name, .is_switch = true, .rail = "" };
    return (int32_t)wiring->device_count - 1;
}

int32_t wiring_add_adapter(struct wiring *wiring, int64_t node, const char *rail,
                           struct arena *arena)
{
    *arena_push(arena, wiring->devices, wiring->device_count) =
        (struct device){ .name = "", .node = node, .rail = rail };
    return (int32_t)wiring->device_count - 1;
}

void wiring_add_cable(struct wiring *wiring, struct cable_end a, struct cable_end b,
                      const char *rate, struct arena *arena)
{
    *arena_push(arena, wiring->cables, wiring->cable_count) =
        (struct cable){ .ends = { a, b }, .rate = rate };
}

void wiring_set_route(struct wiring *wiring, int32_t at_switch, int32_t to_adapter, int port,
                      struct arena *arena)
{
    struct device *device = &wiring->devices[at_switch];
    if (!device->routes) {
        device->route_count = wiring->device_count;
        device->routes = arena_new(arena, uint8_t, device->route_count);
    }
    if ((size_t)to_adapter < device->route_count)
        device->routes[to_adapter] = (uint8_t)port;
}

static void join(struct wiring *wiring, int32_t lower, int32_t upper, struct arena *arena)
{
    wiring_add_cable(wiring, (struct cable_end){ lower, 0 }, (struct cable_end){ upper, 0 }, "",
                     arena);
}

struct graft {
    struct wiring *wiring;
    const struct cluster *cluster;
    struct arena *arena;
    bool *is_placed;      /* by node */
    struct map *switches; /* all of the wiring's, by name */
    struct map *added;    /* those that came from the topology */
};

static int32_t switch_for(struct graft *graft, const struct topology_switch *entry)
{
    const int32_t *known = map_find_name(graft->switches, entry->name);
    if (known)
        return *known;
    int32_t index = wiring_add_switch(graft->wiring, entry->name, graft->arena);
    graft->wiring->devices[index].level = entry->level;
    *(int32_t *)map_slot_name(graft->switches, entry->name) = index;
    *(int32_t *)map_slot_name(graft->added, entry->name) = index;
    return index;
}

static void graft_switch(struct graft *graft, const struct topology_switch *entry)
{
    for (size_t i = 0; i < entry->nodes.count; i++) {
        const struct node *node = cluster_node_named(graft->cluster, entry->nodes.items[i]);
        if (!node || graft->is_placed[node - graft->cluster->nodes])
            continue;
        int32_t leaf = switch_for(graft, entry);
        join(graft->wiring, wiring_add_adapter(graft->wiring, node->id, "", graft->arena), leaf,
             graft->arena);
    }
    for (size_t i = 0; i < entry->children.count; i++) {
        const int32_t *child = map_find_name(graft->added, entry->children.items[i]);
        if (child)
            join(graft->wiring, *child, switch_for(graft, entry), graft->arena);
    }
}

void wiring_add_topology(struct wiring *wiring, const struct topology *topology,
                         const struct cluster *cluster, struct arena *arena)
{
    struct graft graft = { .wiring = wiring,
                           .cluster = cluster,
                           .arena = arena,
                           .is_placed = xcalloc(cluster->count, sizeof(bool)),
                           .switches = map_create(sizeof(int32_t)),
                           .added = map_create(sizeof(int32_t)) };
    for (size_t i = 0; i < wiring->device_count; i++) {
        const struct node *node = cluster_node(cluster, wiring->devices[i].node);
        if (node)
            graft.is_placed[node - cluster->nodes] = true;
        if (wiring->devices[i].is_switch)
            *(int32_t *)map_slot_name(graft.switches, wiring->devices[i].name) = (int32_t)i;
    }
    for (int level = 1; level <= TOPOLOGY_MAX_DEPTH; level++)
        for (size_t i = 0; i < topology->count; i++)
            if (MAX(topology->switches[i].level, 1) == level)
                graft_switch(&graft, &topology->switches[i]);
    free(graft.is_placed);
    map_destroy(graft.switches);
    map_destroy(graft.added);
}

struct wiring wiring_of_topology(const struct topology *topology, const struct cluster *cluster,
                                 struct arena *arena)
{
    struct wiring wiring = { 0 };
    wiring_add_topology(&wiring, topology, cluster, arena);
    return wiring;
}

struct topology topology_of_cluster(const struct cluster *cluster, struct arena *arena)
{
    struct topology topology = { 0 };
    struct map *counts = map_create(sizeof(size_t)); /* a switch's index, plus one */
    for (size_t k = 0; k < cluster->count; k++) {
        const struct node *node = &cluster->nodes[k];
        if (is_empty(node->switch_name))
            continue;
        size_t *count = map_slot_name(counts, node->switch_name);
        if (!*count) {
            *arena_push(arena, topology.switches, topology.count) =
                (struct topology_switch){ .name = node->switch_name, .level = 1 };
            *count = topology.count;
        }
        strings_add(&topology.switches[*count - 1].nodes, arena, node->name);
    }
    map_destroy(counts);
    return topology;
}
