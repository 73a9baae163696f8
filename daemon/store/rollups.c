#include "store/rollups.h"
#include "base/memory.h"
#include "store/nodes.h"
#include "store/rollup_day.h"
#include "store/sample_sql.h"
#include <string.h>

enum { DAYS_PER_TRANSACTION = 64 };

static const char sql_outdate[] = "INSERT OR REPLACE INTO stale_rollups (measure, day, edition)"
                                  " VALUES (:measure, :day, random() | 1)";

static const char sql_outdate_groups[] =
    "INSERT OR IGNORE INTO stale_rollups (measure, day, edition)"
    " SELECT measure, day, 0"
    " FROM rollups"
    " WHERE group_name = '' AND NOT sealed";

static const char sql_stale_after[] = "SELECT measure, day, edition"
                                      " FROM stale_rollups"
                                      " WHERE (measure, day) > (:measure, :day)"
                                      " ORDER BY measure, day"
                                      " LIMIT 1";

static const char sql_take_stale[] =
    "DELETE FROM stale_rollups"
    " WHERE measure = :measure AND day = :day AND edition = :edition";

static const char sql_is_sealed[] =
    "SELECT 1 FROM rollups WHERE measure = :measure AND group_name = '' AND day = :day AND sealed";

/* Steps from one group's name to the next, since the key has the name before the day. */
#define WITH_GROUP_NAMES                                          \
    "WITH RECURSIVE names (name) AS ("                            \
    "    SELECT ''"                                               \
    "    UNION ALL"                                               \
    "    SELECT (SELECT min(group_name) FROM rollups"             \
    "            WHERE measure = :measure AND group_name > name)" \
    "    FROM names WHERE name IS NOT NULL)"

static const char sql_clear_day[] =
    WITH_GROUP_NAMES " DELETE FROM rollups"
                     " WHERE measure = :measure AND group_name IN names AND day = :day";

static const char sql_insert[] =
    "INSERT INTO rollups (measure, group_name, day, path, count, failures, first_us, last_us,"
    "                     median, spread, min, p10, p90, max)"
    " VALUES (:measure, :group, :day, :path, :count, :failures, :first, :last,"
    "         :median, :spread, :min, :p10, :p90, :max)";

#define SELECT_STORED                                                                      \
    " SELECT day, count, failures, first_us, last_us, median, spread, min, p10, p90, max," \
    "        group_name, path"                                                             \
    " FROM rollups"                                                                        \
    " WHERE measure = :measure AND day BETWEEN :first_day AND :last_day"

static const char sql_of_fleet[] = SELECT_STORED " AND group_name = '' ORDER BY day";

static const char sql_of_cohorts[] =
    WITH_GROUP_NAMES SELECT_STORED "   AND group_name IN (SELECT name FROM names WHERE name <> '')"
                                   " ORDER BY group_name, day";

/* The days to make afresh. Once nodes have moved, that is every day of a cohort. */
static const char sql_days_behind[] =
    "SELECT day FROM stale_rollups"
    " WHERE measure = :measure AND day BETWEEN :first_day AND :last_day"
    "   AND (edition <> 0 OR :of_cohorts)"
    " UNION"
    " SELECT day FROM rollups"
    " WHERE :regrouped AND measure = :measure AND group_name = ''"
    "   AND day BETWEEN :first_day AND :last_day"
    " EXCEPT"
    " SELECT day FROM rollups"
    " WHERE measure = :measure AND group_name = '' AND day BETWEEN :first_day AND :last_day"
    "   AND sealed"
    " ORDER BY day";

static const char sql_rolled_groups[] = "SELECT node, group_name FROM rollup_groups";

static const char sql_set_rolled_group[] = "INSERT OR REPLACE INTO rollup_groups (node, group_name)"
                                           " VALUES (:node, :group)";

/* A day that is behind, and what it should be. */
struct stale_day {
    int64_t measure, day, edition;
    struct day_rollups fresh;
};

int store_rollups_outdate(struct store *store, int64_t measure, int64_t day, struct pl_error *err)
{
    return query_run(query_on_day(store, sql_outdate, measure, day), err);
}

/* Sets `known[i]` for each node that the roll-ups count in the group that it is in now. Returns 1
 * if they count any node in another, else 0, or -1. */
static int find_moves(struct store *store, const struct cluster *cluster, bool *known,
                      struct pl_error *err)
{
    int moved = 0;
    struct query *query = store_query(store, sql_rolled_groups);
    while (query_row(query)) {
        const struct node *node = cluster_node(cluster, query_int(query, 0));
        if (node && same(node->group, query_text(query, 1)))
            known[node - cluster->nodes] = true;
        else if (node)
            moved = 1;
    }
    return query_end(query, err) < 0 ? -1 : moved;
}

