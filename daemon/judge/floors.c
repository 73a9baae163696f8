/* Does a group meet the floors of its `expect`, whatever its history? The finding is a contrast
 * whose culprit is the group. Nodes that fall short of their peers are the detector's. */
#include "base/memory.h"
#include "judge/limits.h"

/* A few jobs may all be on the same few nodes. So it takes this many in a row to end a finding, and
 * to open one unless the learned level misses the floor too. */
enum { MANY_JOBS = 8 };
static const char FLOOR_NAME[] = "expect";

bool is_floor_finding(const struct finding *finding)
{
    return finding->kind == KIND_CONTRAST && finding->culprit.kind == CULPRIT_GROUP;
}

/* Whether the group would meet its floor but for a slowdown that is told of, or was accepted. */
static bool is_explained(const struct trial *trial)
{
    const struct findings *findings = &trial->judge->findings;
    double slowness = latest_median(trial->level, FEW_JOBS);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        if (finding->measure == trial->measure->id && finding->culprit.kind == CULPRIT_GROUP &&
            same(finding->culprit.group, trial->level->group) && finding->confirmed_us &&
            !finding->closed_us && slowness - finding->size <= trial->limit)
            return true;
    }
    return false;
}

static bool is_in_service(const struct trial *trial)
{
    const struct cluster *cluster = trial->judge->setting->cluster;
    for (size_t i = 0; i < cluster->count; i++)
        if (same(cluster->nodes[i].group, trial->level->group) && !cluster->nodes[i].retired)
            return true;
    return false;
}

/* NULL if the misses do not call for one. */
static struct finding *open_finding(struct trial *trial, size_t misses)
{
    bool was_always = trial->level->slowness > trial->limit;
    size_t needed = was_always ? FEW_JOBS : MANY_JOBS;
    if (misses < needed || is_explained(trial) || !is_in_service(trial))
        return NULL;
    struct finding *finding = trial_open(trial, FLOOR_NAME, misses, needed);
    finding->severity = SEVERITY_WARNING;
    finding->culprit.name = FLOOR_NAME;
    if (misses == LEVEL_JOBS && was_always)
        finding->began_us = trial->level->first_us;
    return finding;
}

static void set_members(const struct trial *trial, struct finding *finding)
{
    const struct cluster *cluster = trial->judge->setting->cluster;
    struct culprit *culprit = &finding->culprit;
    culprit->members = NULL;
    culprit->member_count = 0;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++)
        if (same(node->group, trial->level->group) && !node->retired)
            culprit_add_member(culprit, trial->judge->arena,
                               (struct member){ node->id, finding->began_us, 0 });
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

static bool is_of_level(const struct trial *trial, const struct culprit *culprit)
{
    return culprit->from_path == trial->level->path &&
           same(group_of(trial->judge, culprit), trial->level->group);
}

static void try_floor(struct trial *trial)
{
    struct judge *judge = trial->judge;
    const struct level *level = trial->level;
    const struct floor *floor = config_floor(judge->setting->config, level->group, trial->measure);
    if (!floor)
        return;
    trial->limit = slowness_of(trial->measure, floor->value);
    size_t misses = latest_run(level, trial->limit, true);
    size_t good = latest_run(level, trial->limit, false);
    struct finding *finding = trial_claim(trial, FLOOR_NAME);
    if (!finding)
        finding = open_finding(trial, misses);
    if (!finding)
        return;
    set_members(trial, finding);
    trial_update(trial, finding);
    /* While it recovers, it keeps the figures with which it missed. */
    if (misses > 0) {
        double slowness = latest_median(level, MIN(misses, (size_t)MANY_JOBS));
        finding->size = slowness - trial->limit;
        finding->value = value_of(trial->measure, slowness);
        finding->yardstick = floor->value;
        finding->expected = arena_printf(judge->arena, "the floor of group %s", level->group);
    } else if (good >= MIN(level->job_count, (size_t)MANY_JOBS) ||
               is_cleared(judge, &finding->culprit, latest_jobs(level, good)->time_us)) {
        trial_close(trial, finding, good);
    } else {
        trial_wish(trial, "it may have recovered");
    }
}

static bool is_configured(const struct trial *trial, const struct finding *finding)
{
    const char *group = group_of(trial->judge, &finding->culprit);
    return config_floor(trial->judge->setting->config, group, trial->measure) != NULL;
}

void find_floors(struct judge *judge, const struct measure *measure)
{
    static const struct rule rule = { CULPRIT_GROUP, try_floor, is_of_level, is_configured };
    apply_rule(judge, measure, &rule);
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
