#include "store/facts.h"
#include "store/nodes.h"
#include "store/query.h"

#define THIS_FACT                                                                                \
    "node = :node AND stack = :stack AND check_name = :check AND variant = :variant AND name = " \
    ":name"

#define SAME_FACT                                                                    \
    "other.node = fact.node AND other.stack = fact.stack AND other.name = fact.name" \
    " AND other.check_name = fact.check_name AND other.variant = fact.variant"

#define SELECT_FACTS                                                                          \
    "SELECT time_us, coalesce(nodes.name, ''), stack, check_name, variant, fact.name, value," \
    "       previous, import"                                                                 \
    " FROM facts AS fact LEFT JOIN nodes ON nodes.id = fact.node"

#define RELINK                                                              \
    "UPDATE facts AS fact"                                                  \
    " SET previous = (SELECT value FROM facts AS other"                     \
    "                 WHERE " SAME_FACT " AND other.time_us < fact.time_us" \
    "                 ORDER BY other.time_us DESC LIMIT 1)"

/* A row that repeats the one before it is no change. Older data leaves such rows behind. */
#define HELD_AT_TIME                                              \
    "time_us <= :time AND previous IS NOT value AND NOT EXISTS (" \
    "    SELECT 1 FROM facts AS other"                            \
    "    WHERE " SAME_FACT " AND other.time_us > fact.time_us"    \
    "      AND other.time_us <= :time AND other.value <> fact.value)"

static const char sql_all_at[] =
    SELECT_FACTS " WHERE " HELD_AT_TIME " ORDER BY node, stack, check_name, variant, fact.name";

static const char sql_node_at[] = SELECT_FACTS
    " WHERE node = (SELECT id FROM nodes WHERE name = :node UNION SELECT 0 WHERE :node = '')"
    "   AND " HELD_AT_TIME " ORDER BY stack, check_name, variant, fact.name";

static const char sql_between[] =
    SELECT_FACTS " WHERE time_us BETWEEN :since AND :until AND previous IS NOT value"
                 " ORDER BY time_us";

static const char sql_changes_between[] =
    SELECT_FACTS " WHERE time_us BETWEEN :since AND :until AND previous <> value"
                 " ORDER BY time_us";

/* As the trigger that counts them in schema/002.sql. */
static const char sql_port_facts[] =
    SELECT_FACTS " WHERE previous IS NOT value AND node <> 0"
                 "   AND substr(fact.name, -4) IN ('rate', 'peed', 'idth', 'tate', 'link', 'path')"
                 " ORDER BY time_us";

static const char sql_relink_later[] = RELINK " WHERE " THIS_FACT " AND time_us >= :time";
static const char sql_relink_node[] = RELINK " WHERE node = :node";

static const char sql_holding[] = "SELECT time_us, seen_us, value = :value, import"
                                  " FROM facts"
                                  " WHERE " THIS_FACT " AND time_us <= :time"
                                  " ORDER BY time_us DESC"
                                  " LIMIT 1";

/* What was seen here must outlast the undoing of an import that also held it. */
static const char sql_seen_again[] =
    "UPDATE facts"
    " SET seen_us = max(seen_us, :time), import = CASE :import WHEN 0 THEN 0 ELSE import END"
    " WHERE " THIS_FACT " AND time_us = :since";

static const char sql_resume[] =
    "INSERT OR IGNORE INTO facts (node, stack, check_name, variant, name, time_us, value, seen_us,"
    "                             import)"
    " SELECT node, stack, check_name, variant, name, seen_us, value, seen_us, import"
    " FROM facts"
    " WHERE " THIS_FACT " AND time_us = :since";

static const char sql_cut_short[] = "UPDATE facts"
                                    " SET seen_us = time_us"
                                    " WHERE " THIS_FACT " AND time_us = :since";

static const char sql_insert[] =
    "INSERT INTO facts (node, stack, check_name, variant, name, time_us, value, seen_us, import)"
    " VALUES (:node, :stack, :check, :variant, :name, :time, :value, :time, :import)";

