#include "store/resumed_nodes.h"
#include "store/query.h"

static const char sql_list[] = "SELECT node, reason FROM resumed_nodes WHERE request = :request";

int store_resumed_nodes(struct store *store, int64_t request, struct arena *arena,
                        struct settings *nodes, struct pl_error *err)
{
    struct query *query = query_with(store, sql_list, ":request", request);
    *nodes = (struct settings){ 0 };
    while (query_row(query))
        *arena_push(arena, nodes->items, nodes->count) =
            (struct setting){ query_copy(query, 0, arena), query_copy(query, 1, arena) };
    return query_end(query, err);
}

static const char sql_clear[] = "DELETE FROM resumed_nodes WHERE request = :request";
static const char sql_add[] = "INSERT INTO resumed_nodes (request, node, reason)"
                              " VALUES (:request, :node, :reason)";

int store_resumed_nodes_set(struct store *store, int64_t request, const struct settings *nodes,
                            struct pl_error *err)
{
    struct query *query = query_with(store, sql_clear, ":request", request);
    int result = query_run(query, err);
    for (size_t i = 0; i < nodes->count && result >= 0; i++) {
        query = store_query(store, sql_add);
        query_bind_int(query, ":request", request);
        query_bind_name(query, ":node", nodes->items[i].name);
        query_bind_name(query, ":reason", nodes->items[i].value);
        result = query_run(query, err);
    }
    return result < 0 ? -1 : 0;
}
