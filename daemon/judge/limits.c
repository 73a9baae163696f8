#include "judge/limits.h"

#include "base/memory.h"
#include "stats/robust.h"

const struct job_slowness *latest_jobs(const struct level *level, size_t count)
{
    return &level->jobs[level->job_count - count];
}

double latest_median(const struct level *level, size_t most)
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

size_t latest_run(const struct level *level, double limit, bool missing)
{
    size_t run = 0;
    while (run < level->job_count && misses_limit(latest_jobs(level, run + 1), limit) == missing)
        run++;
    return run;
}

static struct finding *add_found(struct trial *trial, struct finding *finding)
{
    finding->culprit.group = trial->level->group;
    finding->culprit.from_path = trial->level->path;
    findings_add(&trial->found, trial->judge->pass_arena, finding);
    return finding;
}

struct finding *trial_claim(struct trial *trial, const char *subject)
{
    struct findings *open = &trial->open;
    for (size_t i = 0; i < open->count; i++) {
        struct finding *finding = open->items[i];
        if (same(finding->subject, subject) && trial->rule->is_of_level(trial, &finding->culprit)) {
            open->items[i] = open->items[--open->count];
            return add_found(trial, finding);
        }
    }
    return NULL;
}

struct finding *trial_open(struct trial *trial, const char *subject, size_t misses, size_t needed)
{
    const struct job_slowness *first = latest_jobs(trial->level, misses);
    struct finding *finding = finding_create(trial->judge->arena);
    finding->measure = trial->measure->id;
    finding->kind = KIND_CONTRAST;
    finding->culprit.kind = trial->rule->culprit;
    finding->subject = subject;
    finding->last_good_us = misses < trial->level->job_count ? first[-1].time_us : 0;
    finding->began_us = first->time_us;
    finding->confirmed_us = first[needed - 1].time_us;
    return add_found(trial, finding);
}

void trial_update(const struct trial *trial, struct finding *finding)
{
    const struct level *level = trial->level;
    finding->judged_us = latest_jobs(level, 1)->time_us;
    finding->live = level->live;
    finding->job_count = MIN(level->job_count, (size_t)FINDING_JOBS);
    finding->bad_jobs = 0;
    for (size_t i = 0; i < finding->job_count; i++) {
        const struct job_slowness *job = latest_jobs(level, finding->job_count) + i;
        finding->jobs[i] =
            (struct job_value){ job->time_us, value_of(trial->measure, job->slowness),
                                value_of(trial->measure, trial->limit),
                                misses_limit(job, trial->limit) };
        finding->bad_jobs += finding->jobs[i].bad;
    }
}

void trial_close(const struct trial *trial, struct finding *finding, size_t good)
{
    finding->ended_us = MAX(latest_jobs(trial->level, good)->time_us, finding->began_us + 1);
    finding->closed_us = MAX(finding->judged_us, finding->ended_us);
}

void trial_wish(const struct trial *trial, const char *reason)
{
    if (trial->level->live && latest_jobs(trial->level, 1)->time_us >= trial->judge->pass.wished_us)
        judge_wish(trial->judge, trial->measure, 0, "", reason);
}

bool can_compare(const struct judge *judge, const struct measure *measure,
                 const struct level *level)
{
    return level->job_count > 0 && same(level->group, level->peer_group) &&
           !(level->live && is_given_up(judge, measure));
}

static bool is_on_trial(const struct finding *finding, const void *context)
{
    const struct trial *trial = context;
    return finding->measure == trial->measure->id && finding->kind == KIND_CONTRAST &&
           finding->culprit.kind == trial->rule->culprit && !finding->closed_us;
}

void apply_rule(struct judge *judge, const struct measure *measure, const struct rule *rule)
{
    const struct judge_pass *pass = &judge->pass;
    const struct levels levels = *judge_levels(judge, measure->id);
    struct trial trial = { .judge = judge, .measure = measure, .rule = rule };
    struct findings taken = judge_take_findings(judge, is_on_trial, &trial);
    for (size_t i = 0; i < taken.count; i++)
        findings_add(&trial.open, judge->pass_arena,
                     arena_copy(judge->arena, taken.items[i], 1, sizeof(struct finding)));
    for (size_t i = 0; i < levels.count; i++) {
        trial.level = &levels.items[i];
        if (can_compare(judge, measure, trial.level))
            rule->try_level(&trial);
    }
    /* A finding that no level has claimed stands until the daemon's configuration drops its limit
     * or its measure, or `rejudge` finds no samples of that. */
    for (size_t i = 0; i < trial.open.count; i++) {
        struct finding *finding = trial.open.items[i];
        if (pass->owns_checks && (!rule->is_configured(&trial, finding) ||
                                  (finding->live && is_given_up(judge, measure)))) {
            finding->ended_us = finding->judged_us + 1;
            finding->closed_us = MAX(pass->now_us, finding->ended_us);
        }
        if (finding->closed_us || pass->start != START_AFRESH || levels.count > 0)
            findings_add(&trial.found, judge->pass_arena, finding);
    }
    judge_replace_findings(judge, taken, trial.found);
}
