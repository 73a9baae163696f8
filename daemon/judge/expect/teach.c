/* Which samples the yardstick learns from, and when: those that are old enough for a fault in them
 * to have been found, and that no fault explains. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"

#include <math.h>
#include <stdlib.h>

/* A series with a new name looks back over its nodes' past: further, if that is seldom measured. */
static const int64_t LOOK_BACK_US = 7 * DAY_US, FAR_BACK_US = 90 * DAY_US;
enum { ENOUGH_PAST = 32 };

bool is_grown(const struct series *series, int64_t now_us)
{
    return now_us - series->first_us >= 2 * LAG_US;
}

static int64_t horizon(const struct series *series, int64_t now_us)
{
    return is_grown(series, now_us) ? (now_us - LAG_US) / DAY_US * DAY_US - 1
                                    : series->first_us + (now_us - series->first_us) / 2;
}

/* A fault of a whole group is taken out, or nothing would be left to learn from. In a series with
 * no level, it is only a guess that a sample had the fault. */
static bool take_out_faults(const struct detector *detector, struct kept *kept, bool may_guess)
{
    const struct series *series = detector->yardstick->series[kept->seen.series];
    bool is_new = isnan(series->level);
    for (size_t i = 0; i < kept->effect_count; i++) {
        const struct effect *effect = kept->effects[i];
        if (effect->failing ? kept->seen.residual >= CRAWL_SIZE
                            : !effect->steady || !(is_new ? may_guess : effect->everywhere))
            return false;
        /* The fault may have ended, and taking it out would then teach an improvement. */
        if (!effect->failing &&
            kept->seen.residual < fmin(effect->size / 2, effect->size - 3 * series->spread))
            return false;
        kept->seen.slowness -= effect->failing ? 0 : (float)effect->size;
    }
    return true;
}

static struct observations observe(struct detector *detector, const struct sample_list *samples,
                                   bool may_guess)
{
    struct observations list = { xcalloc(samples->count + 1, sizeof *list.items), 0 };
    uint32_t job = 0;
    for (size_t first = 0, length; first < samples->count; first += length, job++) {
        length = job_length(samples->items + first, samples->count - first);
        for (size_t i = first; i < first + length; i++) {
            struct sample_place place;
            struct kept kept;
            if (!detector_observe(detector, &samples->items[i], &place, &kept))
                continue;
            explain(detector, &kept, &place, NULL);
            kept.seen.job = job;
            if (take_out_faults(detector, &kept, may_guess))
                list.items[list.count++] = kept.seen;
        }
    }
    return list;
}

static bool learn_beside_faults(struct detector *detector, struct observations list)
{
    struct yardstick *yardstick = detector->yardstick;
    bool *nodes = xcalloc(yardstick->offset_count, sizeof *nodes);
    struct known_faults faults = { .nodes = nodes };
    for (size_t i = 0; i < detector->watch_count; i++) {
        const struct watch *watch = detector->watches[i];
        const struct culprit *culprit = &watch->finding->culprit;
        if (watch->finding->closed_us)
            continue;
        faults.is_everywhere |= watch->effect.everywhere && !watch->effect.failing;
        for (size_t j = 0; j < culprit->member_count && !watch->effect.everywhere; j++)
            if ((size_t)culprit->members[j].node < yardstick->offset_count)
                nodes[culprit->members[j].node] = true;
    }
    bool has_improved = yardstick_learn(yardstick, list.items, list.count, faults);
    free(nodes);
    return has_improved;
}

static void teach(struct detector *detector, struct observations list)
{
    list.count = drop_doubted(detector, list.items, list.count);
    if (list.count > 0)
        find_guides(detector, list.items[list.count - 1].time_us);
    bool has_improved = learn_beside_faults(detector, list);
    free(list.items);
    detector->has_learned = true;
    if (list.count == 0)
        return;
    for (size_t i = 0; i < detector->kept_count; i++) {
        struct observation *seen = &detector->kept[i].seen;
        const struct series *series = detector->yardstick->series[seen->series];
        if (series->is_redrawn && isfinite(seen->residual) && seen->time_us >= series->improved_us)
            yardstick_hold(detector->yardstick, seen);
    }
    forget_shifts(detector);
    if (has_improved)
        review_findings(detector, true);
    detector_refresh(detector);
}

