#include "model/topology.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/sets.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The value of KEY=VALUE among the words, or NULL. */
static const char *value_of(const struct strings *words, const char *key, struct arena *arena)
{
    size_t length = strlen(key);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (strncasecmp(word, key, length) != 0 || word[length] != '=')
            continue;
        const char *value = word + length + 1 + (word[length + 1] == '"');
        return arena_strndup(arena, value, strcspn(value, "\""));
    }
    return NULL;
}

/* Slurm allows white space around the equals sign. */
static struct strings words_of(char *line, struct arena *arena)
{
    char *kept = line;
    for (const char *at = line; *at; at++) {
        bool is_blank = *at == ' ' || *at == '\t';
        if (!is_blank || (at[strspn(at, " \t")] != '=' && (kept == line || kept[-1] != '=')))
            *kept++ = *at;
        if (is_blank)
            at += strspn(at, " \t") - 1;
    }
    *kept = '\0';
    return strings_split(line, " \t", arena);
}

static int parse_line(char *line, struct arena *arena, struct topology *topology, size_t *listed,
                      struct pl_error *err)
{
    if (strstr(line, NO_BREAK_SPACE))
        return pl_refuse(err, "a no-break space, as in text from a web page; retype it");
    struct strings words = words_of(line, arena);
    /* The block plugin's base blocks stand where leaf switches would. */
    if (words.count == 0 || value_of(&words, "BlockSizes", arena) ||
        value_of(&words, "AggregatedBlock", arena))
        return 0;
    if (strncasecmp(words.items[0], "Ring", 4) == 0 ||
        strncasecmp(words.items[0], "Torus", 5) == 0 ||
        (topology->notes.count && !value_of(&words, "SwitchName", arena) &&
         !value_of(&words, "BlockName", arena))) {
        if (!topology->notes.count)
            strings_add(&topology->notes, arena,
                        "a ring or torus names no switches, and is left out");
        return 0;
    }
    const char *name = value_of(&words, "SwitchName", arena);
    if (!name && !(name = value_of(&words, "BlockName", arena)))
        return pl_refuse(err, "expected SwitchName=NAME, but found \"%.60s\"", words.items[0]);
    if (strchr(name, '=') || is_empty(name))
        return pl_refuse(err, "the switch has no name");

    for (size_t i = 0; i < words.count; i++)
        if (!strchr(words.items[i], '='))
            return pl_refuse(err, "\"%.60s\" is not KEY=VALUE; a list has no spaces",
                             words.items[i]);

    const char *nodes = value_of(&words, "Nodes", arena);
    const char *children = value_of(&words, "Switches", arena);
    if (same(children, "(null)"))
        children = NULL;
    if (!nodes && !children && value_of(&words, "SwitchName", arena))
        return pl_refuse(err, "switch %.60s has neither Nodes= nor Switches=", name);
    if (!children && (!nodes || same(nodes, "(null)")))
        return 0;

    struct topology_switch *entry = arena_push(arena, topology->switches, topology->count);
    entry->name = name;
    struct strings *list = children ? &entry->children : &entry->nodes;
    if (hostlist_expand(children ? children : nodes, arena, list, err) < 0)
        return -1;
    if ((*listed += list->count) > HOSTLIST_MAX_NODES)
        return pl_refuse(err, "the switches list more than %d nodes", HOSTLIST_MAX_NODES);
    return 0;
}

static int find_levels(struct topology *topology, struct pl_error *err)
{
    struct map *levels = map_create(sizeof(int));
    const struct topology_switch *raised = NULL;
    for (int round = 0; round == 0 || (raised && round <= TOPOLOGY_MAX_DEPTH); round++) {
        raised = NULL;
        for (size_t i = 0; i < topology->count; i++) {
            struct topology_switch *entry = &topology->switches[i];
            int level = entry->children.count ? 2 : 1;
            for (size_t k = 0; k < entry->children.count; k++) {
                const int *below = map_find_name(levels, entry->children.items[k]);
                level = below ? MAX(level, *below + 1) : level;
            }
            if (level > entry->level)
                raised = entry;
            *(int *)map_slot_name(levels, entry->name) = entry->level = level;
        }
    }
    map_destroy(levels);
    return raised ? pl_refuse(err, "the switches under %.60s form a circle", raised->name) : 0;
}

