/* A candidate is a number, and a culprit has a name and nodes. From one to the other. */
#include "base/hash.h"
#include "judge/expect/expect.h"
#include "judge/list/list.h"

#include <string.h>

uint64_t hash_name(uint64_t hash, const char *name)
{
    return hash_add(hash, name, strlen(name) + 1);
}

uint64_t name_id(const char *name)
{
    return hash_name(HASH_START, name);
}

static uint64_t culprit_id(const struct culprit *culprit)
{
    if (culprit->kind == CULPRIT_CHANGE)
        return change_in_group(change_id(culprit->name, culprit->value, culprit->mark),
                               culprit->group);
    if (culprit->kind == CULPRIT_NODE && culprit->member_count > 0)
        return (uint64_t)culprit->members[0].node;
    return name_id(culprit->kind == CULPRIT_GROUP ? culprit->group : culprit->name);
}

struct candidate_key culprit_key(const struct culprit *culprit)
{
    return (struct candidate_key){ culprit_id(culprit), culprit->kind, culprit->from_path };
}

static const struct observation *place_of_latest(const struct detector *detector,
                                                 const struct candidate *candidate,
                                                 struct sample_place *place)
{
    const struct entries *entries = &candidate->entries;
    const struct observation *latest =
        &detector->kept[entries->items[entries->count - 1].index].seen;
    detector_place(detector, latest, place);
    return latest;
}

static const struct component *component_of(const struct sample_place *place, uint64_t id)
{
    for (size_t i = 0; i < place->crossing.count; i++) {
        const struct component *part =
            fabric_component(place->fabric, place->crossing.components[i]);
        if (name_id(part->name) == id)
            return part;
    }
    return NULL;
}

const char *candidate_name(const struct detector *detector, const struct candidate *candidate)
{
    struct sample_place place;
    place_of_latest(detector, candidate, &place);
    const struct component *part = component_of(&place, candidate->key.id);
    return part ? part->name : "";
}

static void add_node(struct culprit *culprit, struct arena *arena, const struct node *node)
{
    if (node)
        culprit_add_member(culprit, arena, (struct member){ .node = node->id });
}

static void name_change(const struct detector *detector, const struct sample_place *place,
                        int64_t time_us, uint64_t id, struct culprit *culprit, struct arena *arena)
{
    for (size_t i = 0; i < place->node_count; i++) {
        const struct node_change *change =
            change_of_candidate(detector, place->nodes[i], time_us, id);
        if (!change)
            continue;
        culprit->group = place->nodes[i]->group;
        culprit->mark = change->mark ? change->mark->id : 0;
        culprit->name = change->fact ? arena_strdup(arena, change->fact->name) : "";
        culprit->value = change->fact ? arena_strdup(arena, change->fact->value) : "";
        add_recipients(detector, culprit, time_us, arena);
        return;
    }
}

/* A measure that goes round the nodes speaks for its whole group, and else for those it has had. */
static void name_group(const struct detector *detector, const struct sample_place *place,
                       uint64_t id, struct culprit *culprit, struct arena *arena)
{
    const struct cluster *cluster = detector->judge->setting->cluster;
    const char *group, *peer_group;
    place_groups(place, &group, &peer_group);
    culprit->group = name_id(group) == id ? group : peer_group;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        bool is_listed = node->state != NODE_UNLISTED && detector->nodes_seen > 2;
        if (same(node->group, culprit->group) &&
            (is_listed || detector->yardstick->offsets[node->id].seen))
            add_node(culprit, arena, node);
    }
}

struct culprit candidate_culprit(const struct detector *detector, const struct candidate *candidate,
                                 struct arena *arena)
{
    struct judge *judge = detector->judge;
    const struct cluster *cluster = judge->setting->cluster;
    uint64_t id = candidate->key.id;
    struct culprit culprit = { .kind = (enum culprit_kind)candidate->key.kind,
                               .name = "",
                               .value = "",
                               .group = "",
                               .from_path = (enum path)candidate->key.from_path };
    struct sample_place place;
    int64_t time_us = place_of_latest(detector, candidate, &place)->time_us;
    const struct component *part = component_of(&place, id);
    if (culprit.kind == CULPRIT_NODE) {
        add_node(&culprit, arena, cluster_node(cluster, (int64_t)id));
    } else if (culprit.kind == CULPRIT_CHANGE) {
        name_change(detector, &place, time_us, id, &culprit, arena);
    } else if (culprit.kind == CULPRIT_GROUP) {
        name_group(detector, &place, id, &culprit, arena);
    } else if (culprit.kind == CULPRIT_NEIGHBOURS) {
        for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count;
             node++)
            if (is_in_run(id, detector->yardstick->seats[node->id]))
                add_node(&culprit, arena, node);
    } else if (part) {
        culprit.name = part->name;
        for (size_t i = 0; i < part->nodes.count; i++)
            add_node(&culprit, arena, &cluster->nodes[part->nodes.items[i]]);
    }
    return culprit;
}
