/* inventory.c - keeps the stored nodes in step with the scheduler's. */
#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/units.h"
#include "cycle/steps.h"
#include "launch/scheduler.h"
#include "plan/situation.h"
#include "store/coverage.h"
#include "store/fabric.h"
#include "store/nodes.h"
#include "store/planning.h"
#include <inttypes.h>
#include <stdlib.h>

#define NOTE_TOPOLOGY "nodes.topology" /* when the scheduler was last asked for its switches */
#define TOPOLOGY_EVERY_US HOUR_US

struct node_update {
    struct node node; /* its id is 0 if it is new */
    bool arrived;
};

struct inventory {
    const struct turn *turn;
    struct cluster stored;
    struct node *listed;
    size_t listed_count;
    struct topology topology;
    /* From each node to its leaf, or NULL if the topology was not read this turn. `islands` always
     * follows the scheduler's topology, even where the configuration gives another. */
    struct map *switches, *islands;

    struct node_update *changes;
    size_t change_count;
    struct strings others;
};

static bool has_new_nodes(const struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->change_count; i++)
        if (inventory->changes[i].node.id == 0)
            return true;
    return false;
}

static struct map *leaves_by_node(const struct topology *topology)
{
    struct map *leaves = map_create(sizeof(struct topology_switch));
    for (size_t s = topology->count; s--;)
        for (size_t i = 0; i < topology->switches[s].nodes.count; i++)
            *(struct topology_switch *)map_slot_name(leaves, topology->switches[s].nodes.items[i]) =
                topology->switches[s];
    return leaves;
}

/* Topology is optional, so a scheduler that will not tell is no failure. */
static int ask_for_switches(struct inventory *inventory, struct pl_error *err)
{
    const struct turn *turn = inventory->turn;
    const struct scheduler *scheduler = scheduler_of(turn->config);
    const char *asked = NULL;
    int64_t asked_us = 0;
    const struct topology *configured = &turn->config->cluster.topology;
    if (!scheduler->topology && !configured->count)
        return 0;
    if (store_note_get(turn->store, NOTE_TOPOLOGY, turn->arena, &asked, err) < 0)
        return -1;
    if (asked && parse_integer(asked, &asked_us) && !has_new_nodes(inventory) &&
        llabs(turn->now_us - asked_us) < TOPOLOGY_EVERY_US)
        return 0;

    struct topology topology = { 0 };
    struct pl_error refusal;
    if (scheduler->topology && scheduler->topology(turn->arena, &topology, &refusal) < 0) {
        log_line(configured->count ? LEVEL_DEBUG : LEVEL_WARNING, "cannot learn the switches: %s",
                 refusal.text);
        topology = (struct topology){ 0 };
    } else {
        inventory->islands = leaves_by_node(&topology);
    }
    for (size_t i = 0; !configured->count && !asked && i < topology.notes.count; i++)
        log_warning("the scheduler's topology: %s", topology.notes.items[i]);
    topology.since_us = turn->now_us;
    inventory->topology = configured->count ? *configured : topology;
    inventory->switches = leaves_by_node(&inventory->topology);
    return 0;
}

static bool is_away(enum node_state state)
{
    return state == NODE_UNLISTED || state == NODE_DRAINED || state == NODE_DOWN ||
           state == NODE_RESERVED;
}

static void compare_node(struct inventory *inventory, const struct node *was, struct node now)
{
    const struct topology_switch *leaf =
        inventory->switches ? map_find_name(inventory->switches, now.name) : NULL;
    now.id = was->id;
    now.switch_name = leaf ? leaf->name : was->switch_name;
    leaf = inventory->islands ? map_find_name(inventory->islands, now.name) : NULL;
    now.island = leaf ? leaf->island : inventory->islands ? "" : was->island;
    if (now.state == was->state && same(now.reason, was->reason) &&
        same(now.switch_name, was->switch_name) && same(now.island, was->island) &&
        same(now.host, was->host) && now.cpus == was->cpus && now.memory_bytes == was->memory_bytes)
        return;
    *arena_push(inventory->turn->arena, inventory->changes, inventory->change_count) =
        (struct node_update){ now, was->state == NODE_UNLISTED ||
                                       (is_away(was->state) && node_is_in_service(&now)) };
}

