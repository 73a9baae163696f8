#include "judge/limits/witnesses.h"

#include "base/memory.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A contrast is of a whole stack, so a few nodes speak for it. */
enum { MOST_WITNESSES = 5 };
/* A level keeps only the end of each job. The samples of so long before that are taken for its. */
static const int64_t JOB_LENGTH_US = 15 * MINUTE_US;

static int64_t time_of(struct contrast_side side, size_t jobs_ago)
{
    return side.level->jobs[side.level->job_count - 1 - jobs_ago].time_us;
}

static double fastest_port(struct facts facts, const char *rail)
{
    double best = 0;
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
        if (is_empty(rail) || (starts_with(fact->name, rail) && fact->name[strlen(rail)] == '.'))
            best = fmax(best, fact_port_rate(fact));
    return best;
}

/* Some nodes may not have reported yet, but it gives up long before it has asked a large group. */
double port_rate(const struct judge *judge, struct contrast_side side)
{
    const struct cluster *cluster = judge->setting->cluster;
    double rates[MOST_WITNESSES];
    size_t count = 0, asked = 0;
    for (size_t i = 0; i < cluster->count && count < MOST_WITNESSES && asked < 8 * MOST_WITNESSES;
         i++) {
        if (!same(cluster->nodes[i].group, side.level->group))
            continue;
        asked++;
        struct facts facts = facts_at(judge, cluster->nodes[i].name, time_of(side, 0));
        rates[count] = fastest_port(facts, side.measure->rail);
        count += rates[count] > 0;
    }
    return robust_median(rates, count);
}

/* Adds some nodes of the job that ended at that time. */
static void add_witnesses(struct judge *judge, struct contrast_side side, int64_t time_us,
                          struct strings *names)
{
    struct sample_list samples =
        samples_between(judge, side.measure->id, 0, time_us - JOB_LENGTH_US, time_us);
    for (size_t i = samples.count; i-- > 0 && names->count < MOST_WITNESSES;) {
        const struct node *node = cluster_node(judge->setting->cluster, samples.items[i].subject);
        if (node && same(node->group, side.level->group) && !strings_contain(names, node->name))
            strings_add(names, judge->pass_arena, node->name);
    }
    free(samples.items);
}

static const char *majority_of(const struct strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < values->count; j++)
            votes += same(values->items[i], values->items[j]);
        if (2 * votes > values->count)
            return values->items[i];
    }
    return NULL;
}

/* The fact's value on most of a job's nodes, or NULL. */
static const char *observed(struct judge *judge, struct contrast_side side, size_t jobs_ago,
                            const char *name)
{
    const struct measure *measure = side.measure;
    int64_t time_us = time_of(side, jobs_ago);
    struct strings nodes = { 0 }, values = { 0 };
    add_witnesses(judge, side, time_us, &nodes);
    strings_add(&nodes, judge->pass_arena, ""); /* a stack check's facts are of no node */
    for (size_t i = 0; i < nodes.count; i++) {
        struct facts facts = facts_at(judge, nodes.items[i], time_us);
        for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
            if (same(fact->name, name) && same(fact->variant, measure->variant) &&
                fact_concerns(fact, measure->stack, measure->check, NULL))
                strings_add(&values, judge->pass_arena, fact->value);
    }
    return majority_of(&values);
}

static const char *path_of(struct judge *judge, struct contrast_side side, size_t jobs_ago)
{
    bool is_within_node = side.measure->node_count == 1 || side.level->path == PATH_SAME_NODE;
    return observed(judge, side, jobs_ago,
                    is_within_node ? "path.within_node" : "path.between_nodes");
}

/* Whether the latest jobs all ran on one node of several, as when a suspect is measured again. */
static bool kept_to_one_node(struct judge *judge, struct contrast_side side, size_t jobs)
{
    const struct cluster *cluster = judge->setting->cluster;
    struct strings nodes = { 0 };
    for (size_t i = 0; i < jobs; i++)
        add_witnesses(judge, side, time_of(side, i), &nodes);
    for (size_t i = 0; i < cluster->count && nodes.count == 1; i++)
        if (same(cluster->nodes[i].group, side.level->group) && !cluster->nodes[i].retired &&
            !same(cluster->nodes[i].name, nodes.items[0]))
            return true;
    return false;
}

size_t jobs_off_path(struct judge *judge, struct contrast_side side, const char *path, size_t most,
                     const char **taken)
{
    size_t run = 0;
    for (; !is_empty(path) && run < MIN(most, side.level->job_count); run++) {
        const char *seen = path_of(judge, side, run);
        if (!seen || same(seen, path))
            break;
        if (run == 0)
            *taken = arena_strdup(judge->arena, seen);
    }
    return run > 1 && kept_to_one_node(judge, side, run) ? 1 : run;
}

static bool turns_shm_off(const struct judge *judge, const struct measure *measure)
{
    const struct check *check = config_check(judge->setting->config, measure->check);
    for (size_t i = 0; check && i < check->variant_count; i++)
        if (same(check->variants[i].name, measure->variant))
            return strings_contain(&check->variants[i].features, "shm-off");
    return false;
}

/* The timings have already failed to tell the variants apart, so an effect that the probe could
 * not see counts as none. A fact of either kind gives its reason after the first word. */
static const char *lack_of_effect(struct judge *judge, struct contrast_side side)
{
    const char *effect = observed(judge, side, 0, FACT_EFFECT);
    const char *why = effect ? strchr(effect, ' ') : NULL;
    if (!effect && turns_shm_off(judge, side.measure) && same(path_of(judge, side, 0), "shm"))
        why = " shared memory stayed on";
    return why ? arena_printf(judge->arena, EFFECT_NONE "the variant %s has no effect:%s",
                              side.measure->variant, why)
               : NULL;
}

static bool is_bound(const char *affinity)
{
    return affinity && !same(affinity, "unbound");
}

const char *set_up_fault(struct judge *judge, struct contrast_side own, struct contrast_side other)
{
    const char *fault = lack_of_effect(judge, own);
    if (fault || !other.measure || (fault = lack_of_effect(judge, other)))
        return fault;
    /* Between variants, binding may be the very thing that is compared. */
    if (!same(own.measure->stack, other.measure->stack) &&
        same(observed(judge, own, 0, "rank.affinity"), "unbound") &&
        is_bound(observed(judge, other, 0, "rank.affinity")))
        return arena_printf(judge->arena,
                            EFFECT_NONE "its ranks are not bound, and those of %s are",
                            other.measure->stack);
    return NULL;
}
