/* upgrade.c - bringing an older database to the present format, with a person or systemd waiting.
 * Each step is a transaction, so whatever stops it, the next attempt carries on from there. */
#include "store/upgrade.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/systemd.h"
#include "store/connection.h"
#include "store/health.h"
#include <inttypes.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REPORT_EVERY_US (5 * SECOND_US)
#define LOCK_POLL_US (100 * MILLISECOND_US)

/* Samples take the pages that their old rows free, so they need room only for the write-ahead log
 * of a step. The roll-ups are copied at once, and pass through that log too. */
enum { STEP_BYTES = 32 << 20, ROLLUP_BYTES = 500, EMPTY_DATABASE_BYTES = 1 << 20 };

/* A command that only reads converts a copy of up to this size in memory, within a second. */
enum { MAX_COPIED_BYTES = 32 << 20 };

enum { STEPS_BETWEEN_SIGNS = 1000000, MEGABYTE = 1000000 };

static const char sql_size[] = "SELECT page_size * page_count, page_size * freelist_count"
                               " FROM pragma_page_size, pragma_page_count, pragma_freelist_count";

static const char sql_rollups[] =
    "SELECT count(*), sum((count + failures) * (group_name = '' AND NOT sealed)) FROM rollups";

static const char sql_moved[] = "SELECT sum(count) FROM sample_blocks WHERE layer = 0";

struct size {
    int64_t file_bytes, unused_bytes;
};

struct upgrade {
    struct store *store;
    const char *state_dir;
    struct upgrade_cost cost;
    int64_t moved; /* samples */
    int64_t signed_mono_us, reported_mono_us;
};

static int read_size(struct store *store, struct size *size, struct pl_error *err)
{
    struct query *query = store_query(store, sql_size);
    query_row(query);
    *size = (struct size){ query_int(query, 0), query_int(query, 1) };
    return query_end(query, err);
}

static int64_t free_bytes(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) < 0)
        return INT64_MAX;
    return (int64_t)((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize);
}

int store_upgrade_cost(struct store *store, struct upgrade_cost *cost, struct pl_error *err)
{
    struct format format;
    struct size size;
    *cost = (struct upgrade_cost){ 0 };
    if (schema_read(store, &format, err) < 0 || read_size(store, &size, err) < 0)
        return -1;
    if (format.is_current)
        return 0;
    struct query *query = store_query(store, sql_rollups);
    query_row(query);
    int64_t bytes = MIN(STEP_BYTES, 2 * size.file_bytes + EMPTY_DATABASE_BYTES) +
                    (format.is_half_done ? 0 : ROLLUP_BYTES * query_int(query, 0));
    *cost = (struct upgrade_cost){ .is_due = true,
                                   .samples = query_int(query, 1),
                                   .needed_bytes = (bytes / MEGABYTE + 1) * MEGABYTE };
    return query_end(query, err);
}

/* ---- Writers */

/* systemd gives a start 90 s. Some of SQLite's steps pass over the whole file without a pause, so
 * this asks for an hour. The watchdog does not run until the daemon is ready. */
static int show_life(void *context)
{
    struct upgrade *upgrade = context;
    if (clock_mono_us() >= upgrade->signed_mono_us) {
        upgrade->signed_mono_us = clock_mono_us() + SECOND_US;
        systemd_notify("EXTEND_TIMEOUT_USEC=3600000000");
    }
    return 0;
}

static void report(struct upgrade *upgrade, const char *news)
{
    log_info("%s", news);
    systemd_notify(arena_printf(upgrade->store->arena, "STATUS=%s", news));
    upgrade->reported_mono_us = clock_mono_us();
}

static int await_turn(struct upgrade *upgrade, int *fd, struct pl_error *err)
{
    for (int attempt = 0;; attempt++) {
        show_life(upgrade);
        int locked = store_try_lock(upgrade->state_dir, "upgrade", fd, err);
        if (locked != 0)
            return locked;
        if (attempt == 0)
            report(upgrade, "waiting for another plumbline, which is upgrading the database");
        clock_sleep(LOCK_POLL_US);
    }
}

static int announce(struct upgrade *upgrade, const struct format *format, struct pl_error *err)
{
    struct store *store = upgrade->store;
    /* A daemon of this version takes its lock only after the upgrade. */
    if (daemon_is_running(upgrade->state_dir, 0, store->arena))
        return pl_fail(err,
                       "an older plumbline is still serving %s; restart the daemon, which then "
                       "upgrades the database",
                       upgrade->state_dir);
    if (store_upgrade_cost(store, &upgrade->cost, err) < 0)
        return -1;
    int64_t room = free_bytes(upgrade->state_dir);
    if (room < upgrade->cost.needed_bytes)
        return pl_fail(err,
                       "upgrading %s needs %" PRId64 " MB free, and its disk has %" PRId64
                       " MB; nothing is lost, so make room and try again",
                       store->path, upgrade->cost.needed_bytes / MEGABYTE, room / MEGABYTE);
    if (format->is_half_done &&
        query_one_int(store_query(store, sql_moved), &upgrade->moved, err) < 0)
        return -1;
    report(upgrade,
           arena_printf(store->arena,
                        "%s %s, with about %" PRId64 " samples; this needs %" PRId64 " MB free, "
                        "and is safe to interrupt",
                        format->is_half_done ? "carrying on with upgrading" : "upgrading",
                        store->path, upgrade->cost.samples, upgrade->cost.needed_bytes / MEGABYTE));
    return 0;
}

