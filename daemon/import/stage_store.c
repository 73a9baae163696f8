/* Storing a staged import. Every step may be run again, and the last one shows the samples to the
 * judge, so an import that is killed is completed by running it again. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "import/dumps.h"
#include "import/staged.h"
#include "store/fabric.h"
#include "store/facts.h"
#include "store/measures.h"
#include "store/nodes.h"
#include "store/rollups.h"
#include "store/sample_rows.h"
#include <stdlib.h>
#include <string.h>

/* Each keeps the write lock for some tens of milliseconds. */
enum { SAMPLES_PER_TRANSACTION = 20000, DAYS_PER_TRANSACTION = 500 };
#define TRANSACTION_US (20 * MILLISECOND_US)

struct load {
    struct stage *stage;
    struct store *store;
    struct import_record *record;
    struct cluster cluster;
    struct fabric_history fabrics;
    int64_t samples_done;

    struct sample_row last_unnamed; /* the latest row without a run */
    uint16_t its_sheet;
    int64_t most_repeats; /* that it has in any sheet */
};

/* Does the `index`th of some small writes. Returns 1, 0 if there are no more, or -1. */
typedef int write_step(struct load *load, size_t index, struct pl_error *err);

static struct sample_row row_of(const struct staged_sample *staged)
{
    struct sample sample = {
        .time_us = staged->time_us,
        .measure = staged->measure,
        .subject = staged->subject,
        .peer = staged->peer,
        .path = staged->path,
        .outcome = staged->outcome,
        .values = staged->values,
    };
    return (struct sample_row){ .sample = sample, .run_name = staged->run_name };
}

/* As sample_row_compare, which it seldom needs, and then by sheet. */
int staged_sample_compare(const void *a, const void *b)
{
    const struct staged_sample *x = a, *y = b;
    if (x->measure != y->measure)
        return COMPARE(x->measure, y->measure);
    if (x->subject != y->subject && day_of(x->time_us) == day_of(y->time_us))
        return COMPARE(x->subject, y->subject);
    if (x->time_us != y->time_us)
        return COMPARE(x->time_us, y->time_us);
    struct sample_row first = row_of(x), second = row_of(y);
    int order = sample_row_compare(&first, &second);
    return order ? order : COMPARE(x->sheet, y->sheet);
}

int staged_fact_compare(const void *a, const void *b)
{
    const struct staged_fact *x = a, *y = b;
    return x->time_us != y->time_us ? COMPARE(x->time_us, y->time_us)
                                    : COMPARE(x->position, y->position);
}

static int write_in_steps(struct load *load, write_step *step, struct pl_error *err)
{
    int more = 1;
    for (size_t index = 0; more > 0;) {
        if (store_begin(load->store, err) < 0)
            return -1;
        int64_t deadline_mono_us = clock_mono_us() + TRANSACTION_US;
        do
            more = step(load, index++, err);
        while (more > 0 && clock_mono_us() < deadline_mono_us);
        more = store_end(load->store, more, err);
    }
    return more;
}

static int intern_measure(struct load *load, size_t index, struct pl_error *err)
{
    if (index == map_count(load->stage->measures))
        return 0;
    struct staged_measure *staged = map_value_at(load->stage->measures, index);
    int redirected = store_measure_intern(load->store, &staged->measure,
                                          staged->is_direction_stated, &staged->measure.id, err);
    if (redirected < 0)
        return -1;
    load->stage->summary.redirected_measures += redirected;
    struct measure_span span = { staged->measure.id, staged->first_us, staged->last_us };
    return store_import_span(load->store, load->record->id, &span, err) < 0 ? -1 : 1;
}

static int intern_place(struct load *load, size_t index, struct pl_error *err)
{
    const struct map *places = load->stage->places;
    if (index == map_count(places))
        return 0;
    struct staged_place *place = map_value_at(places, index);
    struct arena *arena = arena_create();
    struct strings names;
    int result = hostlist_expand(map_key_at(places, index), arena, &names, err);
    if (result == 0)
        result = store_subject_intern(load->store, &names, &place->subject, err);
    arena_destroy(arena);
    return result < 0 ? -1 : 1;
}

