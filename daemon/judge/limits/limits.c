/* Limits that hold whatever the history: the contrasts of a check, whose culprit is the stack, and
 * the floors of a group's `expect`, whose culprit is the group. Both are held against each level's
 * latest jobs, so nodes that fall short of their peers are left to the detector. */
#include "base/memory.h"
#include "judge/limits/witnesses.h"
#include "stats/robust.h"

#include <math.h>

enum {
    FEW_JOBS = 3,  /* so many in a row are no fluke, and one wild job does not move their median */
    MANY_JOBS = 8, /* so many are not all on the same few nodes */
};
static const char FLOOR_NAME[] = "expect";

/* One measure's levels, one after the other. */
struct audit {
    struct judge *judge;
    const struct measure *measure;
    const struct level *level;
    double limit;         /* in slowness */
    struct findings open; /* copies of the open findings that no level has claimed yet */
    struct findings found;
};

/* The first of the latest `count` jobs. */
static const struct job_slowness *latest_jobs(const struct level *level, size_t count)
{
    return &level->jobs[level->job_count - count];
}

static double latest_median(const struct level *level, size_t most)
{
    double values[LEVEL_JOBS];
    size_t count = MIN(most, level->job_count);
    for (size_t i = 0; i < count; i++)
        values[i] = latest_jobs(level, count)[i].slowness;
    return robust_median(values, count);
}

/* A job's slowness has been through a float, and a value right at the limit must meet it. */
static bool misses_limit(const struct job_slowness *job, double limit)
{
    return (float)job->slowness > (float)limit;
}

/* How many of the latest jobs in a row miss a limit or, with `missing` false, meet it. */
static size_t latest_run(const struct level *level, double limit, bool missing)
{
    size_t run = 0;
    while (run < level->job_count && misses_limit(latest_jobs(level, run + 1), limit) == missing)
        run++;
    return run;
}

static bool can_compare(const struct judge *judge, const struct measure *measure,
                        const struct level *level)
{
    return level->job_count > 0 && same(level->group, level->peer_group) &&
           !(level->live && is_given_up(judge, measure));
}

static bool has_nodes(const struct judge *judge, const char *group, bool in_service)
{
    const struct cluster *cluster = judge->setting->cluster;
    for (size_t i = 0; i < cluster->count; i++)
        if (same(cluster->nodes[i].group, group) && !(in_service && cluster->nodes[i].retired))
            return true;
    return is_empty(group);
}

/* ---- The life of a finding */

bool is_floor_finding(const struct finding *finding)
{
    return finding->kind == KIND_CONTRAST && finding->culprit.kind == CULPRIT_GROUP;
}

/* The group that its nodes are in today, which may have been renamed; or "". */
static const char *group_of(const struct judge *judge, const struct culprit *culprit)
{
    const char *group = "";
    for (size_t i = 0; i < culprit->member_count && !same(group, culprit->group); i++) {
        const struct node *node = cluster_node(judge->setting->cluster, culprit->members[i].node);
        group = node && !node->retired ? node->group : group;
    }
    return group;
}

/* A floor's finding follows its nodes. A contrast's passes to any group once its own is no more. */
static bool is_of_level(const struct audit *audit, const struct finding *finding)
{
    const struct culprit *culprit = &finding->culprit;
    const struct level *level = audit->level;
    if (is_floor_finding(finding))
        return culprit->from_path == level->path &&
               same(group_of(audit->judge, culprit), level->group);
    return (culprit->from_path == level->path && same(culprit->group, level->group)) ||
           is_empty(culprit->group) != is_empty(level->group) ||
           !has_nodes(audit->judge, culprit->group, false);
}

static struct finding *add_found(struct audit *audit, struct finding *finding)
{
    finding->culprit.group = audit->level->group;
    finding->culprit.from_path = audit->level->path;
    findings_add(&audit->found, audit->judge->pass_arena, finding);
    return finding;
}

/* The level's open finding, which is now among those found; or NULL. */
static struct finding *claim_finding(struct audit *audit, enum culprit_kind kind,
                                     const char *subject)
{
    struct findings *open = &audit->open;
    for (size_t i = 0; i < open->count; i++) {
        struct finding *finding = open->items[i];
        if (finding->culprit.kind == kind && same(finding->subject, subject) &&
            is_of_level(audit, finding)) {
            open->items[i] = open->items[--open->count];
            return add_found(audit, finding);
        }
    }
    return NULL;
}

