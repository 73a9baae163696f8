#include "query/fabric.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "store/subnet.h"
#include <stdlib.h>
#include <string.h>

#define ERRORS_SHOWN_US (7 * DAY_US)

/* Before any node is known, the hosts that adapters name are all there is to go by. */
static bool adopt_hosts(struct fabric_view *view, struct arena *arena)
{
    const struct snapshot *snapshot = &view->snapshot;
    struct cluster *cluster = &view->cluster;
    for (size_t i = 0; i < snapshot->wiring.device_count; i++)
        if (snapshot->wiring.devices[i].guid && snapshot->wiring.devices[i].node)
            return false;
    size_t known = cluster->count;
    struct node *nodes = arena_new(arena, struct node, known + snapshot->subnet.device_count);
    for (size_t i = 0; i < known; i++)
        nodes[i] = cluster->nodes[i];
    struct map *hosts = map_create(sizeof(bool));
    size_t count = known;
    for (size_t i = 0; i < snapshot->subnet.device_count; i++) {
        const char *host = snapshot->subnet.devices[i].host;
        bool *is_adopted = map_slot_name(hosts, host);
        if (*host && !*is_adopted && !cluster_node_named(cluster, host)) {
            nodes[count] = (struct node){ .id = count ? nodes[count - 1].id + 1 : 1,
                                          .name = host,
                                          .group = DEFAULT_NAME };
            count++;
        }
        *is_adopted = true;
    }
    map_destroy(hosts);
    *cluster = (struct cluster){ .nodes = nodes, .count = count };
    cluster_index(cluster, arena);
    return count > known;
}

static int read_view(struct survey *survey, int64_t time_us, enum fabric_question question,
                     struct fabric_view *view, struct pl_error *err)
{
    if (survey_cluster(survey, err) < 0)
        return -1;
    *view = (struct fabric_view){ .question = question,
                                  .time_us = time_us ? time_us : survey->now_us,
                                  .cluster = survey->cluster,
                                  .component = NO_COMPONENT };
    if (store_snapshot_at(survey->store, survey->config, &view->cluster, time_us, survey->arena,
                          &view->snapshot, err) < 0 ||
        (adopt_hosts(view, survey->arena) &&
         store_snapshot_at(survey->store, survey->config, &view->cluster, time_us, survey->arena,
                           &view->snapshot, err) < 0))
        return -1;
    return store_defects(survey->store, 0, time_us, survey->arena, &view->defects, err);
}

int fabric_summarise(struct survey *survey, int64_t time_us, struct fabric_view *view,
                     struct pl_error *err)
{
    struct port_counts counts = { 0 };
    if (read_view(survey, time_us, FABRIC_SUMMARY, view, err) < 0 ||
        (!time_us && store_port_counts(survey->store, survey->arena, &counts, err) < 0))
        return -1;
    size_t kept = 0;
    for (size_t i = 0; i < view->defects.count; i++) {
        int64_t until_us = view->defects.items[i].until_us;
        if (!until_us || (time_us && until_us > time_us))
            view->defects.items[kept++] = view->defects.items[i];
    }
    view->defects.count = kept;
    view->oddities = fabric_find_oddities(view, counts, survey->arena);
    return 0;
}

static bool has_end(const struct fabric *fabric, const struct component *link, const char *name)
{
    for (int i = 0; i < 2; i++) {
        const char *device = fabric_component(fabric, link->ends[i])->name;
        size_t length = strlen(device);
        char *end;
        if (starts_with(name, device) && name[length] == ':' &&
            strtol(name + length + 1, &end, 10) == link->ports[i] &&
            (!*end || starts_with(end, "--")))
            return true;
    }
    return false;
}

static bool answers_to(const struct snapshot *snapshot, const struct component *component,
                       const char *name, uint64_t guid)
{
    const struct subnet_device *device = snapshot_device(snapshot, component);
    if (component->kind == COMPONENT_LINK)
        return has_end(snapshot->fabric, component, name);
    return device && (same(device->seen.description, name) ||
                      (guid && (device->seen.guid == guid || device->seen.card_guid == guid)));
}

