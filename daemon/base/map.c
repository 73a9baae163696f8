#include "base/map.h"
#include "base/arena.h"
#include "base/memory.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct map_entry {
    uint32_t hash, key_size;
    uint64_t value[]; /* and after it the key */
};

struct map {
    struct arena *arena;
    size_t value_size;
    struct map_entry **entries; /* in the order added */
    size_t count;
    struct map_entry **slots; /* open addressing, at most half full */
    size_t slot_count;        /* a power of two */
};

struct map *map_create(size_t value_size)
{
    struct map *map = xcalloc(1, sizeof *map);
    map->arena = arena_create();
    map->value_size = (value_size + 7) & ~(size_t)7;
    map->slot_count = 16;
    map->slots = xcalloc(map->slot_count, sizeof *map->slots);
    return map;
}

struct map *map_of_names(const struct strings *names)
{
    struct map *map = map_create(sizeof(bool));
    for (size_t i = 0; i < names->count; i++)
        map_slot_name(map, names->items[i]);
    return map;
}

void map_destroy(struct map *map)
{
    if (!map)
        return;
    arena_destroy(map->arena);
    free(map->entries);
    free(map->slots);
    free(map);
}

/* Multiplies and folds a word at a time. */
static uint32_t hash_of(const char *key, size_t size)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = size, word;
    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word) * golden;
        hash ^= hash >> 32;
    }
    for (word = 0; size; size--)
        word = word << 8 | (unsigned char)*key++;
    hash = (hash ^ word) * golden;
    return (uint32_t)((hash ^ hash >> 32) * golden >> 32);
}

static char *key_of(const struct map *map, struct map_entry *entry)
{
    return (char *)entry->value + map->value_size;
}

/* The slot that holds the key, or the empty one where it belongs. */
static struct map_entry **probe(const struct map *map, uint32_t hash, const void *key,
                                size_t key_size)
{
    for (size_t i = hash;; i++) {
        struct map_entry **slot = &map->slots[i & (map->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && (*slot)->key_size == key_size &&
                       memcmp(key_of(map, *slot), key, key_size) == 0))
            return slot;
    }
}

static void grow(struct map *map)
{
    free(map->slots);
    map->slot_count *= 2;
    map->slots = xcalloc(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++) {
        struct map_entry *entry = map->entries[i];
        *probe(map, entry->hash, key_of(map, entry), entry->key_size) = entry;
    }
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = *probe(map, hash_of(key, key_size), key, key_size);
    return entry ? entry->value : NULL;
}

void *map_slot(struct map *map, const void *key, size_t key_size)
{
    uint32_t hash = hash_of(key, key_size);
    struct map_entry **slot = probe(map, hash, key, key_size);
    if (*slot)
        return (*slot)->value;

    struct map_entry *entry =
        arena_alloc(map->arena, 1, sizeof *entry + map->value_size + key_size + 1);
    entry->hash = hash;
    entry->key_size = (uint32_t)key_size;
    memcpy(key_of(map, entry), key, key_size);
    *slot = entry;
    *array_push(map->entries, map->count) = entry;
    if (2 * map->count > map->slot_count)
        grow(map);
    return entry->value;
}

void *map_find_name(const struct map *map, const char *name)
{
    return map_find(map, name, strlen(name));
}

void *map_slot_name(struct map *map, const char *name)
{
    return map_slot(map, name, strlen(name));
}

size_t map_count(const struct map *map)
{
    return map->count;
}

void *map_value_at(const struct map *map, size_t index)
{
    return map->entries[index]->value;
}

const void *map_key_at(const struct map *map, size_t index)
{
    return key_of(map, map->entries[index]);
}
