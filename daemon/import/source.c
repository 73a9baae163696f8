#include "import/source.h"
#include "base/clock.h"
#include "base/sorter.h"
#include "ingest/lines.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

/* The line that a copy has got to. */
struct line_gauge {
    size_t length, limit;
};

/* How much of the block is to be kept: all, or up to the byte that makes a line too long. */
static size_t gauge_lines(struct line_gauge *line, const char *block, size_t size)
{
    size_t i = 0;
    for (; i < size && line->length <= line->limit; i++) {
        if (!line->length)
            line->limit = line_limit(block[i]);
        line->length = block[i] == '\n' || block[i] == '\r' ? 0 : line->length + 1;
    }
    return i;
}

/* The database is on the same disk, and must not find it full. */
static uint64_t room_for(FILE *copy)
{
    struct statvfs disk;
    return fstatvfs(fileno(copy), &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize / 2
                                              : UINT64_MAX;
}

/* zlib passes on what is not compressed as it is. */
static int unpack(gzFile packed, struct source *source, const char *folder, struct pl_error *err)
{
    FILE *copy = source->file;
    char block[64 << 10];
    struct line_gauge line = { 0 };
    uint64_t room = room_for(copy), copied = 0;
    for (int got; !source->is_cut && (got = gzread(packed, block, sizeof block)) > 0;) {
        size_t size = gauge_lines(&line, block, (size_t)got);
        source->is_cut = line.length > line.limit;
        if ((copied += size) > room)
            return pl_fail(err, "a copy of it would take over half of the free space in %s",
                           folder);
        if (fwrite(block, size, 1, copy) != 1)
            break;
    }
    int code;
    gzerror(packed, &code);
    if (ferror(copy) || fseeko(copy, 0, SEEK_SET) < 0)
        return pl_fail_errno(err, "cannot copy it to %s", folder);
    if (code == Z_ERRNO)
        return pl_fail_errno(err, "cannot read it");
    return code == Z_OK ? 0
                        : pl_refuse(err, "its gzip data is %s",
                                    code == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* Closes the descriptor. */
static int make_copy(int fd, struct source *source, const char *folder, struct pl_error *err)
{
    gzFile packed = gzdopen(fd, "r");
    if (!packed) {
        close(fd);
        return pl_fail(err, "out of memory");
    }
    source->file = temporary_file(folder, err);
    if (source->file && unpack(packed, source, folder ? folder : "$TMPDIR or /tmp", err) < 0)
        source_close(source);
    gzclose(packed);
    return source->file ? 0 : -1;
}

static bool is_gzip(int fd)
{
    char magic[2];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "\x1f\x8b", 2) == 0;
}

int source_open(const char *path, const char *folder, struct source *source, struct pl_error *err)
{
    bool is_stdin = same(path, "-");
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return pl_refuse(err, "%s", strerror(errno));
    struct stat status = { 0 };
    if (fstat(fd, &status) < 0 || (S_ISCHR(status.st_mode) && !is_stdin)) {
        close(fd);
        return pl_missing(err, "it is a device");
    }
    *source = (struct source){ .is_pipe = !S_ISREG(status.st_mode), .inode = status.st_ino };
    source->modified_us = source->is_pipe ? 0 : status.st_mtime * SECOND_US;
    if (source->is_pipe || is_gzip(fd))
        return make_copy(fd, source, folder, err);
    if (!(source->file = fdopen(fd, "r"))) {
        pl_error_set_errno(err, "cannot read it");
        close(fd);
    }
    return source->file ? 0 : -1;
}

void source_close(struct source *source)
{
    fclose(source->file);
    source->file = NULL;
}
