#include "query/change_log.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "store/facts.h"
#include "store/marks.h"

#include <string.h>

static const int64_t MAX_PAUSE_US = DAY_US;

struct gathering {
    const struct filter *filter;
    struct arena *arena;
    struct rollouts *rollouts;
    struct map *wanted_nodes;
    struct map *latest;  /* each distinct change, to 1 + the index of its latest roll-out */
    struct map *members; /* a roll-out's index and a node's name, for those already in it */
    struct text key;
};

static bool is_wanted(const struct gathering *gathering, const struct fact *fact)
{
    const struct filter *filter = gathering->filter;
    return fact_concerns(fact, filter->stack, filter->check, filter->variant) &&
           (filter->nodes.count == 0 || is_empty(fact->node) ||
            map_find_name(gathering->wanted_nodes, fact->node));
}

static size_t find_rollout(struct gathering *gathering, const struct fact *fact)
{
    const char *parts[] = { fact->name,  fact->previous, fact->value,
                            fact->stack, fact->check,    fact->variant };
    text_clear(&gathering->key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&gathering->key, parts[i], strlen(parts[i]) + 1);
    size_t *latest = map_slot(gathering->latest, gathering->key.data, gathering->key.length);

    struct rollouts *rollouts = gathering->rollouts;
    if (*latest == 0 || fact->time_us - rollouts->items[*latest - 1].until_us > MAX_PAUSE_US) {
        struct arena *arena = gathering->arena;
        *arena_push(arena, rollouts->items, rollouts->count) = (struct rollout){
            .fact = { .time_us = fact->time_us,
                      .name = arena_strdup(arena, fact->name),
                      .previous = arena_strdup(arena, fact->previous),
                      .value = arena_strdup(arena, fact->value),
                      .stack = arena_strdup(arena, fact->stack),
                      .check = arena_strdup(arena, fact->check),
                      .variant = arena_strdup(arena, fact->variant) },
        };
        *latest = rollouts->count;
    }
    return *latest - 1;
}

static int gather(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct gathering *gathering = context;
    if (!is_wanted(gathering, fact))
        return 0;
    size_t index = find_rollout(gathering, fact);
    struct rollout *rollout = &gathering->rollouts->items[index];
    rollout->until_us = fact->time_us;
    if (is_empty(fact->node))
        return 0;

    text_clear(&gathering->key);
    text_printf(&gathering->key, "%zu %s", index, fact->node);
    bool *is_member = map_slot_name(gathering->members, gathering->key.data);
    if (!*is_member)
        strings_add(&rollout->nodes, gathering->arena, arena_strdup(gathering->arena, fact->node));
    *is_member = true;
    return 0;
}

int change_log_rollouts(const struct survey *survey, const struct filter *filter,
                        struct rollouts *rollouts, struct pl_error *err)
{
    *rollouts = (struct rollouts){ 0 };
    struct gathering gathering = { .filter = filter,
                                   .arena = survey->arena,
                                   .rollouts = rollouts,
                                   .wanted_nodes = map_of_names(&filter->nodes),
                                   .latest = map_create(sizeof(size_t)),
                                   .members = map_create(sizeof(bool)) };
    int status = store_fact_changes_between(survey->store, filter->since_us, filter->until_us,
                                            gather, &gathering, err);
    map_destroy(gathering.wanted_nodes);
    map_destroy(gathering.latest);
    map_destroy(gathering.members);
    text_free(&gathering.key);
    return status;
}

static bool touches(const struct mark *mark, const struct map *nodes)
{
    for (size_t i = 0; i < mark->nodes.count; i++)
        if (map_find_name(nodes, mark->nodes.items[i]))
            return true;
    return mark->nodes.count == 0;
}

static void keep_marks_on(const struct strings *names, struct marks *marks)
{
    struct map *nodes = map_of_names(names);
    size_t kept = 0;
    for (size_t i = 0; i < marks->count; i++)
        if (touches(&marks->items[i], nodes))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    map_destroy(nodes);
}

int change_log_read(const struct survey *survey, const struct filter *filter, size_t limit,
                    struct change_log *log, struct pl_error *err)
{
    struct marks marks;
    struct rollouts rollouts;
    if (store_marks(survey->store, filter->since_us, filter->until_us, survey->arena, &marks, err) <
            0 ||
        change_log_rollouts(survey, filter, &rollouts, err) < 0)
        return -1;
    if (filter->nodes.count > 0)
        keep_marks_on(&filter->nodes, &marks);

    *log = (struct change_log){ .total = marks.count + rollouts.count };
    while (log->count < MIN(limit, log->total)) {
        struct change *change = arena_push(survey->arena, log->items, log->count);
        if (rollouts.count == 0 ||
            (marks.count > 0 && marks.items[marks.count - 1].time_us >=
                                    rollouts.items[rollouts.count - 1].fact.time_us))
            change->mark = &marks.items[--marks.count];
        else
            change->rollout = &rollouts.items[--rollouts.count];
    }
    return 0;
}