/* ------------------------------------------------------------------------------------- reading */

struct rollup_reader {
    struct store *store;
    const struct cluster *cluster; /* empty if only the fleet's are wanted */
    bool of_cohorts, regrouped;
    int64_t measure, first_day; /* of those still to be read */
    struct arena *arena;
    struct cohort_rollups *cohorts;
    size_t count;
};

static struct query *query_days(const struct rollup_reader *reader, const char *sql,
                                int64_t last_day)
{
    struct query *query = store_query(reader->store, sql);
    query_bind_int(query, ":measure", reader->measure);
    query_bind_int(query, ":first_day", reader->first_day);
    query_bind_int(query, ":last_day", last_day);
    return query;
}

static void keep(struct rollup_reader *reader, struct cohort cohort, struct rollup rollup)
{
    size_t i = 0;
    while (i < reader->count && !cohorts_match(&reader->cohorts[i].cohort, &cohort))
        i++;
    if (i == reader->count)
        arena_push(reader->arena, reader->cohorts, reader->count)->cohort =
            (struct cohort){ arena_strdup(reader->arena, cohort.group), cohort.path };
    struct cohort_rollups *own = &reader->cohorts[i];
    *arena_push(reader->arena, own->items, own->count) = rollup;
}

static int read_stored(struct rollup_reader *reader, int64_t last_day, struct pl_error *err)
{
    struct query *query =
        query_days(reader, reader->of_cohorts ? sql_of_cohorts : sql_of_fleet, last_day);
    while (query_row(query)) {
        struct rollup rollup = {
            .day_us = query_int(query, 0) * DAY_US,
            .count = query_int(query, 1),
            .failures = query_int(query, 2),
            .first_us = query_int(query, 3),
            .last_us = query_int(query, 4),
            .median = query_real(query, 5),
            .spread = query_real(query, 6),
            .min = query_real(query, 7),
            .p10 = query_real(query, 8),
            .p90 = query_real(query, 9),
            .max = query_real(query, 10),
        };
        keep(reader, (struct cohort){ query_text(query, 11), (enum path)query_int(query, 12) },
             rollup);
    }
    return query_end(query, err);
}

static int read_days(struct rollup_reader *reader, int64_t since_us, int64_t until_us,
                     struct pl_error *err)
{
    reader->first_day = day_of(since_us);
    int64_t last_day = day_of(until_us ? until_us : INT64_MAX), *behind = NULL;
    size_t behind_count = 0;
    struct query *query = query_days(reader, sql_days_behind, last_day);
    query_bind_int(query, ":of_cohorts", reader->of_cohorts);
    query_bind_int(query, ":regrouped", reader->regrouped);
    while (query_row(query))
        *arena_push(reader->arena, behind, behind_count) = query_int(query, 0);
    if (query_end(query, err) < 0)
        return -1;

    for (size_t i = 0; i < behind_count; i++) {
        struct day_rollups fresh;
        if (read_stored(reader, behind[i] - 1, err) < 0 ||
            roll_up_day(reader->store, reader->cluster, reader->measure, behind[i], reader->arena,
                        &fresh, err) < 0)
            return -1;
        for (size_t k = 0; k < fresh.count; k++)
            if (same(fresh.items[k].cohort.group, FLEET) != reader->of_cohorts)
                keep(reader, fresh.items[k].cohort, fresh.items[k].rollup);
        reader->first_day = behind[i] + 1;
    }
    return read_stored(reader, last_day, err);
}

int store_rollups(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                  struct arena *arena, struct rollup **rollups, size_t *count, struct pl_error *err)
{
    struct rollup_reader reader = { store, &(struct cluster){ 0 }, .measure = measure,
                                    .arena = arena };
    int result = read_days(&reader, since_us, until_us, err);
    *rollups = reader.count ? reader.cohorts[0].items : NULL;
    *count = reader.count ? reader.cohorts[0].count : 0;
    return result;
}

int store_cohort_rollups(struct store *store, const struct cluster *cluster, int64_t measure,
                         int64_t since_us, int64_t until_us, struct arena *arena,
                         struct cohort_rollups **cohorts, size_t *count, struct pl_error *err)
{
    int moved = find_moves(store, cluster, arena_new(arena, bool, cluster->count), err);
    struct rollup_reader reader = {
        store,         cluster, .of_cohorts = true, .regrouped = moved > 0, .measure = measure,
        .arena = arena
    };
    int result = moved < 0 ? -1 : read_days(&reader, since_us, until_us, err);
    *cohorts = reader.cohorts;
    *count = reader.count;
    return result;
}

/* ---------------------------------------------------------------------------------- refreshing */

