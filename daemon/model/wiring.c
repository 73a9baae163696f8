#include "model/wiring.h"
#include "base/map.h"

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

struct wiring wiring_of_topology(const struct topology *topology, const struct cluster *cluster,
                                 struct arena *arena)
{
    struct wiring wiring = { 0 };
    struct map *indexes = map_create(sizeof(int32_t));
    for (size_t i = 0; i < topology->count; i++) {
        const struct topology_switch *entry = &topology->switches[i];
        int32_t index = wiring_add_switch(&wiring, entry->name, arena);
        wiring.devices[index].level = entry->level;
        *(int32_t *)map_slot_name(indexes, entry->name) = index;
    }
    for (size_t i = 0; i < topology->count; i++) {
        const struct topology_switch *entry = &topology->switches[i];
        for (size_t k = 0; k < entry->children.count; k++) {
            const int32_t *child = map_find_name(indexes, entry->children.items[k]);
            if (child)
                join(&wiring, *child, (int32_t)i, arena);
        }
        for (size_t k = 0; k < entry->nodes.count; k++) {
            const struct node *node = cluster_node_named(cluster, entry->nodes.items[k]);
            if (node)
                join(&wiring, wiring_add_adapter(&wiring, node->id, "", arena), (int32_t)i, arena);
        }
    }
    map_destroy(indexes);
    return wiring;
}
