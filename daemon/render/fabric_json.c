#include "base/hostlist.h"
#include "base/memory.h"
#include "render/defect.h"
#include "render/fabric.h"

static const char *const oddity_names[] = { "defect",    "slow_link", "few_uplinks", "missing_rail",
                                            "miscabled", "saturated", "not_seen",    "unmatched" };

static json_t *json_name(const struct fabric_view *view, int32_t index)
{
    return json_text(index == NO_COMPONENT ? NULL : view_part(view, index)->name);
}

static json_t *json_guid(uint64_t guid)
{
    return guid ? json_string(guid_label(guid).text) : json_null();
}

static json_t *json_link(const struct fabric_view *view, const struct component *link)
{
    const struct cable *cable = &view->snapshot.wiring.cables[link->origin];
    const struct subnet_cable *known = snapshot_cable(&view->snapshot, link);
    json_t *object = json_pack("{so so ss so so}", "name", json_text(link->name), "rate",
                               json_text(cable->rate), "state", cable->down ? "down" : "up",
                               "best_rate", json_text(known ? known->state.best : NULL), "since",
                               json_time(known ? known->state.since_us : 0));
    json_t *ends = json_put_array(object, "ends");
    for (int i = 0; i < 2; i++)
        json_push(ends, json_pack("{so si}", "device", json_name(view, link->ends[i]), "port",
                                  link->ports[i]));
    return object;
}

static json_t *json_switch(const struct fabric_view *view, const struct component *own)
{
    const struct subnet_device *device = snapshot_device(&view->snapshot, own);
    return json_pack("{so so si so so sI}", "name", json_text(own->name), "guid",
                     json_guid(device ? device->seen.guid : 0), "level", own->level, "description",
                     json_text(device ? device->seen.description : NULL), "parent",
                     json_name(view, own->parent), "node_count", (json_int_t)own->nodes.count);
}

static json_t *json_adapter(const struct fabric_view *view, int32_t index, int32_t leaf)
{
    const struct device *device = &view->snapshot.wiring.devices[index];
    const struct dump_device *seen = &view->snapshot.subnet.devices[index].seen;
    return json_pack("{so so so so so so}", "guid",
                     json_guid(seen->card_guid ? seen->card_guid : seen->guid), "node",
                     json_name(view, fabric_node(view->snapshot.fabric, device->node)), "rail",
                     json_text(device->rail), "port_guid", json_guid(seen->guid), "description",
                     json_text(seen->description), "leaf", json_name(view, leaf));
}

static void put_adapters(json_t *adapters, const struct fabric_view *view,
                         const struct component *link)
{
    const struct subnet_cable *cable = snapshot_cable(&view->snapshot, link);
    for (int i = 0; cable && i < 2; i++)
        if (!subnet_is_switch(&view->snapshot.subnet, cable->ends[i].device))
            json_push(adapters, json_adapter(view, cable->ends[i].device,
                                             view_part(view, link->ends[1])->level ? link->ends[1]
                                                                                   : NO_COMPONENT));
}

static void put_lists(json_t *answer, const struct fabric_view *view)
{
    json_t *switches = json_put_array(answer, "switches");
    json_t *adapters = json_put_array(answer, "adapters"), *links = json_put_array(answer, "links");
    for (int32_t i = 0; (size_t)i < fabric_size(view->snapshot.fabric); i++) {
        const struct component *own = view_part(view, i);
        if (own->kind == COMPONENT_SWITCH && !own->members.count)
            json_push(switches, json_switch(view, own));
        if (own->kind == COMPONENT_LINK)
            json_push(links, json_link(view, own));
        put_adapters(adapters, view, own);
    }
}

static void put_summary(json_t *answer, const struct fabric_view *view, struct arena *arena)
{
    struct fabric_counts counts = fabric_count(view);
    json_put(answer, "levels", json_integer(fabric_levels(view->snapshot.fabric)));
    json_put(answer, "routes", json_boolean(fabric_has_routes(view->snapshot.fabric)));
    json_t *seen = json_put_object(answer, "seen"), *odd = json_put_array(answer, "odd");
    for (int kind = 0; kind < DUMP_KINDS; kind++)
        json_put(seen, dump_kind_names[kind], json_time(view->snapshot.subnet.seen_us[kind]));
    json_put(answer, "counts",
             json_pack("{so so so so so so so}", "switches", json_count(counts.switches), "leaves",
                       json_count(counts.levels[1]), "adapters", json_count(counts.adapters),
                       "nodes", json_count(counts.nodes), "links", json_count(counts.links),
                       "switch_links", json_count(counts.switch_links), "links_down",
                       json_count(counts.links_down)));
    for (size_t i = 0; i < view->oddities.count; i++) {
        const struct oddity *oddity = &view->oddities.items[i];
        const struct defect *defect = oddity->defect;
        json_push(odd,
                  json_pack("{ss so so so so}", "kind",
                            defect ? defect_kind_names[defect->kind] : oddity_names[oddity->kind],
                            "names", json_strings(&oddity->names), "value",
                            json_text(defect ? defect->value : oddity->value), "usual",
                            json_text(defect ? defect->former : oddity->usual), "text",
                            json_text(oddity_sentence(oddity, arena))));
    }
}