/* The CPU first, then each model of adapter once. A board's id stands in for a missing model. */
static const char sql_set_hardware[] =
    "UPDATE nodes"
    " SET hardware = coalesce(("
    "     SELECT group_concat(value, ' + ') FROM ("
    "         SELECT DISTINCT name <> 'cpu.model' AS adapter, value FROM ("
    "             SELECT name, value, max(time_us)"
    "             FROM facts"
    "             WHERE node = :node AND value <> '' AND (name GLOB '*.model' OR"
    "                 name GLOB '*.board_id' AND replace(name, '.board_id', '.model') NOT IN"
    "                     (SELECT name FROM facts WHERE node = :node))"
    "             GROUP BY name)"
    "         ORDER BY adapter, value)), '')"
    " WHERE id = :node";

static const char sql_set_switch[] =
    "UPDATE nodes"
    " SET switch = coalesce((SELECT value FROM facts"
    "                        WHERE node = :node AND name = 'switch'"
    "                        ORDER BY time_us DESC LIMIT 1), '')"
    " WHERE id = :node";

static const char sql_imported[] = "SELECT DISTINCT node, name = 'switch'"
                                   " FROM facts"
                                   " WHERE import = :import AND node = :node";

static const char sql_next_imported_node[] = "SELECT node"
                                             " FROM facts"
                                             " WHERE node >= :node AND import = :import"
                                             " ORDER BY node"
                                             " LIMIT 1";

static const char sql_remove_imported[] = "DELETE FROM facts"
                                          " WHERE node = :node AND import = :import";

static const char sql_echo[] =
    "INSERT INTO fact_echoes (import, node, stack, check_name, variant, name, holder, since_us,"
    "                         value, first_us, last_us)"
    " VALUES (:import, :node, :stack, :check, :variant, :name, :holder, :since, :value, :time, "
    ":time)"
    " ON CONFLICT (import, node, stack, check_name, variant, name, holder, since_us) DO UPDATE"
    " SET first_us = min(first_us, :time), last_us = max(last_us, :time)";

#define ECHOES_OF_HOLDER                                                \
    " FROM fact_echoes"                                                 \
    " WHERE import IN (SELECT id FROM imports WHERE state <> 'undone')" \
    "   AND node = :node AND holder = :import"

static const char sql_echoes[] =
    "SELECT first_us, stack, check_name, variant, name, value, import" ECHOES_OF_HOLDER " UNION"
    " SELECT last_us, stack, check_name, variant, name, value, import" ECHOES_OF_HOLDER
    " ORDER BY 1, 7";

static const char sql_remove_echoes[] = "DELETE" ECHOES_OF_HOLDER;

static const char sql_count_inherited[] = "UPDATE imports SET facts = facts + 1 WHERE id = :import";

/* A hundred nodes at a time, so that others do not wait long for the write lock. */
static const char sql_forget_some_echoes[] =
    "DELETE FROM fact_echoes"
    " WHERE import = :import"
    "   AND node < 100 + (SELECT min(node) FROM fact_echoes WHERE import = :import)";

/* A fact on its way into the table. */
struct sighting {
    const struct fact *fact;
    int64_t node, time_us, import;
};

/* The row in force when a sighting was made. */
struct holding {
    int64_t since_us; /* 0 if there is none */
    int64_t seen_us;
    bool agrees;
    int64_t import;
};

static struct query *query_about(struct store *store, const char *sql,
                                 const struct sighting *sighting)
{
    struct query *query = store_query(store, sql);
    query_bind_int(query, ":node", sighting->node);
    query_bind_name(query, ":stack", sighting->fact->stack);
    query_bind_name(query, ":check", sighting->fact->check);
    query_bind_name(query, ":variant", sighting->fact->variant);
    query_bind_name(query, ":name", sighting->fact->name);
    return query;
}

/* A second value for the very same time, as files with bare dates have, follows the first by a
 * microsecond: both are kept, and the later one holds. */
static int find_holding(struct store *store, struct sighting *sighting, struct holding *holding,
                        struct pl_error *err)
{
    for (;; sighting->time_us++) {
        struct query *query = query_about(store, sql_holding, sighting);
        query_bind_name(query, ":value", sighting->fact->value);
        query_bind_int(query, ":time", sighting->time_us);
        *holding = (struct holding){ 0 };
        if (query_row(query))
            *holding = (struct holding){ query_int(query, 0), query_int(query, 1),
                                         query_int(query, 2) != 0, query_int(query, 3) };
        if (query_end(query, err) < 0)
            return -1;
        if (holding->agrees || !holding->since_us || holding->since_us < sighting->time_us)
            return 0;
    }
}

