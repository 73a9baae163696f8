/* subnet_cables.c - compares a dump of cables with what was known. */
#include "base/map.h"
#include "base/memory.h"
#include "base/sets.h"
#include "model/subnet.h"
#include <stdlib.h>

struct cable_review {
    struct subnet *subnet;
    const struct dump *dump;
    struct arena *arena;
    struct subnet_update update;
    size_t old_cables;
    int32_t *device_of; /* by the dump's index */
    bool *is_present;   /* by device */
    bool *is_seen;      /* by old cable */
    struct map *owners; /* from a cable's end to its index */
};

static void take_devices(struct cable_review *work)
{
    struct subnet *subnet = work->subnet;
    struct map *known = map_create(sizeof(int32_t)); /* an index, plus one */
    for (size_t i = 0; i < subnet->device_count; i++)
        *(int32_t *)map_slot(known, &subnet->devices[i].seen.guid, sizeof(uint64_t)) =
            (int32_t)i + 1;
    for (size_t i = 0; i < work->dump->device_count; i++) {
        struct dump_device seen = work->dump->devices[i];
        int32_t *id = map_slot(known, &seen.guid, sizeof seen.guid);
        if (!*id) {
            *arena_push(work->arena, subnet->devices, subnet->device_count) =
                (struct subnet_device){ .seen = seen, .host = "", .rail = "", .is_dirty = true };
            *id = (int32_t)subnet->device_count;
        }
        struct subnet_device *device = &subnet->devices[*id - 1];
        seen.port = device->seen.port;
        seen.card_guid = seen.card_guid ? seen.card_guid : device->seen.card_guid;
        device->is_dirty |= seen.lid != device->seen.lid ||
                            seen.card_guid != device->seen.card_guid ||
                            !same(seen.description, device->seen.description);
        device->seen = seen;
        work->device_of[i] = *id - 1;
        work->is_present[*id - 1] = true;
    }
    map_destroy(known);
}

static void set_rate(const struct cable_review *work, struct subnet_cable *cable, const char *rate)
{
    if (same(rate, cable->state.rate))
        return;
    const char *best = cable->state.best;
    cable->state = (struct link_state){
        .rate = rate,
        .best = is_empty(best) || rate_is_below(best, rate) ? rate : best,
        .since_us = work->dump->time_us,
        .before_us = work->subnet->seen_us[DUMP_CABLES],
    };
    cable->is_dirty = true;
}

static uint64_t devices_joined(const struct subnet_cable *cable)
{
    int32_t a = cable->ends[0].device, b = cable->ends[1].device;
    return (uint64_t)MIN(a, b) << 32 | (uint64_t)MAX(a, b);
}

static void retire(struct cable_review *work, size_t former, size_t successor)
{
    struct subnet_cable *cables = work->subnet->cables;
    struct link_state *state = &cables[successor].state;
    cables[successor].is_successor = true;
    /* A fault is not mended by moving it. A new device may well be slower, but not on one lane. */
    if (rate_is_below(state->best, cables[former].state.best) &&
        (devices_joined(&cables[former]) == devices_joined(&cables[successor]) ||
         starts_with(state->rate, "1x")))
        state->best = cables[former].state.best;
    if (cables[former].until_us)
        return;
    cables[former].until_us = work->dump->time_us;
    cables[former].is_dirty = true;
    *arena_push(work->arena, work->update.successions, work->update.succession_count) =
        (struct succession){ former, successor };
}

static void take_cable(struct cable_review *work, const struct cable *seen)
{
    struct subnet *subnet = work->subnet;
    struct cable_end ends[2];
    const size_t *owners[2];
    for (int i = 0; i < 2; i++) {
        ends[i] = (struct cable_end){ work->device_of[seen->ends[i].device], seen->ends[i].port };
        owners[i] = map_find(work->owners, &ends[i], sizeof ends[i]);
    }
    if (owners[0] && owners[1] && *owners[0] == *owners[1]) {
        work->is_seen[*owners[0]] = true;
        set_rate(work, &subnet->cables[*owners[0]], seen->rate);
        return;
    }
    struct subnet_cable *cable = arena_push(work->arena, subnet->cables, subnet->cable_count);
    *cable = (struct subnet_cable){ .ends = { ends[0], ends[1] },
                                    .since_us = work->dump->time_us,
                                    .was_down = true };
    set_rate(work, cable, seen->rate);
    for (int i = 0; i < 2; i++)
        if (owners[i])
            retire(work, *owners[i], subnet->cable_count - 1);
}

