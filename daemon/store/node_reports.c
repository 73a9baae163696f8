#include "store/node_reports.h"
#include "store/query.h"

static const char sql_report[] = "SELECT time_us, boot_id FROM node_reports WHERE node = :node";
static const char sql_report_set[] = "REPLACE INTO node_reports (node, time_us, boot_id)"
                                     " VALUES (:node, :time, :boot_id)";
static const char sql_totals[] = "SELECT name, total FROM counter_totals WHERE node = :node";
static const char sql_total_set[] = "REPLACE INTO counter_totals (node, name, total)"
                                    " VALUES (:node, :name, :total)";
static const char sql_totals_forget[] = "DELETE FROM counter_totals WHERE node = :node";
static const char sql_reporting[] = "SELECT name"
                                    " FROM node_reports JOIN nodes ON id = node"
                                    " WHERE time_us >= :since";

int store_node_report(struct store *store, int64_t node, struct arena *arena,
                      struct node_report *report, int64_t *time_us, struct pl_error *err)
{
    struct query *query = query_with(store, sql_report, ":node", node);
    bool found = query_row(query);
    *time_us = found ? query_int(query, 0) : 0;
    *report = (struct node_report){ .boot_id = found ? query_copy(query, 1, arena) : "" };
    if (query_end(query, err) < 0)
        return -1;
    query = query_with(store, sql_totals, ":node", node);
    while (query_row(query))
        *arena_push(arena, report->counters, report->counter_count) =
            (struct counter_total){ .name = query_copy(query, 0, arena),
                                    .total = query_int(query, 1) };
    return query_end(query, err);
}

int store_node_report_set(struct store *store, int64_t node, const char *boot_id, int64_t time_us,
                          struct pl_error *err)
{
    struct query *query = query_with(store, sql_report_set, ":node", node);
    query_bind_int(query, ":time", time_us);
    query_bind_name(query, ":boot_id", boot_id);
    return query_run(query, err);
}

int store_counter_total_set(struct store *store, int64_t node, const struct counter_total *counter,
                            struct pl_error *err)
{
    struct query *query = query_with(store, sql_total_set, ":node", node);
    query_bind_name(query, ":name", counter->name);
    query_bind_int(query, ":total", counter->total);
    return query_run(query, err);
}

int store_counter_totals_forget(struct store *store, int64_t node, struct pl_error *err)
{
    return query_run(query_with(store, sql_totals_forget, ":node", node), err);
}

int store_reporting_nodes(struct store *store, int64_t since_us, struct arena *arena,
                          struct strings *names, struct pl_error *err)
{
    return query_strings(query_with(store, sql_reporting, ":since", since_us), arena, names, err);
}
