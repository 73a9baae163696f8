#include "store/wishes.h"

#include "store/query.h"

static const char sql_add[] =
    "INSERT OR IGNORE INTO wishes (time, check_name, stack, nodes, component, reason) "
    "VALUES (:time, :check, :stack, :nodes, :component, :reason)";

static const char sql_waiting[] = "SELECT id, time, check_name, stack, nodes, reason, component "
                                  "FROM wishes "
                                  "ORDER BY id";

static const char sql_remove[] = "DELETE FROM wishes WHERE id = :id";

int store_wish_add(struct store *store, const struct wish *wish, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct query *query = store_query(store, sql_add);
    query_bind_int(query, ":time", wish->time_us);
    query_bind_name(query, ":check", wish->check);
    query_bind_name(query, ":stack", wish->stack);
    query_bind_name(query, ":nodes", strings_join(&wish->nodes, " ", arena));
    query_bind_name(query, ":component", wish->component);
    query_bind_name(query, ":reason", wish->reason);
    arena_destroy(arena);
    return query_run(query, err);
}

int store_wishes(struct store *store, struct arena *arena, struct wish **wishes, size_t *count,
                 struct pl_error *err)
{
    *wishes = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_waiting);
    while (query_row(query))
        *arena_push(arena, *wishes, *count) = (struct wish){
            .id = query_int(query, 0),
            .time_us = query_int(query, 1),
            .check = query_copy(query, 2, arena),
            .stack = query_copy(query, 3, arena),
            .nodes = strings_split(query_text(query, 4), " ", arena),
            .reason = query_copy(query, 5, arena),
            .component = query_copy(query, 6, arena),
        };
    return query_end(query, err);
}

int store_wish_remove(struct store *store, int64_t id, struct pl_error *err)
{
    return query_run(query_with(store, sql_remove, ":id", id), err);
}
