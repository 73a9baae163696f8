/* rollout.c - the nodes that a roll-out passed by. */
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "gate/gate.h"

struct rolled_version {
    const char *value;
    size_t holders, takers; /* those that have it, and those that changed to it */
};

/* One fact, in one group. */
struct rolled_fact {
    size_t nodes;
    struct rolled_version *versions;
    size_t count;
};

static bool is_rolled_out(const char *name)
{
    return same(name, "kernel") || ends_with(name, ".firmware") || ends_with(name, ".microcode") ||
           ends_with(name, ".version");
}

static void count_fact(struct rolled_fact *rolled, const struct fact *fact, int64_t since_us,
                       struct arena *arena)
{
    size_t i = 0;
    while (i < rolled->count && !same(rolled->versions[i].value, fact->value))
        i++;
    if (i == rolled->count)
        arena_push(arena, rolled->versions, rolled->count)->value = fact->value;
    rolled->nodes++;
    rolled->versions[i].holders++;
    rolled->versions[i].takers += fact->previous && fact->time_us >= since_us;
}

/* The version that a quarter of the nodes changed to, even if it is older. If no change was seen,
 * as on a new installation, it is the version that most have, provided that is newer. Or NULL. */
static const struct rolled_version *version_missed(const struct rolled_fact *rolled,
                                                   const char *own)
{
    const struct rolled_version *taken = rolled->versions, *held = rolled->versions;
    for (const struct rolled_version *version = held; version < rolled->versions + rolled->count;
         version++) {
        taken = version->takers > taken->takers ? version : taken;
        held = version->holders > held->holders ? version : held;
    }
    if (taken->takers >= MAX(rolled->nodes / 4, 2U))
        return same(own, taken->value) ? NULL : taken;
    return 2 * held->holders > rolled->nodes && hostname_compare(own, held->value) < 0 ? held
                                                                                       : NULL;
}

struct missed_versions gate_missed_rollout(const struct cluster *cluster, const struct fact *facts,
                                           size_t count, int64_t since_us, struct arena *arena)
{
    struct missed_versions all = { 0 };
    struct rolled_fact **rolled = arena_new(arena, struct rolled_fact *, count);
    struct map *by_name = map_create(sizeof(struct rolled_fact));
    for (size_t i = 0; i < count; i++) {
        const struct node *node = cluster_node_named(cluster, facts[i].node);
        if (!node || !is_rolled_out(facts[i].name))
            continue;
        rolled[i] =
            map_slot_name(by_name, arena_printf(arena, "%s\n%s", node->group, facts[i].name));
        count_fact(rolled[i], &facts[i], since_us, arena);
    }
    for (size_t i = 0; i < count; i++) {
        const struct rolled_version *missed =
            rolled[i] ? version_missed(rolled[i], facts[i].value) : NULL;
        if (!missed)
            continue;
        size_t node = (size_t)(cluster_node_named(cluster, facts[i].node) - cluster->nodes);
        *arena_push(arena, all.items, all.count) =
            (struct missed_version){ node, facts[i].name, facts[i].value, missed->value,
                                     missed->holders };
    }
    map_destroy(by_name);
    return all;
}