static int write_groups(struct store *store, const struct cluster *cluster, const bool *known,
                        bool moved, struct pl_error *err)
{
    for (size_t i = 0; i < cluster->count; i++) {
        if (known[i])
            continue;
        struct query *query = store_query(store, sql_set_rolled_group);
        query_bind_int(query, ":node", cluster->nodes[i].id);
        query_bind_text(query, ":group", cluster->nodes[i].group);
        if (query_run(query, err) < 0)
            return -1;
    }
    return moved ? query_run(store_query(store, sql_outdate_groups), err) : 0;
}

static int follow_groups(struct store *store, const struct cluster *cluster, struct arena *arena,
                         struct pl_error *err)
{
    bool *known = arena_new(arena, bool, cluster->count);
    int moved = find_moves(store, cluster, known, err);
    if (moved < 0)
        return -1;
    if (!memchr(known, false, cluster->count))
        return 0;
    if (store_begin(store, err) < 0)
        return -1;
    return store_end(store, write_groups(store, cluster, known, moved, err), err);
}

static int write_rollup(struct store *store, const struct stale_day *stale,
                        const struct cohort_rollup *item, struct pl_error *err)
{
    const struct rollup *rollup = &item->rollup;
    struct query *query = query_on_day(store, sql_insert, stale->measure, stale->day);
    query_bind_text(query, ":group", item->cohort.group);
    query_bind_int(query, ":path", item->cohort.path);
    query_bind_int(query, ":count", rollup->count);
    query_bind_int(query, ":failures", rollup->failures);
    query_bind_int(query, ":first", rollup->first_us);
    query_bind_int(query, ":last", rollup->last_us);
    query_bind_real(query, ":median", rollup->median);
    query_bind_real(query, ":spread", rollup->spread);
    query_bind_real(query, ":min", rollup->min);
    query_bind_real(query, ":p10", rollup->p10);
    query_bind_real(query, ":p90", rollup->p90);
    query_bind_real(query, ":max", rollup->max);
    return query_run(query, err);
}

/* The day was read without the lock. If it has been written to since, it stays stale. */
static int write_day(struct store *store, const struct stale_day *stale, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_take_stale, stale->measure, stale->day);
    query_bind_int(query, ":edition", stale->edition);
    int taken = query_count_changes(query, err);
    if (taken <= 0)
        return taken;
    int sealed = query_has_row(query_on_day(store, sql_is_sealed, stale->measure, stale->day), err);
    if (sealed)
        return sealed < 0 ? -1 : 0;

    int result = query_run(query_on_day(store, sql_clear_day, stale->measure, stale->day), err);
    for (size_t i = 0; result == 0 && i < stale->fresh.count; i++)
        result = write_rollup(store, stale, &stale->fresh.items[i], err);
    return result;
}

static int write_days(struct store *store, const struct stale_day *days, size_t count,
                      struct pl_error *err)
{
    if (store_begin(store, err) < 0)
        return -1;
    int result = 0;
    for (size_t i = 0; result == 0 && i < count; i++)
        result = write_day(store, &days[i], err);
    return store_end(store, result, err);
}

/* Moves `*stale` on to the next stale day. Returns 1, 0 if there is none, or -1. */
static int next_stale(struct store *store, struct stale_day *stale, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_stale_after, stale->measure, stale->day);
    bool found = query_row(query);
    if (found)
        *stale = (struct stale_day){ .measure = query_int(query, 0),
                                     .day = query_int(query, 1),
                                     .edition = query_int(query, 2) };
    return query_end(query, err) < 0 ? -1 : found;
}

/* Refreshes the next few days after `*cursor`. Returns 1 if there may be more, else 0, or -1. */
static int refresh_some(struct store *store, const struct cluster *cluster,
                        struct stale_day *cursor, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct stale_day days[DAYS_PER_TRANSACTION];
    size_t count = 0;
    int more = 1;
    while (count < COUNT_OF(days) && (more = next_stale(store, cursor, err)) > 0) {
        struct stale_day *day = &days[count++];
        *day = *cursor;
        if (roll_up_day(store, cluster, day->measure, day->day, arena, &day->fresh, err) < 0) {
            more = -1;
            break;
        }
    }
    if (more >= 0 && count && write_days(store, days, count, err) < 0)
        more = -1;
    arena_destroy(arena);
    return more;
}

int store_rollups_refresh(struct store *store, const struct config *config,
                          int64_t deadline_mono_us, struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct cluster cluster;
    struct stale_day cursor = { 0 };
    int more = -1;
    if (store_cluster(store, config, arena, &cluster, err) == 0 &&
        follow_groups(store, &cluster, arena, err) == 0) {
        do
            more = refresh_some(store, &cluster, &cursor, err);
        while (more > 0 && (!deadline_mono_us || clock_mono_us() < deadline_mono_us));
    }
    arena_destroy(arena);
    return more < 0 ? -1 : 0;
}
