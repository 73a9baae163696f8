/* The facts that set one side of a comparison apart from the other. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/census.h"
#include "query/change_log.h"
#include "query/compare_steps.h"
#include "store/facts.h"
#include "store/nodes.h"

enum { MAX_FACTS = 100 };

static void add_fact(struct comparison_table *table, const char *name, const char *a, const char *b,
                     const char *nodes, struct arena *arena)
{
    for (const struct differing_fact *fact = table->facts; fact < table->facts + table->fact_count;
         fact++)
        if (same(fact->name, name) && same(fact->values[SIDE_A], a) &&
            same(fact->values[SIDE_B], b) && same(fact->nodes, nodes))
            return;
    *arena_push(arena, table->facts, table->fact_count) = (struct differing_fact){
        arena_strdup(arena, name), { arena_strdup(arena, a), arena_strdup(arena, b) }, nodes
    };
}

static int add_changes(struct survey *survey, struct filter filter, const int64_t *times_us,
                       struct comparison_table *table, struct pl_error *err)
{
    struct rollouts rollouts;
    filter.since_us = MIN(times_us[SIDE_A], times_us[SIDE_B]) + 1;
    filter.until_us = MAX(times_us[SIDE_A], times_us[SIDE_B]);
    if (survey_narrow_nodes(survey, &filter, err) < 0 ||
        change_log_rollouts(survey, &filter, &rollouts, err) < 0)
        return -1;
    bool forward = times_us[SIDE_A] < times_us[SIDE_B];
    for (size_t i = 0; i < MIN(rollouts.count, MAX_FACTS); i++) {
        const struct fact *fact = &rollouts.items[i].fact;
        add_fact(table, fact->name, forward ? fact->previous : fact->value,
                 forward ? fact->value : fact->previous,
                 hostlist_compress(&rollouts.items[i].nodes, survey->arena), survey->arena);
    }
    return 0;
}

/* Serial numbers and the like differ everywhere, and set nothing apart. Destroys the censuses. */
static void add_differences(struct census *a, struct census *b, struct comparison_table *table,
                            struct arena *arena)
{
    const char *name;
    for (size_t i = 0; (name = census_name_at(a, i)); i++) {
        const char *usual_a = census_usual(a, name), *usual_b = census_usual(b, name);
        if (usual_b && !same(usual_a, usual_b) && census_share(a, name, usual_a) > 0.5 &&
            census_share(b, name, usual_b) > 0.5)
            add_fact(table, name, usual_a, usual_b, NULL, arena);
    }
    census_destroy(a);
    census_destroy(b);
}

static int compare_nodes(const struct sides *sides, const int64_t *times_us,
                         struct comparison_table *table, struct pl_error *err)
{
    struct census *censuses[] = { census_create(), census_create() };
    int status = 0;
    for (int name = 0; name < SIDE_COUNT && status == 0; name++)
        if (sides->side[name].extent.nodes)
            status = census_add_nodes(censuses[name], sides->survey->store,
                                      sides->side[name].extent.nodes, times_us[name], err);
    add_differences(censuses[SIDE_A], censuses[SIDE_B], table, sides->survey->arena);
    return status;
}

struct fact_count {
    const struct measure *measure;
    struct census *census;
};

static int count_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    const struct fact_count *count = context;
    const struct measure *measure = count->measure;
    if (fact_concerns(fact, measure->stack, measure->check, measure->variant))
        census_add(count->census, fact);
    return 0;
}

/* Counts what was true of each witness's launch: the facts of no node, and those of its own. */
static int count_witnesses(const struct survey *survey, const struct row_draft *draft,
                           enum side_name name, struct census *census, struct pl_error *err)
{
    struct fact_count count = { draft->row.sides[name].measure, census };
    for (size_t i = 0; i < draft->witness_counts[name]; i++) {
        const struct point *witness = &draft->witnesses[name][i];
        struct strings nodes;
        if (store_subject_names(survey->store, witness->subject, survey->arena, &nodes, err) < 0 ||
            store_facts_at(survey->store, "", witness->time_us, count_fact, &count, err) < 0 ||
            (nodes.count > 0 && store_facts_at(survey->store, nodes.items[0], witness->time_us,
                                               count_fact, &count, err) < 0))
            return -1;
    }
    return 0;
}

static size_t weaker_side(const struct row_draft *draft)
{
    return MIN(draft->launches[SIDE_A].launch_count, draft->launches[SIDE_B].launch_count);
}

static bool repeats_launches(const struct row_drafts *drafts, size_t index)
{
    const struct measure *own = drafts->items[index].row.sides[SIDE_A].measure;
    for (size_t i = 0; i < index; i++) {
        const struct measure *other = drafts->items[i].row.sides[SIDE_A].measure;
        if (weaker_side(&drafts->items[i]) > 0 && same(own->check, other->check) &&
            same(own->stack, other->stack) && same(own->variant, other->variant))
            return true;
    }
    return false;
}

/* Check by check, since the path that one takes says nothing of another's. */
static int compare_launches(const struct survey *survey, const struct row_drafts *drafts,
                            struct comparison_table *table, struct pl_error *err)
{
    int status = 0;
    for (size_t i = 0; i < drafts->count && status == 0; i++) {
        if (repeats_launches(drafts, i))
            continue;
        struct census *censuses[] = { census_create(), census_create() };
        for (int name = 0; name < SIDE_COUNT && status == 0; name++)
            status = count_witnesses(survey, &drafts->items[i], name, censuses[name], err);
        add_differences(censuses[SIDE_A], censuses[SIDE_B], table, survey->arena);
    }
    return status;
}

int facts_compare(const struct sides *sides, const struct row_drafts *drafts,
                  struct comparison_table *table, struct pl_error *err)
{
    if (sides->kind == OPERAND_STACK || sides->kind == OPERAND_VARIANT ||
        sides->kind == OPERAND_FACT)
        return compare_launches(sides->survey, drafts, table, err);
    const struct row_draft *fullest = NULL;
    for (size_t i = 0; i < drafts->count; i++)
        if (weaker_side(&drafts->items[i]) > (fullest ? weaker_side(fullest) : 0))
            fullest = &drafts->items[i];
    if (!fullest)
        return 0;

    /* A side's facts are those in the middle of its time, like its median.
     */
    int64_t times_us[SIDE_COUNT];
    for (int name = 0; name < SIDE_COUNT; name++) {
        const struct time_span *span = &fullest->row.sides[name].span;
        times_us[name] = span->first_us + (span->last_us - span->first_us) / 2;
    }
    if (sides->kind == OPERAND_NODES || sides->kind == OPERAND_GROUP)
        return compare_nodes(sides, times_us, table, err);
    return add_changes(sides->survey, sides->side[SIDE_A].filter, times_us, table, err);
}
