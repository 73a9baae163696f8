/* subnet_ports.c - takes in what switches say of their ports: error counters and routes. */
#include "base/map.h"
#include "base/memory.h"
#include "model/subnet.h"
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_KEY_SIZE offsetof(struct port_count, value)

struct port_key {
    uint64_t guid, port;
};

static struct port_counts counts_of(const struct subnet *subnet, const struct dump *dump,
                                    struct arena *arena)
{
    struct map *ports = map_create(sizeof(struct port_count));
    for (size_t i = 0; i < subnet->cable_count; i++)
        for (int end = 0; end < 2 && !subnet->cables[i].until_us; end++) {
            struct cable_end at = subnet->cables[i].ends[end];
            struct port_key key = { subnet->devices[at.device].seen.guid, (uint64_t)at.port };
            *(struct port_count *)map_slot(ports, &key, sizeof key) =
                (struct port_count){ .cable = (int64_t)i + 1, .end = end };
        }
    struct port_counts counts = { 0 };
    for (size_t i = 0; i < dump->count_count; i++) {
        const struct dump_count *seen = &dump->counts[i];
        struct port_key key = { seen->guid, (uint64_t)seen->port };
        const struct port_count *port = map_find(ports, &key, sizeof key);
        if (port)
            *arena_push(arena, counts.items, counts.count) =
                (struct port_count){ port->cable, seen->counter, port->end, seen->value };
    }
    map_destroy(ports);
    return counts;
}

/* A link makes errors as it goes down and trains again, and a switch that restarts takes all its
 * links down. */
static void drop_restarts(const struct subnet *subnet, struct link_errors *errors)
{
    bool *went_down = xcalloc(subnet->cable_count, sizeof *went_down);
    int *links = xcalloc(subnet->device_count, sizeof *links);
    int *downed = xcalloc(subnet->device_count, sizeof *downed);
    for (size_t i = 0; i < errors->count; i++)
        went_down[errors->items[i].cable - 1] |= errors->items[i].counter == COUNTER_LINK_DOWNED;
    for (size_t i = 0; i < subnet->cable_count; i++)
        for (int end = 0; end < 2 && !subnet->cables[i].until_us; end++) {
            links[subnet->cables[i].ends[end].device]++;
            downed[subnet->cables[i].ends[end].device] += went_down[i];
        }
    size_t kept = 0;
    for (size_t i = 0; i < errors->count; i++) {
        const struct link_error *error = &errors->items[i];
        const struct subnet_cable *cable = &subnet->cables[error->cable - 1];
        bool is_explained = error->counter != COUNTER_LINK_DOWNED &&
                            (went_down[error->cable - 1] || is_empty(cable->state.rate) ||
                             (cable->state.before_us && cable->state.since_us > error->before_us));
        for (int end = 0; end < 2; end++) {
            int32_t device = cable->ends[end].device;
            is_explained |= downed[device] > 1 && 2 * downed[device] > links[device];
        }
        if (!is_explained)
            errors->items[kept++] = *error;
    }
    errors->count = kept;
    free(went_down);
    free(links);
    free(downed);
}

struct link_errors subnet_take_errors(struct subnet *subnet, const struct dump *dump,
                                      struct port_counts *counts, struct arena *arena)
{
    int64_t before_us = subnet->seen_us[DUMP_ERRORS];
    subnet->seen_us[DUMP_ERRORS] = dump->time_us;
    subnet->dumps[DUMP_ERRORS]++;

