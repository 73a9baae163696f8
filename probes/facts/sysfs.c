#include "facts/sysfs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct path_text path_join(const char *folder, const char *name)
{
    struct path_text path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static struct value trimmed(const char *text)
{
    struct value value;
    snprintf(value.text, sizeof value.text, "%s", text + strspn(text, " \t"));
    size_t length = strlen(value.text);
    while (length > 0 && isspace((unsigned char)value.text[length - 1]))
        value.text[--length] = '\0';
    if (strncmp(value.text, "N/A", 3) == 0)
        value.text[0] = '\0';
    return value;
}

struct value sysfs_find(const char *folder, const char *file, const char *key)
{
    struct value value = { "" };
    FILE *stream = fopen(path_join(folder, file).text, "re");
    if (!stream)
        return value;
    char *line = NULL;
    size_t capacity = 0, length = strlen(key);
    while (getline(&line, &capacity, stream) >= 0) {
        size_t gap = length && !strncmp(line, key, length) ? strspn(line + length, " \t:") : 0;
        if (length == 0 || gap > 0) {
            value = trimmed(line + length + gap);
            break;
        }
    }
    free(line);
    fclose(stream);
    return value;
}

struct value sysfs_read(const char *folder, const char *file)
{
    return sysfs_find(folder, file, "");
}

struct value sysfs_link(const char *folder, const char *file)
{
    char *target = realpath(path_join(folder, file).text, NULL);
    struct value value = trimmed(target ? path_leaf(target) : "");
    free(target);
    return value;
}

bool sysfs_has(const char *folder, const char *file)
{
    return access(path_join(folder, file).text, F_OK) == 0;
}

struct value module_version(const char *root, const char *module)
{
    struct path_text folder = path_join(path_join(root, "sys/module").text, module);
    struct value version = sysfs_read(folder.text, "version");
    return version.text[0] ? version : sysfs_read(folder.text, "srcversion");
}

bool value_count(struct value value, uint64_t *count)
{
    *count = strtoull(value.text, NULL, 10);
    return isdigit((unsigned char)value.text[0]);
}

glob_t sysfs_list(const char *folder, const char *pattern)
{
    glob_t found = { 0 };
    glob(path_join(folder, pattern).text, 0, NULL, &found);
    return found;
}
