/* Does a group meet the floors of its `expect`, whatever its history? The finding is a contrast
 * whose culprit is the group. Nodes that fall short of their peers are the detector's. */
#include "base/memory.h"
#include "judge/state.h"
#include "stats/robust.h"

#include <math.h>

/* A few jobs may all be on the same few nodes. So a short run of misses counts only where the
 * learned level misses too, and it takes a long run of good jobs to end the finding. */
enum { SHORT_RUN = 3, LONG_RUN = 8 };
static const char FLOOR_NAME[] = "expect";

/* One level, held against its floor. */
struct trial {
    struct judge *judge;
    const struct measure *measure;
    const struct level *level;
    double floor, limit; /* as a value, and in slowness */
};

bool is_floor_finding(const struct finding *finding)
{
    return finding->kind == KIND_CONTRAST && finding->culprit.kind == CULPRIT_GROUP;
}

static bool is_open_floor(const struct finding *finding, const void *context)
{
    (void)context;
    return is_floor_finding(finding) && !finding->closed_us;
}

/* How many of the latest jobs in a row miss the floor, or meet it. */
static size_t latest_run(const struct trial *trial, bool missing)
{
    const struct level *level = trial->level;
    size_t run = 0;
    while (run < level->job_count && ((float)level->jobs[level->job_count - 1 - run].slowness >
                                      (float)trial->limit) == missing)
        run++;
    return run;
}

static double middle_of_latest(const struct level *level, size_t count)
{
    double values[LEVEL_JOBS];
    for (size_t i = 0; i < count; i++)
        values[i] = level->jobs[level->job_count - 1 - i].slowness;
    return robust_median(values, count);
}

/* Whether the group would meet its floor but for a slowdown that is told of, or was accepted. */
static bool is_explained(const struct trial *trial)
{
    const struct findings *findings = &trial->judge->findings;
    double slowness = middle_of_latest(trial->level, SHORT_RUN);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        if (finding->measure == trial->measure->id && finding->culprit.kind == CULPRIT_GROUP &&
            same(finding->culprit.group, trial->level->group) && finding->confirmed_us &&
            !finding->closed_us && slowness - finding->size <= trial->limit)
            return true;
    }
    return false;
}

static struct finding *open_finding(const struct trial *trial, size_t misses)
{
    const struct level *level = trial->level;
    bool was_always = level->slowness > trial->limit;
    size_t needed = was_always ? SHORT_RUN : LONG_RUN;
    if (misses < needed || is_explained(trial))
        return NULL;
    const struct job_slowness *first = &level->jobs[level->job_count - misses];
    struct finding *finding = finding_create(trial->judge->arena);
    finding->measure = trial->measure->id;
    finding->kind = KIND_CONTRAST;
    finding->severity = SEVERITY_WARNING;
    finding->subject = finding->culprit.name = FLOOR_NAME;
    finding->culprit.kind = CULPRIT_GROUP;
    finding->began_us = misses == LEVEL_JOBS && was_always ? level->first_us : first->time_us;
    finding->last_good_us = misses < level->job_count ? first[-1].time_us : 0;
    finding->confirmed_us = first[needed - 1].time_us;
    trial->judge->judgment.has_turned = true;
    return finding;
}

static void set_culprit(const struct trial *trial, struct finding *finding)
{
    const struct cluster *cluster = trial->judge->setting->cluster;
    struct culprit *culprit = &finding->culprit;
    culprit->group = trial->level->group;
    culprit->from_path = trial->level->path;
    culprit->members = NULL;
    culprit->member_count = 0;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++)
        if (same(node->group, culprit->group) && !node->retired)
            culprit_add_member(culprit, trial->judge->arena,
                               (struct member){ node->id, finding->began_us, 0 });
}

