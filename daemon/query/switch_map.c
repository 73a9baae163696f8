#include "query/switch_map.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/points.h"

/* Of each rail. Past this no earlier day is read: every switch in use has been crossed by then. */
enum { ENOUGH_SAMPLES = 20000 };

struct mapping {
    struct survey *survey;
    const struct snapshot *snapshot;
    struct switch_map *map;
    struct mapped_switch **of_component, **of_device; /* NULL for what is no switch */
};

static bool is_single_switch(const struct component *component)
{
    return component->kind == COMPONENT_SWITCH && component->members.count == 0;
}

static void list_switches(struct mapping *mapping)
{
    const struct fabric *fabric = mapping->snapshot->fabric;
    struct arena *arena = mapping->survey->arena;
    struct switch_map *map = mapping->map;
    int32_t size = (int32_t)fabric_size(fabric);
    size_t count = 0;
    for (int32_t i = 0; i < size; i++)
        count += is_single_switch(fabric_component(fabric, i));
    map->switches = arena_new(arena, struct mapped_switch, count);
    mapping->of_component = arena_new(arena, struct mapped_switch *, fabric_size(fabric));
    mapping->of_device =
        arena_new(arena, struct mapped_switch *, mapping->snapshot->wiring.device_count);
    for (int32_t i = 0; i < size; i++) {
        const struct component *component = fabric_component(fabric, i);
        if (!is_single_switch(component))
            continue;
        struct mapped_switch *row = &map->switches[map->switch_count++];
        row->component = component;
        mapping->of_component[i] = row;
        if (component->origin != NO_COMPONENT)
            mapping->of_device[component->origin] = row;
    }
}

static void add_rail(struct mapping *mapping, struct mapped_switch *leaf, int32_t adapter)
{
    const struct device *device = &mapping->snapshot->wiring.devices[adapter];
    if (!is_empty(device->rail) && !strings_contain(&leaf->rails, device->rail))
        strings_add(&leaf->rails, mapping->survey->arena, device->rail);
}

static void follow_cables(struct mapping *mapping)
{
    const struct wiring *wiring = &mapping->snapshot->wiring;
    struct switch_map *map = mapping->map;
    struct map *places = map_create(sizeof(size_t)); /* a trunk's ends, to 1 + its index */
    for (size_t i = 0; i < wiring->cable_count; i++) {
        const struct cable_end *ends = wiring->cables[i].ends;
        struct mapped_switch *a = mapping->of_device[ends[0].device];
        struct mapped_switch *b = mapping->of_device[ends[1].device];
        if (!a || !b) {
            if (a || b)
                add_rail(mapping, a ? a : b, ends[a ? 1 : 0].device);
            continue;
        }
        bool a_is_lower = a->component->level != b->component->level
                              ? a->component->level < b->component->level
                              : a < b;
        const size_t key[] = { (size_t)((a_is_lower ? a : b) - map->switches),
                               (size_t)((a_is_lower ? b : a) - map->switches) };
        size_t *place = map_slot(places, key, sizeof key);
        if (*place == 0) {
            *arena_push(mapping->survey->arena, map->trunks, map->trunk_count) =
                (struct trunk){ .lower = key[0], .upper = key[1] };
            *place = map->trunk_count;
        }
        map->trunks[*place - 1].cables += ends[0].port != 0;
    }
    map_destroy(places);
}

static void count_crossings(const struct mapping *mapping, const struct measure *measure,
                            const struct points *points, size_t *crossings)
{
    const struct fabric *fabric = mapping->snapshot->fabric;
    struct switch_map *map = mapping->map;
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        struct crossing crossing;
        fabric_path(fabric, fabric_node(fabric, point->subject), fabric_node(fabric, point->peer),
                    measure->rail, BOTH_WAYS, &crossing);
        for (size_t i = 0; i < crossing.count; i++)
            crossings[crossing.components[i]]++;
        map->since_us = map->since_us ? MIN(map->since_us, point->time_us) : point->time_us;
    }
}

static int read_rail(const struct mapping *mapping, const struct measure *measure,
                     size_t *crossings, struct pl_error *err)
{
    struct extent extent = { .until_us = mapping->map->time_us };
    struct points points = { 0 };
    int status = points_read_days(mapping->survey, measure, &extent, ENOUGH_SAMPLES, &points, err);
    count_crossings(mapping, measure, &points, crossings);
    points_free(&points);
    return status;
}

/* Each rail is represented by the measure of pairs that was taken on it last. */
static bool stands_for_its_rail(const struct topics *topics, const struct topic *topic,
                                int64_t time_us)
{
    const struct topic *best = NULL;
    for (const struct topic *each = topics->items; each < topics->items + topics->count; each++)
        if (each->measure->node_count == 2 && each->first_us <= time_us &&
            same(each->measure->rail, topic->measure->rail) &&
            (!best || each->last_us > best->last_us))
            best = each;
    return best == topic;
}

static int count_samples(struct mapping *mapping, struct pl_error *err)
{
    const struct fabric *fabric = mapping->snapshot->fabric;
    size_t *crossings = arena_new(mapping->survey->arena, size_t, fabric_size(fabric));
    struct topics topics;
    if (survey_topics(mapping->survey, NULL, &topics, err) < 0)
        return -1;
    for (size_t i = 0; i < topics.count; i++)
        if (stands_for_its_rail(&topics, &topics.items[i], mapping->map->time_us) &&
            read_rail(mapping, topics.items[i].measure, crossings, err) < 0)
            return -1;
    for (size_t i = 0; i < fabric_size(fabric); i++) {
        struct mapped_switch *row = mapping->of_component[i];
        if (!row)
            continue;
        bool by_set = !fabric_has_routes(fabric) && row->component->set != NO_COMPONENT;
        row->samples = crossings[by_set ? (size_t)row->component->set : i];
    }
    return 0;
}

int switch_map_of(struct survey *survey, const struct fabric_view *view, struct switch_map *map,
                  struct pl_error *err)
{
    struct mapping mapping = { .survey = survey, .snapshot = &view->snapshot, .map = map };
    *map = (struct switch_map){ .time_us = view->time_us };
    list_switches(&mapping);
    follow_cables(&mapping);
    return map->switch_count ? count_samples(&mapping, err) : 0;
}
