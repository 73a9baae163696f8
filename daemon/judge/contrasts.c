/* Does a measure stand where it should beside a yardstick, whatever its history? */
#include "base/memory.h"
#include "judge/limits.h"
#include "judge/witnesses.h"

#include <math.h>

/* What a measure is held against. */
struct against {
    double slowness; /* NAN if there is nothing */
    const char *name;
    struct contrast_side side; /* where it is another measure */
};

static bool is_yardstick(const struct contrast *contrast, const struct measure *measure,
                         const struct measure *other)
{
    struct measure like = *measure;
    if (contrast->yardstick == AGAINST_OTHER_STACKS)
        return differ_only_in_stack(measure, other);
    if (contrast->yardstick == AGAINST_VARIANT) {
        like.variant = contrast->sibling;
    } else if (measure->node_count > 1) {
        like.ranks /= like.node_count;
        like.node_count = 1;
    }
    return other != measure && measures_match(&like, other);
}

/* The fastest of the measures that may be the yardstick. */
static struct against against_measure(const struct trial *trial, const struct contrast *contrast)
{
    const struct measures *measures = trial->judge->setting->measures;
    struct level like = *trial->level;
    if (contrast->yardstick == AGAINST_ONE_NODE)
        like.path = PATH_UNKNOWN;
    struct against best = { .slowness = NAN };
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *other = &measures->items[i];
        if (!is_yardstick(contrast, trial->measure, other))
            continue;
        const struct level *level = levels_find(judge_levels(trial->judge, other->id), &like);
        if (!level || level->job_count < FEW_JOBS - 1 || !can_compare(trial->judge, other, level) ||
            latest_median(level, FEW_JOBS) >= best.slowness)
            continue;
        const char *name = contrast->yardstick == AGAINST_ONE_NODE  ? "one node"
                           : contrast->yardstick == AGAINST_VARIANT ? contrast->sibling
                                                                    : other->stack;
        best = (struct against){ latest_median(level, FEW_JOBS), name, { other, level } };
    }
    return best;
}

static struct against against_port(const struct trial *trial)
{
    const struct measure *measure = trial->measure;
    bool uses_port = trial->level->path != PATH_SAME_NODE && measure->node_count == 2 &&
                     same(measure->unit, "MB/s");
    double rate =
        uses_port ? port_rate(trial->judge, (struct contrast_side){ measure, trial->level }) : NAN;
    return (struct against){ -log(rate), .name = "the port's rate" };
}

static struct finding *open_finding(struct trial *trial, const struct contrast *contrast,
                                    size_t misses)
{
    struct finding *finding = trial_open(trial, contrast->name, misses, FEW_JOBS);
    finding->culprit.name = is_empty(trial->measure->stack) ? DEFAULT_NAME : trial->measure->stack;
    if (misses == LEVEL_JOBS)
        finding->began_us = trial->level->first_us;
    return finding;
}

static void set_figures(const struct trial *trial, struct finding *finding,
                        const struct contrast *contrast, struct against against,
                        const char *wrong_path)
{
    const struct measure *measure = trial->measure;
    double slowness = latest_median(trial->level, FEW_JOBS);
    /* While it recovers, it keeps the figures with which it missed. */
    if (slowness <= trial->limit && !wrong_path)
        return;
    finding->size = slowness - against.slowness;
    finding->value = value_of(measure, slowness);
    finding->yardstick = value_of(measure, against.slowness);
    finding->expected = against.name;
    bool is_toy = same(measure->unit, "us") && finding->yardstick < contrast->toy_below_us;
    struct contrast_side own = { measure, trial->level };
    const char *fault = wrong_path ? NULL : set_up_fault(trial->judge, own, against.side);
    finding->found = wrong_path ? wrong_path : fault ? fault : "";
    finding->severity = is_toy || fault ? SEVERITY_INFO : contrast->severity;
}

/* Launches that crawl now and then spoil the medians, and are told of already. */
static bool has_failing_launches(const struct judge *judge, int64_t measure)
{
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *finding = judge->findings.items[i];
        if (finding->measure == measure && finding->culprit.kind == CULPRIT_GROUP &&
            finding->share < 1 && finding->confirmed_us && !finding->closed_us)
            return true;
    }
    return false;
}

static void try_contrast(struct trial *trial, const struct contrast *contrast)
{
    struct judge *judge = trial->judge;
    const struct level *level = trial->level;
    struct finding *finding = trial_claim(trial, contrast->name);
    struct against against = contrast->yardstick == AGAINST_PORT_RATE
                                 ? against_port(trial)
                                 : against_measure(trial, contrast);
    if (isnan(against.slowness))
        return;
    trial->limit = against.slowness - log(contrast->at_least);
    const char *wrong_path = NULL;
    size_t off_path = jobs_off_path(judge, (struct contrast_side){ trial->measure, level },
                                    contrast->path, finding ? 1 : FEW_JOBS, &wrong_path);
    size_t misses = MAX(latest_run(level, trial->limit, true), off_path);
    /* One that only just meets its limit is not well yet, or it would open and end by turns. */
    size_t good = off_path ? 0 : latest_run(level, trial->limit - DEFAULT_MIN_CHANGE, false);
    if (!finding && misses >= FEW_JOBS && !has_failing_launches(judge, trial->measure->id))
        finding = open_finding(trial, contrast, misses);
    if (!finding) {
        if (misses > 0 && misses < FEW_JOBS)
            trial_wish(trial, "it fell short of its yardstick");
        return;
    }
    trial_update(trial, finding);
    set_figures(trial, finding, contrast, against, wrong_path);
    if (good >= FEW_JOBS)
        trial_close(trial, finding, good);
    else if (good > 0)
        trial_wish(trial, "it may have recovered");
}

static bool has_nodes(const struct cluster *cluster, const char *group)
{
    for (size_t i = 0; i < cluster->count; i++)
        if (same(cluster->nodes[i].group, group))
            return true;
    return is_empty(group);
}

/* If its own group is no more, a finding passes to any. */
static bool is_of_level(const struct trial *trial, const struct culprit *culprit)
{
    const struct level *level = trial->level;
    return (culprit->from_path == level->path && same(culprit->group, level->group)) ||
           is_empty(culprit->group) != is_empty(level->group) ||
           !has_nodes(trial->judge->setting->cluster, culprit->group);
}

static void try_contrasts(struct trial *trial)
{
    const struct judging *judging = judging_of(trial->judge, trial->measure);
    for (size_t i = 0; judging && i < judging->contrast_count; i++) {
        const struct contrast *contrast = &judging->contrasts[i];
        if (contrast_covers(contrast, trial->measure) &&
            has_nodes(trial->judge->setting->cluster, trial->level->group))
            try_contrast(trial, contrast);
    }
}

const struct contrast *contrast_named(const struct judge *judge, const struct measure *measure,
                                      const char *name)
{
    const struct judging *judging = judging_of(judge, measure);
    for (size_t i = 0; judging && i < judging->contrast_count; i++)
        if (same(judging->contrasts[i].name, name) &&
            contrast_covers(&judging->contrasts[i], measure))
            return &judging->contrasts[i];
    return NULL;
}

static bool is_configured(const struct trial *trial, const struct finding *finding)
{
    return contrast_named(trial->judge, trial->measure, finding->subject) != NULL;
}

void find_contrasts(struct judge *judge, const struct measure *measure)
{
    static const struct rule rule = { CULPRIT_STACK, try_contrasts, is_of_level, is_configured };
    apply_rule(judge, measure, &rule);
}
