/* Does a measure stand where it should beside a yardstick, whatever its history? */
#include "base/memory.h"
#include "judge/variants.h"
#include "stats/robust.h"

#include <math.h>

/* Each side is the median of so many jobs. A measure that only just meets its mark is not yet well.
 */
enum { RECENT = 3 };
static const double CLEARANCE = 0.05;

/* What a measure is held against. */
struct against {
    double slowness; /* NAN if there is nothing */
    const char *name;
    struct contrast_side side; /* where it is another measure */
};

static double recent_slowness(const struct level *level)
{
    double values[RECENT];
    size_t count = MIN(level->job_count, (size_t)RECENT);
    for (size_t i = 0; i < count; i++)
        values[i] = level->jobs[level->job_count - 1 - i].slowness;
    return robust_median(values, count);
}

/* The best of the measures that are `like` in all, or with `any_other_stack` in all but that. */
static struct against best_like(struct judge *judge, struct measure like, const struct level *level,
                                bool any_other_stack, const char *name)
{
    const struct measures *measures = judge->setting->measures;
    const char *stack = like.stack;
    struct against best = { NAN, .name = name };
    for (const struct measure *other = measures->items; other < measures->items + measures->count;
         other++) {
        like.stack = any_other_stack ? other->stack : stack;
        if ((any_other_stack && same(other->stack, stack)) || !measures_match(&like, other))
            continue;
        const struct level *found = levels_find(judge_levels(judge, other->id), level);
        if (found && found->job_count >= RECENT - 1 &&
            !(found->live && is_given_up(judge, other)) &&
            !(recent_slowness(found) >= best.slowness))
            best = (struct against){ .slowness = recent_slowness(found),
                                     .name = any_other_stack ? other->stack : name,
                                     .side = { other, found } };
    }
    return best;
}

static struct against find_against(struct judge *judge, const struct measure *measure,
                                   const struct level *level, const struct contrast *contrast)
{
    struct measure like = *measure;
    struct level alone = *level;
    switch (contrast->yardstick) {
    case AGAINST_VARIANT:
        like.variant = contrast->sibling;
        if (same(measure->variant, contrast->sibling))
            break;
        return best_like(judge, like, level, false, contrast->sibling);
    case AGAINST_OTHER_STACKS:
        return best_like(judge, like, level, true, "");
    case AGAINST_ONE_NODE:
        if (measure->node_count < 2)
            break;
        like.ranks /= like.node_count;
        like.node_count = 1;
        alone.path = PATH_UNKNOWN;
        return best_like(judge, like, &alone, false, "one node");
    case AGAINST_PORT_RATE:
        if (level->path == PATH_SAME_NODE || measure->node_count != 2 ||
            !same(measure->unit, "MB/s") || !same(level->group, level->peer_group))
            break;
        return (struct against){ -log(port_rate(judge, level->group, measure->rail,
                                                level->jobs[level->job_count - 1].time_us)),
                                 .name = "the port's rate" };
    }
    return (struct against){ NAN, .name = "" };
}

/* How many of the latest jobs lie above a slowness or, with `above` false, do not. */
static size_t run_of(const struct level *level, double slowness, bool above)
{
    size_t run = 0;
    while (run < level->job_count &&
           (level->jobs[level->job_count - 1 - run].slowness > slowness) == above)
        run++;
    return run;
}

static struct finding *open_finding(struct judge *judge, const struct measure *measure,
                                    const struct level *level, const struct contrast *contrast,
                                    size_t short_run)
{
    const struct job_slowness *first = &level->jobs[level->job_count - short_run];
    struct finding *finding = finding_create(judge->arena);
    finding->measure = measure->id;
    finding->kind = KIND_CONTRAST;
    finding->subject = contrast->name;
    finding->culprit.kind = CULPRIT_STACK;
    finding->culprit.name = is_empty(measure->stack) ? DEFAULT_NAME : measure->stack;
    finding->culprit.group = level->group;
    finding->culprit.from_path = level->path;
    finding->began_us = short_run == LEVEL_JOBS ? level->first_us : first->time_us;
    finding->last_good_us = short_run < level->job_count ? first[-1].time_us : 0;
    finding->confirmed_us = first[RECENT - 1].time_us;
    judge->judgment.has_turned = true;
    return finding;
}

