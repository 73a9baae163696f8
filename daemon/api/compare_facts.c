#include "api/compare_facts.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "query/census.h"
#include "query/change_log.h"
#include "render/changes.h"
#include "render/json.h"
#include "store/facts.h"
#include "store/nodes.h"

enum { MAX_ROWS = 100 };

static void push_fact(json_t *facts, const char *name, const char *a, const char *b,
                      const char *nodes)
{
    json_t *row = json_object();
    json_put(row, "fact", json_text(name));
    json_put(row, "a", json_text(a));
    json_put(row, "b", json_text(b));
    json_put(row, "nodes", json_text(nodes));
    bool listed = false;
    for (size_t i = 0; i < json_array_size(facts); i++)
        listed |= json_equal(json_array_get(facts, i), row);
    if (!listed)
        json_array_append(facts, row);
    json_decref(row);
}

static int push_changes(const struct survey *survey, struct filter filter, int64_t time_a_us,
                        int64_t time_b_us, json_t *facts, struct pl_error *err)
{
    struct rollouts rollouts;
    filter.since_us = MIN(time_a_us, time_b_us) + 1;
    filter.until_us = MAX(time_a_us, time_b_us);
    if (change_log_rollouts(survey, &filter, &rollouts, err) < 0)
        return -1;
    bool forward = time_a_us < time_b_us;
    for (size_t i = 0; i < MIN(rollouts.count, MAX_ROWS); i++) {
        const struct fact *fact = &rollouts.items[i].fact;
        push_fact(facts, fact->name, forward ? fact->previous : fact->value,
                  forward ? fact->value : fact->previous,
                  hostlist_compress(&rollouts.items[i].nodes, survey->arena));
    }
    return 0;
}

/* Serial numbers and the like differ everywhere, and set nothing apart. */
static void push_differences(const struct census *a, const struct census *b, json_t *facts)
{
    const char *name;
    for (size_t i = 0; (name = census_name_at(a, i)); i++) {
        const char *usual_a = census_usual(a, name), *usual_b = census_usual(b, name);
        if (usual_b && !same(usual_a, usual_b) && census_share(a, name, usual_a) > 0.5 &&
            census_share(b, name, usual_b) > 0.5)
            push_fact(facts, name, usual_a, usual_b, NULL);
    }
}

static int compare_nodes(struct store *store, const struct sides *sides, int64_t time_a_us,
                         int64_t time_b_us, json_t *facts, struct pl_error *err)
{
    struct census *a = census_create(), *b = census_create();
    int status = census_add_nodes(a, store, sides->a.extent.nodes, time_a_us, err);
    if (status == 0)
        status = census_add_nodes(b, store, sides->b.extent.nodes, time_b_us, err);
    push_differences(a, b, facts);
    census_destroy(a);
    census_destroy(b);
    return status;
}

struct hearing {
    const struct measure *measure;
    struct census *census;
};

static int count_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    const struct hearing *hearing = context;
    const struct measure *measure = hearing->measure;
    if (fact_concerns(fact, measure->stack, measure->check, measure->variant))
        census_add(hearing->census, fact);
    return 0;
}

/* Counts what was true of each witness's launch: the facts of no node, and those of its own. */
static int hear_witnesses(const struct survey *survey, const struct launches *launches,
                          struct hearing hearing, struct pl_error *err)
{
    for (size_t i = 0; i < launches->witness_count; i++) {
        const struct witness *witness = &launches->witnesses[i];
        struct strings nodes;
        if (store_subject_names(survey->store, witness->subject, survey->arena, &nodes, err) < 0 ||
            store_facts_at(survey->store, "", witness->time_us, count_fact, &hearing, err) < 0 ||
            (nodes.count > 0 && store_facts_at(survey->store, nodes.items[0], witness->time_us,
                                               count_fact, &hearing, err) < 0))
            return -1;
    }
    return 0;
}

static bool repeats_launches(const struct contests *contests, size_t index)
{
    const struct measure *own = contests->items[index].measure_a;
    for (size_t i = 0; i < index; i++) {
        const struct measure *other = contests->items[i].measure_a;
        if (same(own->check, other->check) && same(own->stack, other->stack) &&
            same(own->variant, other->variant))
            return true;
    }
    return false;
}

/* Check by check, since the path that one takes says nothing of another's. */
static int compare_software(const struct survey *survey, const struct contests *contests,
                            json_t *facts, struct pl_error *err)
{
    int status = 0;
    for (size_t i = 0; i < contests->count && status == 0; i++) {
        const struct contest *contest = &contests->items[i];
        if (repeats_launches(contests, i))
            continue;
        struct hearing a = { contest->measure_a, census_create() };
        struct hearing b = { contest->measure_b, census_create() };
        status = hear_witnesses(survey, &contest->a, a, err);
        if (status == 0)
            status = hear_witnesses(survey, &contest->b, b, err);
        push_differences(a.census, b.census, facts);
        census_destroy(a.census);
        census_destroy(b.census);
    }
    return status;
}

/* The one with the most evidence on its weaker side, or NULL if none has two sides. */
static const struct contest *fullest_of(const struct contests *contests)
{
    const struct contest *fullest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < contests->count; i++) {
        const struct contest *contest = &contests->items[i];
        size_t launches = MIN(contest->a.launch_count, contest->b.launch_count);
        if (launches > most) {
            most = launches;
            fullest = contest;
        }
    }
    return fullest;
}

/* A side's figures are those of most of its launches, so its facts are taken from their middle. */
static int64_t middle_us(const struct launches *launches)
{
    return launches->first_us + (launches->last_us - launches->first_us) / 2;
}

int compare_facts(struct survey *survey, const struct sides *sides, const struct contests *contests,
                  json_t *facts, struct pl_error *err)
{
    if (sides->kind == OPERAND_STACK || sides->kind == OPERAND_VARIANT)
        return compare_software(survey, contests, facts, err);
    const struct contest *fullest = fullest_of(contests);
    if (!fullest)
        return 0;
    int64_t time_a_us = middle_us(&fullest->a), time_b_us = middle_us(&fullest->b);
    return sides->kind == OPERAND_NODES
               ? compare_nodes(survey->store, sides, time_a_us, time_b_us, facts, err)
               : push_changes(survey, sides->a.filter, time_a_us, time_b_us, facts, err);
}
