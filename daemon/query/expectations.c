#include "query/expectations.h"
#include "base/clock.h"
#include "base/memory.h"
#include "judge/expect/yardstick.h"
#include "stats/robust.h"
#include "store/fabric.h"
#include "store/findings.h"
#include "store/judge_state.h"
#include <math.h>
#include <stdlib.h>

enum {
    LESSON_SAMPLES = 20000,
    LULL_SAMPLES = 2000,
    LEAST_SAMPLES = 3, /* with fewer, a sample would only be held against itself */
};
/* A fault in fewer of its culprit's samples than this does not move their median for sure. */
static const double STEADY_SHARE = 0.6;
/* In so long the judge may have taken an improvement for the level. */
static const int64_t LEVEL_HOLDS_US = 4 * DAY_US;

int expectations_open(struct survey *survey, int64_t since_us, int64_t until_us,
                      struct expectations *expectations, struct pl_error *err)
{
    *expectations = (struct expectations){ .survey = survey };
    if (survey_cluster(survey, err) < 0)
        return -1;
    return store_fabric_history(survey->store, survey->config, &survey->cluster, since_us, until_us,
                                survey->arena, &expectations->fabrics, err);
}

void expectations_close(struct expectations *expectations)
{
    yardstick_destroy(expectations->yardstick);
    expectations->yardstick = NULL;
}

void expectations_place_set(const struct expectations *expectations, const struct point *point,
                            const struct node *const *nodes, size_t count,
                            struct sample_place *place)
{
    struct measure measure = *expectations->measure;
    if (expectations->is_undirected)
        measure.better = BETTER_LOWER;
    sample_place_find(place, &expectations->survey->cluster,
                      fabric_at(&expectations->fabrics, point->time_us), &measure, point->subject,
                      point->peer, nodes, count);
}

void expectations_place(const struct expectations *expectations, const struct point *point,
                        struct sample_place *place)
{
    expectations_place_set(expectations, point, NULL, 0, place);
}

static bool observe(const struct expectations *expectations, const struct point *point,
                    const struct sample_place *place, struct observation *observation)
{
    const struct sample sample = { .time_us = point->time_us,
                                   .subject = point->subject,
                                   .peer = point->peer,
                                   .run = point->run,
                                   .outcome = point->outcome,
                                   .values.median = point->value };
    return yardstick_observe(expectations->yardstick, &sample, place, observation);
}

double expected_value(const struct expectations *expectations, const struct point *point,
                      const struct sample_place *place)
{
    struct observation observation;
    observe(expectations, point, place, &observation);
    return value_of(expectations->measure,
                    yardstick_expected(expectations->yardstick, &observation));
}

/* From the samples of the days before a time that no fault explains. */
static int learn(struct expectations *expectations, int64_t time_us, struct pl_error *err)
{
    struct points points = { 0 };
    int status =
        points_read_days(expectations->survey, expectations->measure,
                         &(struct extent){ .until_us = time_us }, LESSON_SAMPLES, &points, err);
    points_sort_by_time(&points);
    if (status == 0 && points.count > 0)
        status = expectations_find_faults(expectations, points.items->time_us, time_us, err);
    struct observation *observations = xcalloc(points.count, sizeof *observations);
    size_t count = 0;
    for (const struct point *point = points.items; point < points.items + points.count; point++) {
        struct sample_place place;
        expectations_place(expectations, point, &place);
        count += point->subject >= 0 &&
                 !findings_explain(&expectations->findings, &place, point->time_us) &&
                 observe(expectations, point, &place, &observations[count]);
    }
    if (count > 0)
        yardstick_learn(expectations->yardstick, observations, count, (struct known_faults){ 0 });
    for (size_t i = 0; i < expectations->yardstick->series_count; i++)
        if (expectations->yardstick->series[i]->count < LEAST_SAMPLES)
            expectations->yardstick->series[i]->level = NAN;
    free(observations);
    points_free(&points);
    return status;
}

static bool has_judged_after(const struct levels *levels, int64_t time_us)
{
    for (const struct level *level = levels->items; level < levels->items + levels->count; level++)
        if (level->job_count > 0 && level->jobs[level->job_count - 1].time_us > time_us)
            return true;
    return false;
}

/* After a regrouping they are of names that no node has, until the judge has new samples. */
static bool are_of_cluster(const struct levels *levels, const struct cluster *cluster)
{
    for (const struct level *level = levels->items; level < levels->items + levels->count; level++)
        for (size_t i = 0; i < cluster->count; i++)
            if (is_empty(level->group) || same(level->group, cluster->nodes[i].group))
                return true;
    return false;
}

/* The level of a single job may be that of a single sample, which would be held against itself. */
static void drop_first_levels(struct levels *levels)
{
    size_t kept = 0;
    for (size_t i = 0; i < levels->count; i++)
        if (levels->items[i].job_count != 1 || levels->items[i].spread > 0)
            levels->items[kept++] = levels->items[i];
    levels->count = kept;
}

static struct series *series_of(struct yardstick *yardstick, const struct level *level)
{
    size_t index = yardstick_series_named(yardstick, level->group, level->peer_group, level->path);
    return yardstick->series[index];
}

