/* A pass: each measure's new samples through its detector, then limits and hardware. */
#include "judge/judge.h"

#include "base/memory.h"
#include "judge/detector.h"
#include "judge/pass.h"

#include <stdlib.h>

struct judge *judge_create(const struct judge_setting *setting)
{
    struct judge *judge = xcalloc(1, sizeof *judge);
    judge->setting = setting;
    judge->arena = arena_create();
    judge->touched = map_create(1);
    judge->levels = map_create(sizeof(struct levels));
    judge->detectors = map_create(sizeof(struct detector *));
    judge->sets = map_create(2 * sizeof(size_t));
    for (size_t i = 0; i < setting->findings.count; i++)
        findings_add(&judge->findings, judge->arena, setting->findings.items[i]);
    for (size_t i = 0; i < setting->levels.count; i++) {
        struct levels *levels = judge_levels(judge, setting->levels.items[i].measure);
        *arena_push(judge->arena, levels->items, levels->count) = setting->levels.items[i];
    }
    return judge;
}

void judge_destroy(struct judge *judge)
{
    if (!judge)
        return;
    for (size_t i = 0; i < map_count(judge->detectors); i++)
        detector_destroy(*(struct detector **)map_value_at(judge->detectors, i));
    map_destroy(judge->detectors);
    map_destroy(judge->touched);
    map_destroy(judge->levels);
    map_destroy(judge->sets);
    arena_destroy(judge->change_arena);
    arena_destroy(judge->pass_arena);
    arena_destroy(judge->arena);
    free(judge);
}

/* ---- Lookups */

struct levels *judge_levels(struct judge *judge, int64_t measure)
{
    return map_slot(judge->levels, &measure, sizeof measure);
}

const struct judging *judging_of(const struct judge *judge, const struct measure *measure)
{
    const struct check *check = config_check(judge->setting->config, measure->check);
    return check ? &check->judging : NULL;
}

bool is_given_up(const struct judge *judge, const struct measure *measure)
{
    const struct config *config = judge->setting->config;
    const struct check *check = config_check(config, measure->check);
    if (!judge->pass.owns_checks)
        return false;
    if (!check || !config_stack(config, measure->stack) ||
        !check_runs_on_stack(check, measure->stack))
        return true;
    for (size_t i = 0; i < check->variant_count; i++)
        if (starts_with(measure->variant, check->variants[i].name))
            return false;
    return true;
}

bool differ_only_in_stack(const struct measure *a, const struct measure *b)
{
    struct measure like = *a;
    like.stack = b->stack;
    return !same(a->stack, b->stack) && measures_match(&like, b);
}

struct facts facts_at(const struct judge *judge, const char *node, int64_t time_us)
{
    const struct archive *archive = &judge->setting->archive;
    struct facts facts = { 0 };
    archive->facts(archive->context, node, time_us, judge->pass_arena, &facts);
    return facts;
}

struct sample_list samples_between(const struct judge *judge, int64_t measure, int64_t node,
                                   int64_t since_us, int64_t until_us)
{
    const struct archive *archive = &judge->setting->archive;
    struct sample_list samples = { 0 };
    archive->samples(archive->context, measure, node, since_us, until_us, &samples);
    return samples;
}

static int compare_period(const void *measure, const void *period)
{
    return COMPARE(*(const int64_t *)measure, ((const struct measure_period *)period)->measure);
}

struct measure_period period_of(const struct judge *judge, int64_t measure)
{
    const struct judge_pass *pass = &judge->pass;
    const struct measure_period *period =
        pass->period_count
            ? bsearch(&measure, pass->periods, pass->period_count, sizeof *period, compare_period)
            : NULL;
    return period ? *period : (struct measure_period){ measure, 0, 0 };
}

/* ---- A pass */

static bool has_open_finding(const struct judge *judge, int64_t measure)
{
    for (size_t i = 0; i < judge->findings.count; i++)
        if (judge->findings.items[i]->measure == measure && !judge->findings.items[i]->closed_us)
            return true;
    return false;
}

/* A measure with no direction is never judged, but what was found while it had one must end. */
static bool has_news(const struct judge *judge, const struct measure *measure)
{
    const struct judge_pass *pass = &judge->pass;
    int64_t last_us = period_of(judge, measure->id).last_us;
    if (pass->start != START_FROM_MEMORY || (last_us && last_us >= pass->news_us))
        return measure->better != BETTER_NEITHER || has_open_finding(judge, measure->id);
    return pass->new_notes && has_open_finding(judge, measure->id);
}

const struct judgment *judge_weigh(struct judge *judge, const struct judge_pass *pass)
{
    const struct measures *measures = judge->setting->measures;
    arena_destroy(judge->pass_arena);
    judge->pass_arena = arena_create();
    judge->pass = *pass;
    judge->judgment = (struct judgment){ .whole = true };
    if (pass->new_facts || pass->new_notes)
        judge->changes_since_us = INT64_MAX;

    struct strings checks = { 0 };
    size_t judged = 0;
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *measure = &measures->items[i];
        if (!has_news(judge, measure))
            continue;
        if (judged >= pass->most_samples) {
            judge->judgment.whole = false;
            break;
        }
        judged += judge_measure(judge, measure,
                                measure->better == BETTER_NEITHER
                                    ? (struct measure_period){ measure->id, 0, 0 }
                                    : period_of(judge, measure->id));
        if (!strings_contain(&checks, measure->check))
            strings_add(&checks, judge->pass_arena, measure->check);
    }
    /* A contrast compares measures of one check, so news of any of them bears on all. */
    for (size_t i = 0; i < measures->count; i++)
        try_limits(judge, &measures->items[i], strings_contain(&checks, measures->items[i].check));
    find_hardware(judge);
    return &judge->judgment;
}
