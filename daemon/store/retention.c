#include "store/retention.h"
#include "store/sample_sql.h"
#include "store/samples.h"

/* An incident's evidence runs from the day before its last good sample to its confirmation. */
static const char sql_must_keep[] =
    "SELECT 1 FROM stale_rollups WHERE measure = :measure AND day = :day"
    " UNION ALL"
    " SELECT 1 FROM incidents"
    " WHERE measure = :measure AND confirmed IS NOT NULL"
    "   AND :day BETWEEN coalesce(last_good, began) / 86400000000 - 1 AND confirmed / 86400000000";

static const char sql_seal[] = "UPDATE rollups"
                               " SET sealed = 1"
                               " WHERE measure = :measure AND group_name = '' AND day = :day";

static const char sql_prune_counters[] =
    "DELETE FROM counters"
    " WHERE time_us IN (SELECT time_us FROM counters WHERE time_us < :before LIMIT 1000)";

static const char sql_old_counter[] = "SELECT 1 FROM counters WHERE time_us < :before LIMIT 1";

static int must_keep(struct store *store, int64_t measure, int64_t day, struct pl_error *err)
{
    return query_has_row(query_on_day(store, sql_must_keep, measure, day), err);
}

/* Asks again under the lock, since a sample may just have made the roll-up stale. */
static int prune_day(struct store *store, int64_t measure, int64_t day, struct pl_error *err)
{
    int keep = must_keep(store, measure, day, err);
    if (keep)
        return keep < 0 ? -1 : 0;
    if (query_run(query_on_day(store, sql_seal, measure, day), err) < 0)
        return -1;
    return store_day_remove(store, measure, day, err);
}

static int prune_measure(struct store *store, int64_t measure, int64_t end_day,
                         int64_t deadline_mono_us, struct pl_error *err)
{
    for (int64_t day = 0; clock_mono_us() < deadline_mono_us;) {
        if (store_seek_day(store, measure, &day, err) < 0)
            return -1;
        if (day >= end_day)
            break;
        int keep = must_keep(store, measure, day, err);
        if (keep < 0)
            return -1;
        if (keep)
            day++;
        else if (store_begin(store, err) < 0 ||
                 store_end(store, prune_day(store, measure, day, err), err) < 0)
            return -1;
    }
    return 0;
}

static int prune_counters(struct store *store, int64_t before_us, struct pl_error *err)
{
    int any = query_has_row(query_with(store, sql_old_counter, ":before", before_us), err);
    if (any <= 0)
        return any;
    if (store_begin(store, err) < 0)
        return -1;
    return store_end(
        store, query_run(query_with(store, sql_prune_counters, ":before", before_us), err), err);
}

int store_prune_samples(struct store *store, int64_t before_us, int64_t deadline_mono_us,
                        struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct measure_span *spans;
    size_t count;
    int result = store_measure_spans(store, arena, &spans, &count, err);
    for (size_t i = 0; result == 0 && i < count; i++)
        if (spans[i].first_us < before_us)
            result =
                prune_measure(store, spans[i].measure, day_of(before_us), deadline_mono_us, err);
    arena_destroy(arena);
    return result < 0 ? -1 : prune_counters(store, before_us, err);
}
