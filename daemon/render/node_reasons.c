#include "render/node_reasons.h"
#include "base/hostlist.h"
#include "base/map.h"

void node_reasons_add(struct node_reasons *list, struct arena *arena, const char *node,
                      const char *reason)
{
    *arena_push(arena, list->items, list->count) = (struct node_reason){ node, reason };
}

struct settings node_reasons_group(const struct node_reasons *list, struct arena *arena)
{
    struct map *by_reason = map_create(sizeof(struct strings));
    for (size_t i = 0; i < list->count; i++)
        strings_add(map_slot_name(by_reason, list->items[i].reason), arena, list->items[i].node);
    struct settings lines = { 0 };
    for (size_t i = 0; i < map_count(by_reason); i++)
        *arena_push(arena, lines.items, lines.count) =
            (struct setting){ hostlist_compress(map_value_at(by_reason, i), arena),
                              arena_strdup(arena, map_key_at(by_reason, i)) };
    map_destroy(by_reason);
    return lines;
}

const char *node_reasons_hostlist(const struct node_reasons *list, struct arena *arena)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < list->count; i++)
        strings_add(&names, arena, list->items[i].node);
    return hostlist_compress(&names, arena);
}
