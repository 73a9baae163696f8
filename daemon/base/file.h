/* file.h - whole files and folders. Every error names the path. */
#pragma once
#include "base/text.h"
#include <sys/types.h>

/* Appends the file to `content`. Refuses one longer than `max_bytes`. A missing file is an error
 * of kind PL_NOT_FOUND. */
int file_read(const char *path, size_t max_bytes, struct text *content, struct pl_error *err);

/* Replaces the file in one step, so that a reader sees the old content or the new. */
int file_write(const char *path, const void *bytes, size_t length, mode_t mode,
               struct pl_error *err);

/* Writes in place, for a path that may be a link into a web server's folder, or /dev/stdout. */
int file_overwrite(const char *path, const void *bytes, size_t length, struct pl_error *err);

/* As mkdir -p. Only the last folder gets `mode`. */
int folder_create(const char *path, mode_t mode, struct pl_error *err);

/* As rm -rf, without following links. */
int folder_remove(const char *path, struct pl_error *err);

/* `path` if it is absolute, else `folder`/`path`. A NULL folder is the working directory. */
const char *path_resolve(const char *folder, const char *path, struct arena *arena);
/* All but the last part of the path. */
const char *path_folder(const char *path, struct arena *arena);
