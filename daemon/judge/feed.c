/* Feeds one measure's new samples to its detector, a job at a time, and collects its findings.
 * A detector that starts without its memory is also handed the stored findings that the samples
 * could not give again. */
#include "base/memory.h"
#include "judge/choose/choose.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/pass.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Clocks and time zones may be off by a day. Samples dated further ahead wait for their time. */
static const int64_t AHEAD_US = DAY_US;
/* It takes a week of samples to learn what is normal. */
static const int64_t WARM_UP_US = 7 * DAY_US;

struct feed {
    struct detector *detector;
    struct measure_period period;
    int64_t closed_since_us; /* a finding that was closed before this is left alone */
    struct findings awaited; /* stored ones, each to be taken up when the samples reach its onset */
};

static bool is_detected(const struct finding *finding, int64_t measure)
{
    return finding->measure == measure && finding->kind != KIND_CONTRAST;
}

static bool is_in_question(const struct finding *finding, const void *context)
{
    const struct feed *feed = context;
    return is_detected(finding, feed->period.measure) &&
           (!finding->closed_us || finding->closed_us >= feed->closed_since_us);
}

static bool is_worth_telling(const struct detector *detector, const struct finding *finding)
{
    return finding_is_failing(finding) ? isfinite(detector->yardstick->least_size)
                                       : finding->size >= detector->yardstick->least_size;
}

/* Early enough for every open finding: to find it again, or to go on from its latest sample. */
static int64_t restart_time(const struct judge *judge, struct measure_period period)
{
    const struct judge_pass *pass = &judge->pass;
    int64_t start_us = MIN(pass->since_us, period.last_us) - WARM_UP_US;
    for (size_t i = 0; i < judge->findings.count; i++) {
        const struct finding *finding = judge->findings.items[i];
        if (is_detected(finding, period.measure) && finding->confirmed_us && !finding->closed_us)
            start_us = MIN(start_us, pass->start == START_AFRESH ? finding->began_us - WARM_UP_US
                                                                 : finding->judged_us);
    }
    return MAX(start_us, 0);
}

/* Where earlier samples are pruned or skipped, a fault that began before this time cannot be found
 * again, for lack of a healthy week before it. */
static int64_t findable_from_us(const struct judge *judge, const struct feed *feed)
{
    const struct archive *archive = &judge->setting->archive;
    int64_t first_us =
        archive->next_time(archive->context, feed->period.measure, feed->detector->cursor_us);
    if (!first_us && feed->period.first_us)
        return INT64_MAX;
    return first_us > feed->period.first_us ? first_us + WARM_UP_US : 0;
}