static void put_past(json_t *answer, const struct fabric_view *view, struct arena *arena)
{
    json_t *history = json_put_array(answer, "history"), *errors = json_put_array(answer, "errors");
    json_t *defects = json_put_array(answer, "defects");
    for (size_t i = view->changes.count; i--;) {
        const struct fabric_change *change = &view->changes.items[i];
        json_push(history, json_pack("{so so so so so}", "time", json_time(change->time_us), "name",
                                     json_text(change->name), "what", json_text(change->fact),
                                     "from", json_text(change->from), "to", json_text(change->to)));
    }
    for (size_t i = view->errors.count; i--;) {
        const struct link_error *error = &view->errors.items[i];
        json_push(errors,
                  json_pack("{so so ss sI}", "time", json_time(error->time_us), "port",
                            json_text(cable_end_name(view, error->cable, error->end, arena)),
                            "counter", port_counter_names[error->counter], "delta",
                            (json_int_t)error->rise));
    }
    for (size_t i = view->defects.count; i--;) {
        const struct defect *defect = &view->defects.items[i];
        json_push(defects,
                  json_pack("{ss so so so so}", "kind", defect_kind_names[defect->kind], "name",
                            json_text(defect->name), "since", json_time(defect->since_us), "until",
                            json_time(defect->until_us), "text",
                            json_text(defect_sentence(defect, time_local, arena))));
    }
}

static void put_component(json_t *answer, const struct fabric_view *view, struct arena *arena)
{
    const struct component *own = view_part(view, view->component);
    if (own->kind == COMPONENT_LINK || own->kind == COMPONENT_SWITCH) {
        json_t *fields =
            own->kind == COMPONENT_LINK ? json_link(view, own) : json_switch(view, own);
        json_object_update(answer, fields);
        json_decref(fields);
    }
    struct strings nodes = fabric_names(view->snapshot.fabric, own->nodes, arena);
    json_put(answer, "kind", json_string(component_kind_names[own->kind]));
    json_put(answer, "name", json_text(own->name));
    json_put(answer, "level", json_integer(own->level));
    json_put(answer, "parent", json_name(view, own->parent));
    json_put(answer, "nodes", json_hostlist(&nodes, arena));
    json_put(answer, "node_count", json_count(nodes.count));
    json_t *members = json_put_array(answer, "members"), *links = json_put_array(answer, "links");
    json_t *adapters = json_put_array(answer, "adapters");
    for (size_t i = 0; i < own->members.count; i++)
        json_push(members, json_name(view, own->members.items[i]));
    for (size_t i = 0; i < view->links.count; i++) {
        json_push(links, json_link(view, view_part(view, view->links.items[i])));
        put_adapters(adapters, view, view_part(view, view->links.items[i]));
    }
    put_past(answer, view, arena);
}

static void put_path(json_t *answer, const struct fabric_view *view)
{
    json_put(answer, "from", json_name(view, view->hops.items[0]));
    json_put(answer, "to", json_name(view, view->hops.items[view->hops.count - 1]));
    json_put(answer, "path", json_string(path_names[view->crossing.path]));
    json_put(answer, "routed", json_boolean(view->crossing.routed));
    json_t *hops = json_put_array(answer, "hops");
    for (size_t i = 0; i < view->hops.count; i++) {
        const struct component *hop = view_part(view, view->hops.items[i]);
        json_t *object = hop->kind == COMPONENT_LINK
                             ? json_link(view, hop)
                             : json_pack("{so}", "name", json_text(hop->name));
        json_put(object, "kind", json_string(component_kind_names[hop->kind]));
        json_put(object, "level", json_integer(hop->level));
        json_push(hops, object);
    }
}

void json_put_fabric(json_t *answer, const struct fabric_view *view, bool is_brief,
                     struct arena *arena)
{
    json_put(answer, "time", json_time(view->time_us));
    if (view->question == FABRIC_COMPONENT)
        put_component(answer, view, arena);
    else if (view->question == FABRIC_PATH)
        put_path(answer, view);
    else
        put_summary(answer, view, arena);
    if (view->question == FABRIC_SUMMARY && !is_brief)
        put_lists(answer, view);
}
