#include "base/text.h"
#include "store/connection.h"
#include <math.h>

struct query {
    struct store *store;
    sqlite3_stmt *statement;
    struct query *twin; /* for when a visitor runs the statement that is feeding it */
    bool in_use, failed;
    struct pl_error error;
};

static void check(struct query *query, int code)
{
    if (code != SQLITE_OK && !query->failed)
        query->failed = store_fail(query->store, &query->error) < 0;
}

struct query *store_query(struct store *store, const char *sql)
{
    if (!store->queries)
        store->queries = map_create(sizeof(struct query));
    struct query *query = map_slot(store->queries, &sql, sizeof sql);
    for (; query->in_use; query = query->twin)
        if (!query->twin)
            query->twin = arena_new(store->arena, struct query, 1);

    query->store = store;
    query->in_use = true;
    query->failed = false;
    if (!query->statement)
        check(query, sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                        &query->statement, NULL));
    return query;
}

struct query *query_with(struct store *store, const char *sql, const char *name, int64_t value)
{
    struct query *query = store_query(store, sql);
    query_bind_int(query, name, value);
    return query;
}

struct query *query_period(struct store *store, const char *sql, int64_t since_us, int64_t until_us)
{
    struct query *query = query_with(store, sql, ":since", since_us);
    query_bind_int(query, ":until", until_us ? until_us : INT64_MAX);
    return query;
}

void queries_finalize(struct store *store)
{
    for (size_t i = 0; store->queries && i < map_count(store->queries); i++)
        for (struct query *query = map_value_at(store->queries, i); query; query = query->twin)
            sqlite3_finalize(query->statement);
    map_destroy(store->queries);
    store->queries = NULL;
}

/* The parameter's position, or 0 once the query has failed. */
static int position(struct query *query, const char *name)
{
    int index = query->failed ? 0 : sqlite3_bind_parameter_index(query->statement, name);
    if (!index && !query->failed)
        query->failed = pl_fail(&query->error, "there is no parameter %s in: %s", name,
                                sqlite3_sql(query->statement)) < 0;
    return index;
}

void query_bind_int(struct query *query, const char *name, int64_t value)
{
    int index = position(query, name);
    if (index)
        check(query, sqlite3_bind_int64(query->statement, index, value));
}

void query_bind_id(struct query *query, const char *name, int64_t value)
{
    if (value)
        query_bind_int(query, name, value);
}

/* SQLite itself stores a NAN as NULL. */
void query_bind_real(struct query *query, const char *name, double value)
{
    int index = position(query, name);
    if (index)
        check(query, sqlite3_bind_double(query->statement, index, value));
}

void query_bind_text(struct query *query, const char *name, const char *value)
{
    int index = position(query, name);
    if (index)
        check(query, sqlite3_bind_text(query->statement, index, value, -1, SQLITE_TRANSIENT));
}

void query_bind_name(struct query *query, const char *name, const char *value)
{
    query_bind_text(query, name, value ? value : "");
}

void query_bind_blob(struct query *query, const char *name, const void *bytes, size_t size)
{
    int index = position(query, name);
    if (index)
        check(query, sqlite3_bind_blob64(query->statement, index, bytes ? bytes : "", size,
                                         SQLITE_TRANSIENT));
}

sqlite3_stmt *query_statement(struct query *query)
{
    return query->statement;
}

bool query_row(struct query *query)
{
    if (query->failed)
        return false;
    int code = sqlite3_step(query->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        check(query, code);
    return code == SQLITE_ROW;
}

int64_t query_int(struct query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

double query_real(struct query *query, int column)
{
    if (sqlite3_column_type(query->statement, column) == SQLITE_NULL)
        return NAN;
    return sqlite3_column_double(query->statement, column);
}

const char *query_text(struct query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}

const void *query_blob(struct query *query, int column, size_t *size)
{
    const void *bytes = sqlite3_column_blob(query->statement, column);
    *size = (size_t)sqlite3_column_bytes(query->statement, column);
    return bytes;
}

const char *query_copy(struct query *query, int column, struct arena *arena)
{
    return arena_strdup(arena, query_text(query, column));
}

int query_enum(struct query *query, int column, const char *const *names, size_t count)
{
    const char *word = query_text(query, column);
    int index = word_index(names, count, word);
    if (index >= 0)
        return index;
    if (!query->failed)
        query->failed =
            pl_fail(&query->error, "%s holds an unknown %s, \"%s\"", query->store->path,
                    sqlite3_column_name(query->statement, column), word ? word : "") < 0;
    return 0;
}

void query_fail_damaged(struct query *query, const char *detail)
{
    if (!query->failed)
        query->failed = store_fail_damaged(query->store, detail, &query->error) < 0;
}

int query_end(struct query *query, struct pl_error *err)
{
    if (query->statement) {
        sqlite3_reset(query->statement);
        sqlite3_clear_bindings(query->statement);
    }
    query->in_use = false;
    if (!query->failed)
        return 0;
    *err = query->error;
    return -1;
}

int query_run(struct query *query, struct pl_error *err)
{
    while (query_row(query))
        continue;
    return query_end(query, err);
}

int query_insert(struct query *query, int64_t *id, struct pl_error *err)
{
    if (query_run(query, err) < 0)
        return -1;
    *id = sqlite3_last_insert_rowid(query->store->db);
    return 0;
}

int query_count_changes(struct query *query, struct pl_error *err)
{
    return query_run(query, err) < 0 ? -1 : sqlite3_changes(query->store->db);
}

int query_has_row(struct query *query, struct pl_error *err)
{
    bool found = query_row(query);
    return query_end(query, err) < 0 ? -1 : found;
}

int query_one_int(struct query *query, int64_t *value, struct pl_error *err)
{
    *value = query_row(query) ? query_int(query, 0) : 0;
    return query_end(query, err);
}

int query_strings(struct query *query, struct arena *arena, struct strings *strings,
                  struct pl_error *err)
{
    *strings = (struct strings){ 0 };
    while (query_row(query))
        strings_add(strings, arena, query_copy(query, 0, arena));
    return query_end(query, err);
}

int store_run_each(struct store *store, const char *const *statements, size_t count,
                   const char *name, int64_t value, struct pl_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (query_run(query_with(store, statements[i], name, value), err) < 0)
            return -1;
    return 0;
}
