#include "action/roster.h"
#include "store/nodes.h"
#include "store/planning.h"
#include "store/roster.h"

/* Ends the transaction, and tells the planner and the incidents. */
static int finish(const struct actor *actor, int result, struct pl_error *err)
{
    if (result == 0)
        result = store_nodes_changed(actor->store, err);
    return store_end(actor->store, result, err) < 0 ? -1 : actor_reword_incidents(actor, err);
}

static int rename_each(const struct actor *actor, const struct strings *old_names,
                       const struct strings *new_names, struct pl_error *err)
{
    struct cluster cluster;
    if (store_cluster(actor->store, actor->config, actor->arena, &cluster, err) < 0)
        return -1;
    for (size_t i = 0; i < old_names->count; i++) {
        const struct node *node = cluster_node_named(&cluster, old_names->items[i]);
        const struct node *namesake = cluster_node_named(&cluster, new_names->items[i]);
        if (!node)
            return pl_missing(err, "there is no node %s", old_names->items[i]);
        if (namesake && strings_contain(old_names, namesake->name))
            return pl_refuse(err, "%s is both an old name and a new one", namesake->name);
        if (store_node_rename(actor->store, node, new_names->items[i], namesake, actor->now_us,
                              err) < 0)
            return -1;
    }
    return 0;
}

int nodes_rename(const struct actor *actor, const struct strings *old_names,
                 const struct strings *new_names, struct pl_error *err)
{
    if (old_names->count != new_names->count)
        return pl_refuse(err, "OLD names %zu node%s and NEW names %zu", old_names->count,
                         plural(old_names->count), new_names->count);
    if (store_begin(actor->store, err) < 0)
        return -1;
    return finish(actor, rename_each(actor, old_names, new_names, err), err);
}

static int retire_each(const struct actor *actor, const struct strings *names, bool retired,
                       struct pl_error *err)
{
    struct cluster cluster;
    if (store_cluster(actor->store, actor->config, actor->arena, &cluster, err) < 0)
        return -1;
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(&cluster, names->items[i]);
        if (!node)
            return pl_missing(err, "there is no node %s", names->items[i]);
        if (store_node_retire(actor->store, node->id, retired, err) < 0)
            return -1;
    }
    return 0;
}

int nodes_retire(const struct actor *actor, const struct strings *names, bool retired,
                 struct pl_error *err)
{
    if (store_begin(actor->store, err) < 0)
        return -1;
    return finish(actor, retire_each(actor, names, retired, err), err);
}
