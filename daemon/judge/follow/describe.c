/* A finding's figures, from its samples. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many earlier jobs are shown beside its own. */
enum { EARLIER_JOBS = 8 };

static int compare_residuals(const void *left, const void *right)
{
    return COMPARE(((const struct observation *)left)->residual,
                   ((const struct observation *)right)->residual);
}

/* Its middle sample stands for a job. */
static struct job_value job_value_of(const struct detector *detector, struct observation *samples,
                                     size_t count, int64_t time_us, bool bad)
{
    array_sort(samples, count, sizeof *samples, compare_residuals);
    const struct observation *middle = &samples[count / 2];
    bool has_failed = isinf(middle->slowness);
    double expected = has_failed ? yardstick_expected(detector->yardstick, middle)
                                 : middle->slowness - middle->residual;
    return (struct job_value){ time_us,
                               has_failed ? NAN : value_of(detector->measure, middle->slowness),
                               value_of(detector->measure, expected), bad };
}

static void count_launch(struct finding *finding, const struct observation *seen)
{
    finding->launches.total++;
    if (isinf(seen->residual)) {
        finding->launches.failed++;
        finding->failed_run = seen->run;
    } else if (seen->residual >= SLOW_LAUNCH) {
        finding->launches.slow++;
        finding->launches.worst = fmax(finding->launches.worst, seen->residual);
    }
    finding->judged_us = seen->time_us;
    finding->live = seen->live;
}

size_t describe_job(struct detector *detector, struct finding *finding,
                    const struct entries *entries, size_t first, const struct view *view, int cell)
{
    const struct observation *opening = &detector->kept[entries->items[first].index].seen;
    size_t end = first, bad = 0, good = 0;
    while (end < entries->count &&
           detector->kept[entries->items[end].index].seen.job == opening->job)
        end++;
    if (opening->time_us <= finding->judged_us)
        return end;

    /* The bad ones from the front, the others from the back. */
    struct observation *samples = xcalloc(end - first, sizeof *samples);
    double sum = 0;
    for (size_t i = first; i < end; i++) {
        const struct observation *seen = &detector->kept[entries->items[i].index].seen;
        double ratio = sample_ratio(detector, entries->items[i], view, cell);
        count_launch(finding, seen);
        sum += ratio;
        samples[ratio > 0 ? bad++ : end - first - ++good] = *seen;
    }
    bool is_bad = sum > 0 || (bad > 0 && cell_is_failing(cell));
    if (finding->job_count == FINDING_JOBS)
        memmove(finding->jobs, finding->jobs + 1, --finding->job_count * sizeof *finding->jobs);
    finding->jobs[finding->job_count++] =
        job_value_of(detector, samples, is_bad ? bad : end - first, opening->time_us, is_bad);
    finding->bad_jobs += is_bad;
    if (!finding->shown_us && finding->bad_jobs >= 2 && sum >= LEAD / 2)
        finding->shown_us = finding->judged_us;
    free(samples);
    return end;
}

/* Of the bad samples in the series that has most of them, so that like is set beside like. Those
 * that met another fault too are left out, if some did not. Where others hide a steady fault, only
 * wild runs seem to show it, so all count as bad. NAN if none shows it. */
static double bad_value(struct detector *detector, const struct entries *entries, size_t first,
                        size_t end, const struct view *view, int cell)
{
    enum { ENOUGH = 3 };
    size_t shown = 0, alone = 0;
    for (size_t i = first; i < end && alone < ENOUGH; i++)
        if (sample_ratio(detector, entries->items[i], view, cell) > 0) {
            shown++;
            alone += met_no_other(&detector->kept[entries->items[i].index], view);
        }
    bool is_hidden = cell_is_steady(cell) && alone == 0 && shown > 0;
    size_t *counts = xcalloc(detector->yardstick->series_count, sizeof *counts), series = 0,
           count = 0;
    const struct observation **bad = xcalloc(end - first + 1, sizeof(void *));
    for (size_t i = first; i < end; i++) {
        const struct kept *kept = &detector->kept[entries->items[i].index];
        const struct observation *seen = &kept->seen;
        bool is_bad = is_hidden ? residual_left(kept, view, &(double){ 0 })
                                : sample_ratio(detector, entries->items[i], view, cell) > 0;
        if (!is_bad || isinf(seen->slowness) || (alone == ENOUGH && !met_no_other(kept, view)))
            continue;
        bad[count++] = seen;
        if (++counts[seen->series] >= counts[series])
            series = seen->series;
    }
    double *values = xcalloc(count + 1, sizeof *values);
    size_t alike = 0;
    for (size_t i = 0; i < count; i++)
        if (bad[i]->series == series)
            values[alike++] = bad[i]->slowness;
    double value = value_of(detector->measure, robust_median(values, alike));
    free(values);
    free(bad);
    free(counts);
    return value;
}