static int keep_undated(struct load *load, size_t index, struct pl_error *err)
{
    const struct map *undated = load->stage->undated;
    if (index == map_count(undated))
        return 0;
    const int64_t *time_us = map_value_at(undated, index);
    int result =
        store_undated_add(load->store, load->record->id, map_key_at(undated, index), *time_us, err);
    return result < 0 ? -1 : 1;
}

static int write_fact(struct load *load, size_t index, struct pl_error *err)
{
    (void)index;
    const void *record;
    int more = sorter_next(load->stage->facts, &record, err);
    if (more <= 0)
        return more;

    const struct staged_fact *staged = record;
    struct fact fact = { .time_us = staged->time_us };
    const char **parts[] = { &fact.node,    &fact.stack, &fact.check,
                             &fact.variant, &fact.name,  &fact.value };
    const char *part = staged->strings;
    for (size_t i = 0; i < COUNT_OF(parts); i++, part += strlen(part) + 1)
        *parts[i] = part;

    int added = store_fact_import(load->store, &fact, load->record->id, err);
    if (added <= 0)
        return added < 0 ? -1 : 1;
    load->record->facts++;
    return store_import_update(load->store, load->record->id, IMPORT_UNFINISHED, 0, 1, err) < 0 ? -1
                                                                                                : 1;
}

static int32_t subject_of(const struct stage *stage, int32_t number)
{
    const struct staged_place *place =
        number ? map_value_at(stage->places, (size_t)number - 1) : NULL;
    return place ? (int32_t)place->subject : 0;
}

/* The measure, the day and the subject, as far as they fit. */
static uint64_t rank_of(const struct staged_sample *sample)
{
    const int32_t half = 1 << 23;
    if (sample->measure >= half)
        return UINT64_MAX;
    int32_t subject = MIN(MAX(sample->subject, -half), half - 1) + half;
    return (uint64_t)sample->measure << 41 | (uint64_t)day_of(sample->time_us) << 24 |
           (uint64_t)subject;
}

static uint64_t give_ids(void *record, void *context)
{
    const struct load *load = context;
    struct staged_sample *sample = record;
    const struct staged_measure *staged =
        map_value_at(load->stage->measures, (size_t)sample->measure);
    sample->measure = (int32_t)staged->measure.id;
    sample->subject = subject_of(load->stage, sample->subject);
    sample->peer = subject_of(load->stage, sample->peer);
    const struct fabric *fabric = fabric_at(&load->fabrics, sample->time_us);
    enum path path = fabric_path_class(fabric, fabric_node(fabric, sample->subject),
                                       fabric_node(fabric, sample->peer), staged->measure.rail);
    /* A file's `across` does not say at which level. */
    if (sample->path == PATH_UNKNOWN || (sample->path == PATH_ACROSS && path > PATH_ACROSS))
        sample->path = path;
    return rank_of(sample);
}

/* Equal rows that name no run are separate launches within one file, but repeats across files.
 * Numbers the row among its equals, and returns false if an earlier file had that many. */
static bool count_repeats(struct load *load, struct sample_row *row, uint16_t sheet)
{
    struct sample_row *last = &load->last_unnamed;
    bool is_equal = last->run_name && sample_row_compare(last, row) == 0;
    row->repeat = is_equal && sheet == load->its_sheet ? last->repeat + 1 : 0;
    *last = *row;
    load->its_sheet = sheet;
    if (is_equal && row->repeat <= load->most_repeats)
        return false;
    load->most_repeats = row->repeat;
    load->stage->summary.equal_samples += is_equal;
    return true;
}

/* Fills `rows` with one transaction's worth. Returns 1 if there may be more, else 0, or -1. */
static int next_rows(struct load *load, struct arena *arena, struct sample_row *rows, size_t *count,
                     struct pl_error *err)
{
    size_t days = 0;
    for (*count = 0; *count < SAMPLES_PER_TRANSACTION && days < DAYS_PER_TRANSACTION;) {
        const void *record;
        int more = sorter_next(load->stage->samples, &record, err);
        if (more <= 0)
            return more;
        struct sample_row *row = &rows[*count];
        *row = row_of(record);
        row->run_name = *row->run_name ? arena_strdup(arena, row->run_name) : "";
        load->samples_done++;
        if (!*row->run_name &&
            !count_repeats(load, row, ((const struct staged_sample *)record)->sheet))
            continue;
        days += *count && (row[-1].sample.measure != row->sample.measure ||
                           day_of(row[-1].sample.time_us) != day_of(row->sample.time_us));
        ++*count;
    }
    return 1;
}