static void find_islands(struct topology *topology)
{
    struct map *indexes = map_create(sizeof(int32_t));
    int32_t *sets = sets_create(topology->count);
    for (int32_t i = 0; (size_t)i < topology->count; i++)
        *(int32_t *)map_slot_name(indexes, topology->switches[i].name) = i;
    for (int level = 2; level <= TOPOLOGY_MAX_DEPTH; level++)
        for (int32_t i = 0; (size_t)i < topology->count; i++) {
            const struct topology_switch *entry = &topology->switches[i];
            for (size_t k = 0; entry->level == level && k < entry->children.count; k++) {
                const int32_t *child = map_find_name(indexes, entry->children.items[k]);
                if (child)
                    sets_join(sets, *child, i);
            }
        }
    for (int32_t i = 0; (size_t)i < topology->count; i++)
        topology->switches[i].island = topology->switches[sets_find(sets, i)].name;
    free(sets);
    map_destroy(indexes);
}

static void note_shared_nodes(struct topology *topology, struct arena *arena)
{
    struct map *counts = map_create(sizeof(int));
    struct strings shared = { 0 };
    for (size_t i = 0; i < topology->count; i++)
        for (size_t k = 0; k < topology->switches[i].nodes.count; k++) {
            const char *node = topology->switches[i].nodes.items[k];
            if (++*(int *)map_slot_name(counts, node) == 2)
                strings_add(&shared, arena, node);
        }
    map_destroy(counts);
    if (shared.count)
        strings_add(&topology->notes, arena,
                    arena_printf(arena, "%s: under several leaves; pairs count as using the first",
                                 hostlist_fold(&shared, 60, arena)));
}

int topology_finish(struct topology *topology, struct arena *arena, struct pl_error *err)
{
    if (find_levels(topology, err) < 0)
        return -1;
    find_islands(topology);
    note_shared_nodes(topology, arena);
    return 0;
}

static const char *slurm_name(const char *name, struct arena *arena)
{
    char *plain = arena_strdup(arena, name);
    for (char *at = plain; *at; at++)
        if (isspace((unsigned char)*at) || strchr("#=,[]\"\\;:/()", *at))
            *at = '_';
    return plain;
}

const char *topology_print(const struct topology *topology, struct arena *arena)
{
    struct text text = { 0 };
    for (size_t i = 0; i < topology->count; i++) {
        const struct topology_switch *entry = &topology->switches[i];
        struct strings children = { 0 };
        for (size_t k = 0; k < entry->children.count; k++)
            strings_add(&children, arena, slurm_name(entry->children.items[k], arena));
        text_printf(&text, "SwitchName=%s %s=%s\n", slurm_name(entry->name, arena),
                    children.count ? "Switches" : "Nodes",
                    hostlist_compress(children.count ? &children : &entry->nodes, arena));
    }
    return text_finish(&text, arena);
}

int topology_parse(const char *text, struct arena *arena, struct topology *topology,
                   struct pl_error *err)
{
    *topology = (struct topology){ 0 };
    char *rest = arena_strdup(arena, text + bom_length(text));
    struct text statement = { 0 };
    size_t listed = 0;
    int result = 0;
    for (long number = 1; rest && result == 0; number++) {
        char *line = cut_line(&rest);
        line[strcspn(line, "#")] = '\0';
        text_add(&statement, trim(line));
        if (rest && ends_with(statement.data, "\\")) {
            statement.data[--statement.length] = '\0';
            continue;
        }
        if (parse_line(statement.data, arena, topology, &listed, err) < 0)
            result = pl_context(err, "line %ld", number);
        text_clear(&statement);
    }
    text_free(&statement);
    return result < 0 ? -1 : topology_finish(topology, arena, err);
}
