#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "store/connection.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 10000 };
/* A few steps yield a whole block of samples, which takes its reader far longer. */
enum { STEPS_BETWEEN_CLOCK_READS = 100 };

/* With less than FULL, a power cut takes back commits that the world has seen: a submitted job's
 * token, a drain to undo, or the id of a sent alert, which would then be used again. */
static const char sql_settings[] = "PRAGMA journal_size_limit = 4194304;"
                                   "PRAGMA synchronous = FULL";
static const char sql_use_wal[] = "PRAGMA journal_mode = WAL";
static const char sql_quick_check[] = "PRAGMA quick_check(1)";
static const char sql_data_version[] = "PRAGMA data_version";
static const char sql_note[] = "SELECT value FROM notes WHERE key = :key";
static const char sql_note_set[] = "REPLACE INTO notes (key, value) VALUES (:key, :value)";
static const char sql_note_remove[] = "DELETE FROM notes WHERE key = :key";

int store_fail_damaged(const struct store *store, const char *detail, struct pl_error *err)
{
    return pl_fail(err,
                   "%s is damaged (%s) and was left as it is; to restore, stop plumbline, move it "
                   "aside with its -wal and -shm files, and copy a backup to that name",
                   store->path, detail);
}

int store_fail(struct store *store, struct pl_error *err)
{
    switch (sqlite3_errcode(store->db) & 0xff) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return store_fail_damaged(store, sqlite3_errmsg(store->db), err);
    case SQLITE_FULL:
        return pl_fail(err, "the disk that holds %s is full", store->path);
    case SQLITE_INTERRUPT:
        return pl_refuse(err, "the question took too long; ask about less time or fewer measures");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        errno = sqlite3_system_errno(store->db);
        return pl_fail_errno(err, "%s: %s", store->path, sqlite3_errmsg(store->db));
    default:
        /* What older SQLites make of a damaged header. It has no code of its own. */
        if (same(sqlite3_errmsg(store->db), "unsupported file format"))
            return store_fail_damaged(store, sqlite3_errmsg(store->db), err);
        return pl_fail(err, "%s: %s", store->path, sqlite3_errmsg(store->db));
    }
}

int store_execute(struct store *store, const char *sql, struct pl_error *err)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : store_fail(store, err);
}

/* The write-ahead log is shared through mapped memory, which only works on one host. */
static int require_local_disk(const char *state_dir, struct pl_error *err)
{
    static const struct {
        uint32_t magic;
        const char *name;
    } networked[] = {
        { 0x00006969, "NFS" },    { 0x0bd00bd0, "Lustre" }, { 0x47504653, "GPFS" },
        { 0x19830326, "BeeGFS" }, { 0x00c36400, "Ceph" },   { 0xaad7aaea, "PanFS" },
        { 0x18031977, "WekaFS" }, { 0xff534d42, "CIFS" },   { 0xfe534d42, "SMB" },
        { 0x0000517b, "SMB" },    { 0x5346414f, "AFS" },    { 0x6b414653, "AFS" },
    };
    struct statfs filesystem;
    if (statfs(state_dir, &filesystem) < 0)
        return pl_fail_errno(err, "cannot use the state folder %s", state_dir);
    for (size_t i = 0; i < COUNT_OF(networked); i++)
        if ((uint32_t)filesystem.f_type == networked[i].magic)
            return pl_fail(
                err,
                "the state folder %s is on a network filesystem (%s), where the database "
                "would be damaged; choose a local folder with --state",
                state_dir, networked[i].name);
    return 0;
}