size_t first_of_week(const struct detector *detector, const struct entries *entries, size_t end)
{
    const struct observation *last = &detector->kept[entries->items[end - 1].index].seen;
    uint32_t job = last->job;
    for (int jobs = 1; end > 0; end--) {
        const struct observation *seen = &detector->kept[entries->items[end - 1].index].seen;
        jobs += seen->job != job;
        job = seen->job;
        if (jobs > FEWEST_SIZING_JOBS && seen->time_us < last->time_us - 7 * DAY_US)
            break;
    }
    return end;
}

void describe_size(struct detector *detector, struct finding *finding,
                   const struct entries *entries, size_t first, size_t end, const struct view *view,
                   int cell)
{
    enum culprit_kind kind = finding->culprit.kind;
    bool is_of_paths = kind == CULPRIT_LINK || kind == CULPRIT_SWITCH || kind == CULPRIT_NEIGHBOURS;

    finding->share = cell_is_steady(cell) ? 1 : cell_share(cell);
    finding->kind = cell_is_failing(cell)                ? KIND_FAILING
                    : finding->share < 1 && !is_of_paths ? KIND_ERRATIC
                                                         : KIND_SLOW;
    struct fitted sizes = fitted_size(detector, entries, first, end, view, cell);
    finding->size = finding->fit_size = sizes.size;
    finding->scatter = sizes.upper - sizes.size;
    finding->toll = sizes.toll;
    double twice = finding->share == 1 ? twice_size(detector, entries, first, end, view) : 0;
    finding->twice_size = isnan(twice) ? finding->twice_size : twice;
    finding->value =
        cell_is_failing(cell) ? NAN : bad_value(detector, entries, first, end, view, cell);
}

void describe_week(struct detector *detector, struct finding *finding,
                   const struct entries *entries, size_t first, size_t end, const struct view *view,
                   int cell)
{
    first = MAX(first, first_of_week(detector, entries, end));
    describe_size(detector, finding, entries, first, end, view, cell);
    finding->size = plain_size(detector, entries, first, end, view, finding->fit_size);
}

/* A first job that was slow as a whole fits a fault of any of its nodes, and so dates none. */
static size_t first_telling(const struct detector *detector, const struct candidate *candidate,
                            const struct fit *fit)
{
    const struct observation *first = seen_at(detector, candidate, fit->first);
    double size = cell_size(fit->cell), least = INFINITY;
    if (candidate->key.kind != CULPRIT_NODE || !cell_is_steady(fit->cell) || !first->in_crowd ||
        first->job_residual < fmax(size / 4, detector->yardstick->least_size))
        return fit->first;
    for (size_t i = fit->first; i < candidate->entries.count; i++) {
        if (seen_at(detector, candidate, i)->job != first->job)
            return least - first->job_residual < size / 2 ? i : fit->first;
        least = fmin(least, seen_at(detector, candidate, i)->residual);
    }
    return fit->first;
}

struct finding *describe_finding(struct detector *detector, const struct candidate *candidate,
                                 const struct fit *fit, const struct view *view,
                                 struct culprit culprit, struct arena *arena)
{
    const struct entries *entries = &candidate->entries;
    struct finding *finding = finding_create(arena);
    finding->measure = detector->measure->id;
    finding->culprit = culprit;
    size_t first = first_telling(detector, candidate, fit);
    while (first + 1 < entries->count &&
           sample_ratio(detector, entries->items[first], view, fit->cell) <= 0)
        first++;
    finding->began_us = fit->first == 0 && candidate->since_us
                            ? candidate->since_us
                            : detector->kept[entries->items[first].index].seen.time_us;
    describe_size(detector, finding, entries, fit->first, entries->count, view, fit->cell);
    for (size_t next = fit->first; next < entries->count;)
        next = describe_job(detector, finding, entries, next, view, fit->cell);
    finding->first_size = finding->fit_size;
    if (finding->kind == KIND_SLOW && finding->share == 1)
        describe_week(detector, finding, entries, fit->first, entries->count, view, fit->cell);
    return finding;
}

