#include "cycle/request_samples.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "store/runs.h"
#include "store/samples.h"

struct sample_finder {
    struct arena *arena;
    struct map *origins; /* from a run's id to a struct job_sample that lacks its sample */
    struct map *checks;
    int64_t first_us, last_us;
    struct measure_samples taken;
};

static int take_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    struct sample_finder *finder = context;
    const struct job_sample *origin = map_find(finder->origins, &sample->run, sizeof sample->run);
    if (origin)
        *arena_push(finder->arena, finder->taken.items, finder->taken.count) =
            (struct job_sample){ *sample, origin->job, origin->run };
    return 0;
}

static int find_runs(const struct round *round, struct sample_finder *finder,
                     struct request_samples *samples, struct pl_error *err)
{
    samples->runs = arena_new(finder->arena, struct runs, round->jobs.count);
    for (size_t j = 0; j < round->jobs.count; j++) {
        const struct job *job = &round->jobs.items[j];
        struct runs *runs = &samples->runs[j];
        if (store_runs_of_job(round->turn->store, job->id, WITHOUT_OUTPUT, finder->arena, runs,
                              err) < 0)
            return -1;
        for (size_t r = 0; r < runs->count; r++) {
            const struct run *run = &runs->items[r];
            *(struct job_sample *)map_slot(finder->origins, &run->id, sizeof run->id) =
                (struct job_sample){ .job = job, .run = run };
            map_slot_name(finder->checks, run->check);
            finder->first_us = MIN(finder->first_us, run->started_us);
            finder->last_us = MAX(finder->last_us, run->started_us + run->duration_us);
        }
    }
    return 0;
}

static int find_samples(struct store *store, struct sample_finder *finder,
                        struct request_samples *samples, struct pl_error *err)
{
    struct measures measures;
    if (store_measures(store, finder->arena, &measures, err) < 0)
        return -1;
    for (size_t m = 0; m < measures.count; m++) {
        const struct measure *measure = &measures.items[m];
        if (!map_find_name(finder->checks, measure->check))
            continue;
        finder->taken = (struct measure_samples){ .measure = measure };
        if (store_samples(store, measure->id, finder->first_us - HOUR_US, finder->last_us + HOUR_US,
                          take_sample, finder, err) < 0)
            return -1;
        if (finder->taken.count)
            *arena_push(finder->arena, samples->measures, samples->measure_count) = finder->taken;
    }
    return 0;
}

int request_samples_read(const struct round *round, struct request_samples *samples,
                         struct pl_error *err)
{
    struct sample_finder finder = {
        .arena = round->turn->arena,
        .origins = map_create(sizeof(struct job_sample)),
        .checks = map_create(1),
        .first_us = INT64_MAX,
    };
    *samples = (struct request_samples){ 0 };
    int result = find_runs(round, &finder, samples, err);
    if (result == 0)
        result = find_samples(round->turn->store, &finder, samples, err);
    map_destroy(finder.origins);
    map_destroy(finder.checks);
    return result;
}
