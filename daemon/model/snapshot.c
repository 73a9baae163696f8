/* snapshot.c - the fabric at one time, and how it differs from that at another. */
#include "base/map.h"
#include "base/memory.h"
#include "model/subnet.h"
#include <stdlib.h>

const struct subnet_cable *snapshot_cable(const struct snapshot *snapshot,
                                          const struct component *link)
{
    int64_t id = link->kind == COMPONENT_LINK ? snapshot->wiring.cables[link->origin].id : 0;
    return id ? &snapshot->subnet.cables[id - 1] : NULL;
}

const struct subnet_device *snapshot_device(const struct snapshot *snapshot,
                                            const struct component *component)
{
    if (component->kind == COMPONENT_LINK || component->origin == NO_COMPONENT ||
        !snapshot->wiring.devices[component->origin].guid)
        return NULL;
    return &snapshot->subnet.devices[component->origin];
}

struct components fabric_change_nodes(const struct fabric_history *history,
                                      const struct fabric_change *change)
{
    for (int64_t time_us = change->time_us; time_us >= change->time_us - 1; time_us--) {
        const struct fabric *fabric = fabric_at(history, time_us);
        int32_t index = fabric_find(fabric, change->component, change->name);
        if (index != NO_COMPONENT && fabric_component(fabric, index)->nodes.count > 0)
            return fabric_component(fabric, index)->nodes;
    }
    return (struct components){ 0 };
}

const char *fabric_change_fact(const struct fabric_change *change, struct arena *arena)
{
    return arena_printf(arena, "%s.%s", change->name, change->fact);
}

struct difference {
    const struct snapshot *before, *after;
    const struct component **old_links, **links; /* by the cable's index */
    struct map *replaced;                        /* the GUIDs of new devices that were told of */
    int64_t time_us;
    struct arena *arena;
    struct fabric_changes changes;
};

static const struct component **links_of(const struct snapshot *snapshot, size_t cable_count)
{
    const struct component **links = xcalloc(cable_count, sizeof *links);
    for (int32_t i = 0; (size_t)i < fabric_size(snapshot->fabric); i++) {
        const struct component *link = fabric_component(snapshot->fabric, i);
        if (snapshot_cable(snapshot, link))
            links[snapshot->wiring.cables[link->origin].id - 1] = link;
    }
    return links;
}

static void add_change(struct difference *work, const struct component *component, const char *fact,
                       const char *from, const char *to)
{
    struct fabric_change *change =
        arena_push(work->arena, work->changes.items, work->changes.count);
    *change = (struct fabric_change){ .time_us = work->time_us,
                                      .component = component->kind,
                                      .name = component->name,
                                      .fact = fact,
                                      .from = arena_strdup(work->arena, from),
                                      .to = arena_strdup(work->arena, to) };
    if (component->kind != COMPONENT_LINK)
        return;
    const struct cable *cable = &work->after->wiring.cables[component->origin];
    const struct device *devices = work->after->wiring.devices;
    change->cable = cable->id;
    change->node = MAX(devices[cable->ends[0].device].node, devices[cable->ends[1].device].node);
}

/* Where one end stayed and the other is a device never seen before, that device was replaced. */
static void add_succession(struct difference *work, struct succession succession)
{
    const struct component *old = work->old_links[succession.former];
    const struct component *link = work->links[succession.cable];
    if (!old || !link)
        return;
    for (int i = 0; i < 2; i++) {
        const struct component *was = fabric_component(work->before->fabric, old->ends[i]);
        const struct component *is = fabric_component(work->after->fabric, link->ends[i]);
        const struct subnet_device *former = snapshot_device(work->before, was);
        const struct subnet_device *device = snapshot_device(work->after, is);
        if (!former || !device || was->kind != is->kind ||
            (size_t)is->origin < work->before->subnet.device_count ||
            work->after->wiring.devices[was->origin].guid)
            continue;
        bool *is_told = map_slot(work->replaced, &device->seen.guid, sizeof(uint64_t));
        if (!*is_told && !work->after->wiring.devices[is->origin].is_in_switch)
            add_change(work, is->kind == COMPONENT_SWITCH ? is : link, "guid",
                       guid_label(former->seen.guid).text, guid_label(device->seen.guid).text);
        *is_told = true;
        return;
    }
    if (!same(old->name, link->name))
        add_change(work, link, "cable", old->name, link->name);
}

