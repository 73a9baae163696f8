/* A pass: each measure's new samples through its detector, then contrasts and hardware. */
#include "judge/judge.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "judge/detector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Samples dated further ahead than this wait for their time. */
static const int64_t AHEAD_US = DAY_US;
/* It takes a week of samples to learn what is normal, and a fault that began sooner than that after
 * the first one that is left could not be found again. */
static const int64_t WARM_UP_US = 7 * DAY_US;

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

void judge_wish(struct judge *judge, const struct measure *measure, int64_t node,
                const char *component, const char *reason)
{
    struct judgment *judgment = &judge->judgment;
    const struct cluster *cluster = judge->setting->cluster;
    const struct node *wanted = cluster_node(cluster, node);
    if (!config_check(judge->setting->config, measure->check))
        return;
    /* One job serves the nodes of one group. */
    struct wish *wish = NULL;
    for (size_t i = 0; i < judgment->wish_count && !wish; i++) {
        struct wish *other = &judgment->wishes[i];
        const struct node *first =
            other->nodes.count ? cluster_node_named(cluster, other->nodes.items[0]) : NULL;
        if (same(other->check, measure->check) && same(other->stack, measure->stack) &&
            same(other->component, component) &&
            (wanted && first ? same(wanted->group, first->group) : wanted == first))
            wish = other;
    }
    if (!wish) {
        wish = arena_push(judge->pass_arena, judgment->wishes, judgment->wish_count);
        *wish = (struct wish){ .time_us = judge->pass.now_us,
                               .check = measure->check,
                               .stack = measure->stack,
                               .reason = reason,
                               .component = component };
    }
    if (wanted && !strings_contain(&wish->nodes, wanted->name)) {
        strings_add(&wish->nodes, judge->pass_arena, wanted->name);
        hostnames_sort(&wish->nodes);
    }
}

void judge_wish_for(struct judge *judge, const struct measure *measure,
                    const struct culprit *culprit, const char *reason)
{
    enum { MOST_NODES = 4 };
    if (culprit->kind == CULPRIT_LINK || culprit->kind == CULPRIT_SWITCH ||
        culprit->kind == CULPRIT_GROUP) {
        judge_wish(judge, measure, 0, culprit->name, reason);
        return;
    }
    for (size_t i = 0; i < culprit->member_count; i += 1 + (culprit->member_count - 1) / MOST_NODES)
        judge_wish(judge, measure, culprit->members[i].node, "", reason);
}

/* ---- One measure */

struct run_through {
    struct detector *detector;
    struct measure_period period;
    int64_t closed_since_us; /* a finding that was closed before this is not this pass's business */
    struct findings awaited; /* stored ones, each to be taken up when the samples reach its onset */
};

static bool is_detected(const struct finding *finding, int64_t measure)
{
    return finding->measure == measure && finding->kind != KIND_CONTRAST;
}

static bool is_in_question(const struct finding *finding, const void *context)
{
    const struct run_through *run = context;
    return is_detected(finding, run->period.measure) &&
           (!finding->closed_us || finding->closed_us >= run->closed_since_us);
}

static bool is_worth_telling(const struct detector *detector, const struct finding *finding)
{
    return finding_is_failing(finding) ? isfinite(detector->yardstick->least_size)
                                       : finding->size >= detector->yardstick->least_size;
}

/* With no memory, it takes up the findings that the samples from its start on could not give. */
static void restart(struct judge *judge, struct run_through *run)
{
    const struct judge_pass *pass = &judge->pass;
    const struct archive *archive = &judge->setting->archive;
    struct detector *detector = run->detector;
    int64_t start_us = MIN(pass->since_us, run->period.last_us) - WARM_UP_US;
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *finding = judge->findings.items[i];
        if (is_detected(finding, run->period.measure) && finding->confirmed_us &&
            !finding->closed_us)
            start_us = MIN(start_us, pass->start == START_AFRESH ? finding->began_us - WARM_UP_US
                                                                 : finding->judged_us);
    }
    detector->cursor_us = MAX(start_us, 0);
    detector->has_learned = true;
    int64_t first_us =
        archive->next_time(archive->context, run->period.measure, detector->cursor_us);
    int64_t known_until_us =
        pass->start == START_FROM_FINDINGS || (!first_us && run->period.first_us) ? INT64_MAX
        : first_us > run->period.first_us ? first_us + WARM_UP_US
                                          : 0;
    for (size_t i = 0; i < judge->findings.count; i++) {
        struct finding *finding = judge->findings.items[i];
        if (is_detected(finding, run->period.measure) && finding->confirmed_us &&
            finding->began_us < known_until_us &&
            (pass->start == START_FROM_FINDINGS || is_worth_telling(detector, finding)))
            findings_add(&run->awaited, judge->pass_arena, finding);
    }
    run->closed_since_us = pass->since_us;
}

