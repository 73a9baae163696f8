/* topology.c - the file that cluster.topology names: Slurm's topology.conf or topology.yaml. */
#include "base/clock.h"
#include "base/file.h"
#include "config/fields.h"
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { TOPOLOGY_MAX_BYTES = 16 << 20 };

static bool is_yaml(const char *text)
{
    text += bom_length(text);
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\r\n");
    return *text == '-' || *text == '[';
}

static struct value *entries_of(const struct value *topology, const char **name_key)
{
    struct value *switches = value_get(value_get(topology, "tree"), "switches");
    *name_key = switches ? "switch" : "block";
    return switches ? switches : value_get(value_get(topology, "block"), "blocks");
}

/* A tree describes the network best, and of several the cluster's default does. */
static int merit_of(const struct value *topology)
{
    const char *name_key;
    const struct value *is_default = value_get(topology, "cluster_default");
    if (!entries_of(topology, &name_key))
        return 0;
    return 1 + 2 * same(name_key, "switch") +
           (is_default && is_default->text && strcasecmp(is_default->text, "true") == 0);
}

static int read_entry(struct reader *reader, struct value *entry, const char *name_key,
                      struct topology *topology)
{
    struct value *name = value_get(entry, name_key), *children = value_get(entry, "children");
    struct value *list =
        children && !is_empty(children->text) ? children : value_get(entry, "nodes");
    if (!name || is_empty(name->text))
        return value_refuse(reader->err, entry, "expected `%s: NAME`", name_key);
    if (!list || list->type == VALUE_NULL || (list->type == VALUE_SCALAR && is_empty(list->text)))
        return 0;
    struct topology_switch *added = arena_push(reader->arena, topology->switches, topology->count);
    added->name = name->text;
    return read_hostlist(reader, list, list == children ? &added->children : &added->nodes);
}

static int read_yaml(struct reader *reader, const char *path, const struct text *content,
                     struct topology *topology)
{
    struct value *root =
        yaml_parse(path, content->data, content->length, reader->arena, reader->err);
    if (!root)
        return -1;
    const struct value *best = NULL;
    for (size_t i = 0; i < root->count; i++)
        if (merit_of(root->items[i]) > merit_of(best))
            best = root->items[i];
    const char *name_key;
    const struct value *entries = entries_of(best, &name_key);
    if (!entries)
        strings_add(&topology->notes, reader->arena,
                    "it has no tree and no blocks, so it names no switches, and is left out");
    for (size_t i = 0; entries && i < entries->count; i++)
        if (read_entry(reader, entries->items[i], name_key, topology) < 0)
            return -1;
    return topology_finish(topology, reader->arena, reader->err);
}

static int read_file(struct reader *reader, const char *path, struct text *content,
                     struct topology *topology)
{
    if (file_read(path, TOPOLOGY_MAX_BYTES, content, reader->err) < 0)
        return -1;
    const char *text = text_string(content);
    if (strlen(text) < content->length)
        return pl_refuse(reader->err, "%s is not plain text; save it as UTF-8", path);
    if (is_yaml(text))
        return read_yaml(reader, path, content, topology);
    if (topology_parse(text, reader->arena, topology, reader->err) < 0)
        return pl_context(reader->err, "%s", path);
    if (!topology->count && !topology->notes.count)
        return pl_refuse(reader->err, "%s has no line SwitchName=NAME Nodes=LIST", path);
    return 0;
}

int read_topology(struct reader *reader, struct value *value, void *target)
{
    struct topology *topology = target;
    const char *path;
    if (read_path(reader, value, &path) < 0)
        return -1;
    struct text content = { 0 };
    int result = read_file(reader, path, &content, topology);
    text_free(&content);
    if (result < 0)
        return value_context(reader->err, value);
    struct stat status;
    topology->since_us = stat(path, &status) == 0 ? status.st_mtime * SECOND_US : 0;
    for (size_t i = 0; i < topology->notes.count; i++)
        strings_add(&reader->config->warnings, reader->arena,
                    arena_printf(reader->arena, "%s: %s", path, topology->notes.items[i]));
    return 0;
}
