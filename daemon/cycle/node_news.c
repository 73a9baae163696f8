#include "cycle/node_news.h"
#include "base/clock.h"
#include "base/map.h"
#include "store/coverage.h"
#include "store/facts.h"
#include "store/node_reports.h"
#include "store/planning.h"

/* A counter that is stuck at its maximum is noted again this often, lest it pass for mended. */
#define SATURATED_EVERY_US (6 * HOUR_US)
/* A healthy link has a stray bit error now and then, which is not worth a job. */
enum { ERRORS_WORTH_A_JOB = 10 };

struct news {
    const struct turn *turn;
    const struct node *node;
    int64_t now_us;
    struct arena *arena;
    struct map *facts;  /* the node's values so far, by name */
    struct map *totals; /* likewise */
    bool is_worth_a_job;
};

static int note_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct news *news = context;
    if (is_empty(fact->stack) && is_empty(fact->check))
        *(const char **)map_slot_name(news->facts, fact->name) =
            arena_strdup(news->arena, fact->value);
    return 0;
}

/* Nearly every report repeats the last, so this reads much and writes little. */
static int store_facts(struct news *news, const struct settings *facts, struct pl_error *err)
{
    struct store *store = news->turn->store;
    if (store_facts_at(store, news->node->name, news->now_us, note_fact, news, err) < 0)
        return -1;
    for (size_t i = 0; i < facts->count; i++) {
        struct fact fact = { .time_us = news->now_us,
                             .node = news->node->name,
                             .name = facts->items[i].name,
                             .value = facts->items[i].value };
        const char **known = map_find_name(news->facts, fact.name);
        if (known ? same(*known, fact.value) : map_count(news->facts) >= REPORT_MAX_FACTS)
            continue;
        news->is_worth_a_job |= known != NULL;
        map_slot_name(news->facts, fact.name);
        if (store_fact_add(store, &fact, err) < 0)
            return -1;
    }
    return 0;
}

/* A counter that is new has an unknown past, and one that fell was cleared. */
static int store_counter(struct news *news, const struct counter_total *now, int64_t reported_us,
                         struct pl_error *err)
{
    struct store *store = news->turn->store;
    const int64_t *before = map_find_name(news->totals, now->name);
    if (!before && map_count(news->totals) >= REPORT_MAX_COUNTERS)
        return 0;
    struct counter counter = { news->now_us, news->node->name, now->name,
                               before && now->total > *before ? now->total - *before : 0,
                               now->saturated };
    bool is_due =
        now->saturated && news->now_us / SATURATED_EVERY_US != reported_us / SATURATED_EVERY_US;
    if ((counter.delta || is_due) && store_counter_add(store, 0, &counter, err) < 0)
        return -1;
    news->is_worth_a_job |=
        counter.delta >= (counter_counts_drops(now->name) ? 1 : ERRORS_WORTH_A_JOB);
    if (before && *before == now->total)
        return 0;
    map_slot_name(news->totals, now->name);
    return store_counter_total_set(store, news->node->id, now, err);
}

static int store_counters(struct news *news, const struct node_report *report, struct pl_error *err)
{
    struct store *store = news->turn->store;
    struct node_report last;
    int64_t node = news->node->id, reported_us;
    if (store_node_report(store, node, news->arena, &last, &reported_us, err) < 0)
        return -1;
    bool rebooted = !same(last.boot_id, report->boot_id);
    if (rebooted && store_counter_totals_forget(store, node, err) < 0)
        return -1;
    for (size_t i = 0; !rebooted && i < last.counter_count; i++)
        *(int64_t *)map_slot_name(news->totals, last.counters[i].name) = last.counters[i].total;
    for (size_t i = 0; i < report->counter_count; i++)
        if (store_counter(news, &report->counters[i], reported_us, err) < 0)
            return -1;
    return store_node_report_set(store, node, report->boot_id, news->now_us, err);
}

static int recall(const struct news *news, struct pl_error *err)
{
    const struct turn *turn = news->turn;
    struct fact change = { .time_us = news->now_us, .node = news->node->name };
    if (store_coverage_note_change(turn->store, turn->config, &change, err) < 0)
        return -1;
    return store_nodes_changed(turn->store, err); /* which wakes the planner */
}

int node_news_store(const struct turn *turn, const struct node *node,
                    const struct node_report *report, int64_t now_us, struct pl_error *err)
{
    struct news news = { .turn = turn,
                         .node = node,
                         .now_us = now_us,
                         .arena = arena_create(),
                         .facts = map_create(sizeof(const char *)),
                         .totals = map_create(sizeof(int64_t)) };
    int result = store_facts(&news, &report->facts, err);
    if (result == 0)
        result = store_counters(&news, report, err);
    if (result == 0 && news.is_worth_a_job)
        result = recall(&news, err);
    map_destroy(news.facts);
    map_destroy(news.totals);
    arena_destroy(news.arena);
    return result;
}