static int find(const struct fabric_view *view, const char *name, struct arena *arena,
                int32_t *found, struct pl_error *err)
{
    static const enum component_kind kinds[] = { COMPONENT_SWITCH, COMPONENT_NODE, COMPONENT_LINK,
                                                 COMPONENT_RAIL };
    const struct fabric *fabric = view->snapshot.fabric;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((*found = fabric_find(fabric, kinds[i], name)) != NO_COMPONENT)
            return 0;
    char *end;
    uint64_t guid = strtoull(name, &end, 16);
    struct strings matches = { 0 }, names = { 0 };
    for (int32_t i = 0; (size_t)i < fabric_size(fabric); i++) {
        const struct component *component = fabric_component(fabric, i);
        if (component->kind == COMPONENT_SWITCH || component->kind == COMPONENT_NODE)
            strings_add(&names, arena, component->name);
        if (answers_to(&view->snapshot, component, name, *end ? 0 : guid)) {
            strings_add(&matches, arena, component->name);
            *found = i;
        }
    }
    if (matches.count > 1)
        return pl_refuse(err, "\"%.80s\" could be any of %s", name,
                         hostlist_fold(&matches, 200, arena));
    if (matches.count)
        return 0;
    const char *nearest = nearest_word(name, &names);
    return pl_missing(err, "the fabric has no switch, link or node \"%.80s\"; %s", name,
                      nearest ? arena_printf(arena, "did you mean %s?", nearest)
                              : "see `plumbline fabric`");
}

static bool is_part_of(const struct fabric *fabric, int32_t end, int32_t whole)
{
    const struct component *component = fabric_component(fabric, end);
    return end == whole || component->set == whole ||
           (component->level == 0 && component->nodes.count && component->nodes.items[0] == whole);
}

struct placed_link {
    int32_t index;
    int64_t place;
};

static int compare_places(const void *a, const void *b)
{
    return COMPARE(((const struct placed_link *)a)->place, ((const struct placed_link *)b)->place);
}

