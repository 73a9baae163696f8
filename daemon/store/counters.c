#include "store/facts.h"
#include "store/nodes.h"
#include "store/query.h"

static const char sql_insert[] =
    "INSERT OR REPLACE INTO counters (time_us, node, name, run, delta, saturated)"
    " VALUES (:time, :node, :name, :run, :delta, :saturated)";

static const char sql_between[] = "SELECT time_us, nodes.name, counters.name, delta, saturated"
                                  " FROM counters JOIN nodes ON nodes.id = counters.node"
                                  " WHERE time_us BETWEEN :since AND :until"
                                  " ORDER BY time_us";

int store_counter_add(struct store *store, int64_t run, const struct counter *counter,
                      struct pl_error *err)
{
    int64_t node;
    if (store_node_intern(store, counter->node, &node, err) < 0)
        return -1;
    struct query *query = store_query(store, sql_insert);
    query_bind_int(query, ":time", counter->time_us);
    query_bind_int(query, ":node", node);
    query_bind_text(query, ":name", counter->name);
    query_bind_int(query, ":run", run);
    query_bind_int(query, ":delta", counter->delta);
    query_bind_int(query, ":saturated", counter->saturated);
    return query_run(query, err);
}

int store_counters_between(struct store *store, int64_t since_us, int64_t until_us,
                           counter_visitor *visit, void *context, struct pl_error *err)
{
    struct query *query = query_period(store, sql_between, since_us, until_us);
    int result = 0;
    while (result >= 0 && query_row(query)) {
        struct counter counter = {
            .time_us = query_int(query, 0),
            .node = query_text(query, 1),
            .name = query_text(query, 2),
            .delta = query_int(query, 3),
            .saturated = query_int(query, 4) != 0,
        };
        result = visit(context, &counter, err);
    }
    return query_end(query, err) < 0 ? -1 : result;
}
