#include "cycle/archive.h"

#include "base/map.h"
#include "base/memory.h"
#include "store/facts.h"
#include "store/judge_state.h"
#include "store/nodes.h"
#include "store/runs.h"
#include "store/samples.h"

static void read_page(void *context, struct arena *arena, struct page *page)
{
    struct stored_archive *stored = context;
    if (!stored->failed)
        stored->failed = store_page(stored->store, arena, page, &stored->failure) < 0;
}

static int keep_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    struct sample_list *samples = context;
    *array_push(samples->items, samples->count) = *sample;
    return 0;
}

static void read_samples(void *context, int64_t measure, int64_t node, int64_t since_us,
                         int64_t until_us, struct sample_list *samples)
{
    struct stored_archive *stored = context;
    struct store *store = stored->store;
    struct pl_error *err = &stored->failure;
    size_t first = samples->count;
    if (!stored->failed)
        stored->failed = (node ? store_node_samples(store, measure, node, since_us, until_us,
                                                    keep_sample, samples, err)
                               : store_samples(store, measure, since_us, until_us, keep_sample,
                                               samples, err)) < 0;
    struct map *jobs = map_create(sizeof(int64_t));
    for (size_t i = first; i < samples->count && !stored->failed; i++) {
        struct sample *sample = &samples->items[i];
        if (sample->imported)
            continue;
        int64_t *job = map_find(jobs, &sample->run, sizeof sample->run);
        if (!job) {
            job = map_slot(jobs, &sample->run, sizeof sample->run);
            stored->failed = store_job_of_run(store, sample->run, job, err) < 0;
        }
        sample->job = *job;
    }
    map_destroy(jobs);
}

static int64_t read_next_time(void *context, int64_t measure, int64_t after_us)
{
    struct stored_archive *stored = context;
    int64_t time_us = 0;
    if (!stored->failed)
        stored->failed = store_next_sample_time(stored->store, measure, after_us, &time_us,
                                                &stored->failure) < 0;
    return time_us;
}

struct fact_list {
    struct arena *arena;
    struct facts *facts;
    struct counters *counters;
};

static int keep_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    const struct fact_list *list = context;
    *arena_push(list->arena, list->facts->items, list->facts->count) = fact_copy(fact, list->arena);
    return 0;
}

static int keep_hardware_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    return is_hardware_fact(fact->name) ? keep_fact(context, fact, err) : 0;
}

static int keep_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)err;
    const struct fact_list *list = context;
    struct counter *copy = arena_push(list->arena, list->counters->items, list->counters->count);
    *copy = *counter;
    copy->node = arena_strdup(list->arena, counter->node);
    copy->name = arena_strdup(list->arena, counter->name);
    return 0;
}

static void read_changes(void *context, int64_t since_us, int64_t until_us, struct arena *arena,
                         struct facts *changes)
{
    struct stored_archive *stored = context;
    struct fact_list list = { arena, changes, NULL };
    if (!stored->failed)
        stored->failed = store_fact_changes_between(stored->store, since_us, until_us, keep_fact,
                                                    &list, &stored->failure) < 0;
}

static void read_facts(void *context, const char *node, int64_t time_us, struct arena *arena,
                       struct facts *facts)
{
    struct stored_archive *stored = context;
    struct fact_list list = { arena, facts, NULL };
    if (!stored->failed)
        stored->failed =
            store_facts_at(stored->store, node, time_us, keep_fact, &list, &stored->failure) < 0;
}

static void read_hardware(void *context, int64_t counted_since_us, struct arena *arena,
                          struct facts *facts, struct counters *counters)
{
    struct stored_archive *stored = context;
    struct fact_list list = { arena, facts, counters };
    if (!stored->failed)
        stored->failed =
            store_port_facts(stored->store, keep_hardware_fact, &list, &stored->failure) < 0 ||
            store_counters_between(stored->store, counted_since_us, 0, keep_counter, &list,
                                   &stored->failure) < 0;
}

/* An imported or pruned run has no record. */
static void read_run(void *context, int64_t id, struct arena *arena, struct run *run)
{
    struct stored_archive *stored = context;
    if (!stored->failed &&
        store_run(stored->store, id, WITHOUT_OUTPUT, arena, run, &stored->failure) < 0)
        stored->failed = stored->failure.kind != PL_NOT_FOUND;
}

static void read_set(void *context, int64_t subject, struct arena *arena, struct strings *names)
{
    struct stored_archive *stored = context;
    if (!stored->failed)
        stored->failed =
            store_subject_names(stored->store, subject, arena, names, &stored->failure) < 0;
}

struct archive archive_of(struct stored_archive *stored)
{
    return (struct archive){ stored,     read_page,     read_samples, read_next_time, read_changes,
                             read_facts, read_hardware, read_run,     read_set };
}
