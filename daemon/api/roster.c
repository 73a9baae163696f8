/* roster.c - `nodes rename` and `nodes retire`. */
#include "store/roster.h"
#include "api/incidents.h"
#include "base/hostlist.h"
#include "render/json.h"
#include "store/nodes.h"
#include "store/planning.h"

static const char *arg_hostlist(const struct call *call, const char *name)
{
    struct strings nodes = arg_list(call, name);
    return hostlist_compress(&nodes, call->arena);
}

typedef int roster_change(const struct call *call, const struct cluster *cluster,
                          struct pl_error *err);

static int change_roster(const struct call *call, roster_change *change, struct pl_error *err)
{
    struct cluster cluster;
    if (store_begin(call->store, err) < 0)
        return -1;
    bool failed = store_cluster(call->store, call->config, call->arena, &cluster, err) < 0 ||
                  change(call, &cluster, err) < 0 || store_nodes_changed(call->store, err) < 0;
    if (store_end(call->store, failed ? -1 : 0, err) < 0)
        return -1;
    return incidents_reword(call, err);
}

static int rename_node(const struct call *call, const struct cluster *cluster, struct pl_error *err)
{
    struct strings old_name = arg_list(call, "old"), new_name = arg_list(call, "new");
    if (old_name.count != new_name.count)
        return pl_refuse(err, "OLD names %zu node%s and NEW names %zu", old_name.count,
                         plural(old_name.count), new_name.count);
    for (size_t i = 0; i < old_name.count; i++) {
        const struct node *node = cluster_node_named(cluster, old_name.items[i]);
        const struct node *namesake = cluster_node_named(cluster, new_name.items[i]);
        if (!node)
            return pl_missing(err, "there is no node %s", old_name.items[i]);
        if (namesake && strings_contain(&old_name, namesake->name))
            return pl_refuse(err, "%s is both an old name and a new one", namesake->name);
        if (store_node_rename(call->store, node, new_name.items[i], namesake, call->now_us, err) <
            0)
            return -1;
    }
    return 0;
}

static int answer_rename(struct call *call, json_t *json, struct pl_error *err)
{
    if (change_roster(call, rename_node, err) < 0)
        return -1;
    const char *old_name = arg_hostlist(call, "old"), *new_name = arg_hostlist(call, "new");
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN, "Renamed %s to %s, history included.\n",
                       old_name, new_name);
    } else {
        json_put(json, "old", json_text(old_name));
        json_put(json, "new", json_text(new_name));
    }
    return 0;
}

static int retire_nodes(const struct call *call, const struct cluster *cluster,
                        struct pl_error *err)
{
    struct strings names = arg_list(call, "nodes");
    bool retired = !arg_flag(call, "undo");
    for (size_t i = 0; i < names.count; i++) {
        const struct node *node = cluster_node_named(cluster, names.items[i]);
        if (!node)
            return pl_missing(err, "there is no node %s", names.items[i]);
        if (store_node_retire(call->store, node->id, retired, err) < 0)
            return -1;
    }
    return 0;
}

static int answer_retire(struct call *call, json_t *json, struct pl_error *err)
{
    if (change_roster(call, retire_nodes, err) < 0)
        return -1;
    const char *nodes = arg_hostlist(call, "nodes");
    bool retired = !arg_flag(call, "undo");
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN,
                       retired ? "Retired %s: no more jobs, and the history stays.\n"
                               : "No longer retired: %s.\n",
                       nodes);
    } else {
        json_put(json, "nodes", json_text(nodes));
        json_put(json, "retired", json_boolean(retired));
    }
    return 0;
}

static const struct param rename_params[] = {
    { "old", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "OLD", "a node, or a list" },
    { "new", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "NEW",
      "as many names, in that order" },
    { 0 },
};

const struct command command_nodes_rename = {
    .name = "nodes rename",
    .summary = "Give a node another name, which its history follows",
    .params = rename_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer_rename,
};

static const struct param retire_params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "LIST", "the nodes" },
    { "undo", PARAM_FLAG, 0, NULL, "measure them again" },
    { 0 },
};

const struct command command_nodes_retire = {
    .name = "nodes retire",
    .summary = "Stop measuring nodes, which are then never stale",
    .params = retire_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer_retire,
};
