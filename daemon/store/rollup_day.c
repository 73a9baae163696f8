#include "store/rollup_day.h"
#include "base/memory.h"
#include "stats/robust.h"
#include "store/sample_sql.h"
#include <math.h>
#include <stdlib.h>

static const char sql_members[] = "SELECT node FROM node_set_members WHERE node_set = :set";

/* One cohort's samples of the day. */
struct batch {
    struct cohort cohort;
    double *values;
    size_t value_count, sample_count;
    int64_t failures, first_us, last_us;
};

struct batches {
    struct batch *items; /* the fleet's comes first */
    size_t count;
};

static const char *group_of_node(const struct cluster *cluster, int64_t id)
{
    const struct node *node = cluster_node(cluster, id);
    return node ? node->group : DEFAULT_NAME;
}

static int find_group(struct store *store, const struct cluster *cluster, int64_t subject,
                      const char **group, struct pl_error *err)
{
    *group = group_of_node(cluster, subject);
    if (subject >= 0 || cluster->count == 0)
        return 0;
    struct query *query = query_with(store, sql_members, ":set", -subject);
    for (const char *joined = NULL; !same(joined, MIXED_GROUP) && query_row(query);)
        *group = joined = group_join(joined, group_of_node(cluster, query_int(query, 0)));
    return query_end(query, err);
}

static struct batch *batch_of(struct batches *batches, struct cohort cohort)
{
    for (size_t i = 0; i < batches->count; i++)
        if (cohorts_match(&batches->items[i].cohort, &cohort))
            return &batches->items[i];
    struct batch *batch = array_push(batches->items, batches->count);
    *batch = (struct batch){ .cohort = cohort, .first_us = INT64_MAX };
    return batch;
}

static void batch_add(struct batch *batch, const struct sample *sample)
{
    batch->sample_count++;
    batch->first_us = MIN(batch->first_us, sample->time_us);
    batch->last_us = MAX(batch->last_us, sample->time_us);
    if (sample->outcome != OUTCOME_OK)
        batch->failures++;
    else if (!isnan(sample->values.median))
        *array_push(batch->values, batch->value_count) = sample->values.median;
}

struct batcher {
    struct store *store;
    const struct cluster *cluster;
    struct batches *batches;
    int64_t subject; /* the latest, and its group */
    const char *group;
};

static int add_sample(void *context, const struct sample *sample, struct pl_error *err)
{
    struct batcher *batcher = context;
    if (sample->subject != batcher->subject &&
        find_group(batcher->store, batcher->cluster, sample->subject, &batcher->group, err) < 0)
        return -1;
    batcher->subject = sample->subject;
    struct cohort cohort = { batcher->group, sample->path };
    if (sample->peer)
        cohort.group = group_join(cohort.group, group_of_node(batcher->cluster, sample->peer));
    batch_add(batch_of(batcher->batches, (struct cohort){ FLEET, PATH_UNKNOWN }), sample);
    batch_add(batch_of(batcher->batches, cohort), sample);
    return 0;
}

static struct rollup summarize(struct batch *batch, int64_t day)
{
    double *values = batch->values;
    size_t count = batch->value_count;
    struct rollup rollup = {
        .day_us = day * DAY_US,
        .count = (int64_t)count,
        .failures = batch->failures,
        .first_us = batch->first_us,
        .last_us = batch->last_us,
        .min = NAN,
        .max = NAN,
    };
    for (size_t i = 0; i < count; i++) {
        rollup.min = fmin(rollup.min, values[i]);
        rollup.max = fmax(rollup.max, values[i]);
    }
    rollup.median = robust_median(values, count);
    rollup.p10 = robust_quantile(values, count, 0.1);
    rollup.p90 = robust_quantile(values, count, 0.9);
    rollup.spread = robust_spread(values, count, rollup.median);
    return rollup;
}

int roll_up_day(struct store *store, const struct cluster *cluster, int64_t measure, int64_t day,
                struct arena *arena, struct day_rollups *rollups, struct pl_error *err)
{
    struct batches batches = { 0 };
    struct batcher batcher = { store, cluster, &batches, 0, DEFAULT_NAME };
    int result = store_samples(store, measure, day * DAY_US, (day + 1) * DAY_US - 1, add_sample,
                               &batcher, err);
    *rollups = (struct day_rollups){ 0 };
    for (size_t i = 0; i < batches.count; i++) {
        struct batch *batch = &batches.items[i];
        if (result == 0) {
            bool is_whole_fleet = i > 0 && batch->sample_count == batches.items[0].sample_count;
            struct rollup rollup =
                is_whole_fleet ? rollups->items[0].rollup : summarize(batch, day);
            *arena_push(arena, rollups->items, rollups->count) =
                (struct cohort_rollup){ batch->cohort, rollup };
        }
        free(batch->values);
    }
    free(batches.items);
    return result;
}
