#include "survey.h"

#include <stdlib.h>

#include "facts/facts.h"

static void report_facts(struct report *report, const char *scope, const char *node,
                         const char *facts, size_t length)
{
    const char *name, *value;
    for (size_t at = 0; facts_next(facts, length, &at, &name, &value);)
        report_fact(report, scope, node, name, value);
}

static void report_own_facts(struct report *report, const char *scope,
                             void (*find)(struct buffer *))
{
    struct buffer facts = { 0 };
    find(&facts);
    report_facts(report, scope, NULL, facts.data, facts.length);
    free(facts.data);
}

static bool speaks_for_node(const struct world *world, int rank)
{
    return world->members[rank].first_on_host;
}

void survey_begin(struct survey *survey, struct probe *probe)
{
    report_own_facts(&probe->report, "stack", facts_of_stack);
    report_facts(&probe->report, "launch", NULL, survey->environment.data,
                 survey->environment.length);
    if (speaks_for_node(&probe->world, probe->world.rank))
        survey->counters = counters_read(probe->options.facts_root);
    /* Reading an adapter's counters is slow, and must not run into a measurement. */
    world_share(&probe->world, NULL, 0);
}

static void report_node_facts(struct probe *probe)
{
    struct world *world = &probe->world;
    struct buffer own = { 0 };
    if (speaks_for_node(world, world->rank)) {
        facts_of_node(&own, probe->options.facts_root);
        facts_of_job(&own, probe->options.facts_root);
    }
    world_collect(world, own.data, own.length);
    free(own.data);
    for (int rank = 0; rank < world->size; rank++) {
        size_t length;
        const char *facts = exchange_record(world->exchange, rank, &length);
        report_facts(&probe->report, "node", world->members[rank].host, facts, length);
    }
}

static void report_counters(struct probe *probe, const struct counters *before)
{
    struct world *world = &probe->world;
    struct counters own = { 0 };
    if (speaks_for_node(world, world->rank))
        own = counters_read(probe->options.facts_root);
    counters_subtract(&own, before);
    world_collect(world, own.items, (size_t)own.count * sizeof *own.items);
    free(own.items);
    for (int rank = 0; rank < world->size; rank++) {
        size_t bytes;
        const struct counter *counters = exchange_record(world->exchange, rank, &bytes);
        for (size_t i = 0; i < bytes / sizeof *counters; i++)
            if (counters[i].value > 0 || counters[i].saturated)
                report_counter(&probe->report, world->members[rank].host, counters[i].name,
                               counters[i].kind, counters[i].value, counters[i].saturated);
    }
}

void survey_end(struct survey *survey, struct probe *probe)
{
    report_own_facts(&probe->report, "launch", facts_of_rank);
    report_node_facts(probe);
    report_counters(probe, &survey->counters);
    free(survey->counters.items);
}
