/* query.h - running SQL. For the files of store/ alone.
 *
 * A query remembers its first error and does nothing after it, so there is one place to check:
 *
 *     struct query *query = store_query(store, sql_marks_since);
 *     query_bind_int(query, ":since", since_us);
 *     while (query_row(query))
 *         use(query_int(query, 0), query_text(query, 1));
 *     return query_end(query, err);
 */
#pragma once
#include "base/text.h"
#include "store/store.h"
#include <sqlite3.h>
#include <stdbool.h>

struct query;

/* `sql` must be a static string: the statement is prepared once and found again by that address.
 * Never NULL. End every query, because one left open holds back checkpoints. */
struct query *store_query(struct store *store, const char *sql);
/* With one parameter bound. */
struct query *query_with(struct store *store, const char *sql, const char *name, int64_t value);
/* With :since and :until bound. An `until_us` of 0 is no limit. */
struct query *query_period(struct store *store, const char *sql, int64_t since_us,
                           int64_t until_us);

/* An unbound parameter is NULL. Text and blobs are copied. */
void query_bind_int(struct query *query, const char *name, int64_t value);
void query_bind_id(struct query *query, const char *name, int64_t value);  /* or time: 0 is NULL */
void query_bind_real(struct query *query, const char *name, double value); /* NAN is NULL */
void query_bind_text(struct query *query, const char *name, const char *value);
void query_bind_name(struct query *query, const char *name, const char *value); /* NULL is "" */
void query_bind_blob(struct query *query, const char *name, const void *bytes, size_t size);
/* For binding by position where speed demands it. NULL if the query could not be prepared. */
sqlite3_stmt *query_statement(struct query *query);

/* Steps to the next row. False at the end, or after an error. */
bool query_row(struct query *query);

int64_t query_int(struct query *query, int column); /* NULL is 0 */
double query_real(struct query *query, int column); /* NULL is NAN */
/* Valid until the next row. NULL is NULL. */
const char *query_text(struct query *query, int column);
const void *query_blob(struct query *query, int column, size_t *size);
const char *query_copy(struct query *query, int column, struct arena *arena);
/* The index of the column's text among `count` names. Another word fails the query. */
int query_enum(struct query *query, int column, const char *const *names, size_t count);

/* For a row that cannot be what we wrote. */
void query_fail_damaged(struct query *query, const char *detail);

int query_end(struct query *query, struct pl_error *err);

/* Each of these runs the query, and ends it. */
int query_run(struct query *query, struct pl_error *err);
int query_insert(struct query *query, int64_t *id, struct pl_error *err);
int query_count_changes(struct query *query, struct pl_error *err); /* how many rows, or -1 */
int query_has_row(struct query *query, struct pl_error *err);       /* 1, 0 or -1 */
int query_one_int(struct query *query, int64_t *value, struct pl_error *err); /* 0 without a row */
int query_strings(struct query *query, struct arena *arena, struct strings *strings,
                  struct pl_error *err);

/* Runs statements that share one parameter. */
int store_run_each(struct store *store, const char *const *statements, size_t count,
                   const char *name, int64_t value, struct pl_error *err);

/* The connection, for what the calls above lack. store_fail words its latest error, and returns -1.
 */
sqlite3 *store_sqlite(struct store *store);
int store_fail(struct store *store, struct pl_error *err);
