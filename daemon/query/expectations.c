#include "query/expectations.h"
#include "base/memory.h"
#include "judge/expect.h"
#include "store/fabric.h"
#include "store/findings.h"
#include "store/judge_state.h"
#include <math.h>
#include <stdlib.h>

enum {
    LESSON_SAMPLES = 20000,
    LEAST_SAMPLES = 3, /* with fewer, a sample would only be held against itself */
};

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

void expectations_place(const struct expectations *expectations, const struct point *point,
                        struct sample_place *place)
{
    sample_place_find(place, &expectations->survey->cluster,
                      fabric_at(&expectations->fabrics, point->time_us), expectations->measure,
                      point->subject, point->peer, NULL, 0);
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

/* As after `import --no-judge`. */
static int learn(struct expectations *expectations, int64_t time_us, struct pl_error *err)
{
    struct points points = { 0 };
    int status =
        points_read_days(expectations->survey, expectations->measure,
                         &(struct extent){ .until_us = time_us }, LESSON_SAMPLES, &points, err);
    points_sort_by_time(&points);
    struct observation *observations = xcalloc(points.count, sizeof *observations);
    size_t count = 0;
    for (const struct point *point = points.items; point < points.items + points.count; point++) {
        struct sample_place place;
        expectations_place(expectations, point, &place);
        count += point->subject >= 0 && observe(expectations, point, &place, &observations[count]);
    }
    if (count > 0)
        yardstick_learn(expectations->yardstick, observations, count);
    for (size_t i = 0; i < expectations->yardstick->series_count; i++)
        if (expectations->yardstick->series[i]->count < LEAST_SAMPLES)
            expectations->yardstick->series[i]->level = NAN;
    free(observations);
    points_free(&points);
    return status;
}

int expectations_choose(struct expectations *expectations, const struct measure *measure,
                        int64_t time_us, struct pl_error *err)
{
    struct survey *survey = expectations->survey;
    struct page offsets = { .key = offsets_key(measure->id, survey->arena) };
    struct levels levels;
    if (store_levels(survey->store, measure->id, survey->arena, &levels, err) < 0 ||
        store_page(survey->store, survey->arena, &offsets, err) < 0)
        return -1;

    expectations_close(expectations);
    struct yardstick *yardstick = yardstick_create(measure, NULL, &survey->cluster);
    expectations->measure = measure;
    expectations->yardstick = yardstick;
    yardstick_take_offsets(yardstick, &offsets);
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++) {
        size_t index =
            yardstick_series_named(yardstick, level->group, level->peer_group, level->path);
        yardstick->series[index]->level = level->slowness;
    }
    return levels.count || measure->better == BETTER_NEITHER ? 0
                                                             : learn(expectations, time_us, err);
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