int yardstick_recall(struct yardstick *yardstick, struct store *store, const struct levels *levels,
                     struct arena *arena, struct pl_error *err)
{
    struct page offsets = { .key = offsets_key(yardstick->measure->id, arena) };
    if (store_page(store, arena, &offsets, err) < 0)
        return -1;
    yardstick_take_offsets(yardstick, &offsets);
    for (const struct level *level = levels->items; level < levels->items + levels->count;
         level++) {
        struct series *series = series_of(yardstick, level);
        series->level = level->slowness;
        series->spread = level->spread;
    }
    return 0;
}

int expectations_choose(struct expectations *expectations, const struct measure *measure,
                        int64_t time_us, struct pl_error *err)
{
    struct survey *survey = expectations->survey;

    struct levels levels;
    if (store_levels(survey->store, measure->id, survey->arena, &levels, err) < 0)
        return -1;
    drop_first_levels(&levels);

    expectations_close(expectations);
    struct yardstick *yardstick = yardstick_create(measure, NULL, &survey->cluster);
    expectations->measure = measure;
    expectations->yardstick = yardstick;
    if (are_of_cluster(&levels, &survey->cluster) &&
        !has_judged_after(&levels, time_us + LEVEL_HOLDS_US))
        return yardstick_recall(yardstick, survey->store, &levels, survey->arena, err);
    if (measure->better != BETTER_NEITHER && learn(expectations, time_us, err) < 0)
        return -1;
    /* The judge's level never gets much worse. One that seems to have been better then is that of
     * some nodes that had got faster. */
    for (size_t i = 0; i < levels.count; i++) {
        struct series *series = series_of(yardstick, &levels.items[i]);
        series->level = fmax(series->level, levels.items[i].slowness);
    }
    return 0;
}

int expectations_find_faults(struct expectations *expectations, int64_t since_us, int64_t until_us,
                             struct pl_error *err)
{
    struct survey *survey = expectations->survey;
    struct findings all;
    if (store_measure_findings(survey->store, expectations->measure->id, since_us, until_us,
                               survey->arena, &all, err) < 0)
        return -1;
    expectations->findings = (struct findings){ 0 };
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->kind == KIND_SLOW || all.items[i]->kind == KIND_ERRATIC ||
            finding_is_failing(all.items[i]))
            findings_add(&expectations->findings, survey->arena, all.items[i]);
    return 0;
}

bool finding_lasted(const struct finding *finding, int64_t time_us)
{
    return finding->began_us <= time_us && (!finding->ended_us || time_us < finding->ended_us);
}

bool finding_explains(const struct finding *finding, const struct sample_place *place,
                      int64_t time_us)
{
    return finding_lasted(finding, time_us) &&
           culprit_meetings(&finding->culprit, place, time_us) > 0;
}

bool findings_explain(const struct findings *findings, const struct sample_place *place,
                      int64_t time_us)
{
    for (size_t i = 0; i < findings->count; i++)
        if (finding_explains(findings->items[i], place, time_us))
            return true;
    return false;
}

bool finding_comes_and_goes(const struct finding *finding)
{
    return finding->share < STEADY_SHARE;
}

void expectations_find_lull(struct expectations *expectations, const struct points *points)
{
    double gains[LULL_SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < points->count; i += points->count / LULL_SAMPLES + 1) {
        const struct point *point = &points->items[i];
        struct sample_place place;
        struct observation seen;
        expectations_place(expectations, point, &place);
        if (!findings_explain(&expectations->findings, &place, point->time_us) &&
            observe(expectations, point, &place, &seen))
            gains[count++] = yardstick_expected(expectations->yardstick, &seen) - seen.slowness;
    }
    expectations->lull = fmax(0, robust_median(gains, robust_keep_finite(gains, count, gains)));
}

/* What a whole group or a switch does now and then is noise, which moves no median far. */
static bool is_noise(const struct finding *finding)
{
    const struct culprit *culprit = &finding->culprit;
    return finding_comes_and_goes(finding) &&
           (culprit->kind == CULPRIT_GROUP ? !culprit->is_some : kind_is_switch(culprit->kind));
}

double expected_but_for(const struct expectations *expectations, const struct culprit *culprit,
                        const struct point *point, const struct sample_place *place)
{
    double size = 0;
    for (size_t i = 0; i < expectations->findings.count; i++) {
        const struct finding *other = expectations->findings.items[i];
        if (culprits_match(&other->culprit, culprit) || is_noise(other) ||
            !finding_explains(other, place, point->time_us))
            continue;
        if (finding_is_failing(other) || finding_comes_and_goes(other))
            return NAN;
        /* The delays of both ends add up, but a rate is that of the narrower. */
        bool adds_up = expectations->measure->better != BETTER_HIGHER;
        size += (other->size + expectations->lull) *
                (adds_up ? culprit_meetings(&other->culprit, place, point->time_us) : 1);
    }
    return expected_value(expectations, point, place) *
           (1 + change_of_size(expectations->measure, size));
}