/* In the order of their ports. */
static struct components links_of(const struct fabric *fabric, int32_t whole, struct arena *arena)
{
    struct placed_link *links = NULL;
    size_t count = 0;
    for (int32_t i = 0; (size_t)i < fabric_size(fabric); i++) {
        const struct component *link = fabric_component(fabric, i);
        if (link->kind != COMPONENT_LINK)
            continue;
        int end = is_part_of(fabric, link->ends[1], whole);
        if (end || i == whole || is_part_of(fabric, link->ends[0], whole))
            *arena_push(arena, links, count) =
                (struct placed_link){ i, (int64_t)link->ends[end] * (PORT_MAX + 1) +
                                             link->ports[end] };
    }
    array_sort(links, count, sizeof *links, compare_places);
    int32_t *indexes = arena_new(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = links[i].index;
    return (struct components){ indexes, count };
}

/* A cable counts if it has or had a port of one of the component's links, so that the story of a
 * port goes on across a recabling. */
static bool *cables_of(const struct fabric_view *view, struct arena *arena)
{
    const struct subnet *subnet = &view->snapshot.subnet;
    struct map *ports = map_create(1);
    for (size_t i = 0; i < view->links.count; i++) {
        const struct subnet_cable *cable = snapshot_cable(
            &view->snapshot, fabric_component(view->snapshot.fabric, view->links.items[i]));
        for (int end = 0; cable && end < 2; end++)
            map_slot(ports, &cable->ends[end], sizeof cable->ends[end]);
    }
    bool *counts = arena_new(arena, bool, subnet->cable_count + 1); /* by id */
    for (size_t i = 0; i < 2 * subnet->cable_count; i++)
        counts[i / 2 + 1] |=
            map_find(ports, &subnet->cables[i / 2].ends[i % 2], sizeof(struct cable_end)) != NULL;
    map_destroy(ports);
    return counts;
}

static void keep_own(struct fabric_view *view, struct arena *arena)
{
    const char *name = fabric_component(view->snapshot.fabric, view->component)->name;
    const bool *is_own = cables_of(view, arena);
    int64_t last = (int64_t)view->snapshot.subnet.cable_count;
    size_t changes = 0, errors = 0, defects = 0;
    for (size_t i = 0; i < view->changes.count; i++) {
        const struct fabric_change *change = &view->changes.items[i];
        if ((change->cable <= last && is_own[change->cable]) || same(change->name, name))
            view->changes.items[changes++] = *change;
    }
    for (size_t i = 0; i < view->errors.count; i++)
        if (view->errors.items[i].cable <= last && is_own[view->errors.items[i].cable])
            view->errors.items[errors++] = view->errors.items[i];
    for (size_t i = 0; i < view->defects.count; i++) {
        const struct defect *defect = &view->defects.items[i];
        if ((defect->cable <= last && is_own[defect->cable]) || same(defect->name, name))
            view->defects.items[defects++] = *defect;
    }
    view->changes.count = changes;
    view->errors.count = errors;
    view->defects.count = defects;
}

int fabric_describe(struct survey *survey, int64_t time_us, const char *name,
                    struct fabric_view *view, struct pl_error *err)
{
    struct arena *arena = survey->arena;
    if (read_view(survey, time_us, FABRIC_COMPONENT, view, err) < 0 ||
        find(view, name, arena, &view->component, err) < 0)
        return -1;
    int64_t errors_us = view->snapshot.subnet.seen_us[DUMP_ERRORS];
    if (store_fabric_changes(survey->store, 0, time_us, arena, &view->changes, err) < 0 ||
        store_link_errors(survey->store, MIN(view->time_us, errors_us) - ERRORS_SHOWN_US, time_us,
                          arena, &view->errors, err) < 0)
        return -1;
    view->links = links_of(view->snapshot.fabric, view->component, arena);
    keep_own(view, arena);
    return 0;
}

static int32_t link_of_rail(const struct fabric *fabric, int32_t rail, struct arena *arena)
{
    struct components links =
        rail == NO_COMPONENT ? (struct components){ 0 } : links_of(fabric, rail, arena);
    return links.count ? links.items[0] : NO_COMPONENT;
}

/* Without routes: up through each level to where the paths meet, and down again. */
static size_t add_climb(const struct fabric *fabric, const struct crossing *crossing, int32_t *hops)
{
    size_t count = 0;
    int32_t descent[CROSSING_MAX];
    size_t descent_count = 0;
    int32_t up = crossing->components[0], down = crossing->components[crossing->count > 1];
    while (up != down) {
        bool is_lower = down == NO_COMPONENT ||
                        (up != NO_COMPONENT && fabric_component(fabric, up)->level <=
                                                   fabric_component(fabric, down)->level);
        int32_t *at = is_lower ? &up : &down;
        *(is_lower ? &hops[count++] : &descent[descent_count++]) = *at;
        *at = fabric_component(fabric, *at)->parent;
    }
    hops[count++] = up;
    while (descent_count)
        hops[count++] = descent[--descent_count];
    return count;
}

static struct components hops_of(const struct fabric *fabric, const int32_t nodes[2],
                                 const struct crossing *crossing, struct arena *arena)
{
    int32_t *hops = arena_new(arena, int32_t, CROSSING_MAX + 4);
    size_t count = 0, kept = 0;
    hops[count++] = nodes[0];
    hops[count++] = link_of_rail(fabric, crossing->rails[0], arena);
    for (size_t i = 0; crossing->routed && i < crossing->count; i++)
        if (!fabric_component(fabric, crossing->components[i])->members.count)
            hops[count++] = crossing->components[i];
    if (!crossing->routed && crossing->count)
        count += add_climb(fabric, crossing, &hops[count]);
    hops[count++] = link_of_rail(fabric, crossing->rails[1], arena);
    hops[count++] = nodes[1];
    for (size_t i = 0; i < count; i++)
        if (hops[i] != NO_COMPONENT)
            hops[kept++] = hops[i];
    return (struct components){ hops, kept };
}

int fabric_trace(struct survey *survey, int64_t time_us, const char *from, const char *to,
                 const char *rail, struct fabric_view *view, struct pl_error *err)
{
    if (read_view(survey, time_us, FABRIC_PATH, view, err) < 0)
        return -1;
    const struct fabric *fabric = view->snapshot.fabric;
    const char *names[] = { from, to };
    int32_t nodes[2];
    for (int i = 0; i < 2; i++) {
        if ((nodes[i] = fabric_find(fabric, COMPONENT_NODE, names[i])) == NO_COMPONENT)
            return pl_missing(err, "there is no node \"%.80s\"; see `plumbline nodes`", names[i]);
        if (rail && fabric_leaf(fabric, nodes[i], rail) == NO_COMPONENT)
            return pl_missing(err, "%s has no known rail \"%.40s\"; see `plumbline fabric %s`",
                              names[i], rail, names[i]);
    }
    fabric_path(fabric, nodes[0], nodes[1], rail, ONE_WAY, &view->crossing);
    view->hops = hops_of(fabric, nodes, &view->crossing, survey->arena);
    return 0;
}

/* By component. Switches with no node under them are left without children. */
static struct topology_switch *entries_of(const struct fabric_view *view, struct arena *arena)
{
    const struct fabric *fabric = view->snapshot.fabric;
    const struct wiring *wiring = &view->snapshot.wiring;
    struct topology_switch *entries = arena_new(arena, struct topology_switch, fabric_size(fabric));
    for (int32_t i = 0; (size_t)i < view->cluster.count; i++)
        if (fabric_component(fabric, i)->parent != NO_COMPONENT && !view->cluster.nodes[i].retired)
            strings_add(&entries[fabric_component(fabric, i)->parent].nodes, arena,
                        view->cluster.nodes[i].name);
    for (int level = 1; level < fabric_levels(fabric); level++)
        for (size_t i = 0; i < 2 * wiring->cable_count; i++) {
            const struct device *a = &wiring->devices[wiring->cables[i / 2].ends[i % 2].device];
            const struct device *b = &wiring->devices[wiring->cables[i / 2].ends[1 - i % 2].device];
            if (!a->is_switch || !b->is_switch)
                continue;
            int32_t lower = fabric_find(fabric, COMPONENT_SWITCH, a->name);
            int32_t upper = fabric_find(fabric, COMPONENT_SWITCH, b->name);
            if (fabric_component(fabric, lower)->level == level &&
                fabric_component(fabric, upper)->level > level &&
                (entries[lower].nodes.count || entries[lower].children.count) &&
                !strings_contain(&entries[upper].children, a->name))
                strings_add(&entries[upper].children, arena, a->name);
        }
    return entries;
}

static int compare_entries(const void *left, const void *right)
{
    const struct topology_switch *a = left, *b = right;
    return a->level != b->level ? COMPARE(a->level, b->level) : hostname_compare(a->name, b->name);
}

int fabric_topology(struct survey *survey, int64_t time_us, struct topology *topology,
                    struct pl_error *err)
{
    struct fabric_view view;
    if (read_view(survey, time_us, FABRIC_SUMMARY, &view, err) < 0)
        return -1;
    const struct fabric *fabric = view.snapshot.fabric;
    struct arena *arena = survey->arena;
    struct topology_switch *entries = entries_of(&view, arena);
    *topology = (struct topology){ 0 };
    for (int32_t i = 0; (size_t)i < fabric_size(fabric); i++) {
        struct topology_switch entry = entries[i];
        entry.name = fabric_component(fabric, i)->name;
        entry.level = fabric_component(fabric, i)->level;
        /* Slurm lets a switch have nodes or switches, but not both. */
        if (entry.nodes.count && entry.children.count) {
            struct topology_switch *own = arena_push(arena, topology->switches, topology->count);
            *own = (struct topology_switch){ .name = arena_printf(arena, "%s-nodes", entry.name),
                                             .level = 1,
                                             .nodes = entry.nodes };
            strings_add(&entry.children, arena, own->name);
        }
        if (entry.nodes.count || entry.children.count)
            *arena_push(arena, topology->switches, topology->count) = entry;
    }
    array_sort(topology->switches, topology->count, sizeof *topology->switches, compare_entries);
    return topology->count ? 0
                           : pl_missing(err, "no node is known to be on a switch; import the "
                                             "output of ibnetdiscover first");
}

int fabric_switch_nodes(struct survey *survey, int64_t time_us, const char **name,
                        struct strings *nodes, struct pl_error *err)
{
    struct fabric_view view;
    int32_t index;
    if (read_view(survey, time_us, FABRIC_COMPONENT, &view, err) < 0 ||
        find(&view, *name, survey->arena, &index, err) < 0)
        return -1;
    const struct component *found = fabric_component(view.snapshot.fabric, index);
    if (found->kind != COMPONENT_SWITCH)
        return pl_refuse(err, "%s is a %s, not a switch", found->name,
                         component_kind_names[found->kind]);
    *name = found->name;
    *nodes = fabric_names(view.snapshot.fabric, found->nodes, survey->arena);
    return 0;
}