/* The old value was seen again after the time of the new one, so it must have come back. */
static int interrupt(struct store *store, const struct sighting *sighting,
                     const struct holding *holding, struct pl_error *err)
{
    struct query *query = query_about(store, sql_resume, sighting);
    query_bind_int(query, ":since", holding->since_us);
    if (query_run(query, err) < 0)
        return -1;
    query = query_about(store, sql_cut_short, sighting);
    query_bind_int(query, ":since", holding->since_us);
    return query_run(query, err);
}

static int update_node(struct store *store, int64_t node, const char *name, struct pl_error *err)
{
    if (same(name, "switch"))
        return query_run(query_with(store, sql_set_switch, ":node", node), err);
    if (ends_with(name, ".model") || ends_with(name, ".board_id"))
        return query_run(query_with(store, sql_set_hardware, ":node", node), err);
    return 0;
}

static int see_again(struct store *store, const struct sighting *sighting,
                     const struct holding *holding, struct pl_error *err)
{
    struct query *query = query_about(store, sql_seen_again, sighting);
    query_bind_int(query, ":time", sighting->time_us);
    query_bind_int(query, ":import", sighting->import);
    query_bind_int(query, ":since", holding->since_us);
    if (query_run(query, err) < 0)
        return -1;
    if (!sighting->import || !holding->import || sighting->import == holding->import)
        return 0;

    query = query_about(store, sql_echo, sighting);
    query_bind_int(query, ":time", sighting->time_us);
    query_bind_int(query, ":import", sighting->import);
    query_bind_int(query, ":since", holding->since_us);
    query_bind_int(query, ":holder", holding->import);
    query_bind_name(query, ":value", sighting->fact->value);
    return query_run(query, err);
}

static int add_sighting(struct store *store, struct sighting sighting, struct pl_error *err)
{
    struct holding holding;
    if (find_holding(store, &sighting, &holding, err) < 0)
        return -1;
    if (holding.agrees)
        return see_again(store, &sighting, &holding, err);
    if (holding.seen_us > sighting.time_us && interrupt(store, &sighting, &holding, err) < 0)
        return -1;

    struct query *query = query_about(store, sql_insert, &sighting);
    query_bind_int(query, ":time", sighting.time_us);
    query_bind_int(query, ":import", sighting.import);
    query_bind_name(query, ":value", sighting.fact->value);
    if (query_run(query, err) < 0)
        return -1;
    query = query_about(store, sql_relink_later, &sighting);
    query_bind_int(query, ":time", sighting.time_us);
    if (query_run(query, err) < 0 ||
        update_node(store, sighting.node, sighting.fact->name, err) < 0)
        return -1;
    return 1;
}

int store_fact_import(struct store *store, const struct fact *fact, int64_t import,
                      struct pl_error *err)
{
    struct sighting sighting = { .fact = fact, .time_us = fact->time_us, .import = import };
    if (!is_empty(fact->node) && store_node_intern(store, fact->node, &sighting.node, err) < 0)
        return -1;
    return add_sighting(store, sighting, err);
}

int store_fact_add(struct store *store, const struct fact *fact, struct pl_error *err)
{
    return store_fact_import(store, fact, 0, err);
}

static struct query *query_on_import(struct store *store, const char *sql, int64_t import,
                                     int64_t node)
{
    struct query *query = store_query(store, sql);
    query_bind_int(query, ":import", import);
    query_bind_int(query, ":node", node);
    return query;
}

static int inherit(struct store *store, const struct sighting *echo, struct pl_error *err)
{
    int added = add_sighting(store, *echo, err);
    if (added <= 0)
        return added;
    return query_run(query_with(store, sql_count_inherited, ":import", echo->import), err);
}

