#include "store/nodes.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "model/hardware_groups.h"
#include "store/query.h"
#include <inttypes.h>
#include <stdlib.h>

static const char sql_nodes[] = "SELECT id, name, hardware, switch, state, reason, retired,"
                                "       island, host, cpus, memory_bytes"
                                " FROM nodes"
                                " ORDER BY id";
static const char sql_node_id[] = "SELECT id FROM nodes WHERE name = :key";
static const char sql_node_add[] =
    "INSERT INTO nodes (name, id) VALUES (:key, 1 + max("
    "    ifnull((SELECT max(id) FROM nodes), 0),"
    "    ifnull((SELECT value + 0 FROM notes WHERE key = 'nodes.spent_id'), 0)))";
static const char sql_node_update[] = "UPDATE nodes"
                                      " SET state = :state, reason = :reason, switch = :switch,"
                                      "     island = :island, host = :host, cpus = :cpus,"
                                      "     memory_bytes = :memory_bytes"
                                      " WHERE id = :id";
static const char sql_set_id[] = "SELECT id FROM node_sets WHERE members = :key";
static const char sql_set_add[] = "INSERT INTO node_sets (members) VALUES (:key)";
static const char sql_member_add[] =
    "INSERT INTO node_set_members (node_set, node) VALUES (:set, :node)";
static const char sql_node_name[] = "SELECT name FROM nodes WHERE id = :subject";
static const char sql_set_names[] = "SELECT name FROM node_set_members JOIN nodes ON id = node"
                                    " WHERE node_set = -:subject";

static const char sql_leaves[] = "SELECT id, leaf FROM nodes WHERE leaf <> ''";

static struct node *node_named(struct cluster *cluster, const char *name)
{
    const struct node *node = cluster_node_named(cluster, name);
    return node ? &cluster->nodes[node - cluster->nodes] : NULL;
}

/* Backwards, so that a node on two switches ends up with the first. */
static void apply_config(struct cluster *cluster, const struct config *config)
{
    struct node *node;
    for (size_t i = 0; i < config->group_count; i++) {
        const struct group *group = &config->groups[i];
        for (size_t k = 0; k < group->nodes.count; k++)
            if ((node = node_named(cluster, group->nodes.items[k])))
                node->group = group->name;
    }
    for (size_t i = config->cluster.topology.count; i--;) {
        const struct topology_switch *leaf = &config->cluster.topology.switches[i];
        for (size_t k = 0; k < leaf->nodes.count; k++)
            if ((node = node_named(cluster, leaf->nodes.items[k])))
                node->switch_name = leaf->name;
    }
}

int store_cluster(struct store *store, const struct config *config, struct arena *arena,
                  struct cluster *cluster, struct pl_error *err)
{
    *cluster = (struct cluster){ 0 };
    struct query *query = store_query(store, sql_nodes);
    while (query_row(query))
        *arena_push(arena, cluster->nodes, cluster->count) = (struct node){
            .id = query_int(query, 0),
            .name = query_copy(query, 1, arena),
            .group = is_empty(query_text(query, 2)) ? DEFAULT_NAME : query_copy(query, 2, arena),
            .switch_name = query_copy(query, 3, arena),
            .state = query_enum(query, 4, node_state_names, COUNT_OF(node_state_names)),
            .reason = query_copy(query, 5, arena),
            .retired = query_int(query, 6),
            .island = query_copy(query, 7, arena),
            .host = query_copy(query, 8, arena),
            .cpus = (int)query_int(query, 9),
            .memory_bytes = query_int(query, 10),
        };
    cluster_index(cluster, arena);
    apply_config(cluster, config);
    hardware_groups_adopt_loners(cluster, config);
    if (query_end(query, err) < 0)
        return -1;
    for (query = store_query(store, sql_leaves); query_row(query);) {
        const struct node *node = cluster_node(cluster, query_int(query, 0));
        if (node)
            cluster->nodes[node - cluster->nodes].switch_name = query_copy(query, 1, arena);
    }
    return query_end(query, err);
}

static int find(struct store *store, const char *sql, const char *key, int64_t *id,
                struct pl_error *err)
{
    struct query *query = store_query(store, sql);
    query_bind_text(query, ":key", key);
    return query_one_int(query, id, err);
}

int store_node_find(struct store *store, const char *name, int64_t *id, struct pl_error *err)
{
    return find(store, sql_node_id, name, id, err);
}

/* Finds the row with this key, or adds it. Returns 1 if it is new, else 0, or -1. */
static int intern(struct store *store, const char *sql_find, const char *sql_add, const char *key,
                  int64_t *id, struct pl_error *err)
{
    if (find(store, sql_find, key, id, err) < 0)
        return -1;
    if (*id)
        return 0;

    struct query *query = store_query(store, sql_add);
    query_bind_text(query, ":key", key);
    return query_insert(query, id, err) < 0 ? -1 : 1;
}

int store_node_intern(struct store *store, const char *name, int64_t *id, struct pl_error *err)
{
    return intern(store, sql_node_id, sql_node_add, name, id, err) < 0 ? -1 : 0;
}

int store_node_update(struct store *store, const struct node *node, struct pl_error *err)
{
    struct query *query = store_query(store, sql_node_update);
    query_bind_int(query, ":id", node->id);
    query_bind_text(query, ":state", node_state_names[node->state]);
    query_bind_name(query, ":reason", node->reason);
    query_bind_name(query, ":switch", node->switch_name);
    query_bind_name(query, ":island", node->island);
    query_bind_name(query, ":host", node->host);
    query_bind_int(query, ":cpus", node->cpus);
    query_bind_int(query, ":memory_bytes", node->memory_bytes);
    return query_run(query, err);
}

/* `ids` are sorted and distinct. */
static int intern_set(struct store *store, const int64_t *ids, size_t count, int64_t *set,
                      struct pl_error *err)
{
    struct text members = { 0 };
    for (size_t i = 0; i < count; i++)
        text_printf(&members, "%s%" PRId64, i ? "," : "", ids[i]);
    int is_new = intern(store, sql_set_id, sql_set_add, text_string(&members), set, err);
    text_free(&members);

    for (size_t i = 0; is_new == 1 && i < count; i++) {
        struct query *query = store_query(store, sql_member_add);
        query_bind_int(query, ":set", *set);
        query_bind_int(query, ":node", ids[i]);
        if (query_run(query, err) < 0)
            return -1;
    }
    return is_new < 0 ? -1 : 0;
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

int store_subject_intern(struct store *store, const struct strings *names, int64_t *subject,
                         struct pl_error *err)
{
    int64_t *ids = xcalloc(names->count, sizeof *ids);
    int result = 0;
    for (size_t i = 0; i < names->count && result == 0; i++)
        result = store_node_intern(store, names->items[i], &ids[i], err);
    array_sort(ids, names->count, sizeof *ids, compare_ids);
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (i == 0 || ids[i] != ids[count - 1])
            ids[count++] = ids[i];

    *subject = count ? ids[0] : 0;
    if (result == 0 && count > 1) {
        result = intern_set(store, ids, count, subject, err);
        *subject = -*subject;
    }
    free(ids);
    return result;
}

int store_subject_names(struct store *store, int64_t subject, struct arena *arena,
                        struct strings *names, struct pl_error *err)
{
    struct query *query = store_query(store, subject < 0 ? sql_set_names : sql_node_name);
    query_bind_int(query, ":subject", subject);
    int result = query_strings(query, arena, names, err);
    hostnames_sort(names);
    return result;
}
