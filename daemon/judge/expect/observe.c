/* From stored samples to observations: which job each was in, where it ran, and how its job went.
 */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/weigh/weigh.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Imported samples tell of no job. One ends after ten quiet minutes, or after an hour. */
static const int64_t JOB_GAP_US = 10 * MINUTE_US, LONGEST_JOB_US = HOUR_US;
/* The load follows the samples by steps of this size, so it takes a hundred to move it by 5%. */
static const float LOAD_STEP = 0.0005F;

/* Ids depend on what was imported first, so nodes go by their names. */
static int compare_subjects(const struct cluster *cluster, int64_t a, int64_t b)
{
    const struct node *first = cluster_node(cluster, a), *second = cluster_node(cluster, b);
    return first && second ? strcmp(first->name, second->name) : COMPARE(a, b);
}

static int compare_samples(const void *left, const void *right, void *cluster)
{
    const struct sample *a = left, *b = right;
    if (a->time_us != b->time_us)
        return COMPARE(a->time_us, b->time_us);
    if (a->run != b->run)
        return COMPARE(a->run, b->run);

    if (a->outcome != b->outcome)
        return COMPARE(a->outcome, b->outcome);
    if (a->outcome == OUTCOME_OK && a->values.median != b->values.median)
        return compare_at_random(a->values.median, b->values.median);
    return a->subject != b->subject ? compare_subjects(cluster, a->subject, b->subject)
                                    : compare_subjects(cluster, a->peer, b->peer);
}

struct sample_list detector_read(const struct detector *detector, int64_t node, int64_t since_us,
                                 int64_t until_us)
{
    const struct archive *archive = &detector->judge->setting->archive;
    struct sample_list samples = { 0 };
    if (MAX(since_us, 1) <= until_us)
        archive->samples(archive->context, detector->measure->id, node, MAX(since_us, 1), until_us,
                         &samples);
    if (samples.count > 1)
        qsort_r(samples.items, samples.count, sizeof *samples.items, compare_samples,
                (void *)detector->judge->setting->cluster);
    return samples;
}

size_t job_length(const struct sample *samples, size_t count)
{
    size_t length = 1;
    for (; length < count; length++) {
        const struct sample *next = &samples[length];
        int64_t gap_us = next->time_us - next[-1].time_us;
        bool goes_on = next->job == samples->job &&
                       (next->job || (gap_us <= JOB_GAP_US &&
                                      next->time_us - samples->time_us < LONGEST_JOB_US));
        if (gap_us > 0 && !goes_on)
            break;
    }
    return length;
}

struct node_set {
    const struct node **nodes;
    size_t count;
};

static const struct node_set *set_of(struct judge *judge, int64_t subject)
{
    struct node_set *set = map_find(judge->sets, &subject, sizeof subject);
    if (set)
        return set;
    set = map_slot(judge->sets, &subject, sizeof subject);
    struct strings names = { 0 };
    judge->setting->archive.set(judge->setting->archive.context, subject, judge->arena, &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct node *node = cluster_node_named(judge->setting->cluster, names.items[i]);
        if (node)
            *arena_push(judge->arena, set->nodes, set->count) = node;
    }
    return set;
}

static void find_place(const struct detector *detector, int64_t time_us, int64_t subject,
                       int64_t peer, struct sample_place *place)
{
    const struct judge_setting *setting = detector->judge->setting;
    const struct node_set *set =
        subject < 0 ? set_of(detector->judge, subject) : &(struct node_set){ 0 };
    sample_place_find(place, setting->cluster, fabric_at(setting->fabrics, time_us),
                      detector->measure, subject, peer, set->nodes, set->count);
}

void detector_place(const struct detector *detector, const struct observation *observation,
                    struct sample_place *place)
{
    find_place(detector, observation->time_us, observation->subject, observation->peer, place);
}

bool detector_observe(struct detector *detector, const struct sample *sample,
                      struct sample_place *place, struct kept *kept)
{
    find_place(detector, sample->time_us, sample->subject, sample->peer, place);
    kept->effect_count = 0;
    return yardstick_observe(detector->yardstick, sample, place, &kept->seen);
}

/* ---- A job as a whole */

static void mark_lost_launches(struct kept *kept, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        bool is_lost = true;
        for (end = first; end < count && are_of_one_launch(&kept[end].seen, &kept[first].seen);
             end++)
            is_lost &= kept[end].seen.residual >= CRAWL_SIZE;
        for (size_t i = first; i < end; i++)
            kept[i].seen.launch_lost = is_lost;
    }
}

/* What an import has for one job may be several, so a pause of a minute parts its samples. */
static void note_conditions(struct detector *detector, struct kept *kept, size_t count)
{
    enum { CROWD = 6 }; /* the pairs of four nodes */
    double *residuals = xcalloc(count, sizeof *residuals);
    for (struct kept *first = kept, *end = kept; first < kept + count; first = end) {
        size_t found = 0;
        do {
            if (residual_left(end, &(struct view){ 0 }, &residuals[found]) &&
                isfinite(residuals[found]) && residuals[found++] != 0)
                detector->load +=
                    copysignf(LOAD_STEP, (float)residuals[found - 1] - detector->load);
        } while (++end < kept + count && end->seen.time_us - end[-1].seen.time_us <= MINUTE_US);
        float residual = found ? (float)robust_select(residuals, found, (found - 1) / 4) : 0;
        for (struct kept *each = first; each < end; each++) {
            each->seen.job_residual = residual;
            each->seen.in_crowd = found >= CROWD;
            each->seen.load = detector->load;
        }
    }
    free(residuals);
}

static void note_level(struct detector *detector, const struct observation *latest, double middle)
{
    struct judge *judge = detector->judge;
    struct levels *levels = judge_levels(judge, detector->measure->id);
    struct sample_place place;
    struct level key = { .measure = detector->measure->id };
    detector_place(detector, latest, &place);
    place_groups(&place, &key.group, &key.peer_group);
    key.path = place.crossing.path;
    struct level *level = levels_find(levels, &key);
    if (!level) {
        level = arena_push(judge->arena, levels->items, levels->count);
        *level = key;
    }
    const struct series *series = detector->yardstick->series[latest->series];
    level->slowness = series->level;
    level->spread = series->spread;
    level->first_us = series->first_us;
    level->live = latest->live;
    if (isnan(middle))
        return;
    if (level->job_count == LEVEL_JOBS)
        memmove(level->jobs, level->jobs + 1, --level->job_count * sizeof *level->jobs);
    level->jobs[level->job_count++] = (struct job_slowness){ latest->time_us, middle };
}

static void note_levels(struct detector *detector, const struct kept *kept, size_t count)
{
    double *values = xcalloc(count, sizeof *values);
    for (size_t series = 0; series < detector->yardstick->series_count; series++) {
        const struct observation *latest = NULL;
        size_t found = 0;
        for (const struct kept *each = kept; each < kept + count; each++) {
            if (each->seen.series != series || !isfinite(each->seen.residual))
                continue;
            latest = &each->seen;
            if (each->effect_count == 0 ||
                (each->effect_count == 1 && each->effects[0]->everywhere))
                values[found++] = each->seen.slowness;
        }
        if (latest)
            note_level(detector, latest, robust_median(values, found));
    }
    free(values);
}

void note_job(struct detector *detector, struct kept *kept, size_t count)
{
    mark_lost_launches(kept, count);
    mark_traffic(detector, kept, count);
    note_conditions(detector, kept, count);
    note_levels(detector, kept, count);
}