/* Stores what other imports saw too of the facts that an import held. */
static int replay_echoes(struct store *store, int64_t holder, int64_t node, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct sighting *echoes = NULL;
    size_t count = 0;
    struct query *query = query_on_import(store, sql_echoes, holder, node);
    while (query_row(query)) {
        struct fact *fact = arena_new(arena, struct fact, 1);
        *fact = (struct fact){ .stack = query_copy(query, 1, arena),
                               .check = query_copy(query, 2, arena),
                               .variant = query_copy(query, 3, arena),
                               .name = query_copy(query, 4, arena),
                               .value = query_copy(query, 5, arena) };
        *arena_push(arena, echoes, count) =
            (struct sighting){ fact, node, query_int(query, 0), query_int(query, 6) };
    }
    int result = query_end(query, err);
    if (result == 0)
        result = query_run(query_on_import(store, sql_remove_echoes, holder, node), err);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = inherit(store, &echoes[i], err);
    arena_destroy(arena);
    return result;
}

static int remove_from_node(struct store *store, int64_t import, int64_t node, int64_t *removed,
                            struct pl_error *err)
{
    struct query *query = query_on_import(store, sql_imported, import, node);
    bool had_switch = false;
    while (query_row(query))
        had_switch |= query_int(query, 1) != 0;
    if (query_end(query, err) < 0)
        return -1;

    query = query_on_import(store, sql_remove_imported, import, node);
    if (query_run(query, err) < 0)
        return -1;
    *removed += sqlite3_changes(store_sqlite(store));
    if (query_run(query_with(store, sql_relink_node, ":node", node), err) < 0 ||
        replay_echoes(store, import, node, err) < 0)
        return -1;
    if (had_switch && query_run(query_with(store, sql_set_switch, ":node", node), err) < 0)
        return -1;
    return query_run(query_with(store, sql_set_hardware, ":node", node), err);
}

static int forget_some_echoes(struct store *store, int64_t import, struct pl_error *err)
{
    return query_count_changes(query_with(store, sql_forget_some_echoes, ":import", import), err);
}

int store_fact_echoes_forget(struct store *store, int64_t import, struct pl_error *err)
{
    int removed = 1;
    while (removed > 0)
        removed = store_begin(store, err) < 0
                      ? -1
                      : store_end(store, forget_some_echoes(store, import, err), err);
    return removed;
}

int store_facts_remove(struct store *store, int64_t import, int64_t *removed, struct pl_error *err)
{
    if (store_fact_echoes_forget(store, import, err) < 0)
        return -1;
    for (int64_t node = 0;; node++) {
        struct query *query = query_on_import(store, sql_next_imported_node, import, node);
        node = query_row(query) ? query_int(query, 0) : -1;
        if (query_end(query, err) < 0)
            return -1;
        if (node < 0)
            return 0;
        if (store_begin(store, err) < 0 ||
            store_end(store, remove_from_node(store, import, node, removed, err), err) < 0)
            return -1;
    }
}

static int visit_facts(struct query *query, fact_visitor *visit, void *context,
                       struct pl_error *err)
{
    int result = 0;
    while (result >= 0 && query_row(query)) {
        struct fact fact = {
            .time_us = query_int(query, 0),
            .node = query_text(query, 1),
            .stack = query_text(query, 2),
            .check = query_text(query, 3),
            .variant = query_text(query, 4),
            .name = query_text(query, 5),
            .value = query_text(query, 6),
            .previous = query_text(query, 7),
            .imported = query_int(query, 8) != 0,
        };
        result = visit(context, &fact, err);
    }
    return query_end(query, err) < 0 ? -1 : result;
}

int store_facts_at(struct store *store, const char *node, int64_t time_us, fact_visitor *visit,
                   void *context, struct pl_error *err)
{
    struct query *query = store_query(store, node ? sql_node_at : sql_all_at);
    if (node)
        query_bind_text(query, ":node", node);
    query_bind_int(query, ":time", time_us);
    return visit_facts(query, visit, context, err);
}

int store_facts_between(struct store *store, int64_t since_us, int64_t until_us,
                        fact_visitor *visit, void *context, struct pl_error *err)
{
    return visit_facts(query_period(store, sql_between, since_us, until_us), visit, context, err);
}

int store_port_facts(struct store *store, fact_visitor *visit, void *context, struct pl_error *err)
{
    return visit_facts(store_query(store, sql_port_facts), visit, context, err);
}

int store_fact_changes_between(struct store *store, int64_t since_us, int64_t until_us,
                               fact_visitor *visit, void *context, struct pl_error *err)
{
    struct query *query = query_period(store, sql_changes_between, since_us, until_us);
    return visit_facts(query, visit, context, err);
}