static bool is_watched(const struct detector *detector, const struct finding *stored)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        const struct finding *found = detector->watches[i]->finding;
        if (found == stored ||
            (!found->id && !found->closed_us && culprits_match(&found->culprit, &stored->culprit) &&
             finding_is_failing(found) == finding_is_failing(stored)))
            return true;
    }
    return false;
}

/* Samples that came late may show a fault before its stored onset, and it must not count twice. */
static void take_up_findings(struct run_through *run, int64_t until_us)
{
    size_t kept = 0, watch_count = run->detector->watch_count;
    for (size_t i = 0; i < run->awaited.count; i++) {
        struct finding *finding = run->awaited.items[i];
        if (finding->began_us > until_us)
            run->awaited.items[kept++] = finding;
        else if (!is_watched(run->detector, finding))
            watch_finding(run->detector, finding)->is_history = !is_in_question(finding, run);
    }
    run->awaited.count = kept;
    if (run->detector->watch_count > watch_count)
        explain_all(run->detector);
}

static void forget_later_jobs(struct levels *levels, int64_t cursor_us)
{
    size_t kept = 0;
    for (size_t i = 0; i < levels->count; i++) {
        struct level *level = &levels->items[i];
        while (level->job_count > 0 && level->jobs[level->job_count - 1].time_us > cursor_us)
            level->job_count--;
        if (level->first_us <= cursor_us)
            levels->items[kept++] = *level;
    }
    levels->count = kept;
}

static void checkpoint(struct run_through *run)
{
    struct detector *detector = run->detector;
    take_up_findings(run, INT64_MAX);
    end_moot_findings(detector);
    if (!detector->judge->pass.stays)
        detector_save(detector);
}

/* Appends the next day that has samples, since that is how they are stored. False at the end. */
static bool read_next_day(const struct run_through *run, int64_t *since_us, int64_t until_us,
                          struct sample_list *samples)
{
    const struct archive *archive = &run->detector->judge->setting->archive;
    while (*since_us && *since_us <= until_us) {
        int64_t end_us = MIN((*since_us / DAY_US + 1) * DAY_US - 1, until_us);
        struct sample_list day = detector_read(run->detector, 0, *since_us, end_us);
        for (size_t i = 0; i < day.count; i++)
            *array_push(samples->items, samples->count) = day.items[i];
        free(day.items);
        *since_us = end_us + 1;
        if (day.count > 0)
            return true;
        if (end_us < until_us)
            *since_us = archive->next_time(archive->context, run->period.measure, end_us);
    }
    return false;
}

/* Returns how many samples it judged. The last imported job may yet grow, so it is never settled.
 */
static size_t judge_samples(struct judge *judge, struct run_through *run)
{
    const struct judge_pass *pass = &judge->pass;
    struct detector *detector = run->detector;
    int64_t since_us = MAX(detector->cursor_us + 1, run->period.first_us);
    int64_t until_us =
        MIN(run->period.last_us, pass->stays ? pass->settled_us : pass->now_us + AHEAD_US);
    struct sample_list samples = { 0 };
    size_t judged = 0;
    bool is_saved = false;
    load_changes(judge, since_us - 2 * WINDOW_US);
    for (bool has_more = true; has_more;) {
        has_more = read_next_day(run, &since_us, until_us, &samples);
        size_t first = 0;
        for (size_t length; first < samples.count; first += length, judged += length) {
            const struct sample *job = samples.items + first;
            length = job_length(job, samples.count - first);
            bool is_last = first + length == samples.count;
            if (is_last && has_more)
                break;
            if (!is_saved &&
                (job[length - 1].time_us > pass->settled_us || (is_last && !job->job))) {
                checkpoint(run);
                is_saved = true;
            }
            take_up_findings(run, job[length - 1].time_us);
            detector_judge_job(detector, job, length);
        }
        samples.count -= first;
        if (first > 0)
            memmove(samples.items, samples.items + first, samples.count * sizeof *samples.items);
        if (has_more && !is_saved && judged >= pass->most_samples)
            judge->judgment.whole = has_more = false;
    }
    if (!is_saved)
        checkpoint(run);
    free(samples.items);
    return judged;
}

static struct findings conclude(const struct run_through *run)
{
    struct detector *detector = run->detector;
    struct judge *judge = detector->judge;
    end_cleared_findings(detector, judge->pass.now_us);
    end_moot_findings(detector);
    struct findings found = { 0 };
    for (size_t i = 0; i < detector->watch_count; i++) {
        const struct watch *watch = detector->watches[i];
        struct finding *finding = watch->finding;
        if (finding->culprit.kind == CULPRIT_CHANGE && !finding->closed_us)
            add_recipients(detector, &finding->culprit, judge->pass.now_us, judge->arena);
        if (!watch->is_history && (finding->id || is_in_question(finding, run)))
            findings_add(&found, judge->pass_arena, finding);
    }
    choose_suspects(detector, &found);
    wish_for_recoveries(detector);
    return found;
}

/* Whether our own jobs have shown a fault that this pass has not found again. `rejudge` may still
 * overturn a fault of most nodes, since only the past that it doubts can bear that out. */