/* Leaves what other culprits explain. False for a sample that says nothing of this one. */
static bool observe_past(struct detector *detector, const struct culprit *culprit,
                         const struct sample *sample, struct observation *seen)
{
    struct view view = { .key = culprit_key(culprit) };
    struct sample_place place;
    struct kept kept;
    double left;
    if (!detector_observe(detector, sample, &place, &kept) ||
        !culprit_meetings(culprit, &place, INT64_MAX - 1))
        return false;
    explain(detector, &kept, &place, NULL);
    if (!residual_left(&kept, &view, &left))
        return false;
    *seen = kept.seen;
    seen->residual = (float)left;
    return true;
}

bool was_well(struct detector *detector, const struct finding *finding)
{
    enum { ENOUGH = 4 }; /* of the samples that would have been bad */
    double count = 0, bad = 0;
    for (int64_t until_us = finding->began_us;
         count * finding->share < 2 * ENOUGH && until_us > finding->began_us - WINDOW_US;
         until_us -= WINDOW_US / 4) {
        struct sample_list samples =
            detector_read(detector, 0, until_us - WINDOW_US / 4, until_us - 1);
        for (size_t i = 0; i < samples.count; i++) {
            struct observation seen;
            if (observe_past(detector, &finding->culprit, &samples.items[i], &seen)) {
                count++;
                bad += seen.residual >= finding->fit_size / 2;
            }
        }
        free(samples.items);
    }
    return count * finding->share >= ENOUGH && bad < count * finding->share / 2;
}

/* Appends the culprit's jobs between two times. A change's nodes count from before they got it. */
static void read_jobs(struct detector *detector, const struct finding *finding, int64_t since_us,
                      struct job_value **jobs, size_t *job_count)
{
    const struct culprit *culprit = &finding->culprit;
    int64_t node =
        culprit->member_count == 1 || culprit->kind == CULPRIT_PAIR ? culprit->members[0].node : 0;
    struct sample_list samples = detector_read(detector, node, since_us, finding->began_us - 1);
    struct observation *met = xcalloc(samples.count + 1, sizeof *met);
    for (size_t first = 0, length; first < samples.count; first += length) {
        length = job_length(samples.items + first, samples.count - first);
        size_t count = 0;
        for (size_t i = first; i < first + length; i++)
            count += observe_past(detector, culprit, &samples.items[i], &met[count]);
        if (count == 0)
            continue;
        int64_t time_us = met[count - 1].time_us;
        struct job_value job = job_value_of(detector, met, count, time_us, false);
        job.bad = met[count / 2].residual >= (finding->fit_size - finding->former_size) / 2;
        *array_push(*jobs, *job_count) = job;
    }
    free(met);
    free(samples.items);
}

void describe_past(struct detector *detector, struct finding *finding)
{
    struct job_value *jobs = NULL;
    size_t count = 0;
    for (int64_t back_us = WINDOW_US / 64; back_us <= 4 * WINDOW_US; back_us *= 4) {
        count = 0;
        read_jobs(detector, finding, finding->began_us - back_us, &jobs, &count);
        for (size_t i = 0; i < count; i++)
            if (!jobs[i].bad)
                finding->last_good_us = jobs[i].time_us;
        if (count >= 2 && (finding->last_good_us || back_us >= WINDOW_US / 4))
            break;
    }
    size_t shown = MIN(MIN(count, (size_t)EARLIER_JOBS), FINDING_JOBS - finding->job_count);
    memmove(finding->jobs + shown, finding->jobs, finding->job_count * sizeof *finding->jobs);
    for (size_t i = 0; i < shown; i++)
        finding->jobs[i] = jobs[count - shown + i];
    finding->job_count += shown;
    free(jobs);
}