/* One that began `misses` jobs ago, and was confirmed by the first `needed` of them. */
static struct finding *open_finding(struct audit *audit, enum culprit_kind kind,
                                    const char *subject, size_t misses, size_t needed)
{
    const struct level *level = audit->level;
    const struct job_slowness *first = latest_jobs(level, misses);
    struct finding *finding = finding_create(audit->judge->arena);
    finding->measure = audit->measure->id;
    finding->kind = KIND_CONTRAST;
    finding->culprit.kind = kind;
    finding->subject = subject;
    finding->last_good_us = misses < level->job_count ? first[-1].time_us : 0;
    /* If every job that the level keeps has missed, so did the older ones, unless it learned
     * better. */
    finding->began_us =
        misses == LEVEL_JOBS && needed == FEW_JOBS ? level->first_us : first->time_us;
    finding->confirmed_us = first[needed - 1].time_us;
    return add_found(audit, finding);
}

static void show_jobs(const struct audit *audit, struct finding *finding)
{
    const struct level *level = audit->level;
    finding->judged_us = latest_jobs(level, 1)->time_us;
    finding->live = level->live;
    finding->job_count = MIN(level->job_count, (size_t)FINDING_JOBS);
    finding->bad_jobs = 0;
    for (size_t i = 0; i < finding->job_count; i++) {
        const struct job_slowness *job = latest_jobs(level, finding->job_count) + i;
        finding->jobs[i] =
            (struct job_value){ job->time_us, value_of(audit->measure, job->slowness),
                                value_of(audit->measure, audit->limit),
                                misses_limit(job, audit->limit) };
        finding->bad_jobs += finding->jobs[i].bad;
    }
}

/* Asks for one more job, once for each that was run. */
static void wish_again(const struct audit *audit, const char *reason)
{
    if (audit->level->live && latest_jobs(audit->level, 1)->time_us >= audit->judge->pass.wished_us)
        judge_wish(audit->judge, audit->measure, 0, "", reason);
}

/* It ends with the first of `needed` good jobs in a row. */
static void note_good_jobs(const struct audit *audit, struct finding *finding, size_t good,
                           size_t needed)
{
    if (good >= needed) {
        finding->ended_us = MAX(latest_jobs(audit->level, good)->time_us, finding->began_us + 1);
        finding->closed_us = MAX(finding->judged_us, finding->ended_us);
    } else if (good > 0) {
        wish_again(audit, "it may have recovered");
    }
}

/* ---- Contrasts */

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
static struct against against_measure(const struct audit *audit, const struct contrast *contrast)
{
    const struct measures *measures = audit->judge->setting->measures;
    struct level like = *audit->level;
    if (contrast->yardstick == AGAINST_ONE_NODE)
        like.path = PATH_UNKNOWN;
    struct against best = { .slowness = NAN };
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *other = &measures->items[i];
        if (!is_yardstick(contrast, audit->measure, other))
            continue;
        const struct level *level = levels_find(judge_levels(audit->judge, other->id), &like);
        if (!level || level->job_count < FEW_JOBS - 1 || !can_compare(audit->judge, other, level) ||
            latest_median(level, FEW_JOBS) >= best.slowness)
            continue;
        const char *name = contrast->yardstick == AGAINST_ONE_NODE  ? "one node"
                           : contrast->yardstick == AGAINST_VARIANT ? contrast->sibling
                                                                    : other->stack;
        best = (struct against){ latest_median(level, FEW_JOBS), name, { other, level } };
    }
    return best;
}

static struct against against_port(const struct audit *audit)
{
    const struct measure *measure = audit->measure;
    bool uses_port = audit->level->path != PATH_SAME_NODE && measure->node_count == 2 &&
                     same(measure->unit, "MB/s");
    double rate =
        uses_port ? port_rate(audit->judge, (struct contrast_side){ measure, audit->level }) : NAN;
    return (struct against){ -log(rate), .name = "the port's rate" };
}