static bool *devices_up(const struct snapshot *snapshot, size_t device_count)
{
    bool *is_up = xcalloc(device_count, sizeof *is_up);
    for (size_t i = 0; i < 2 * snapshot->wiring.cable_count; i++) {
        const struct cable *cable = &snapshot->wiring.cables[i / 2];
        is_up[cable->ends[i % 2].device] |= !cable->down;
    }
    return is_up;
}

static void add_link_changes(struct difference *work, size_t index, bool switches_stayed)
{
    const struct component *link = work->links[index], *old = work->old_links[index];
    const struct subnet_cable *cable = &work->after->subnet.cables[index];
    if (!old) {
        if (link->level > 0 && switches_stayed && !cable->is_successor)
            add_change(work, link, "cable", "none", link->name);
        return;
    }
    const char *was = work->before->wiring.cables[old->origin].rate, *rate = cable->state.rate;
    if (*was && *rate && !same(was, rate))
        add_change(work, link, "rate", was, rate);
    else if (!*was && *rate && !same(rate, cable->state.best))
        add_change(work, link, "rate", cable->state.best, rate);
    else if (!same(was, rate) && link->level > 0 && switches_stayed)
        add_change(work, link, "state", *was ? "up" : "down", *rate ? "up" : "down");
}

static void add_states(struct difference *work)
{
    const struct snapshot *before = work->before, *after = work->after;
    bool *was_up = devices_up(before, after->subnet.device_count);
    bool *is_up = devices_up(after, after->subnet.device_count);
    for (int32_t i = 0; (size_t)i < fabric_size(after->fabric); i++) {
        const struct component *component = fabric_component(after->fabric, i);
        const struct subnet_cable *cable = snapshot_cable(after, component);
        const struct subnet_device *device = snapshot_device(after, component);
        if (cable) {
            int32_t a = cable->ends[0].device, b = cable->ends[1].device;
            add_link_changes(work, (size_t)(cable - after->subnet.cables),
                             was_up[a] && is_up[a] && was_up[b] && is_up[b]);
        } else if (device && component->kind == COMPONENT_SWITCH &&
                   was_up[component->origin] != is_up[component->origin] &&
                   !map_find(work->replaced, &device->seen.guid, sizeof(uint64_t))) {
            bool is_new = (size_t)component->origin >= before->subnet.device_count;
            bool is_back = is_up[component->origin];
            add_change(work, component, "state",
                       is_new    ? "none"
                       : is_back ? "down"
                                 : "up",
                       is_back ? "up" : "down");
        }
    }
    free(was_up);
    free(is_up);
}

struct fabric_changes snapshot_changes(const struct snapshot *before, const struct snapshot *after,
                                       const struct subnet_update *update, int64_t time_us,
                                       struct arena *arena)
{
    if (!before->subnet.cable_count)
        return (struct fabric_changes){ 0 };
    struct difference work = { .before = before,
                               .after = after,
                               .old_links = links_of(before, after->subnet.cable_count),
                               .links = links_of(after, after->subnet.cable_count),
                               .replaced = map_create(sizeof(bool)),
                               .time_us = time_us,
                               .arena = arena };
    for (size_t i = 0; i < update->succession_count; i++)
        add_succession(&work, update->successions[i]);
    add_states(&work);
    free(work.old_links);
    free(work.links);
    map_destroy(work.replaced);
    return work.changes;
}
