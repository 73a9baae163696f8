/* store.h - one connection to the database in the state folder. It belongs to one thread.
 *
 * Any connection may write, in short transactions under the write lock. No judging, child, network
 * or spool I/O may happen between store_begin and store_end. Functions elsewhere in store/ that
 * write expect a transaction to be open, unless their header says that they open their own. */
#pragma once
#include "base/arena.h"
#include <stdint.h>

struct store;

enum store_mode {
    STORE_READ,       /* neither locks nor writes; where there is no database yet, it looks empty */
    STORE_WRITE,      /* creates the folder and the database, and upgrades an older one */
    STORE_ANY_FORMAT, /* as STORE_READ, but leaves an older format as it is */
};

struct store *store_open(const char *state_dir, enum store_mode mode, struct pl_error *err);
void store_close(struct store *store); /* accepts NULL */

/* Looks for damage in as much of the database as it can read in the time given. */
int store_check(struct store *store, int64_t patience_us, struct pl_error *err);

/* Takes the write lock and opens a transaction. */
int store_begin(struct store *store, struct pl_error *err);

/* Commits if `result` is not negative and rolls back otherwise, then releases the lock. Returns
 * `result`, or -1 if the commit failed:
 *
 *     if (store_begin(store, err) < 0)
 *         return -1;
 *     return store_end(store, write_things(store, err), err);
 */
int store_end(struct store *store, int result, struct pl_error *err);

/* The same for one call, which is made only once the transaction is open. */
#define STORE_TRANSACTION(store, call, err) \
    (store_begin(store, err) < 0 ? -1 : store_end(store, call, err))

/* Makes the reads in between see one state of the database. Takes no lock; keep it short. */
int store_snapshot_begin(struct store *store, struct pl_error *err);
void store_snapshot_end(struct store *store);

/* Queries fail once the monotonic clock passes the deadline. 0 removes it. */
void store_set_deadline(struct store *store, int64_t deadline_mono_us);

/* A number that rises when another connection has written. */
int store_data_version(struct store *store, int64_t *version, struct pl_error *err);

/* Small values with no table of their own. `*value` is NULL where there is none, and setting NULL
 * removes one. */
int store_note_get(struct store *store, const char *key, struct arena *arena, const char **value,
                   struct pl_error *err);
int store_note_set(struct store *store, const char *key, const char *value, struct pl_error *err);

/* Takes the lock NAME.lock in the state folder without waiting. Returns 1 and sets `*fd`, which
 * holds the lock until it is closed; 0 if another holds it; or -1. */
int store_try_lock(const char *state_dir, const char *name, int *fd, struct pl_error *err);
