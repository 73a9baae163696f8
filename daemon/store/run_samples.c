/* A live run's readings, from names to ids. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "store/fabric.h"
#include "store/measures.h"
#include "store/nodes.h"
#include "store/sample_rows.h"
#include "store/samples.h"
#include <inttypes.h>

static int intern_place(struct store *store, const struct reading *reading, struct arena *arena,
                        struct sample *sample, struct pl_error *err)
{
    if (!is_empty(reading->peer) && store_node_intern(store, reading->peer, &sample->peer, err) < 0)
        return -1;
    if (!is_empty(reading->node))
        return store_node_intern(store, reading->node, &sample->subject, err);
    struct strings names = { 0 };
    if (!is_empty(reading->nodes) && hostlist_expand(reading->nodes, arena, &names, err) < 0)
        return -1;
    return store_subject_intern(store, &names, &sample->subject, err);
}

static int intern_reading(struct store *store, const struct reading *reading, struct arena *arena,
                          struct sample *sample, struct pl_error *err)
{
    sample->time_us = reading->time_us;
    sample->outcome = reading->outcome;
    sample->values = reading->values;
    if (store_measure_intern(store, &reading->measure, true, &sample->measure, err) < 0 ||
        store_measure_extend(store, sample->measure, sample->time_us, sample->time_us, err) < 0)
        return -1;
    return intern_place(store, reading, arena, sample, err);
}

/* Reads the fabric only for a pair of two nodes, since most runs have none. */
static int find_paths(struct store *store, const struct config *config,
                      const struct reading *readings, struct sample_row *rows, size_t count,
                      struct arena *arena, struct pl_error *err)
{
    struct cluster cluster;
    const struct fabric *fabric = NULL;
    for (size_t i = 0; i < count; i++) {
        struct sample *sample = &rows[i].sample;
        if (!sample->peer || sample->peer == sample->subject) {
            sample->path = sample->peer ? PATH_SAME_NODE : PATH_UNKNOWN;
            continue;
        }
        if (!fabric &&
            (store_cluster(store, config, arena, &cluster, err) < 0 ||
             store_fabric(store, config, &cluster, sample->time_us, arena, &fabric, err) < 0))
            return -1;
        sample->path =
            fabric_path_class(fabric, fabric_node(fabric, sample->subject),
                              fabric_node(fabric, sample->peer), readings[i].measure.rail);
    }
    return 0;
}

int store_run_samples(struct store *store, const struct config *config, int64_t run,
                      const struct reading *readings, size_t count, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct sample_row *rows = arena_new(arena, struct sample_row, count);
    const char *run_name = arena_printf(arena, "%" PRId64, run);
    int64_t added = 0;
    int result = -1;

    for (size_t i = 0; i < count; i++) {
        rows[i] = (struct sample_row){ .sample.run = run, .run_name = run_name };
        if (intern_reading(store, &readings[i], arena, &rows[i].sample, err) < 0)
            goto out;
    }
    if (find_paths(store, config, readings, rows, count, arena, err) < 0)
        goto out;
    sample_rows_sort(rows, count);
    result = store_rows_add(store, rows, count, 0, &added, err);
out:
    arena_destroy(arena);
    return result;
}
