#include "store/marks.h"

#include "store/query.h"

#include <inttypes.h>

static const char sql_add_mark[] = "INSERT INTO marks (time, text, who, switch) "
                                   "VALUES (:time, :text, :who, :switch)";

static const char sql_add_node[] =
    "INSERT INTO mark_nodes (mark, name, node) "
    "VALUES (:mark, :name, (SELECT id FROM nodes WHERE name = :name))";

static const char sql_delete_nodes[] = "DELETE FROM mark_nodes WHERE mark = :id";
static const char sql_delete_mark[] = "DELETE FROM marks WHERE id = :id";

/* A row for each node of each mark, and one for a mark without nodes. */
static const char sql_marks[] =
    "SELECT marks.id, time, text, who, coalesce(nodes.name, mark_nodes.name), marks.switch "
    "FROM marks "
    "LEFT JOIN mark_nodes ON mark_nodes.mark = marks.id "
    "LEFT JOIN nodes ON nodes.id = mark_nodes.node "
    "WHERE marks.id = coalesce(:id, marks.id) "
    "AND time BETWEEN coalesce(:since, time) AND coalesce(:until, time) "
    "ORDER BY time, marks.id";

static int no_such_mark(int64_t id, struct pl_error *err)
{
    return pl_missing(err, "there is no mark %" PRId64 "; `plumbline changes` lists them", id);
}

int store_mark_add(struct store *store, struct mark *mark, struct pl_error *err)
{
    struct query *query = store_query(store, sql_add_mark);
    query_bind_int(query, ":time", mark->time_us);
    query_bind_name(query, ":text", mark->text);
    query_bind_name(query, ":who", mark->who);
    query_bind_name(query, ":switch", mark->switch_name);
    if (query_insert(query, &mark->id, err) < 0)
        return -1;

    for (size_t i = 0; i < mark->nodes.count; i++) {
        query = store_query(store, sql_add_node);
        query_bind_int(query, ":mark", mark->id);
        query_bind_text(query, ":name", mark->nodes.items[i]);
        if (query_run(query, err) < 0)
            return -1;
    }
    return 0;
}

static int read_marks(struct query *query, struct arena *arena, struct marks *marks,
                      struct pl_error *err)
{
    *marks = (struct marks){ 0 };
    struct mark *mark = NULL;
    while (query_row(query)) {
        if (!mark || mark->id != query_int(query, 0)) {
            mark = arena_push(arena, marks->items, marks->count);
            *mark = (struct mark){ .id = query_int(query, 0),
                                   .time_us = query_int(query, 1),
                                   .text = query_copy(query, 2, arena),
                                   .who = query_copy(query, 3, arena),
                                   .switch_name = query_copy(query, 5, arena) };
        }
        if (query_text(query, 4))
            strings_add(&mark->nodes, arena, query_copy(query, 4, arena));
    }
    return query_end(query, err);
}

int store_marks(struct store *store, int64_t since_us, int64_t until_us, struct arena *arena,
                struct marks *marks, struct pl_error *err)
{
    struct query *query = store_query(store, sql_marks);
    query_bind_id(query, ":since", since_us);
    query_bind_id(query, ":until", until_us);
    return read_marks(query, arena, marks, err);
}

int store_mark_get(struct store *store, int64_t id, struct arena *arena, struct mark *mark,
                   struct pl_error *err)
{
    struct marks marks;
    struct query *query = query_with(store, sql_marks, ":id", id);
    if (read_marks(query, arena, &marks, err) < 0)
        return -1;
    if (marks.count == 0)
        return no_such_mark(id, err);
    *mark = marks.items[0];
    return 0;
}

int store_mark_delete(struct store *store, int64_t id, struct pl_error *err)
{
    if (query_run(query_with(store, sql_delete_nodes, ":id", id), err) < 0 ||
        query_run(query_with(store, sql_delete_mark, ":id", id), err) < 0)
        return -1;
    return sqlite3_changes(store_sqlite(store)) > 0 ? 0 : no_such_mark(id, err);
}
