#include "store/roster.h"
#include "base/memory.h"
#include "store/query.h"
#include "store/samples.h"

static int refuse_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)sample;
    const char *name = context;
    return pl_refuse(err,
                     "%s has samples of its own, and two histories cannot be merged. To make way, "
                     "rename it first: plumbline nodes rename %s %s-interim",
                     name, name, name);
}

static int require_no_samples(struct store *store, const struct node *node, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct measures measures = { 0 };
    int result = store_measures(store, arena, &measures, err);
    for (size_t m = 0; m < measures.count && result == 0; m++)
        result = store_node_samples(store, measures.items[m].id, node->id, 0, 0, refuse_sample,
                                    arena_strdup(arena, node->name), err);
    arena_destroy(arena);
    return result;
}

/* Naming the imports lets it use the table's key. */
static const char sql_merge_echoes[] =
    "UPDATE OR REPLACE fact_echoes SET node = :node"
    " WHERE import IN (SELECT id FROM imports) AND node = :namesake";

static const char sql_merge_place[] =
    "UPDATE nodes SET state = (SELECT state FROM nodes WHERE id = :namesake),"
    " leaf = ifnull((SELECT leaf FROM nodes WHERE id = :namesake AND leaf <> ''), leaf)"
    " WHERE id = :node";

/* Findings may still name the id, so store/nodes.c gives it to no other node. */
static const char sql_spend_id[] =
    "INSERT INTO notes (key, value) SELECT 'nodes.spent_id', max(:node, :namesake) WHERE true"
    " ON CONFLICT (key) DO UPDATE SET value = max(value + 0, excluded.value + 0)";

/* The node takes the namesake's facts, and its place in the scheduler and the fabric. */
static const char *const sql_merge[] = {
    sql_merge_place,
    "UPDATE OR REPLACE facts SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE counters SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE incident_nodes SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE node_set_members SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE arrivals SET node = :node WHERE node = :namesake",
    "UPDATE former_names SET node = :node WHERE node = :namesake",
    sql_merge_echoes,
    "UPDATE mark_nodes SET node = :node WHERE node = :namesake",
    "UPDATE devices SET node = :node WHERE node = :namesake",
    "UPDATE defects SET node = :node WHERE node = :namesake",
    "UPDATE fabric_changes SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE node_reports SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE counter_totals SET node = :node WHERE node = :namesake",
    "UPDATE OR REPLACE clearances SET node = :node WHERE node = :namesake",
    sql_spend_id,
    "DELETE FROM visits WHERE node = :namesake AND node != :node",
    "DELETE FROM nodes WHERE id = :namesake AND id != :node",
};

static const char *const sql_rename[] = {
    "UPDATE incidents SET culprit = :name"
    " WHERE scope = 'node' AND culprit = (SELECT name FROM nodes WHERE id = :node)",
    "UPDATE nodes SET name = :name WHERE id = :node",
};

/* Tells the judge that its sentences are out of date. */
static const char sql_count_rename[] = "INSERT INTO notes (key, value) VALUES ('nodes.renames', 1)"
                                       " ON CONFLICT (key) DO UPDATE SET value = value + 1";

/* From now on, `export` gives the new name to the node's results of all times. */
static const char sql_claim_name[] = "DELETE FROM former_names WHERE name = :name";
static const char sql_keep_name[] = "INSERT OR IGNORE INTO former_names (name, until_us, node)"
                                    " VALUES (:name, :now, :node)";

static int keep_former_name(struct store *store, const struct node *node, const char *new_name,
                            int64_t now_us, struct pl_error *err)
{
    struct query *query = store_query(store, sql_keep_name);
    query_bind_text(query, ":name", node->name);
    query_bind_int(query, ":now", now_us);
    query_bind_int(query, ":node", node->id);
    if (query_run(query, err) < 0)
        return -1;
    query = store_query(store, sql_claim_name);
    query_bind_text(query, ":name", new_name);
    return query_run(query, err);
}

int store_node_rename(struct store *store, const struct node *node, const char *name,
                      const struct node *namesake, int64_t now_us, struct pl_error *err)
{
    if (namesake && require_no_samples(store, namesake, err) < 0)
        return -1;
    for (size_t i = 0; namesake && i < COUNT_OF(sql_merge); i++) {
        struct query *query = store_query(store, sql_merge[i]);
        query_bind_int(query, ":node", node->id);
        query_bind_int(query, ":namesake", namesake->id);
        if (query_run(query, err) < 0)
            return -1;
    }
    if (keep_former_name(store, node, name, now_us, err) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(sql_rename); i++) {
        struct query *query = store_query(store, sql_rename[i]);
        query_bind_int(query, ":node", node->id);
        query_bind_text(query, ":name", name);
        if (query_run(query, err) < 0)
            return -1;
    }
    return query_run(store_query(store, sql_count_rename), err);
}

static const char sql_retire[] = "UPDATE nodes SET retired = :retired WHERE id = :node";

int store_node_retire(struct store *store, int64_t node, bool retired, struct pl_error *err)
{
    struct query *query = store_query(store, sql_retire);
    query_bind_int(query, ":node", node);
    query_bind_int(query, ":retired", retired);
    return query_run(query, err);
}

static const char sql_node_incidents[] = "SELECT node, incident"
                                         " FROM incidents JOIN incident_nodes ON incident = id"
                                         " WHERE state = 'open'"
                                         " ORDER BY node, incident";

int store_node_incidents(struct store *store, struct arena *arena, struct node_incident **rows,
                         size_t *count, struct pl_error *err)
{
    struct query *query = store_query(store, sql_node_incidents);
    *rows = NULL;
    *count = 0;
    while (query_row(query))
        *arena_push(arena, *rows, *count) =
            (struct node_incident){ query_int(query, 0), query_int(query, 1) };
    return query_end(query, err);
}
