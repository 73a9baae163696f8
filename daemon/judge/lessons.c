/* Which samples the yardstick learns from, and when: those that are old enough for a fault in them
 * to have been found, and that no fault explains. */
#include "base/memory.h"
#include "judge/detector.h"

#include <math.h>
#include <stdlib.h>

/* A young series cannot wait so long, and learns from the first half of its life. */
static const int64_t LAG_US = 2 * DAY_US;
/* A series with a new name looks back over its nodes' past: further, if that is seldom measured. */
static const int64_t LOOK_BACK_US = 7 * DAY_US, FAR_BACK_US = 90 * DAY_US;
enum { ENOUGH_PAST = 32 };

struct lesson_list {
    struct observation *items;
    size_t count;
};

static bool is_grown(const struct series *series, int64_t now_us)
{
    return now_us - series->first_us >= 2 * LAG_US;
}

static int64_t horizon(const struct series *series, int64_t now_us)
{
    return is_grown(series, now_us) ? (now_us - LAG_US) / DAY_US * DAY_US - 1
                                    : series->first_us + (now_us - series->first_us) / 2;
}

/* A fault of a whole group is taken out, or nothing would be left to learn from. */
static bool take_out_faults(const struct detector *detector, struct kept *kept)
{
    const struct series *series = detector->yardstick->series[kept->seen.series];
    bool is_new = isnan(series->level);
    for (size_t i = 0; i < kept->effect_count; i++) {
        const struct effect *effect = kept->effects[i];
        if (effect->failing ? kept->seen.residual >= CRAWL_SIZE
                            : !effect->steady || (!effect->everywhere && !is_new))
            return false;
        /* The fault may have ended, and taking it out would then teach an improvement. */
        if (!effect->failing &&
            kept->seen.residual < fmin(effect->size / 2, effect->size - 3 * series->spread))
            return false;
        kept->seen.slowness -= effect->failing ? 0 : (float)effect->size;
    }
    return true;
}

static struct lesson_list observe(struct detector *detector, const struct sample_list *samples)
{
    struct lesson_list list = { xcalloc(samples->count + 1, sizeof *list.items), 0 };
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
            if (take_out_faults(detector, &kept))
                list.items[list.count++] = kept.seen;
        }
    }
    return list;
}

struct sample_key {
    int64_t time_us;
    int32_t subject, peer;
};

static struct sample_key key_of(const struct observation *seen)
{
    return (struct sample_key){ seen->time_us, seen->subject, seen->peer };
}

/* A fault that is learned while it waits for proof is never found. But neighbours may be no more
 * than a long path, and where a whole group fits best, it may be the yardstick that is wrong. */
static void doubt_samples(void *doubted, const struct detector *detector,
                          const struct candidate *suspect)
{
    uint32_t kind = suspect->key.kind;
    if (kind == CULPRIT_NEIGHBOURS || kind == CULPRIT_GROUP)
        return;
    for (size_t i = suspect->fit.first; i < suspect->entries.count; i++) {
        struct sample_key key = key_of(seen_at(detector, suspect, i));
        if (key.subject > 0)
            map_slot(doubted, &key, sizeof key);
    }
}

/* A step of a whole group must last before it is believed, and must not be learned meanwhile. One
 * or two nodes can be suspects only as a whole, and their few samples prove little. */
static int64_t all_suspected_since(const struct detector *detector)
{
    int64_t since_us = INT64_MAX;
    for (size_t i = 0; i < detector->listed_count; i++) {
        const struct candidate *group = detector->listed[i];
        const struct fit *fit = &group->fit;
        if (group->key.kind != CULPRIT_GROUP || group->entries.count == 0 ||
            fit->evidence < SUSPICION / 2 || cell_is_failing(fit->cell) ||
            cell_share(fit->cell) < 0.5)
            continue;
        const struct observation *first = seen_at(detector, group, fit->first);
        const struct series *series = detector->yardstick->series[first->series];
        bool was_grown = is_grown(series, first->time_us), is_steady = cell_is_steady(fit->cell);
        int64_t patience_us = was_grown ? 3 * LAG_US : LAG_US;
        bool may_last = has_proof(detector, group, fit) &&
                        detector->cursor_us - first->time_us < patience_us &&
                        evidence_limit(detector, CULPRIT_GROUP, &group->entries,
                                       cell_size(fit->cell) * cell_share(fit->cell), 0,
                                       patience_us) >= threshold_of(detector);
        if (series->count > 0 && (was_grown ? may_last || (is_steady && detector->nodes_seen <= 2)
                                            : may_last && is_steady))
            since_us = MIN(since_us, first->time_us);
    }
    return since_us;
}

/* Until its blocks are known, a long path makes suspects of its ends, and must yet be learned.
 * Among so many nodes a slow one does no harm there. */
static bool may_be_far(const struct detector *detector, const struct observation *observation)
{
    const struct series *series = detector->yardstick->series[observation->series];
    return observation->peer && series->key.path == PATH_UNKNOWN && series_is_young(series) &&
           detector->nodes_seen >= MANY_NODES;
}

static void teach(struct detector *detector, struct lesson_list list)
{
    int64_t doubt_us = all_suspected_since(detector);
    struct map *doubted = map_create(1);
    visit_chosen(detector, doubt_samples, doubted);
    size_t kept = 0;
    for (const struct observation *each = list.items; each < list.items + list.count; each++) {
        struct sample_key key = key_of(each);
        if (each->time_us < doubt_us &&
            (may_be_far(detector, each) || !map_find(doubted, &key, sizeof key)))
            list.items[kept++] = *each;
    }
    map_destroy(doubted);
    yardstick_learn(detector->yardstick, list.items, kept);
    free(list.items);
    detector->has_learned = true;
    if (kept == 0)
        return;
    /* What was expected on the first day was a guess. */
    for (size_t i = 0; i < detector->kept_count; i++) {
        struct observation *seen = &detector->kept[i].seen;
        if (series_is_young(detector->yardstick->series[seen->series]) && isfinite(seen->residual))
            seen->residual =
                (float)(seen->slowness - yardstick_expected(detector->yardstick, seen));
    }
    forget_shifts(detector);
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
    struct lesson_list list = observe(detector, &samples);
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

void learn_new_series(struct detector *detector, const struct sample *samples, size_t count)
{
    int64_t now_us = samples->time_us, until_us = samples[count - 1].time_us;
    struct sample_list past = detector_read(detector, 0, now_us - LOOK_BACK_US, until_us);
    if (past.count < count + ENOUGH_PAST) {
        free(past.items);
        past = detector_read(detector, 0, now_us - FAR_BACK_US, until_us);
    }
    struct lesson_list list = observe(detector, &past);
    free(past.items);

    /* Each takes at least the first job in which it had a value. */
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