static int connect_to(struct store *store, const char *path, int flags, struct pl_error *err)
{
    queries_finalize(store);
    sqlite3_close(store->db);
    if (sqlite3_open_v2(path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return store_fail(store, err);
    /* Only for the moments when another connection recovers or closes the log. */
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    /* A user who may only read can do so only while the -wal and -shm files exist. */
    sqlite3_file_control(store->db, NULL, SQLITE_FCNTL_PERSIST_WAL, &(int){ 1 });
    return store_execute(store, sql_settings, err);
}

static int use_wal(struct store *store, struct pl_error *err)
{
    if (write_lock_take(store->lock, err) < 0)
        return -1;
    struct query *query = store_query(store, sql_use_wal);
    bool is_wal = query_row(query) && same(query_text(query, 0), "wal");
    int result = query_end(query, err);
    write_lock_release(store->lock);
    if (result == 0 && !is_wal)
        return pl_fail(err,
                       "%s cannot have a write-ahead log there; choose a local folder with --state",
                       store->path);
    return result;
}

/* Scripts in the database may hold secrets, and whoever can read its files can lock out writers.
 * Only the owner can do this, which the daemon is. A folder that others share is left open. */
static void shut_out_others(struct store *store, const char *state_dir)
{
    const char *const paths[] = { state_dir, store->path,
                                  arena_printf(store->arena, "%s-wal", store->path),
                                  arena_printf(store->arena, "%s-shm", store->path) };
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (stat(paths[i], &status) == 0 && status.st_mode & S_IRWXO && !(status.st_mode & S_ISVTX))
            chmod(paths[i], status.st_mode & ALLPERMS & ~(mode_t)S_IRWXO);
}

static int open_for_writing(struct store *store, const char *state_dir, struct pl_error *err)
{
    if (folder_create(state_dir, 0750, err) < 0)
        return pl_context(err, "the state folder is unusable");
    if (require_local_disk(state_dir, err) < 0)
        return -1;
    if (access(state_dir, W_OK | X_OK) < 0)
        return pl_fail(err,
                       "cannot write to the state folder %s (%s); run as its owner, or choose "
                       "another with --state",
                       state_dir, strerror(errno));
    if (!(store->lock = write_lock_create(state_dir, err)) ||
        connect_to(store, store->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) < 0)
        return -1;

    struct format format;
    if (schema_read(store, &format, err) < 0)
        return -1;
    shut_out_others(store, state_dir);
    /* A restored backup has no log yet, so ask for one every time that it is missing. */
    bool has_log = access(arena_printf(store->arena, "%s-wal", store->path), F_OK) == 0;
    if ((format.version == 0 || !has_log) && use_wal(store, err) < 0)
        return -1;
    if (format.is_current)
        return 0;
    if (format.version > 0)
        return store_upgrade(store, state_dir, err);
    return store_begin(store, err) < 0 ? -1 : store_end(store, schema_migrate(store, err), err);
}

static int open_for_reading(struct store *store, const char *state_dir, enum store_mode mode,
                            struct pl_error *err)
{
    struct format format = { 0 };
    if (access(store->path, R_OK) == 0) {
        if (require_local_disk(state_dir, err) < 0 ||
            connect_to(store, store->path, SQLITE_OPEN_READONLY, err) < 0 ||
            schema_read(store, &format, err) < 0)
            return -1;
    } else if (errno == EACCES) {
        return pl_fail(
            err, "only the owner and the group of %s may read it; use sudo, or join that group",
            state_dir);
    } else if (errno != ENOENT) {
        return pl_fail_errno(err, "cannot read %s", store->path);
    }

    if (format.version == 0)
        return connect_to(store, ":memory:", SQLITE_OPEN_READWRITE, err) < 0
                   ? -1
                   : schema_migrate(store, err);
    return format.is_current || mode == STORE_ANY_FORMAT ? 0
                                                         : store_upgrade_copy(store, &format, err);
}

struct store *store_open(const char *state_dir, enum store_mode mode, struct pl_error *err)
{
    /* Counting memory takes one lock for all threads. Only the first call has an effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    struct store *store = xcalloc(1, sizeof *store);
    store->arena = arena_create();
    store->path = arena_printf(store->arena, "%s/plumbline.db", state_dir);
    if ((mode == STORE_WRITE ? open_for_writing(store, state_dir, err)
                             : open_for_reading(store, state_dir, mode, err)) == 0)
        return store;
    /* Closing would write the log into a file that may be damaged. */
    if (store->db)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    queries_finalize(store);
    sqlite3_close(store->db);
    write_lock_destroy(store->lock);
    arena_destroy(store->arena);
    free(store);
}

int store_check(struct store *store, int64_t patience_us, struct pl_error *err)
{
    store_set_deadline(store, clock_mono_us() + patience_us);
    struct query *query = store_query(store, sql_quick_check);
    bool is_sound = !query_row(query) || same(query_text(query, 0), "ok");
    int result = query_end(query, err);
    store_set_deadline(store, 0);
    if (!is_sound)
        result = store_fail_damaged(store, "its pages do not fit together", err);
    else if (result < 0 && err->kind == PL_BAD_INPUT)
        result = 0; /* out of time, with nothing found */
    if (result < 0)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return result;
}

int store_begin(struct store *store, struct pl_error *err)
{
    if (!store->lock)
        return pl_fail(err, "%s was opened for reading only", store->path);
    if (write_lock_take(store->lock, err) < 0)
        return -1;
    if (store_execute(store, "BEGIN IMMEDIATE", err) == 0)
        return 0;
    write_lock_release(store->lock);
    return -1;
}

/* Even past the deadline, or the transaction would stay open. */
static void roll_back(struct store *store)
{
    int64_t deadline_mono_us = store->deadline_mono_us;
    store->deadline_mono_us = INT64_MAX;
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->deadline_mono_us = deadline_mono_us;
}

/* SQLite checkpoints as part of a commit, so that too happens under the write lock. */
int store_end(struct store *store, int result, struct pl_error *err)
{
    if (result >= 0 && store_execute(store, "COMMIT", err) < 0)
        result = -1;
    if (result < 0)
        roll_back(store);
    write_lock_release(store->lock);
    return result;
}

int store_snapshot_begin(struct store *store, struct pl_error *err)
{
    return store_execute(store, "BEGIN", err);
}

void store_snapshot_end(struct store *store)
{
    roll_back(store);
}

static int is_past_deadline(void *store)
{
    return clock_mono_us() > ((struct store *)store)->deadline_mono_us;
}

void store_set_deadline(struct store *store, int64_t deadline_mono_us)
{
    store->deadline_mono_us = deadline_mono_us;
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_CLOCK_READS,
                             deadline_mono_us ? is_past_deadline : NULL, store);
}

int store_data_version(struct store *store, int64_t *version, struct pl_error *err)
{
    return query_one_int(store_query(store, sql_data_version), version, err);
}

int store_note_get(struct store *store, const char *key, struct arena *arena, const char **value,
                   struct pl_error *err)
{
    struct query *query = store_query(store, sql_note);
    query_bind_text(query, ":key", key);
    *value = query_row(query) ? query_copy(query, 0, arena) : NULL;
    return query_end(query, err);
}

int store_note_set(struct store *store, const char *key, const char *value, struct pl_error *err)
{
    struct query *query = store_query(store, value ? sql_note_set : sql_note_remove);
    query_bind_text(query, ":key", key);
    if (value)
        query_bind_text(query, ":value", value);
    return query_run(query, err);
}

sqlite3 *store_sqlite(struct store *store)
{
    return store->db;
}
