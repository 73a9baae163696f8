#include "query/survey.h"

#include "base/memory.h"
#include "query/fabric.h"
#include "query/names.h"
#include "store/nodes.h"
#include "store/samples.h"

#include <math.h>
#include <string.h>

/* About a sixth of a second of reading. */
enum { SAMPLE_BUDGET = 300000 };

struct survey survey_start(struct store *store, const struct config *config, int64_t now_us,
                           struct arena *arena)
{
    return (struct survey){ .store = store,
                            .config = config,
                            .now_us = now_us,
                            .arena = arena,
                            .budget = SAMPLE_BUDGET,
                            .share_read = 1 };
}

int survey_cluster(struct survey *survey, struct pl_error *err)
{
    if (survey->cluster.count > 0)
        return 0;
    return store_cluster(survey->store, survey->config, survey->arena, &survey->cluster, err);
}

int measures_in_reading_order(const struct measure *a, const struct measure *b)
{
    const int orders[] = {
        strcmp(a->check, b->check),  strcmp(a->metric, b->metric),
        strcmp(a->stack, b->stack),  strcmp(a->variant, b->variant),
        strcmp(a->rail, b->rail),    COMPARE(a->node_count, b->node_count),
        COMPARE(a->ranks, b->ranks), COMPARE(a->threads, b->threads),
        COMPARE(a->bytes, b->bytes),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}

static int in_reading_order(const void *left, const void *right)
{
    return measures_in_reading_order(((const struct topic *)left)->measure,
                                     ((const struct topic *)right)->measure);
}

int survey_topics(struct survey *survey, const struct filter *filter, struct topics *topics,
                  struct pl_error *err)
{
    struct measures measures;
    struct measure_span *spans;
    size_t span_count;
    if (store_measures(survey->store, survey->arena, &measures, err) < 0 ||
        store_measure_spans(survey->store, survey->arena, &spans, &span_count, err) < 0 ||
        (filter &&
         names_require_measure(survey->config, survey->arena, filter, &measures, err) < 0))
        return -1;

    *topics = (struct topics){ 0 };
    for (size_t i = 0; i < span_count; i++) {
        const struct measure *measure = measures_find(&measures, spans[i].measure);
        if (measure && (!filter || filter_matches(filter, measure)))
            *arena_push(survey->arena, topics->items, topics->count) =
                (struct topic){ measure, spans[i].first_us, spans[i].last_us };
    }
    array_sort(topics->items, topics->count, sizeof *topics->items, in_reading_order);
    return 0;
}

static struct node_choice *choice_create(const struct survey *survey)
{
    struct node_choice *choice = arena_new(survey->arena, struct node_choice, 1);
    choice->has = arena_new(survey->arena, bool, survey->cluster.count);
    return choice;
}

static void choice_add(const struct survey *survey, struct node_choice *choice,
                       const struct node *node)
{
    choice->has[node - survey->cluster.nodes] = true;
    *arena_push(survey->arena, choice->items, choice->count) = node;
}

const struct node_choice *survey_known_nodes(const struct survey *survey,
                                             const struct strings *names)
{
    struct node_choice *known = choice_create(survey);
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(&survey->cluster, names->items[i]);
        if (node)
            choice_add(survey, known, node);
    }
    return known;
}

int survey_nodes(struct survey *survey, const struct strings *names,
                 const struct node_choice **choice, struct pl_error *err)
{
    *choice = NULL;
    if (names->count == 0)
        return 0;
    if (names_require_node(survey->store, survey->arena, names, err) < 0 ||
        survey_cluster(survey, err) < 0)
        return -1;
    *choice = survey_known_nodes(survey, names);
    return 0;
}

int survey_group(struct survey *survey, const char *group, const struct node_choice **choice,
                 struct pl_error *err)
{
    if (survey_cluster(survey, err) < 0)
        return -1;
    struct node_choice *members = choice_create(survey);
    for (size_t i = 0; i < survey->cluster.count; i++)
        if (same(survey->cluster.nodes[i].group, group))
            choice_add(survey, members, &survey->cluster.nodes[i]);
    if (members->count == 0)
        return pl_missing(
            err, "no node is in a group called %s; `plumbline nodes` shows each one's", group);
    *choice = members;
    return 0;
}

static int survey_switch(struct survey *survey, const struct filter *filter,
                         const struct node_choice **choice, struct pl_error *err)
{
    const char *name = filter->switch_name;
    struct strings nodes;
    if (fabric_switch_nodes(survey, filter->until_us, &name, &nodes, err) < 0)
        return -1;
    return nodes.count > 0 ? survey_nodes(survey, &nodes, choice, err)
                           : pl_missing(err, "no known node is under %s", name);
}