static void set_figures(struct judge *judge, struct finding *finding, const struct measure *measure,
                        const struct level *level, const struct contrast *contrast,
                        struct against against, const char *wrong_path)
{
    double limit = against.slowness - log(contrast->at_least);
    finding->judged_us = level->jobs[level->job_count - 1].time_us;
    finding->live = level->live;
    finding->job_count = MIN(level->job_count, (size_t)FINDING_JOBS);
    finding->bad_jobs = 0;
    for (size_t i = 0; i < finding->job_count; i++) {
        const struct job_slowness *job = &level->jobs[level->job_count - finding->job_count + i];
        finding->jobs[i] = (struct job_value){ job->time_us, value_of(measure, job->slowness),
                                               value_of(measure, limit), job->slowness > limit };
        finding->bad_jobs += job->slowness > limit;
    }
    if (recent_slowness(level) <= limit && !wrong_path) /* its figures would speak against it */
        return;
    finding->size = recent_slowness(level) - against.slowness;
    finding->value = value_of(measure, recent_slowness(level));
    finding->yardstick = value_of(measure, against.slowness);
    finding->expected = against.name;
    bool is_toy = same(measure->unit, "us") && finding->yardstick < contrast->toy_below_us;
    struct contrast_side own = { measure, level };
    const char *fault = wrong_path ? NULL : set_up_fault(judge, own, against.side);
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

/* Returns the finding as it now stands, or NULL. */
static struct finding *try_contrast(struct judge *judge, const struct measure *measure,
                                    const struct level *level, const struct contrast *contrast,
                                    const struct finding *standing)
{
    struct finding *finding =
        standing ? arena_copy(judge->arena, standing, 1, sizeof *standing) : NULL;
    struct against against = find_against(judge, measure, level, contrast);
    if (isnan(against.slowness))
        return finding;
    double limit = against.slowness - log(contrast->at_least);
    const char *wrong_path = NULL;
    size_t off_path = jobs_off_path(judge, (struct contrast_side){ measure, level }, contrast->path,
                                    finding ? 1 : RECENT, &wrong_path);
    size_t short_run = MAX(run_of(level, limit, true), off_path),
           clear_run = off_path ? 0 : run_of(level, limit - CLEARANCE, false);
    if (!finding && short_run >= RECENT && !has_failing_launches(judge, measure->id))
        finding = open_finding(judge, measure, level, contrast, short_run);
    size_t run = finding ? clear_run : short_run;
    if (run > 0 && run < RECENT && level->live &&
        level->jobs[level->job_count - 1].time_us >= judge->pass.wished_us)
        judge_wish(judge, measure, 0, "",
                   finding ? "it may have recovered" : "it fell short of its yardstick");
    if (!finding)
        return NULL;
    set_figures(judge, finding, measure, level, contrast, against, wrong_path);
    if (clear_run >= RECENT) {
        finding->ended_us =
            MAX(level->jobs[level->job_count - clear_run].time_us, finding->began_us + 1);
        finding->closed_us = finding->judged_us;
        judge->judgment.has_turned = true;
    }
    return finding;
}

static bool is_open_contrast(const struct finding *finding, const void *measure)
{
    return finding->kind == KIND_CONTRAST && !is_floor_finding(finding) && !finding->closed_us &&
           finding->measure == ((const struct measure *)measure)->id;
}

static bool has_nodes(const struct cluster *cluster, const char *group)
{
    for (size_t i = 0; i < cluster->count; i++)
        if (same(cluster->nodes[i].group, group))
            return true;
    return is_empty(group);
}

/* A finding of a group that is no more passes to the same contrast in any group. */
static const struct finding *take_standing(const struct judge *judge, struct findings *left,
                                           const struct level *level, const char *contrast)
{
    for (size_t i = 0; i < left->count; i++) {
        const struct finding *finding = left->items[i];
        const struct culprit *culprit = &finding->culprit;
        if (same(finding->subject, contrast) &&
            ((culprit->from_path == level->path && same(culprit->group, level->group)) ||
             is_empty(culprit->group) != is_empty(level->group) ||
             !has_nodes(judge->setting->cluster, culprit->group))) {
            left->items[i] = left->items[--left->count];
            return finding;
        }
    }
    return NULL;
}

static bool is_configured(const struct judging *judging, const struct measure *measure,
                          const char *name)
{
    for (size_t i = 0; judging && i < judging->contrast_count; i++)
        if (same(judging->contrasts[i].name, name) &&
            contrast_covers(&judging->contrasts[i], measure))
            return true;
    return false;
}

void find_contrasts(struct judge *judge, const struct measure *measure)
{
    const struct judging *judging = judging_of(judge, measure);
    const struct levels levels = *judge_levels(judge, measure->id);
    struct findings taken = judge_take_findings(judge, is_open_contrast, measure), found = { 0 };
    struct findings left = {
        arena_copy(judge->pass_arena, taken.items, taken.count, sizeof(void *)), taken.count
    };
    for (size_t i = 0; judging && i < judging->contrast_count; i++) {
        const struct contrast *contrast = &judging->contrasts[i];
        for (const struct level *level = levels.items;
             level < levels.items + levels.count && contrast_covers(contrast, measure); level++) {
            if (level->job_count == 0 || !same(level->group, level->peer_group) ||
                !has_nodes(judge->setting->cluster, level->group) ||
                (level->live && is_given_up(judge, measure)))
                continue;
            struct finding *finding =
                try_contrast(judge, measure, level, contrast,
                             take_standing(judge, &left, level, contrast->name));
            if (!finding)
                continue;
            finding->culprit.group = level->group;
            finding->culprit.from_path = level->path;
            findings_add(&found, judge->pass_arena, finding);
        }
    }
    for (size_t i = 0; i < left.count; i++) {
        struct finding *finding = arena_copy(judge->arena, left.items[i], 1, sizeof *finding);
        if (judge->pass.owns_checks && (!is_configured(judging, measure, finding->subject) ||
                                        (finding->live && is_given_up(judge, measure)))) {
            finding->ended_us = finding->judged_us + 1;
            finding->closed_us = judge->pass.now_us;
        }
        if (finding->closed_us || judge->pass.start != START_AFRESH || levels.count > 0)
            findings_add(&found, judge->pass_arena, finding);
    }
    judge_replace_findings(judge, taken, found);
}
