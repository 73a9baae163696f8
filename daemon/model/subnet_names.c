/* subnet_names.c - from GUIDs and descriptions to names, nodes and rails. */
#include "base/map.h"
#include "base/memory.h"
#include "model/subnet.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct label guid_label(uint64_t guid)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "0x%016" PRIx64, guid);
    return label;
}

/* "HOST mlx5_0", "HOST HCA-1" or "HOST". An adapter that nobody named gives its model. */
static bool read_description(const char *description, const char **host, const char **rail,
                             struct arena *arena)
{
    size_t length = strcspn(description, " \t");
    const char *rest = description + length + strspn(description + length, " \t");
    *host = arena_strndup(arena, description, length);
    *rail = arena_strndup(arena, rest, strcspn(rest, " \t"));
    if (!length || starts_with(*host, "localhost") || same(*host, "(none)"))
        return false;
    return is_empty(*rail) || strchr(*rail, '_') || starts_with(*rail, "HCA-");
}

static const struct node *node_of_host(const struct cluster *cluster, const char *host)
{
    char short_name[256];
    snprintf(short_name, sizeof short_name, "%.*s", (int)strcspn(host, "."), host);
    const struct node *node = cluster_node_named(cluster, host);
    return node ? node : cluster_node_named(cluster, short_name);
}

/* Where a dump gives only the port's GUID, the adapter's is the same, or less by the port. */
static const struct guid_owner *owner_of(const struct map *owners, const struct dump_device *seen)
{
    uint64_t guids[] = { seen->card_guid, seen->guid, seen->guid - (uint64_t)seen->port };
    for (size_t i = 0; i < (seen->card_guid ? 1 : COUNT_OF(guids)); i++) {
        const struct guid_owner *owner = map_find(owners, &guids[i], sizeof guids[i]);
        if (owner && guids[i])
            return owner;
    }
    return NULL;
}

/* An adapter loses its description while its node boots, and then stays whose it was. */
static void match_adapter(struct subnet_device *device, const struct cluster *cluster,
                          const struct map *owners, struct arena *arena)
{
    const struct subnet_device was = *device;
    const struct guid_owner *owner = owner_of(owners, &device->seen);
    const char *host, *rail;
    bool is_named = read_description(device->seen.description, &host, &rail, arena);
    if (!is_named && !owner)
        return;
    if (is_named) {
        const struct node *node = node_of_host(cluster, host);
        device->node = node ? node->id : same(host, was.host) ? was.node : 0;
        device->host = host;
    }
    if (owner) {
        device->node = owner->node;
        device->host = "";
        rail = owner->rail;
    }
    device->rail = device->seen.port > 1 && !is_empty(rail)
                       ? arena_printf(arena, "%s:%d", rail, device->seen.port)
                       : rail;
    device->is_dirty |=
        device->node != was.node || !same(device->host, was.host) || !same(device->rail, was.rail);
}

void subnet_match(struct subnet *subnet, const struct cluster *cluster,
                  const struct guid_owner *owners, size_t count, struct arena *arena)
{
    struct map *by_guid = map_create(sizeof *owners);
    for (size_t i = 0; i < count; i++)
        *(struct guid_owner *)map_slot(by_guid, &owners[i].guid, sizeof(uint64_t)) = owners[i];
    for (int32_t i = 0; (size_t)i < subnet->device_count; i++)
        if (!subnet_is_switch(subnet, i))
            match_adapter(&subnet->devices[i], cluster, by_guid, arena);
    map_destroy(by_guid);
}

/* A managed switch says "MF0;NAME:MODEL/U1", and one chip of a director "MF0;NAME:MODEL/L01/U1". */
static const char *switch_name(const char *description, struct arena *arena)
{
    const char *model = strrchr(description, ':');
    const char *part = model ? strchr(model, '/') : NULL;
    if (!starts_with(description, "MF0;") || !part)
        return description;
    const char *name = description + strlen("MF0;");
    size_t part_length = strlen(part) - (ends_with(part, "/U1") ? strlen("/U1") : 0);
    return arena_printf(arena, "%.*s%.*s", (int)(model - name), name, (int)part_length, part);
}

static struct device device_of(const struct subnet_device *known, const struct cluster *cluster,
                               struct arena *arena)
{
    const struct dump_device *seen = &known->seen;
    struct device device = { .guid = seen->guid, .rail = known->rail, .node = known->node };
    device.is_switch = seen->port == 0;
    device.is_in_switch = !device.is_switch && strstr(seen->description, "Aggregation Node");
    device.name = device.is_switch ? switch_name(seen->description, arena) : seen->description;
    if (is_empty(known->host))
        return device;
    /* The node may have become known since the last dump. */
    const struct node *node = device.node ? NULL : node_of_host(cluster, known->host);
    device.node = node ? node->id : device.node;
    device.name = arena_printf(arena, "%s%s%s", known->host, *known->rail ? "/" : "", known->rail);
    return device;
}

/* Only GUIDs are unique. Hosts that were cloned from one image all claim its name, so a claim that
 * is made twice counts for neither. An adapter that is away gives way to one that is there. */
static void settle_names(struct wiring *wiring, const struct subnet *subnet, const bool *is_up,
                         struct arena *arena)
{
    struct uses {
        int all, up;
    };
    struct map *names = map_create(sizeof(struct uses));
    for (size_t i = 0; i < wiring->device_count; i++) {
        struct uses *uses = map_slot_name(names, wiring->devices[i].name);
        uses->all++;
        uses->up += is_up[i];
    }
    for (size_t i = 0; i < wiring->device_count; i++) {
        struct device *device = &wiring->devices[i];
        const struct uses *uses = map_find_name(names, device->name);
        bool is_own = uses->all == 1 || (!device->is_switch && is_up[i] && uses->up == 1);
        if (!device->guid || (is_own && !is_empty(device->name)))
            continue;
        device->name = arena_strdup(arena, guid_label(device->guid).text);
        if (!is_empty(subnet->devices[i].host) && !is_empty(device->rail))
            device->node = 0;
    }
    map_destroy(names);
}

struct wiring subnet_wiring(const struct subnet *subnet, const struct cluster *cluster,
                            int64_t time_us, bool foresee, struct arena *arena)
{
    struct wiring wiring = { 0 };
    for (size_t i = 0; i < subnet->device_count; i++)
        wiring_add_adapter(&wiring, 0, "", arena);
    if (!wiring.devices)
        return wiring;
    bool *is_up = xcalloc(subnet->device_count, sizeof *is_up);
    for (size_t i = 0; i < subnet->cable_count; i++) {
        const struct subnet_cable *cable = &subnet->cables[i];
        if ((cable->until_us && cable->until_us <= time_us) ||
            (cable->since_us > time_us && (cable->is_successor || !foresee)))
            continue;
        bool down = cable->state.since_us && is_empty(cable->state.rate);
        *arena_push(arena, wiring.cables, wiring.cable_count) =
            (struct cable){ .ends = { cable->ends[0], cable->ends[1] },
                            .rate = cable->state.since_us ? cable->state.rate : "",
                            .down = down,
                            .id = (int64_t)i + 1 };
        for (int end = 0; end < 2; end++) {
            int32_t device = cable->ends[end].device;
            is_up[device] |= !down;
            if (!wiring.devices[device].guid)
                wiring.devices[device] = device_of(&subnet->devices[device], cluster, arena);
        }
    }
    settle_names(&wiring, subnet, is_up, arena);
    free(is_up);
    return wiring;
}