static void find_changes(struct inventory *inventory)
{
    static const struct node unknown = { .state = NODE_UNLISTED, .switch_name = "" };
    struct arena *arena = inventory->turn->arena;
    const struct cluster *stored = &inventory->stored;
    const struct strings *allowed = &inventory->turn->config->cluster.nodes;
    struct map *ours = map_of_names(allowed);
    bool *seen = arena_new(arena, bool, stored->count);
    inventory->change_count = 0;
    inventory->others = (struct strings){ 0 };
    for (size_t i = 0; i < inventory->listed_count; i++) {
        const struct node *now = &inventory->listed[i];
        const struct node *was = cluster_node_named(stored, now->name);
        if (allowed->count && !map_find_name(ours, now->name)) {
            strings_add(&inventory->others, arena, now->name);
            continue;
        }
        if (was)
            seen[was - stored->nodes] = true;
        compare_node(inventory, was ? was : &unknown, *now);
    }
    for (size_t i = 0; i < stored->count; i++)
        if (!seen[i] && stored->nodes[i].state != NODE_UNLISTED)
            compare_node(inventory, &stored->nodes[i],
                         (struct node){ .name = stored->nodes[i].name, .reason = "" });
    map_destroy(ours);
}

static int save(struct inventory *inventory, const char *others, struct pl_error *err)
{
    const struct turn *turn = inventory->turn;
    for (size_t i = 0; i < inventory->change_count; i++) {
        struct node_update *change = &inventory->changes[i];
        struct node *node = &change->node;
        if ((!node->id && store_node_intern(turn->store, node->name, &node->id, err) < 0) ||
            store_node_update(turn->store, node, err) < 0 ||
            (change->arrived && store_node_arrived(turn->store, node->id, turn->now_us, err) < 0))
            return -1;
    }
    const char *now = arena_printf(turn->arena, "%" PRId64, turn->now_us);
    if (inventory->switches && (store_note_set(turn->store, NOTE_TOPOLOGY, now, err) < 0 ||
                                store_topology_add(turn->store, &inventory->topology, err) < 0))
        return -1;
    if (store_note_set(turn->store, NOTE_OTHERS, is_empty(others) ? NULL : others, err) < 0)
        return -1;
    return store_nodes_changed(turn->store, err);
}

static int take_inventory(struct inventory *inventory, struct pl_error *err)
{
    const struct turn *turn = inventory->turn;
    const char *stored_others = NULL;
    if (scheduler_of(turn->config)
                ->list_nodes(turn->config, turn->arena, &inventory->listed,
                             &inventory->listed_count, err) < 0 ||
        store_cluster(turn->store, turn->config, turn->arena, &inventory->stored, err) < 0 ||
        store_note_get(turn->store, NOTE_OTHERS, turn->arena, &stored_others, err) < 0)
        return -1;
    find_changes(inventory);
    if (inventory->others.count == inventory->listed_count)
        return pl_fail(err, "%s lists %s", turn->config->cluster.scheduler,
                       inventory->listed_count ? "none of the nodes in cluster.nodes" : "no nodes");
    if (ask_for_switches(inventory, err) < 0)
        return -1;
    if (inventory->switches)
        find_changes(inventory);

    const char *others = strings_join(&inventory->others, " ", turn->arena);
    if (!inventory->change_count && !inventory->switches && same(others, stored_others))
        return 0;
    return STORE_TRANSACTION(turn->store, save(inventory, others, err), err);
}

int cycle_inventory(const struct turn *turn, struct pl_error *err)
{
    struct inventory inventory = { .turn = turn };
    int result = take_inventory(&inventory, err);
    map_destroy(inventory.switches);
    map_destroy(inventory.islands);
    return result;
}