static bool is_missed(const struct detector *detector, const struct finding *stored,
                      struct findings found)
{
    bool is_wide = stored->culprit.kind == CULPRIT_GROUP ||
                   2 * stored->culprit.member_count > detector->nodes_seen;
    if (!stored->id || !stored->confirmed_us || stored->closed_us || !stored->live ||
        !is_worth_telling(detector, stored) ||
        (is_wide && detector->judge->pass.start == START_AFRESH))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i]->confirmed_us &&
            (!found.items[i]->closed_us || found.items[i]->ended_us > stored->confirmed_us) &&
            (culprits_share_node(&found.items[i]->culprit, &stored->culprit) ||
             culprits_match(&found.items[i]->culprit, &stored->culprit)))
            return false;
    return true;
}

/* It takes up the findings that are `missed`. If there were none, it may give some there instead of
 * a judgment. Returns how many samples it judged. */
static size_t try_measure(struct judge *judge, const struct measure *measure,
                          struct measure_period period, struct findings *missed)
{
    struct detector **slot = map_slot(judge->detectors, &measure->id, sizeof measure->id);
    bool is_new = !*slot;
    bool may_miss = !judge->pass.stays && missed->count == 0;
    struct run_through run = { is_new ? detector_create(judge, measure) : *slot, period,
                               .awaited = *missed };
    struct detector *detector = run.detector;
    if (judge->pass.start != START_FROM_MEMORY) {
        restart(judge, &run);
    } else {
        if (is_new)
            detector_load(detector);
        run.closed_since_us = detector->cursor_us + 1;
    }
    for (size_t i = 0; i < detector->watch_count; i++)
        detector->watches[i]->is_history = !is_in_question(detector->watches[i]->finding, &run);
    struct findings taken = judge_take_findings(judge, is_in_question, &run);
    if (is_new) {
        forget_later_jobs(judge_levels(judge, measure->id), detector->cursor_us);
        explain_all(detector);
    }

    size_t judged = judge_samples(judge, &run);
    struct findings found = conclude(&run);
    for (size_t i = 0; may_miss && i < taken.count; i++)
        if (is_missed(detector, taken.items[i], found))
            findings_add(missed, judge->pass_arena, taken.items[i]);
    if (may_miss && missed->count > 0) {
        judge_return_findings(judge, taken);
        detector_destroy(detector);
        return judged;
    }
    judge_replace_findings(judge, taken, found);
    const struct levels *levels = judge_levels(judge, measure->id);
    struct levels *all = &judge->judgment.levels;
    for (size_t i = 0; i < levels->count && !judge->pass.stays; i++)
        *arena_push(judge->pass_arena, all->items, all->count) = levels->items[i];
    *slot = judge->pass.stays ? detector : NULL;
    if (!*slot)
        detector_destroy(detector);
    return judged;
}

/* A fault that is in the first samples can pass for their noise, and one that was just confirmed
 * can fall short once its nodes are regrouped. In a second try it is taken as known, and ends only
 * if its nodes then measure well. */
static size_t judge_measure(struct judge *judge, const struct measure *measure,
                            struct measure_period period)
{
    struct findings missed = { 0 };
    size_t judged = try_measure(judge, measure, period, &missed);
    return missed.count > 0 ? try_measure(judge, measure, period, &missed) : judged;
}

/* ---- A pass */

static bool has_open_finding(const struct judge *judge, int64_t measure)
{
    for (size_t i = 0; i < judge->findings.count; i++)
        if (judge->findings.items[i]->measure == measure && !judge->findings.items[i]->closed_us)
            return true;
    return false;
}

static int compare_period(const void *measure, const void *period)
{
    return COMPARE(*(const int64_t *)measure, ((const struct measure_period *)period)->measure);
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
    for (const struct measure *measure = measures->items;
         measure < measures->items + measures->count; measure++) {
        const struct measure_period *found =
            pass->period_count ? bsearch(&measure->id, pass->periods, pass->period_count,
                                         sizeof *pass->periods, compare_period)
                               : NULL;
        struct measure_period period =
            found ? *found : (struct measure_period){ measure->id, 0, 0 };
        bool has_news = pass->start != START_FROM_MEMORY ||
                        (found && period.last_us >= pass->news_us) ||
                        (pass->new_notes && has_open_finding(judge, measure->id));
        if (!has_news ||
            (measure->better == BETTER_NEITHER && !has_open_finding(judge, measure->id)))
            continue;
        if (judged >= pass->most_samples) {
            judge->judgment.whole = false;
            break;
        }
        if (measure->better == BETTER_NEITHER)
            period.first_us = period.last_us = 0;
        judged += judge_measure(judge, measure, period);
        if (!strings_contain(&checks, measure->check))
            strings_add(&checks, judge->pass_arena, measure->check);
    }
    for (size_t i = 0; i < measures->count; i++)
        if (strings_contain(&checks, measures->items[i].check))
            find_contrasts(judge, &measures->items[i]);
    find_floors(judge);
    find_hardware(judge);
    return &judge->judgment;
}