static const struct node_choice *
choice_common(const struct survey *survey, const struct node_choice *a, const struct node_choice *b)
{
    if (!a || !b)
        return a ? a : b;
    struct node_choice *common = choice_create(survey);
    for (size_t i = 0; i < a->count; i++)
        if (b->has[a->items[i] - survey->cluster.nodes])
            choice_add(survey, common, a->items[i]);
    return common;
}

static struct extent extent_without_nodes(const struct filter *filter)
{
    return (struct extent){ .since_us = filter->since_us,
                            .until_us = filter->until_us,
                            .group = filter->group,
                            .paths = filter->paths };
}

int survey_extent(struct survey *survey, const struct filter *filter, struct extent *extent,
                  struct pl_error *err)
{
    const struct node_choice *named, *under = NULL, *members = NULL;
    bool names_members = filter->group && !same(filter->group, MIXED_GROUP);
    if (survey_nodes(survey, &filter->nodes, &named, err) < 0 ||
        (filter->group && survey_cluster(survey, err) < 0) ||
        (filter->switch_name && survey_switch(survey, filter, &under, err) < 0) ||
        (names_members && survey_group(survey, filter->group, &members, err) < 0))
        return -1;
    *extent = extent_without_nodes(filter);
    extent->nodes = choice_common(survey, choice_common(survey, named, under), members);
    if (extent->nodes && extent->nodes->count == 0)
        return pl_missing(err, "the nodes, the switch and the group given have no node in common");
    return 0;
}

int survey_extent_lightly(struct survey *survey, const struct filter *filter, struct extent *extent,
                          struct pl_error *err)
{
    const struct strings *names = &filter->nodes;
    bool are_few = names->count <= FEW_NODES && !filter->group && !filter->switch_name;
    struct node_choice *known = arena_new(survey->arena, struct node_choice, 1);
    for (size_t i = 0; i < names->count && are_few; i++) {
        struct node *node = arena_new(survey->arena, struct node, 1);
        node->name = names->items[i];
        if (store_node_find(survey->store, node->name, &node->id, err) < 0)
            return -1;
        if (node->id != 0)
            *arena_push(survey->arena, known->items, known->count) = node;
    }
    *extent = extent_without_nodes(filter);
    extent->nodes = known;
    return known->count > 0 ? 0 : survey_extent(survey, filter, extent, err);
}

int survey_narrow_nodes(struct survey *survey, struct filter *filter, struct pl_error *err)
{
    struct extent extent;
    if (!filter->group && !filter->switch_name)
        return 0;
    if (survey_extent(survey, filter, &extent, err) < 0)
        return -1;
    filter->nodes = (struct strings){ 0 };
    for (size_t i = 0; extent.nodes && i < extent.nodes->count; i++)
        strings_add(&filter->nodes, survey->arena, extent.nodes->items[i]->name);
    return 0;
}

bool extent_allows(const struct extent *extent, const struct cohort *cohort)
{
    return (extent->paths == 0 || extent->paths & 1U << cohort->path) &&
           (!extent->group || same(extent->group, cohort->group));
}

/* The part of the day's samples that lies within the extent, if they were spread evenly. */
static double share_within(const struct rollup *day, const struct extent *extent)
{
    int64_t first_us = MAX(day->first_us, extent->since_us);
    int64_t last_us = extent->until_us ? MIN(day->last_us, extent->until_us) : day->last_us;
    return (double)(last_us - first_us + 1) / (double)(day->last_us - day->first_us + 1);
}

int survey_days(struct survey *survey, const struct measure *measure, const struct extent *extent,
                struct days *days, struct pl_error *err)
{
    size_t count;
    if (store_rollups(survey->store, measure->id, extent->since_us, extent->until_us, survey->arena,
                      &days->items, &count, err) < 0)
        return -1;
    days->count = 0;
    for (size_t i = 0; i < count; i++)
        if (share_within(&days->items[i], extent) > 0)
            days->items[days->count++] = days->items[i];
    return 0;
}

double days_sample_count(const struct days *days, const struct extent *extent)
{
    double count = 0;
    for (const struct rollup *day = days->items; day < days->items + days->count; day++)
        count += (double)(day->count + day->failures) * share_within(day, extent);
    return count;
}

int survey_last_days(struct survey *survey, const struct measure *measure, struct extent *extent,
                     struct pl_error *err)
{
    struct days days;
    if (extent->since_us != 0)
        return 0;
    if (survey_days(survey, measure, extent, &days, err) < 0)
        return -1;
    if (days.count > RECENT_DAYS)
        extent->since_us = days.items[days.count - RECENT_DAYS].day_us;
    return 0;
}

int survey_first_days(struct survey *survey, const struct measure *measure, struct extent *extent,
                      struct pl_error *err)
{
    struct days days;
    if (extent->until_us != 0)
        return 0;
    if (survey_days(survey, measure, extent, &days, err) < 0)
        return -1;
    if (days.count > RECENT_DAYS)
        extent->until_us = days.items[RECENT_DAYS].day_us - 1;
    return 0;
}
