#include "launch/inbox.h"
#include "base/file.h"
#include "model/node_report.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENDING ".facts"
enum { STALE_AFTER_S = 15 * 60 };

struct inbox {
    const char *path;
    DIR *folder;
    uid_t owner;
    time_t now_s; /* by the clock that dates the files; 0 until it is needed */
};

struct inbox *inbox_open(const char *path, struct arena *arena, struct pl_error *err)
{
    if (folder_create(path, 0700, err) < 0) {
        pl_error_prefix(err, "cannot use the inbox");
        return NULL;
    }
    struct stat status;
    DIR *folder = stat(path, &status) < 0 ? NULL : opendir(path);
    if (!folder) {
        pl_error_set_errno(err, "cannot read the inbox %s", path);
        return NULL;
    }
    struct inbox *inbox = arena_new(arena, struct inbox, 1);
    *inbox = (struct inbox){ .path = path, .folder = folder, .owner = status.st_uid };
    return inbox;
}

void inbox_close(struct inbox *inbox)
{
    closedir(inbox->folder);
}

const char *inbox_next(struct inbox *inbox)
{
    const struct dirent *entry;
    do
        entry = readdir(inbox->folder);
    while (entry && (same(entry->d_name, ".") || same(entry->d_name, "..")));
    return entry ? entry->d_name : NULL;
}

const char *inbox_sender(const char *name, struct arena *arena)
{
    bool is_report = name[0] != '.' && ends_with(name, ENDING);
    return is_report ? arena_strndup(arena, name, strlen(name) - strlen(ENDING)) : NULL;
}

bool inbox_is_draft(const char *name)
{
    return name[0] == '.' && strstr(name, ENDING ".");
}

/* A file server's clock need not agree with ours. Touching the folder makes it tell the time. */
static time_t files_now_s(struct inbox *inbox)
{
    struct stat status;
    int folder = dirfd(inbox->folder);
    if (!inbox->now_s)
        inbox->now_s = futimens(folder, NULL) == 0 && fstat(folder, &status) == 0 ? status.st_mtime
                                                                                  : time(NULL);
    return inbox->now_s;
}

bool inbox_is_stale(struct inbox *inbox, const char *name)
{
    struct stat status;
    if (fstatat(dirfd(inbox->folder), name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    time_t now_s = files_now_s(inbox);
    return status.st_mtime < now_s - STALE_AFTER_S || status.st_mtime > now_s + STALE_AFTER_S;
}

static int check_file(const struct inbox *inbox, const struct stat *file, struct pl_error *err)
{
    if (!S_ISREG(file->st_mode) || file->st_nlink > 1)
        return pl_refuse(err, "it is a link, or no plain file");
    if (file->st_uid != inbox->owner && file->st_uid != geteuid() && file->st_uid != 0)
        return pl_refuse(err, "it belongs to the user %u, and the inbox to %u",
                         (unsigned)file->st_uid, (unsigned)inbox->owner);
    if (file->st_size > REPORT_MAX_BYTES)
        return pl_refuse(err, "it is larger than %d KiB", REPORT_MAX_BYTES >> 10);
    return 0;
}

char *inbox_read(struct inbox *inbox, const char *name, struct arena *arena, struct pl_error *err)
{
    char *text = NULL;
    struct stat status;
    int fd = openat(dirfd(inbox->folder), name,
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ELOOP) {
        pl_error_set(err, PL_BAD_INPUT, "it is a link");
    } else if (fd < 0 || fstat(fd, &status) < 0) {
        pl_error_set_errno(err, "it cannot be opened");
    } else if (check_file(inbox, &status, err) == 0) {
        text = arena_alloc(arena, (size_t)status.st_size + 1, 1);
        if (read(fd, text, (size_t)status.st_size) < 0) {
            pl_error_set_errno(err, "it cannot be read");
            text = NULL;
        }
    }
    if (fd >= 0)
        close(fd);
    return text;
}

int inbox_remove(struct inbox *inbox, const char *name, struct pl_error *err)
{
    int folder = dirfd(inbox->folder);
    if (unlinkat(folder, name, 0) == 0 ||
        (errno == EISDIR && unlinkat(folder, name, AT_REMOVEDIR) == 0))
        return 0;
    if (errno == ENOENT || errno == ENOTEMPTY || errno == EBUSY)
        return 0;
    return pl_fail_errno(err, "cannot clear the inbox %s, which should belong to plumbline's user",
                         inbox->path);
}