static void restart(struct judge *judge, struct feed *feed)
{
    struct detector *detector = feed->detector;
    detector->cursor_us = restart_time(judge, feed->period);
    detector->has_learned = true;
    feed->closed_since_us = judge->pass.since_us;
    int64_t findable_us = findable_from_us(judge, feed);
    for (size_t i = 0; i < judge->findings.count; i++) {
        struct finding *finding = judge->findings.items[i];
        if (is_detected(finding, feed->period.measure) && finding->confirmed_us &&
            (judge->pass.start == START_FROM_FINDINGS ||
             (finding->began_us < findable_us && is_worth_telling(detector, finding))))
            findings_add(&feed->awaited, judge->pass_arena, finding);
    }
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
static void take_up_findings(struct feed *feed, int64_t until_us)
{
    size_t kept = 0, watch_count = feed->detector->watch_count;
    for (size_t i = 0; i < feed->awaited.count; i++) {
        struct finding *finding = feed->awaited.items[i];
        if (finding->began_us > until_us)
            feed->awaited.items[kept++] = finding;
        else if (!is_watched(feed->detector, finding))
            watch_finding(feed->detector, finding)->is_history = !is_in_question(finding, feed);
    }
    feed->awaited.count = kept;
    if (feed->detector->watch_count > watch_count)
        explain_all(feed->detector);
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

static void checkpoint(struct feed *feed)
{
    struct detector *detector = feed->detector;
    take_up_findings(feed, INT64_MAX);
    end_moot_findings(detector);
    if (!detector->judge->pass.stays)
        detector_save(detector);
}

/* Appends the next day that has samples, since that is how they are stored. False at the end. */
static bool read_next_day(const struct feed *feed, int64_t *since_us, int64_t until_us,
                          struct sample_list *samples)
{
    const struct archive *archive = &feed->detector->judge->setting->archive;
    while (*since_us && *since_us <= until_us) {
        int64_t end_us = MIN((*since_us / DAY_US + 1) * DAY_US - 1, until_us);
        struct sample_list day = detector_read(feed->detector, 0, *since_us, end_us);
        for (size_t i = 0; i < day.count; i++)
            *array_push(samples->items, samples->count) = day.items[i];
        free(day.items);
        *since_us = end_us + 1;
        if (day.count > 0)
            return true;
        if (end_us < until_us)
            *since_us = archive->next_time(archive->context, feed->period.measure, end_us);
    }
    return false;
}

/* Returns how many samples it judged. The detector is saved before the first job that is not
 * settled. The last imported job never is, since the next import may add to it. */
static size_t judge_samples(struct judge *judge, struct feed *feed)
{
    const struct judge_pass *pass = &judge->pass;
    struct detector *detector = feed->detector;
    int64_t since_us = MAX(detector->cursor_us + 1, feed->period.first_us);
    int64_t until_us =
        MIN(feed->period.last_us, pass->stays ? pass->settled_us : pass->now_us + AHEAD_US);
    struct sample_list samples = { 0 };
    size_t judged = 0;
    bool is_saved = false;
    load_changes(judge, since_us - 2 * WINDOW_US);
    for (bool has_more = true; has_more;) {
        has_more = read_next_day(feed, &since_us, until_us, &samples);
        size_t first = 0;
        for (size_t length; first < samples.count; first += length, judged += length) {
            const struct sample *job = samples.items + first;
            length = job_length(job, samples.count - first);
            bool is_last = first + length == samples.count;
            if (is_last && has_more) /* it may go on after midnight */
                break;
            if (!is_saved &&
                (job[length - 1].time_us > pass->settled_us || (is_last && !job->job))) {
                checkpoint(feed);
                is_saved = true;
            }
            take_up_findings(feed, job[length - 1].time_us);
            detector_judge_job(detector, job, length);
        }
        samples.count -= first;
        if (first > 0)
            memmove(samples.items, samples.items + first, samples.count * sizeof *samples.items);
        if (has_more && !is_saved && judged >= pass->most_samples)
            judge->judgment.whole = has_more = false;
    }
    if (!is_saved)
        checkpoint(feed);
    free(samples.items);
    return judged;
}

static struct findings conclude(const struct feed *feed)
{
    struct detector *detector = feed->detector;
    struct judge *judge = detector->judge;
    end_cleared_findings(detector, judge->pass.now_us);
    end_moot_findings(detector);
    struct findings found = { 0 };
    for (size_t i = 0; i < detector->watch_count; i++) {
        const struct watch *watch = detector->watches[i];
        struct finding *finding = watch->finding;
        if (finding->culprit.kind == CULPRIT_CHANGE && !finding->closed_us)
            add_recipients(detector, &finding->culprit, judge->pass.now_us, judge->arena);
        if (!watch->is_history && (finding->id || is_in_question(finding, feed)))
            findings_add(&found, judge->pass_arena, finding);
    }
    choose_suspects(detector, &found);
    wish_for_recoveries(detector);
    return found;
}

/* Whether live jobs had shown a fault that this pass has not found again. `rejudge` may overturn a
 * fault of most nodes, which rests on nothing but the history that it judges afresh. */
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

/* Returns how many samples it judged. A first try has nothing in `missed`; if it misses stored
 * findings, it lists them there and keeps no result. A second try takes those as known. */
static size_t try_measure(struct judge *judge, const struct measure *measure,
                          struct measure_period period, struct findings *missed)
{
    struct detector **slot = map_slot(judge->detectors, &measure->id, sizeof measure->id);
    bool is_new = !*slot;
    bool may_miss = !judge->pass.stays && missed->count == 0;
    struct feed feed = { is_new ? detector_create(judge, measure) : *slot, period,
                         .awaited = *missed };
    struct detector *detector = feed.detector;
    if (judge->pass.start != START_FROM_MEMORY) {
        restart(judge, &feed);
    } else {
        if (is_new)
            detector_load(detector);
        feed.closed_since_us = detector->cursor_us + 1;
    }
    for (size_t i = 0; i < detector->watch_count; i++)
        detector->watches[i]->is_history = !is_in_question(detector->watches[i]->finding, &feed);
    struct findings taken = judge_take_findings(judge, is_in_question, &feed);
    if (is_new) {
        forget_later_jobs(judge_levels(judge, measure->id), detector->cursor_us);
        explain_all(detector);
    }

    size_t judged = judge_samples(judge, &feed);
    struct findings found = conclude(&feed);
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
 * can fall short once its nodes are regrouped. After a second try, it has ended only if its nodes
 * measured well. */
size_t judge_measure(struct judge *judge, const struct measure *measure,
                     struct measure_period period)
{
    struct findings missed = { 0 };
    size_t judged = try_measure(judge, measure, period, &missed);
    return missed.count > 0 ? try_measure(judge, measure, period, &missed) : judged;
}
