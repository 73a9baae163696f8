#include "store/backup.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/connection.h"
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQLITE_MAGIC "SQLite format 3"
#define DRAFT_MARK ".plumbline-draft."

enum { PAGES_AT_ONCE = 4096, STEPS_BETWEEN_LOOKS = 100000 };

/* These wait until the draft is removed. */
static const int ending_signals[] = { SIGHUP, SIGINT, SIGTERM };

/* The start of an SQLite file. */
struct file_header {
    char magic[sizeof SQLITE_MAGIC], other_fields[52];
    uint32_t application_id; /* big-endian */
};

/* The copy may lie on a network filesystem, where a write-ahead log cannot work. */
static const char sql_prepare[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF";
static const char sql_leave_wal[] = "PRAGMA journal_mode = DELETE";
static const char sql_hold_snapshot[] = "SELECT count(*) FROM sqlite_master";
static const char sql_check[] = "PRAGMA quick_check(1)";

static int check_target(struct store *store, const char *path, struct arena *arena,
                        struct pl_error *err)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return pl_refuse(err, "%s is not a file; name the file to write", path);
    struct stat own;
    bool is_own = stat(sqlite3_db_filename(store_sqlite(store), "main"), &own) == 0 &&
                  own.st_dev == status.st_dev && own.st_ino == status.st_ino;
    if (is_own || access(arena_printf(arena, "%s-wal", path), F_OK) == 0)
        return pl_refuse(err, "%s is a database in use; name another file", path);

    struct file_header header = { 0 };
    FILE *file = fopen(path, "re");
    if (!file)
        return pl_fail_errno(err, "cannot read %s", path);
    bool is_backup = fread(&header, 1, sizeof header, file) == 0 ||
                     (memcmp(header.magic, SQLITE_MAGIC, sizeof header.magic) == 0 &&
                      ntohl(header.application_id) == APPLICATION_ID);
    fclose(file);
    return is_backup ? 0
                     : pl_refuse(err, "%s exists and is no backup, so it is not replaced", path);
}

static int keep_verdict(void *is_sound, int count, char **values, char **names)
{
    (void)names;
    *(bool *)is_sound = count == 1 && same(values[0], "ok");
    return 0;
}

static int is_told_to_end(void *unused)
{
    (void)unused;
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (sigismember(&pending, ending_signals[i]) &&
            sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            return 1;
    }
    return 0;
}

/* From one snapshot, or it would start again whenever another connection writes. */
static int copy_pages(struct store *store, sqlite3 *copy)
{
    struct pl_error ignored; /* the next statement fails too */
    store_snapshot_begin(store, &ignored);
    int code = sqlite3_exec(store_sqlite(store), sql_hold_snapshot, NULL, NULL, NULL);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", store_sqlite(store), "main");
    if (!backup)
        code = sqlite3_errcode(copy);
    while (code == SQLITE_OK)
        code = is_told_to_end(NULL) ? SQLITE_INTERRUPT : sqlite3_backup_step(backup, PAGES_AT_ONCE);
    sqlite3_backup_finish(backup);
    store_snapshot_end(store);
    return code;
}

/* The draft is locked already, and on NFS SQLite's own locks would collide with that. */
static int copy_to(struct store *store, const char *path, struct pl_error *err)
{
    sqlite3 *copy;
    bool is_sound = false;
    int code = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, "unix-none");
    if (code == SQLITE_OK) {
        sqlite3_progress_handler(copy, STEPS_BETWEEN_LOOKS, is_told_to_end, NULL);
        code = sqlite3_exec(copy, sql_prepare, NULL, NULL, NULL);
    }
    if (code == SQLITE_OK)
        code = copy_pages(store, copy);
    if (code == SQLITE_DONE)
        code = sqlite3_exec(copy, sql_check, keep_verdict, &is_sound, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(copy, sql_leave_wal, NULL, NULL, NULL);
    sqlite3_close(copy);
    if (code != SQLITE_OK)
        return pl_fail(err, "%s", sqlite3_errstr(code));
    return is_sound ? 0 : pl_fail(err, "the database is damaged, and so would its copy be");
}

/* A draft that nobody has locked is what kill -9 or a power cut left, of a backup of any name. */
static void remove_dead_drafts(const char *folder, struct arena *arena)
{
    static const char *const companions[] = { "-wal", "-journal", "" };
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *mark = strstr(entry->d_name, DRAFT_MARK);
        if (!mark || strlen(mark) != strlen(DRAFT_MARK "XXXXXX"))
            continue;
        int fd =
            openat(dirfd(listing), entry->d_name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            continue;
        bool is_dead = flock(fd, LOCK_EX | LOCK_NB) == 0;
        for (size_t i = 0; is_dead && i < COUNT_OF(companions); i++)
            unlinkat(dirfd(listing), arena_printf(arena, "%s%s", entry->d_name, companions[i]), 0);
        close(fd);
    }
    if (listing)
        closedir(listing);
}

static int write_through_draft(struct store *store, const char *path, struct arena *arena,
                               struct pl_error *err)
{
    char *draft = arena_printf(arena, "%s" DRAFT_MARK "XXXXXX", path);
    int result = 0, fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return pl_fail_errno(err, "cannot write %s", path);
    flock(fd, LOCK_EX); /* where there are no locks, no draft is taken for dead either */
    if (copy_to(store, draft, err) < 0)
        result = pl_context(err, "cannot back up to %s", path);
    else if (fsync(fd) < 0 || rename(draft, path) < 0)
        result = pl_fail_errno(err, "cannot write %s", path);
    if (result < 0)
        unlink(draft);
    close(fd);
    return result;
}

int store_backup(struct store *store, const char *path, struct pl_error *err)
{
    struct arena *arena = arena_create();
    sigset_t ending, before;
    sigemptyset(&ending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaddset(&ending, ending_signals[i]);
    int result = check_target(store, path, arena, err);
    if (result == 0) {
        remove_dead_drafts(path_folder(path, arena), arena);
        pthread_sigmask(SIG_BLOCK, &ending, &before);
        result = write_through_draft(store, path, arena, err);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    arena_destroy(arena);
    return result;
}
