#include "store/rollup_day.h"
#include "base/memory.h"
#include "stats/robust.h"
#include "store/sample_sql.h"
#include <math.h>
#include <stdlib.h>

static const char sql_day[] = "SELECT " SAMPLE_TIME ", subject, peer, path, outcome, median"
                              " FROM samples"
                              " WHERE measure = :measure AND day = :day";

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
    struct query *query = store_query(store, sql_members);
    query_bind_int(query, ":set", -subject);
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

static void batch_add(struct batch *batch, int64_t time_us, bool ok, double value)
{
    batch->sample_count++;
    batch->first_us = MIN(batch->first_us, time_us);
    batch->last_us = MAX(batch->last_us, time_us);
    if (!ok)
        batch->failures++;
    else if (!isnan(value))
        *array_push(batch->values, batch->value_count) = value;
}

static int read_day(struct store *store, const struct cluster *cluster, int64_t measure,
                    int64_t day, struct batches *batches, struct pl_error *err)
{
    int64_t subject = 0;
    const char *group = DEFAULT_NAME;
    int result = 0;
    struct query *query = query_on_day(store, sql_day, measure, day);
    while (result == 0 && query_row(query)) {
        int64_t next_subject = query_int(query, 1), peer = query_int(query, 2);
        if (next_subject != subject)
            result = find_group(store, cluster, subject = next_subject, &group, err);
        struct cohort cohort = { peer ? group_join(group, group_of_node(cluster, peer)) : group,
                                 (enum path)query_int(query, 3) };
        int64_t time_us = query_int(query, 0);
        bool ok = query_int(query, 4) == OUTCOME_OK;
        double value = query_real(query, 5);
        batch_add(batch_of(batches, (struct cohort){ FLEET, PATH_UNKNOWN }), time_us, ok, value);
        batch_add(batch_of(batches, cohort), time_us, ok, value);
    }
    return query_end(query, err) < 0 ? -1 : result;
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
    int result = read_day(store, cluster, measure, day, &batches, err);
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