void learn_due(struct detector *detector, int64_t now_us)
{
    struct yardstick *yardstick = detector->yardstick;
    int64_t since_us = INT64_MAX, until_us = 0;
    bool is_due = false;
    for (size_t i = 0; i < yardstick->series_count; i++) {
        const struct series *series = yardstick->series[i];
        int64_t new_us = horizon(series, now_us) - series->learned_us;
        if (series->count == 0 || new_us <= 0)
            continue;
        is_due |= is_grown(series, now_us) || 2 * new_us >= series->learned_us - series->first_us;
        since_us = MIN(since_us, series->learned_us + 1);
        until_us = MAX(until_us, horizon(series, now_us));
    }
    if (!is_due)
        return;
    struct sample_list samples = detector_read(detector, 0, since_us, until_us);
    struct observations list = observe(detector, &samples, false);
    free(samples.items);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        const struct series *series = yardstick->series[list.items[i].series];
        if (series->count > 0 && list.items[i].time_us > series->learned_us &&
            list.items[i].time_us <= horizon(series, now_us))
            list.items[kept++] = list.items[i];
    }
    list.count = kept;
    for (size_t i = 0; i < yardstick->series_count; i++) {
        struct series *series = yardstick->series[i];
        if (series->count > 0)
            series->learned_us = MAX(series->learned_us, horizon(series, now_us));
    }
    teach(detector, list);
}

/* Each takes at least the first job in which it had a value. */
static void teach_new_series(struct detector *detector, struct observations list, int64_t now_us)
{
    struct yardstick *yardstick = detector->yardstick;
    uint32_t *first_jobs = xcalloc(yardstick->series_count, sizeof *first_jobs);
    size_t kept = 0;
    for (const struct observation *each = list.items; each < list.items + list.count; each++) {
        struct series *series = yardstick->series[each->series];
        uint32_t *first_job = &first_jobs[each->series];
        if (series->count > 0 || (!*first_job && isinf(each->slowness)))
            continue;
        if (!*first_job) {
            *first_job = each->job + 1;
            series->first_us = each->time_us;
            series->learned_us = horizon(series, now_us);
        }
        if (each->job + 1 == *first_job)
            series->learned_us = MAX(series->learned_us, each->time_us);
        if (each->time_us <= series->learned_us)
            list.items[kept++] = *each;
    }
    list.count = kept;
    free(first_jobs);
    teach(detector, list);
}

static bool lacks_level(const struct detector *detector, const struct kept *job)
{
    for (; job < detector->kept + detector->kept_count; job++)
        if (isnan(job->seen.residual) &&
            isnan(detector->yardstick->series[job->seen.series]->level))
            return true;
    return false;
}

void learn_new_series(struct detector *detector, struct kept *job)
{
    if (!lacks_level(detector, job))
        return;
    struct kept *end = detector->kept + detector->kept_count;
    int64_t now_us = job->seen.time_us;
    struct sample_list past =
        detector_read(detector, 0, now_us - LOOK_BACK_US, detector->cursor_us);
    if (past.count < (size_t)(end - job) + ENOUGH_PAST) {
        free(past.items);
        past = detector_read(detector, 0, now_us - FAR_BACK_US, detector->cursor_us);
    }
    teach_new_series(detector, observe(detector, &past, false), now_us);
    if (detector->watch_count > 0 && lacks_level(detector, job))
        teach_new_series(detector, observe(detector, &past, true), now_us);
    free(past.items);
    for (; job < end; job++)
        if (isnan(job->seen.residual))
            yardstick_hold(detector->yardstick, &job->seen);
}
