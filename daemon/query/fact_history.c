#include "query/fact_history.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/facts.h"

#include <stdlib.h>

enum { MAX_LISTED = 12 };

struct fact_history {
    struct arena *arena;
    const char *name;
    struct map *nodes;          /* each one's facts, oldest first */
    struct map *names, *values; /* sets: of all facts, and of this one's values */
};

static int keep(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct fact_history *history = context;
    struct arena *arena = history->arena;
    map_slot_name(history->names, fact->name);
    if (!same(fact->name, history->name))
        return 0;
    map_slot_name(history->values, fact->value);
    struct facts *facts = map_slot_name(history->nodes, fact->node ? fact->node : "");
    *arena_push(arena, facts->items, facts->count) = fact_copy(fact, arena);
    return 0;
}

/* The likely meant one of a set's words, or else its first few. */
static const char *offer(const struct map *set, const char *typed, struct arena *arena)
{
    struct strings words = { 0 };
    for (size_t i = 0; i < map_count(set); i++)
        strings_add(&words, arena, map_key_at(set, i));
    if (words.count == 0)
        return "none is recorded";
    if (words.count <= MAX_LISTED)
        return arena_printf(arena, "there are %s", strings_join(&words, ", ", arena));
    const char *nearest = nearest_word(typed, &words);
    return nearest ? arena_printf(arena, "did you mean %s?", nearest)
                   : "`plumbline export --facts` lists them";
}

struct fact_history *fact_history_read(const struct survey *survey, const char *name,
                                       const char *value, struct pl_error *err)
{
    struct arena *arena = survey->arena;
    struct fact_history *history = xcalloc(1, sizeof *history);
    *history = (struct fact_history){ arena, name, map_create(sizeof(struct facts)),
                                      map_create(sizeof(bool)), map_create(sizeof(bool)) };
    int status = store_facts_between(survey->store, 0, 0, keep, history, err);
    if (status == 0 && map_count(history->values) == 0)
        status = pl_missing(err, "there is no fact \"%.80s\"; %s", name,
                            offer(history->names, name, arena));
    if (status == 0 && !map_find_name(history->values, value))
        status = pl_missing(err, "%s has never had the value \"%.80s\"; %s", name, value,
                            offer(history->values, value, arena));
    if (status == 0)
        return history;
    fact_history_destroy(history);
    return NULL;
}

void fact_history_destroy(struct fact_history *history)
{
    if (!history)
        return;
    map_destroy(history->nodes);
    map_destroy(history->names);
    map_destroy(history->values);
    free(history);
}

const char *fact_history_value(const struct fact_history *history, const char *node,
                               const struct measure *measure, int64_t time_us)
{
    const struct facts *facts = map_find_name(history->nodes, node);
    if (!facts)
        facts = map_find_name(history->nodes, "");
    const char *value = NULL;
    for (size_t i = 0; facts && i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];
        if (value && fact->time_us > time_us)
            break;
        if (fact_concerns(fact, measure->stack, measure->check, measure->variant))
            value = fact->value;
    }
    return value;
}
