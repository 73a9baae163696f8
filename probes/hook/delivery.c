#include "hook/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* By number, since looking up a name or its groups may hang with the site's directory. */
static int become_owner(const struct stat *file)
{
    if (geteuid() != 0 || file->st_uid == 0)
        return 0;
    return setgroups(0, NULL) < 0 || setgid(file->st_gid) < 0 || setuid(file->st_uid) < 0 ? -1 : 0;
}

/* Root follows no user's link, which could lead it anywhere. And where NFS squashes root, only a
 * private folder's owner can look inside. In both cases we go on as that user. */
static int descend(int folder, const char *name)
{
    struct stat entry;
    if (fstatat(folder, name, &entry, AT_SYMLINK_NOFOLLOW) < 0 &&
        (errno != EACCES || fstat(folder, &entry) < 0 || become_owner(&entry) < 0 ||
         fstatat(folder, name, &entry, AT_SYMLINK_NOFOLLOW) < 0))
        return -1;
    bool is_link = S_ISLNK(entry.st_mode);
    if (is_link && become_owner(&entry) < 0)
        return -1;
    return openat(folder, name, O_PATH | O_DIRECTORY | (is_link ? 0 : O_NOFOLLOW));
}

static int open_folder(const char *path)
{
    struct buffer names = { 0 };
    buffer_printf(&names, "%s", path);
    int folder = open(path[0] == '/' ? "/" : ".", O_PATH | O_DIRECTORY);
    for (char *rest = names.data, *name; folder >= 0 && (name = strsep(&rest, "/"));) {
        int inner = descend(folder, name[0] ? name : "."), why = errno;
        close(folder);
        folder = inner;
        errno = why;
    }
    free(names.data);
    return folder;
}

static int write_file(int folder, const char *name, const struct buffer *content)
{
    int file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL, 0644);
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        return -1;
    size_t written = fwrite(content->data, 1, content->length, stream);
    return fclose(stream) == 0 && written == content->length ? 0 : -1;
}

int deliver(const char *inbox, const char *node, const struct buffer *report, struct fault *fault)
{
    char name[288], draft[320];
    snprintf(name, sizeof name, "%s.facts", node);
    snprintf(draft, sizeof draft, ".%s.%ld", name, (long)getpid());
    struct stat status;
    int folder = open_folder(inbox), result = 0;
    if (folder < 0)
        return fault_set(fault, "cannot open the inbox %s: %s", inbox, strerror(errno));
    umask(022);
    if (fstat(folder, &status) < 0 || become_owner(&status) < 0) {
        result = fault_set(fault, "cannot become the owner of %s: %s", inbox, strerror(errno));
    } else if (write_file(folder, draft, report) < 0 || renameat(folder, draft, folder, name) < 0) {
        result = fault_set(fault, "cannot write to the inbox %s: %s", inbox, strerror(errno));
        unlinkat(folder, draft, 0);
    }
    close(folder);
    return result;
}
