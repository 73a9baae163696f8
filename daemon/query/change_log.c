#include "query/change_log.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "store/fabric.h"
#include "store/facts.h"
#include "store/marks.h"

#include <string.h>

static const int64_t MAX_PAUSE_US = DAY_US;

struct rollout_finder {
    const struct filter *filter;
    struct arena *arena;
    struct rollouts *rollouts;
    struct map *wanted_nodes;
    struct map *latest;  /* each distinct change, to 1 + the index of its latest roll-out */
    struct map *members; /* a roll-out's index and a node's name, for those already in it */
    struct text key;
};

static bool is_wanted(const struct rollout_finder *finder, const struct fact *fact)
{
    const struct filter *filter = finder->filter;
    return fact_concerns(fact, filter->stack, filter->check, filter->variant) &&
           (filter->nodes.count == 0 || is_empty(fact->node) ||
            map_find_name(finder->wanted_nodes, fact->node));
}

static size_t find_rollout(struct rollout_finder *finder, const struct fact *fact)
{
    const char *parts[] = { fact->name,  fact->previous, fact->value,
                            fact->stack, fact->check,    fact->variant };
    text_clear(&finder->key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&finder->key, parts[i], strlen(parts[i]) + 1);
    size_t *latest = map_slot(finder->latest, finder->key.data, finder->key.length);

    struct rollouts *rollouts = finder->rollouts;
    if (*latest == 0 || fact->time_us - rollouts->items[*latest - 1].until_us > MAX_PAUSE_US) {
        struct arena *arena = finder->arena;
        *arena_push(arena, rollouts->items, rollouts->count) =
            (struct rollout){ .fact = fact_copy(fact, arena) };
        *latest = rollouts->count;
    }
    return *latest - 1;
}

static int gather(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct rollout_finder *finder = context;
    if (!is_wanted(finder, fact))
        return 0;
    size_t index = find_rollout(finder, fact);
    struct rollout *rollout = &finder->rollouts->items[index];
    rollout->until_us = fact->time_us;
    if (is_empty(fact->node))
        return 0;

    text_clear(&finder->key);
    text_printf(&finder->key, "%zu %s", index, fact->node);
    bool *is_member = map_slot_name(finder->members, finder->key.data);
    if (!*is_member)
        strings_add(&rollout->nodes, finder->arena, arena_strdup(finder->arena, fact->node));
    *is_member = true;
    return 0;
}

static bool has_any(const struct strings *names, const struct map *wanted)
{
    for (size_t i = 0; i < names->count; i++)
        if (map_find_name(wanted, names->items[i]))
            return true;
    return false;
}

/* A change to a switch or a link counts as one to the nodes under it.
 */
static int gather_fabric(struct survey *survey, const struct rollout_finder *finder,
                         struct pl_error *err)
{
    const struct filter *filter = finder->filter;
    struct fabric_changes changes;
    struct fabric_history history;
    if (store_fabric_changes(survey->store, filter->since_us, filter->until_us, survey->arena,
                             &changes, err) < 0)
        return -1;
    if (changes.count == 0)
        return 0;
    if (survey_cluster(survey, err) < 0 ||
        store_fabric_history(survey->store, survey->config, &survey->cluster,
                             MAX(filter->since_us - 1, 0), filter->until_us, survey->arena,
                             &history, err) < 0)
        return -1;
    for (const struct fabric_change *change = changes.items; change < changes.items + changes.count;
         change++) {
        struct strings nodes = fabric_names(fabric_at(&history, change->time_us),
                                            fabric_change_nodes(&history, change), survey->arena);
        if (filter->nodes.count > 0 && !has_any(&nodes, finder->wanted_nodes))
            continue;
        struct fact fact = { change->time_us, .name = fabric_change_fact(change, survey->arena),
                             .previous = change->from, .value = change->to };
        const char *part = change->component == COMPONENT_LINK ? "link" : "switch";
        *arena_push(survey->arena, finder->rollouts->items, finder->rollouts->count) =
            (struct rollout){ fact, change->time_us, nodes, part };
    }
    return 0;
}

static int oldest_first(const void *left, const void *right)
{
    const struct fact *a = &((const struct rollout *)left)->fact,
                      *b = &((const struct rollout *)right)->fact;
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us) : strcmp(a->name, b->name);
}

int change_log_rollouts(struct survey *survey, const struct filter *filter,
                        struct rollouts *rollouts, struct pl_error *err)
{
    *rollouts = (struct rollouts){ 0 };
    struct rollout_finder finder = { .filter = filter,
                                     .arena = survey->arena,
                                     .rollouts = rollouts,
                                     .wanted_nodes = map_of_names(&filter->nodes),
                                     .latest = map_create(sizeof(size_t)),
                                     .members = map_create(sizeof(bool)) };
    int status = store_fact_changes_between(survey->store, filter->since_us, filter->until_us,
                                            gather, &finder, err);
    if (status == 0)
        status = gather_fabric(survey, &finder, err);
    array_sort(rollouts->items, rollouts->count, sizeof *rollouts->items, oldest_first);
    map_destroy(finder.wanted_nodes);
    map_destroy(finder.latest);
    map_destroy(finder.members);
    text_free(&finder.key);
    return status;
}

static void keep_marks_on(const struct strings *names, struct marks *marks)
{
    struct map *nodes = map_of_names(names);
    size_t kept = 0;
    for (size_t i = 0; i < marks->count; i++)
        if (marks->items[i].nodes.count == 0 || has_any(&marks->items[i].nodes, nodes))
            marks->items[kept++] = marks->items[i];
    marks->count = kept;
    map_destroy(nodes);
}

int change_log_read(struct survey *survey, const struct filter *filter, size_t limit,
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