static int write_rows(struct load *load, const struct sample_row *rows, size_t count,
                      int64_t *added, struct pl_error *err)
{
    if (store_begin(load->store, err) < 0)
        return -1;
    int result = store_rows_add(load->store, rows, count, load->record->id, added, err);
    if (result == 0)
        result =
            store_import_update(load->store, load->record->id, IMPORT_UNFINISHED, *added, 0, err);
    return store_end(load->store, result, err);
}

static int load_samples(struct load *load, bool dry_run, stage_progress *progress, void *context,
                        struct pl_error *err)
{
    struct stage *stage = load->stage;
    if (store_cluster(load->store, stage->config, stage->arena, &load->cluster, err) < 0 ||
        store_fabric_history(load->store, stage->config, &load->cluster, stage->summary.first_us,
                             stage->summary.last_us, stage->arena, &load->fabrics, err) < 0 ||
        sorter_sort(stage->samples, give_ids, load, err) < 0)
        return -1;

    struct sample_row *rows = xcalloc(SAMPLES_PER_TRANSACTION, sizeof *rows);
    int more = 1;
    for (; more > 0; progress(context, load->samples_done)) {
        struct arena *arena = arena_create();
        size_t count;
        int64_t added = 0;
        more = next_rows(load, arena, rows, &count, err);
        if (more >= 0 && (dry_run ? store_rows_count_new(load->store, rows, count, &added, err)
                                  : write_rows(load, rows, count, &added, err)) < 0)
            more = -1;
        load->record->samples += added;
        arena_destroy(arena);
    }
    free(rows);
    return more;
}

/* All at once, so that the judge finds every measure or none. */
static int publish(struct load *load, struct pl_error *err)
{
    for (size_t i = 0; i < map_count(load->stage->measures); i++) {
        const struct staged_measure *staged = map_value_at(load->stage->measures, i);
        if (store_measure_extend(load->store, staged->measure.id, staged->first_us, staged->last_us,
                                 err) < 0)
            return -1;
    }
    if (store_topology_add(load->store, &load->stage->config->cluster.topology, err) < 0)
        return -1;
    return store_import_finish(load->store, &load->record->id, err);
}

/* A dry run borrows ids from a transaction that it rolls back. What is new has no samples yet. */
static int borrow_ids(struct load *load, struct pl_error *err)
{
    if (store_begin(load->store, err) < 0)
        return -1;
    int more = 1;
    for (size_t i = 0; more > 0; i++)
        more = intern_measure(load, i, err);
    for (size_t i = 0; more >= 0 && (i == 0 || more > 0); i++)
        more = intern_place(load, i, err);
    store_end(load->store, -1, err);
    return more;
}

int stage_store(struct stage *stage, struct import_record *record, struct dump_accounts dumps,
                bool dry_run, stage_progress *progress, void *context, struct pl_error *err)
{
    struct store *store = stage->store;
    struct load load = { .stage = stage, .store = store, .record = record };
    if (dry_run)
        return borrow_ids(&load, err) < 0 ? -1 : load_samples(&load, true, progress, context, err);

    /* Facts and dumps go before samples, since they say which switch and group each node is in. */
    if (store_begin(store, err) < 0 ||
        store_end(store, store_import_begin(store, record, err), err) < 0 ||
        write_in_steps(&load, keep_undated, err) < 0 ||
        write_in_steps(&load, intern_measure, err) < 0 ||
        write_in_steps(&load, intern_place, err) < 0 ||
        sorter_sort(stage->facts, NULL, NULL, err) < 0 ||
        write_in_steps(&load, write_fact, err) < 0 ||
        dumps_store(store, stage->config, dumps, record->id, record->facts > 0, err) < 0 ||
        load_samples(&load, false, progress, context, err) < 0 ||
        store_rollups_refresh(store, stage->config, 0, err) < 0 || store_begin(store, err) < 0)
        return -1;
    stage->summary.has_late_facts =
        record->facts && !stage->summary.samples && map_count(stage->metrics);
    int64_t id = record->id;
    if (store_end(store, publish(&load, err), err) < 0)
        return -1;
    return record->id ? 0 : store_fact_echoes_forget(store, id, err);
}
