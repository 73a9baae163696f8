/* connection.h - the inside of a struct store, for the few files that make it work. */
#pragma once
#include "base/map.h"
#include "store/query.h"
#include "store/write_lock.h"

enum { APPLICATION_ID = 0x706c6d62 }; /* "plmb" */

struct store {
    struct arena *arena;
    const char *path;
    sqlite3 *db;
    struct write_lock *lock; /* NULL on a connection that only reads */
    struct map *queries;     /* the address of SQL text to its struct query */
    int64_t deadline_mono_us;
};

/* Drops every prepared statement, as SQLite needs before it closes. */
void queries_finalize(struct store *store);

/* Runs statements that return no rows and are not worth keeping. */
int store_execute(struct store *store, const char *sql, struct pl_error *err);

/* As store_fail, for damage that we found ourselves. */
int store_fail_damaged(const struct store *store, const char *detail, struct pl_error *err);

struct format {
    int version;       /* 0 while the database is empty */
    bool is_half_done; /* the migration to that version has begun, and not ended */
    bool is_current;
};

/* Refuses a newer format, or another program's file. */
int schema_read(struct store *store, struct format *format, struct pl_error *err);
/* Takes the next step towards the present format. Returns 1, 0 if there is none, or -1. */
int schema_step(struct store *store, int64_t *samples_moved, struct pl_error *err);
/* Takes them all. */
int schema_migrate(struct store *store, struct pl_error *err);

/* Moves some of format 1's samples into blocks. Returns how many, or -1. */
int store_repack_some(struct store *store, struct pl_error *err);

/* Takes each step in a transaction of its own, and logs its progress. */
int store_upgrade(struct store *store, const char *state_dir, struct pl_error *err);
/* Leaves the file as it is, and puts an upgraded copy in its place. Refuses a large one. */
int store_upgrade_copy(struct store *store, const struct format *format, struct pl_error *err);
