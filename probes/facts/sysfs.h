/* sysfs.h - the small text files of /sys and /proc. */
#pragma once
#include <glob.h>
#include <stdbool.h>
#include <stdint.h>

struct value {
    char text[256]; /* "" if unknown */
};

/* The first line of folder/file, trimmed. Missing, denied, empty and "N/A" all mean unknown. */
struct value sysfs_read(const char *folder, const char *file);
/* The rest of the first line that starts with `key`, without the colon and blanks after it. */
struct value sysfs_find(const char *folder, const char *file, const char *key);
/* The last part of where the link folder/file leads. */
struct value sysfs_link(const char *folder, const char *file);
bool sysfs_has(const char *folder, const char *file);
/* A kernel module's version or, as those in the kernel's own tree have none, its source's hash. */
struct value module_version(const char *root, const char *module);

/* False unless it starts with a digit. */
bool value_count(struct value value, uint64_t *count);

struct path_text {
    char text[1024];
};

struct path_text path_join(const char *folder, const char *name);
const char *path_leaf(const char *path);

/* The paths that match folder/pattern, sorted. Release them with globfree. */
glob_t sysfs_list(const char *folder, const char *pattern);