static void set_figures(const struct audit *audit, struct finding *finding,
                        const struct contrast *contrast, struct against against,
                        const char *wrong_path)
{
    const struct measure *measure = audit->measure;
    double slowness = latest_median(audit->level, FEW_JOBS);
    /* While it recovers, it keeps the figures with which it missed. */
    if (slowness <= audit->limit && !wrong_path)
        return;
    finding->size = slowness - against.slowness;
    finding->value = value_of(measure, slowness);
    finding->yardstick = value_of(measure, against.slowness);
    finding->expected = against.name;
    bool is_toy = same(measure->unit, "us") && finding->yardstick < contrast->toy_below_us;
    struct contrast_side own = { measure, audit->level };
    const char *fault = wrong_path ? NULL : set_up_fault(audit->judge, own, against.side);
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

static void try_contrast(struct audit *audit, const struct contrast *contrast)
{
    const struct measure *measure = audit->measure;
    const struct level *level = audit->level;
    struct finding *finding = claim_finding(audit, CULPRIT_STACK, contrast->name);
    struct against against = contrast->yardstick == AGAINST_PORT_RATE
                                 ? against_port(audit)
                                 : against_measure(audit, contrast);
    if (isnan(against.slowness))
        return;
    audit->limit = against.slowness - log(contrast->at_least);
    const char *wrong_path = NULL;
    size_t off_path = jobs_off_path(audit->judge, (struct contrast_side){ measure, level },
                                    contrast->path, finding ? 1 : FEW_JOBS, &wrong_path);
    size_t misses = MAX(latest_run(level, audit->limit, true), off_path);
    if (!finding && misses > 0 && misses < FEW_JOBS)
        wish_again(audit, "it fell short of its yardstick");
    if (!finding && misses >= FEW_JOBS && !has_failing_launches(audit->judge, measure->id)) {
        finding = open_finding(audit, CULPRIT_STACK, contrast->name, misses, FEW_JOBS);
        finding->culprit.name = is_empty(measure->stack) ? DEFAULT_NAME : measure->stack;
    }
    if (!finding)
        return;
    show_jobs(audit, finding);
    set_figures(audit, finding, contrast, against, wrong_path);
    /* One that only just meets its limit is not well yet, or it would open and end by turns. */
    if (!off_path)
        note_good_jobs(audit, finding, latest_run(level, audit->limit - DEFAULT_MIN_CHANGE, false),
                       FEW_JOBS);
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

/* ---- Floors */

/* Whether the group would meet its floor but for a slowdown that is told of, or was accepted. */
static bool is_explained(const struct audit *audit)
{
    const struct findings *findings = &audit->judge->findings;
    double slowness = latest_median(audit->level, FEW_JOBS);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        if (finding->measure == audit->measure->id && finding->culprit.kind == CULPRIT_GROUP &&
            same(finding->culprit.group, audit->level->group) && finding->confirmed_us &&
            !finding->closed_us && slowness - finding->size <= audit->limit)
            return true;
    }
    return false;
}

static void set_members(const struct audit *audit, struct finding *finding)
{
    const struct cluster *cluster = audit->judge->setting->cluster;
    struct culprit *culprit = &finding->culprit;
    culprit->members = NULL;
    culprit->member_count = 0;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++)
        if (same(node->group, audit->level->group) && !node->retired)
            culprit_add_member(culprit, audit->judge->arena,
                               (struct member){ .node = node->id, .since_us = finding->began_us });
}

/* Whether `verify` has passed every one of its nodes since a time. */
static bool is_cleared(const struct judge *judge, const struct culprit *culprit, int64_t since_us)
{
    const struct judge_setting *setting = judge->setting;
    bool *has_passed = arena_new(judge->pass_arena, bool, culprit->member_count);
    size_t passed = 0;
    for (size_t i = 0; i < setting->clearance_count; i++) {
        const struct member *member = culprit_member(culprit, setting->clearances[i].node);
        if (member && setting->clearances[i].time_us > since_us) {
            passed += !has_passed[member - culprit->members];
            has_passed[member - culprit->members] = true;
        }
    }
    return passed == culprit->member_count;
}