static void set_figures(const struct trial *trial, struct finding *finding, size_t misses)
{
    const struct level *level = trial->level;
    finding->judged_us = level->jobs[level->job_count - 1].time_us;
    finding->live = level->live;
    finding->job_count = MIN(level->job_count, (size_t)FINDING_JOBS);
    finding->bad_jobs = 0;
    for (size_t i = 0; i < finding->job_count; i++) {
        const struct job_slowness *job = &level->jobs[level->job_count - finding->job_count + i];
        finding->jobs[i] =
            (struct job_value){ job->time_us, value_of(trial->measure, job->slowness), trial->floor,
                                (float)job->slowness > (float)trial->limit };
        finding->bad_jobs += finding->jobs[i].bad;
    }
    if (misses == 0) /* its figures would speak against it */
        return;
    double slowness = middle_of_latest(level, MIN(misses, (size_t)LONG_RUN));
    finding->size = slowness - trial->limit;
    finding->value = value_of(trial->measure, slowness);
    finding->yardstick = trial->floor;
    finding->expected = arena_printf(trial->judge->arena, "the floor of group %s", level->group);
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

/* Returns the finding as it now stands, or NULL. */
static struct finding *try_floor(const struct trial *trial, const struct finding *standing)
{
    struct judge *judge = trial->judge;
    const struct level *level = trial->level;
    size_t misses = latest_run(trial, true), good = latest_run(trial, false);
    struct finding *finding = standing ? arena_copy(judge->arena, standing, 1, sizeof *standing)
                                       : open_finding(trial, misses);
    if (!finding)
        return NULL;
    set_culprit(trial, finding);
    set_figures(trial, finding, misses);
    if (good >= MIN(level->job_count, (size_t)LONG_RUN) ||
        (good > 0 &&
         is_cleared(judge, &finding->culprit, level->jobs[level->job_count - good].time_us))) {
        finding->ended_us =
            MAX(level->jobs[level->job_count - good].time_us, finding->began_us + 1);
        finding->closed_us = MAX(finding->judged_us, finding->ended_us);
        judge->judgment.has_turned = true;
    } else if (good > 0 && level->live && finding->judged_us >= judge->pass.wished_us) {
        judge_wish(judge, trial->measure, 0, "", "it may have recovered");
    }
    return finding;
}

/* The group that its nodes are in today, which may have been renamed; or "". */
static const char *group_of(const struct judge *judge, const struct finding *finding)
{
    const char *group = "";
    for (size_t i = 0; i < finding->culprit.member_count && !same(group, finding->culprit.group);
         i++) {
        const struct node *node =
            cluster_node(judge->setting->cluster, finding->culprit.members[i].node);
        group = node && !node->retired ? node->group : group;
    }
    return group;
}

/* Of a finding that no level speaks for. Only the daemon's configuration can end it. */
static bool is_moot(const struct judge *judge, const struct finding *finding)
{
    const struct measure *measure = measures_find(judge->setting->measures, finding->measure);
    return judge->pass.owns_checks &&
           (!measure || !config_floor(judge->setting->config, group_of(judge, finding), measure) ||
            (finding->live && is_given_up(judge, measure)));
}

static const struct finding *take_standing(const struct judge *judge, struct findings *left,
                                           const struct level *level)
{
    for (size_t i = 0; i < left->count; i++) {
        const struct finding *finding = left->items[i];
        if (finding->measure == level->measure && finding->culprit.from_path == level->path &&
            same(group_of(judge, finding), level->group)) {
            left->items[i] = left->items[--left->count];
            return finding;
        }
    }
    return NULL;
}

/* NULL where the level is not one of a group with a floor, or will never be measured again. */
static const struct floor *floor_of(const struct judge *judge, const struct measure *measure,
                                    const struct level *level)
{
    const struct floor *floor = config_floor(judge->setting->config, level->group, measure);
    return floor && level->job_count > 0 && same(level->group, level->peer_group) &&
                   !(level->live && is_given_up(judge, measure))
               ? floor
               : NULL;
}

bool another_stack_meets_floor(struct judge *judge, const struct finding *finding)
{
    const struct measures *measures = judge->setting->measures;
    const struct measure *measure = measures_find(measures, finding->measure);
    const struct level key = { .group = finding->culprit.group,
                               .peer_group = finding->culprit.group,
                               .path = finding->culprit.from_path };
    for (const struct measure *other = measures->items; other < measures->items + measures->count;
         other++) {
        struct measure like = *measure;
        like.stack = other->stack;
        const struct level *level = other != measure && measures_match(&like, other)
                                        ? levels_find(judge_levels(judge, other->id), &key)
                                        : NULL;
        if (level && floor_of(judge, other, level) &&
            middle_of_latest(level, MIN(level->job_count, (size_t)LONG_RUN)) <=
                slowness_of(other, finding->yardstick))
            return true;
    }
    return false;
}

void find_floors(struct judge *judge)
{
    const struct measures *measures = judge->setting->measures;
    struct findings taken = judge_take_findings(judge, is_open_floor, NULL), found = { 0 };
    struct findings left = {
        arena_copy(judge->pass_arena, taken.items, taken.count, sizeof(void *)), taken.count
    };
    for (const struct measure *measure = measures->items;
         measure < measures->items + measures->count; measure++) {
        const struct levels levels = *judge_levels(judge, measure->id);
        for (const struct level *level = levels.items; level < levels.items + levels.count;
             level++) {
            const struct floor *floor = floor_of(judge, measure, level);
            if (!floor)
                continue;
            struct trial trial = { judge, measure, level, floor->value,
                                   slowness_of(measure, floor->value) };
            struct finding *finding = try_floor(&trial, take_standing(judge, &left, level));
            if (finding && finding->culprit.member_count > 0)
                findings_add(&found, judge->pass_arena, finding);
        }
    }
    for (size_t i = 0; i < left.count; i++) {
        struct finding *finding = arena_copy(judge->arena, left.items[i], 1, sizeof *finding);
        if (is_moot(judge, finding)) {
            finding->ended_us = finding->judged_us + 1;
            finding->closed_us = MAX(judge->pass.now_us, finding->ended_us);
            judge->judgment.has_turned = true;
        }
        if (finding->closed_us || judge->pass.start != START_AFRESH ||
            judge_levels(judge, finding->measure)->count > 0)
            findings_add(&found, judge->pass_arena, finding);
    }
    judge_replace_findings(judge, taken, found);
}
