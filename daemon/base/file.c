#include "base/file.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int file_read(const char *path, size_t max_bytes, struct text *content, struct pl_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? pl_missing(err, "%s does not exist", path)
                               : pl_fail_errno(err, "cannot read %s", path);
    char buffer[65536];
    size_t total = 0, length;
    do {
        length = fread(buffer, 1, sizeof buffer, file);
        text_append(content, buffer, length);
        total += length;
    } while (length == sizeof buffer && total <= max_bytes);

    int result = 0;
    if (ferror(file))
        result = pl_fail_errno(err, "cannot read %s", path);
    else if (total > max_bytes)
        result = pl_refuse(err, "%s is longer than the limit of %zu bytes", path, max_bytes);
    fclose(file);
    return result;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
    for (ssize_t written; length; bytes += written, length -= (size_t)written)
        if ((written = write(fd, bytes, length)) < 0)
            return false;
    return true;
}

int file_write(const char *path, const void *bytes, size_t length, mode_t mode,
               struct pl_error *err)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return pl_fail_errno(err, "cannot write %s", path);

    bool written = fchmod(fd, mode) == 0 && write_all(fd, bytes, length);
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return 0;
    pl_error_set_errno(err, "cannot write %s", path);
    unlink(temporary);
    return -1;
}

int file_overwrite(const char *path, const void *bytes, size_t length, struct pl_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return pl_fail_errno(err, "cannot write %s", path);
    bool written = write_all(fd, bytes, length);
    return close(fd) == 0 && written ? 0 : pl_fail_errno(err, "cannot write %s", path);
}

int folder_create(const char *path, mode_t mode, struct pl_error *err)
{
    char prefix[PATH_MAX];
    for (size_t length = 0; path[length];) {
        length += strcspn(path + length, "/");
        length += strspn(path + length, "/");
        snprintf(prefix, sizeof prefix, "%.*s", (int)length, path);
        if (mkdir(prefix, path[length] ? 0755 : mode) < 0 && errno != EEXIST)
            return pl_fail_errno(err, "cannot create %s", path);
    }
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return pl_fail(err, "%s is not a folder", path);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int folder_remove(const char *path, struct pl_error *err)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT)
        return pl_fail_errno(err, "cannot remove %s", path);
    return 0;
}

const char *path_resolve(const char *folder, const char *path, struct arena *arena)
{
    char working[PATH_MAX];
    if (path[0] == '/' || (!folder && !(folder = getcwd(working, sizeof working))))
        return arena_strdup(arena, path);
    if (same(path, "."))
        return arena_strdup(arena, folder);
    return arena_printf(arena, "%s/%s", same(folder, "/") ? "" : folder,
                        path + (starts_with(path, "./") ? 2 : 0));
}

const char *path_folder(const char *path, struct arena *arena)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}