static void try_floor(struct audit *audit, const struct floor *floor)
{
    struct judge *judge = audit->judge;
    const struct level *level = audit->level;
    audit->limit = slowness_of(audit->measure, floor->value);
    size_t misses = latest_run(level, audit->limit, true);
    size_t good = latest_run(level, audit->limit, false);
    /* A few jobs are enough only if the learned level misses the floor too. */
    size_t needed = level->slowness > audit->limit ? FEW_JOBS : MANY_JOBS;
    struct finding *finding = claim_finding(audit, CULPRIT_GROUP, FLOOR_NAME);
    if (!finding && misses >= needed && !is_explained(audit) &&
        has_nodes(judge, level->group, true)) {
        finding = open_finding(audit, CULPRIT_GROUP, FLOOR_NAME, misses, needed);
        finding->culprit.name = FLOOR_NAME;
        finding->severity = SEVERITY_WARNING;
    }
    if (!finding)
        return;
    set_members(audit, finding);
    show_jobs(audit, finding);
    if (misses > 0) {
        double slowness = latest_median(level, MIN(misses, (size_t)MANY_JOBS));
        finding->size = slowness - audit->limit;
        finding->value = value_of(audit->measure, slowness);
        finding->yardstick = floor->value;
        finding->expected = arena_printf(judge->arena, "the floor of group %s", level->group);
    } else {
        bool is_verified = is_cleared(judge, &finding->culprit, latest_jobs(level, good)->time_us);
        note_good_jobs(audit, finding, good,
                       is_verified ? 1 : MIN(level->job_count, (size_t)MANY_JOBS));
    }
}

bool another_stack_meets_floor(struct judge *judge, const struct finding *finding)
{
    const struct measures *measures = judge->setting->measures;
    const struct measure *measure = measures_find(measures, finding->measure);
    const char *group = finding->culprit.group;
    const struct level like = { .group = group,
                                .peer_group = group,
                                .path = finding->culprit.from_path };
    for (size_t i = 0; i < measures->count; i++) {
        const struct measure *other = &measures->items[i];
        const struct level *level = levels_find(judge_levels(judge, other->id), &like);
        if (level && differ_only_in_stack(measure, other) && can_compare(judge, other, level) &&
            config_floor(judge->setting->config, group, other) &&
            latest_median(level, MANY_JOBS) <= slowness_of(other, finding->yardstick))
            return true;
    }
    return false;
}

/* ---- One measure */

static bool is_open_in(const struct finding *finding, const void *measure)
{
    return finding->kind == KIND_CONTRAST && !finding->closed_us &&
           finding->measure == ((const struct measure *)measure)->id;
}

/* Whether the daemon's configuration has dropped its limit or its measure. */
static bool is_moot(const struct judge *judge, const struct measure *measure,
                    const struct finding *finding)
{
    bool has_limit = is_floor_finding(finding)
                         ? config_floor(judge->setting->config, group_of(judge, &finding->culprit),
                                        measure) != NULL
                         : contrast_named(judge, measure, finding->subject) != NULL;
    return judge->pass.owns_checks &&
           (!has_limit || (finding->live && is_given_up(judge, measure)));
}

static void try_level(struct audit *audit, const struct judging *judging)
{
    const char *group = audit->level->group;
    for (size_t i = 0; judging && i < judging->contrast_count; i++)
        if (contrast_covers(&judging->contrasts[i], audit->measure) &&
            has_nodes(audit->judge, group, false))
            try_contrast(audit, &judging->contrasts[i]);
    const struct floor *floor = config_floor(audit->judge->setting->config, group, audit->measure);
    if (floor)
        try_floor(audit, floor);
}

void try_limits(struct judge *judge, const struct measure *measure, bool with_contrasts)
{
    const struct levels levels = *judge_levels(judge, measure->id);
    struct audit audit = { .judge = judge, .measure = measure };
    struct findings taken = judge_take_findings(judge, is_open_in, measure);
    for (size_t i = 0; i < taken.count; i++)
        findings_add(&audit.open, judge->pass_arena,
                     arena_copy(judge->arena, taken.items[i], 1, sizeof(struct finding)));
    for (size_t i = 0; i < levels.count; i++) {
        audit.level = &levels.items[i];
        if (can_compare(judge, measure, audit.level))
            try_level(&audit, with_contrasts ? judging_of(judge, measure) : NULL);
    }
    /* A finding that no level has claimed stands, unless `rejudge` finds no samples at all. */
    for (size_t i = 0; i < audit.open.count; i++) {
        struct finding *finding = audit.open.items[i];
        if (is_moot(judge, measure, finding)) {
            finding->ended_us = finding->judged_us + 1;
            finding->closed_us = MAX(judge->pass.now_us, finding->ended_us);
        }
        if (finding->closed_us || judge->pass.start != START_AFRESH || levels.count > 0)
            findings_add(&audit.found, judge->pass_arena, finding);
    }
    judge_replace_findings(judge, taken, audit.found);
}
