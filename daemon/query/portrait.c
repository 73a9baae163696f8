#include "query/portrait.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/census.h"
#include "query/headlines.h"
#include "query/standings.h"
#include "store/facts.h"

static int by_name(const void *left, const void *right)
{
    return hostname_compare((*(const struct node *const *)left)->name,
                            (*(const struct node *const *)right)->name);
}

int node_map_at(struct survey *survey, int64_t measure, int64_t time_us, struct node_map *map,
                struct pl_error *err)
{
    const struct cluster *cluster = &survey->cluster;
    *map = (struct node_map){ .time_us = time_us, .cluster = cluster };
    struct node_standing *standings = NULL;
    struct expectations expectations;
    if (headline_or_chosen(survey, measure, &map->measure, err) < 0 ||
        standings_open(survey, time_us, &expectations, err) < 0 ||
        standings_at(&expectations, map->measure, time_us, NULL, &standings, err) < 0)
        return -1;
    map->standings = standings;
    for (size_t i = 0; i < cluster->count; i++)
        if (!cluster->nodes[i].retired)
            *arena_push(survey->arena, map->shown, map->shown_count) = &cluster->nodes[i];
    array_sort(map->shown, map->shown_count, sizeof(const struct node *), by_name);
    return 0;
}

/* ---- One node */

struct portrait_reader {
    struct survey *survey;
    struct node_portrait *portrait;
    int64_t time_us;
    struct census *census;
};

static int add_measures(const struct portrait_reader *reader, const struct node_choice *self,
                        struct pl_error *err)
{
    struct survey *survey = reader->survey;
    struct node_portrait *portrait = reader->portrait;
    struct topics topics;
    struct expectations expectations;
    struct node_standing *standings = NULL;
    if (survey_topics(survey, NULL, &topics, err) < 0 ||
        standings_open(survey, reader->time_us, &expectations, err) < 0)
        return -1;
    for (size_t i = 0; i < topics.count; i++) {
        const struct measure *measure = topics.items[i].measure;
        if (standings_at(&expectations, measure, reader->time_us, self, &standings, err) < 0)
            return -1;
        struct measure_standing row = { measure,
                                        standings[portrait->node - survey->cluster.nodes] };
        if (row.standing.samples > 0)
            *arena_push(survey->arena, portrait->measures, portrait->measure_count) = row;
    }
    return 0;
}

static int add_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    const struct portrait_reader *reader = context;
    struct arena *arena = reader->survey->arena;
    const char *name = census_scoped_name(reader->census, fact);
    const char *commonest = census_usual(reader->census, name);
    /* What every node has a value of its own for, such as a GUID, has no usual one. */
    bool is_usual = commonest && census_share(reader->census, name, commonest) > 0.5;
    *arena_push(arena, reader->portrait->facts, reader->portrait->fact_count) =
        (struct compared_fact){
            .fact = fact_copy(fact, arena),
            .usual = is_usual ? arena_strdup(arena, commonest) : NULL,
            .share = census_share(reader->census, name, fact->value),
        };
    return 0;
}

static int add_facts(struct portrait_reader *reader, struct pl_error *err)
{
    struct survey *survey = reader->survey;
    const struct node *node = reader->portrait->node;
    const struct node_choice *group;
    if (survey_group(survey, node->group, &group, err) < 0)
        return -1;
    reader->census = census_create();
    int status = census_add_nodes(reader->census, survey->store, group, reader->time_us, err);
    if (status == 0)
        status = store_facts_at(survey->store, node->name, reader->time_us, add_fact, reader, err);
    census_destroy(reader->census);
    return status;
}

static int add_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)err;
    const struct portrait_reader *reader = context;
    struct arena *arena = reader->survey->arena;
    struct node_portrait *portrait = reader->portrait;
    if (!same(counter->node, portrait->node->name))
        return 0;
    size_t i = 0;
    while (i < portrait->counter_count && !same(portrait->counters[i].name, counter->name))
        i++;
    if (i == portrait->counter_count)
        *arena_push(arena, portrait->counters, portrait->counter_count) =
            (struct counter){ .name = arena_strdup(arena, counter->name) };
    portrait->counters[i].delta += counter->delta;
    portrait->counters[i].time_us = counter->time_us;
    return 0;
}

int node_portrait_at(struct survey *survey, const char *name, int64_t time_us,
                     struct node_portrait *portrait, struct pl_error *err)
{
    const struct node_choice *self;
    if (survey_nodes(survey, &(struct strings){ &name, 1 }, &self, err) < 0)
        return -1;
    *portrait = (struct node_portrait){ .node = self->items[0] };
    struct portrait_reader reader = { .survey = survey, .portrait = portrait, .time_us = time_us };
    if (add_measures(&reader, self, err) < 0 || add_facts(&reader, err) < 0)
        return -1;
    return store_counters_between(survey->store, time_us - RECENT_DAYS * DAY_US, time_us,
                                  add_counter, &reader, err);
}