    struct map *before = map_create(sizeof(int64_t));
    for (size_t i = 0; i < counts->count; i++)
        *(int64_t *)map_slot(before, &counts->items[i], COUNT_KEY_SIZE) = counts->items[i].value;
    struct port_counts now = counts_of(subnet, dump, arena);
    struct link_errors errors = { 0 };
    for (size_t i = 0; i < now.count; i++) {
        const struct port_count *count = &now.items[i];
        int64_t *former = map_slot(before, count, COUNT_KEY_SIZE);
        /* A counter that fell was cleared, and has risen from zero since. */
        int64_t rise = count->value >= *former ? count->value - *former : count->value;
        bool has_baseline = before_us && subnet->cables[count->cable - 1].since_us <=
                                             MAX(before_us, subnet->cables[0].since_us);
        if (rise && has_baseline && *former >= 0)
            *arena_push(arena, errors.items, errors.count) = (struct link_error){
                .time_us = dump->time_us,
                .before_us = before_us,
                .dump = subnet->dumps[DUMP_ERRORS],
                .cable = count->cable,
                .end = (int)count->end,
                .counter = (enum port_counter)count->counter,
                .rise = rise,
            };
        *former = -1;
    }
    /* A port that could not be asked has not been cleared. */
    for (size_t i = 0; i < counts->count; i++) {
        const struct subnet_cable *cable = &subnet->cables[counts->items[i].cable - 1];
        if (!cable->until_us && is_empty(cable->state.rate) &&
            *(int64_t *)map_slot(before, &counts->items[i], COUNT_KEY_SIZE) >= 0)
            *arena_push(arena, now.items, now.count) = counts->items[i];
    }
    map_destroy(before);
    *counts = now;
    drop_restarts(subnet, &errors);
    return errors;
}

/* By device, the lowest LID that leads to it: that is the one which MPI uses. */
static int *lids_of(const struct subnet *subnet, const struct dump *dump, const struct map *indexes)
{
    int *lids = xcalloc(subnet->device_count, sizeof *lids);
    bool has_guids = false;
    for (int lid = LID_COUNT - 1; lid > 0; lid--) {
        const int32_t *device = map_find(indexes, &dump->guids[lid], sizeof(uint64_t));
        has_guids |= dump->guids[lid] != 0;
        if (device)
            lids[*device] = lid;
    }
    for (size_t i = 0; i < subnet->cable_count && !has_guids; i++)
        for (int end = 0; end < 2; end++) {
            const struct subnet_cable *cable = &subnet->cables[i];
            if (!cable->until_us && !is_empty(cable->state.rate))
                lids[cable->ends[end].device] = subnet->devices[cable->ends[end].device].seen.lid;
        }
    return lids;
}

struct components subnet_take_routes(const struct subnet *subnet, const struct dump *dump,
                                     struct wiring *wiring, struct arena *arena)
{
    size_t count = subnet->device_count, changed_count = 0;
    struct map *indexes = map_create(sizeof(int32_t));
    for (size_t i = 0; i < count; i++)
        *(int32_t *)map_slot(indexes, &subnet->devices[i].seen.guid, sizeof(uint64_t)) = (int32_t)i;
    int *lids = lids_of(subnet, dump, indexes);
    int32_t *changed = NULL;
    uint8_t *routes = xcalloc(count, 1);
    for (size_t k = 0; k < dump->table_count; k++) {
        const struct dump_table *table = &dump->tables[k];
        const int32_t *index = map_find(indexes, &table->guid, sizeof table->guid);
        if (!index)
            continue;
        struct device *device = &wiring->devices[*index];
        bool differs = false;
        for (size_t i = 0; i < count; i++) {
            uint8_t former = i < device->route_count ? device->routes[i] : 0;
            bool is_listed = !subnet_is_switch(subnet, (int32_t)i) && lids[i] > 0 &&
                             (size_t)lids[i] < table->count && table->ports[lids[i]];
            routes[i] = is_listed ? table->ports[lids[i]] : former;
            differs |= routes[i] != former;
        }
        if (!differs)
            continue;
        device->routes = arena_copy(arena, routes, count, 1);
        device->route_count = count;
        *arena_push(arena, changed, changed_count) = *index;
    }
    free(routes);
    free(lids);
    map_destroy(indexes);
    return (struct components){ changed, changed_count };
}