/* A new cable between two switches also takes over from a missing one on other ports. */
static void retire_moved(struct cable_review *work)
{
    struct subnet *subnet = work->subnet;
    for (size_t old = 0; old < work->old_cables && !work->dump->is_partial; old++) {
        const struct subnet_cable *missing = &subnet->cables[old];
        if (work->is_seen[old] || !work->is_present[missing->ends[0].device] ||
            !work->is_present[missing->ends[1].device])
            continue;
        for (size_t i = work->old_cables; i < subnet->cable_count && !missing->until_us; i++)
            if (!subnet->cables[i].is_successor &&
                devices_joined(&subnet->cables[i]) == devices_joined(missing))
                retire(work, old, i);
    }
}

/* A switch that is away while its neighbours' ports lead to a new one has been replaced, whether or
 * not every cable was plugged in again. */
static void retire_replaced_switches(struct cable_review *work, size_t old_devices)
{
    struct subnet *subnet = work->subnet;
    bool *is_replaced = xcalloc(subnet->device_count, sizeof *is_replaced);
    for (size_t i = 0; i < work->update.succession_count; i++) {
        const struct cable_end *old = subnet->cables[work->update.successions[i].former].ends;
        const struct cable_end *next = subnet->cables[work->update.successions[i].cable].ends;
        for (int k = 0; k < 4; k++)
            is_replaced[old[k / 2].device] |= !work->is_present[old[k / 2].device] &&
                                              (size_t)next[k % 2].device >= old_devices &&
                                              subnet_is_switch(subnet, next[k % 2].device);
    }
    for (size_t i = 0; i < work->old_cables; i++) {
        struct subnet_cable *cable = &subnet->cables[i];
        if (!cable->until_us &&
            (is_replaced[cable->ends[0].device] || is_replaced[cable->ends[1].device])) {
            cable->until_us = work->dump->time_us;
            cable->is_dirty = true;
        }
    }
    free(is_replaced);
}

static void take_down_missing(struct cable_review *work)
{
    struct subnet *subnet = work->subnet;
    int32_t *parts = sets_create(subnet->device_count);
    bool *is_covered = xcalloc(subnet->device_count, sizeof *is_covered);
    bool *was_up = xcalloc(subnet->device_count, sizeof *was_up);
    for (size_t i = 0; i < subnet->cable_count; i++)
        if (!subnet->cables[i].until_us)
            sets_join(parts, subnet->cables[i].ends[0].device, subnet->cables[i].ends[1].device);
    for (int32_t i = 0; (size_t)i < subnet->device_count; i++)
        is_covered[sets_find(parts, i)] |= work->is_present[i];

    for (size_t i = 0; i < work->old_cables; i++) {
        struct subnet_cable *cable = &subnet->cables[i];
        if (cable->until_us || !is_covered[sets_find(parts, cable->ends[0].device)])
            continue;
        if (!cable->was_down)
            was_up[cable->ends[0].device] = was_up[cable->ends[1].device] = true;
        if (!work->is_seen[i])
            set_rate(work, cable, "");
    }
    for (int32_t i = 0; (size_t)i < subnet->device_count; i++)
        if (was_up[i] && subnet_is_switch(subnet, i)) {
            work->update.switches_up++;
            work->update.switches_lost += !work->is_present[i];
        }
    free(parts);
    free(is_covered);
    free(was_up);
}

struct subnet_update subnet_take_cables(struct subnet *subnet, const struct dump *dump,
                                        struct arena *arena)
{
    size_t old_devices = subnet->device_count;
    struct cable_review work = {
        .subnet = subnet,
        .dump = dump,
        .arena = arena,
        .old_cables = subnet->cable_count,
        .device_of = xcalloc(dump->device_count, sizeof(int32_t)),
        .is_present = xcalloc(old_devices + dump->device_count, sizeof(bool)),
        .is_seen = xcalloc(subnet->cable_count, sizeof(bool)),
        .owners = map_create(sizeof(size_t)),
    };
    for (size_t i = 0; i < subnet->cable_count; i++) {
        struct subnet_cable *cable = &subnet->cables[i];
        cable->was_down = is_empty(cable->state.rate);
        for (int end = 0; end < 2 && !cable->until_us; end++)
            *(size_t *)map_slot(work.owners, &cable->ends[end], sizeof cable->ends[end]) = i;
    }
    take_devices(&work);
    for (size_t i = 0; i < dump->cable_count; i++)
        take_cable(&work, &dump->cables[i]);
    retire_moved(&work);
    if (!dump->is_partial) {
        retire_replaced_switches(&work, old_devices);
        take_down_missing(&work);
    }
    subnet->seen_us[DUMP_CABLES] = dump->time_us;
    subnet->dumps[DUMP_CABLES]++;
    free(work.device_of);
    free(work.is_present);
    free(work.is_seen);
    map_destroy(work.owners);
    return work.update;
}