static int take_steps(struct upgrade *upgrade, struct pl_error *err)
{
    struct store *store = upgrade->store;
    for (int more = 1, tenths_shown = 0; more;) {
        if (store_begin(store, err) < 0 ||
            (more = store_end(store, schema_step(store, &upgrade->moved, err), err)) < 0)
            return pl_context(err, "the upgrade stopped, and will carry on at the next try");
        show_life(upgrade);
        int percent = (int)MIN(100 * upgrade->moved / MAX(upgrade->cost.samples, 1), 100);
        if (percent < 100 && (percent / 10 > tenths_shown ||
                              clock_mono_us() - upgrade->reported_mono_us > REPORT_EVERY_US)) {
            report(upgrade, arena_printf(store->arena, "upgrading the database: %d%%", percent));
            tenths_shown = percent / 10;
        }
    }
    return 0;
}

/* Needs room for a copy and its log. If it fails, new samples take the unused pages. */
static void shrink(struct upgrade *upgrade)
{
    struct store *store = upgrade->store;
    struct pl_error err;
    struct size size;
    if (read_size(store, &size, &err) < 0 || size.unused_bytes < size.file_bytes / 4)
        return;
    int64_t used_bytes = size.file_bytes - size.unused_bytes;
    if (free_bytes(upgrade->state_dir) < 3 * used_bytes) {
        log_info("there is no room to shrink the file, so new samples will fill its spare %" PRId64
                 " MB",
                 size.unused_bytes / MEGABYTE);
        return;
    }
    report(upgrade,
           arena_printf(store->arena, "shrinking the database from %" PRId64 " to %" PRId64 " MB",
                        size.file_bytes / MEGABYTE, used_bytes / MEGABYTE));
    char *sql = sqlite3_mprintf("PRAGMA temp_store_directory = %Q; VACUUM;"
                                "PRAGMA wal_checkpoint(TRUNCATE)",
                                upgrade->state_dir);
    if (write_lock_take(store->lock, &err) < 0 || store_execute(store, sql, &err) < 0)
        log_warning("the database keeps its size: %s", err.text);
    write_lock_release(store->lock);
    store_execute(store, "PRAGMA temp_store_directory = ''", &err);
    sqlite3_free(sql);
}

static int upgrade_if_old(struct upgrade *upgrade, struct pl_error *err)
{
    struct format format;
    if (schema_read(upgrade->store, &format, err) < 0)
        return -1;
    if (format.is_current)
        return 0;
    /* Debian's SQLite would write zeros over every page that is freed. */
    if (announce(upgrade, &format, err) < 0 ||
        store_execute(upgrade->store, "PRAGMA secure_delete = FAST", err) < 0 ||
        take_steps(upgrade, err) < 0)
        return -1;
    shrink(upgrade);
    log_info("the database is upgraded");
    return 0;
}

int store_upgrade(struct store *store, const char *state_dir, struct pl_error *err)
{
    struct upgrade upgrade = { .store = store, .state_dir = state_dir };
    int lock_fd;
    if (await_turn(&upgrade, &lock_fd, err) < 0)
        return -1;
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_SIGNS, show_life, &upgrade);
    int result = upgrade_if_old(&upgrade, err);
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    systemd_notify("STATUS=");
    close(lock_fd);
    return result;
}

/* ---- Readers */

static int refuse_to_read(struct store *store, const struct format *format, struct pl_error *err)
{
    if (format->is_half_done)
        return pl_fail(err,
                       "%s is partly upgraded; `plumbline upgrade` waits until that is done, or "
                       "finishes it",
                       store->path);
    struct upgrade_cost cost;
    if (store_upgrade_cost(store, &cost, err) < 0)
        return -1;
    return pl_fail(err,
                   "%s has an older format; restart the daemon or run `plumbline upgrade`, which "
                   "needs %" PRId64 " MB free",
                   store->path, cost.needed_bytes / MEGABYTE);
}

int store_upgrade_copy(struct store *store, const struct format *format, struct pl_error *err)
{
    struct size size;
    if (read_size(store, &size, err) < 0)
        return -1;
    if (size.file_bytes > MAX_COPIED_BYTES)
        return refuse_to_read(store, format, err);

    sqlite3 *copy;
    sqlite3_open_v2(":memory:", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", store->db, "main");
    int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    queries_finalize(store);
    sqlite3_close(store->db);
    store->db = copy;
    if (code != SQLITE_DONE)
        return pl_fail(err, "cannot read %s: %s", store->path, sqlite3_errstr(code));
    return schema_migrate(store, err);
}
