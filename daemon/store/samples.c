/* Reading samples. sample_writes.c adds them. */
#include "store/samples.h"
#include "base/hash.h"
#include "store/sample_sql.h"
#include <string.h>

static const char sql_seek_day[] = "SELECT day"
                                   " FROM samples"
                                   " WHERE measure = :measure AND day >= :day"
                                   " ORDER BY day"
                                   " LIMIT 1";

static const char sql_days[] = "SELECT " SAMPLE_COLUMNS " FROM samples"
                               " WHERE measure = :measure AND day BETWEEN :first_day AND :last_day"
                               "   AND " SAMPLE_TIME " BETWEEN :since AND :until"
                               " ORDER BY day";

static const char sql_node_day[] =
    "SELECT " SAMPLE_COLUMNS " FROM samples"
    " WHERE measure = :measure AND day = :day AND subject = :node"
    " UNION ALL"
    " SELECT " SAMPLE_COLUMNS " FROM samples"
    " WHERE measure = :measure AND day = :day AND subject < 0"
    "   AND EXISTS (SELECT 1 FROM node_set_members WHERE node_set = -subject AND node = :node)";

static const char sql_next_time[] = "SELECT min(" SAMPLE_TIME ")"
                                    " FROM samples"
                                    " WHERE measure = :measure AND day = :day"
                                    "   AND " SAMPLE_TIME " > :after";

/* Files often number their runs from 1 in every sweep, so a name stands for one launch only within
 * the hour. */
int64_t imported_run(const char *name, int64_t time_us)
{
    if (!*name)
        return -time_us;
    uint64_t hash = hash_add(HASH_START ^ (uint64_t)(time_us / HOUR_US) << 8, name, strlen(name));
    return -(int64_t)(hash >> 2) - 1;
}

struct query *query_on_day(struct store *store, const char *sql, int64_t measure, int64_t day)
{
    struct query *query = store_query(store, sql);
    query_bind_int(query, ":measure", measure);
    query_bind_int(query, ":day", day);
    return query;
}

struct sample_row query_sample_row(struct query *query, int64_t measure)
{
    struct sample sample = {
        .time_us = query_int(query, 0),
        .measure = measure,
        .subject = query_int(query, 1),
        .peer = query_int(query, 2),
        .path = (enum path)query_int(query, 3),
        .outcome = (enum outcome)query_int(query, 4),
        .imported = query_int(query, 5) != 0,
        .values = { query_real(query, 7), query_real(query, 8), query_real(query, 9),
                    query_real(query, 10) },
    };
    if (!sample.imported)
        sample.run = query_int(query, 6);
    const char *name = query_text(query, 6);
    if (!name)
        name = "";
    if (sample.imported)
        sample.run = imported_run(name, sample.time_us);
    return (struct sample_row){ .sample = sample, .run_name = name, .import = query_int(query, 5) };
}

int store_seek_day(struct store *store, int64_t measure, int64_t *day, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_seek_day, measure, *day);
    *day = query_row(query) ? query_int(query, 0) : NO_DAY;
    return query_end(query, err);
}

static struct query *query_between(struct store *store, int64_t measure, int64_t since_us,
                                   int64_t until_us)
{
    struct query *query = store_query(store, sql_days);
    query_bind_int(query, ":measure", measure);
    query_bind_int(query, ":first_day", day_of(since_us));
    query_bind_int(query, ":last_day", day_of(until_us));
    query_bind_int(query, ":since", since_us);
    query_bind_int(query, ":until", until_us);
    return query;
}

int store_day_rows(struct store *store, int64_t measure, int64_t day, row_visitor *visit,
                   void *context, struct pl_error *err)
{
    struct query *query = query_between(store, measure, day * DAY_US, (day + 1) * DAY_US - 1);
    int result = 0;
    while (result >= 0 && query_row(query)) {
        struct sample_row row = query_sample_row(query, measure);
        result = visit(context, &row, err);
    }
    return query_end(query, err) < 0 ? -1 : result;
}

int store_samples(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                  sample_visitor *visit, void *context, struct pl_error *err)
{
    struct query *query = query_between(store, measure, since_us, until_us ? until_us : INT64_MAX);
    int result = 0;
    while (result >= 0 && query_row(query)) {
        struct sample_row row = query_sample_row(query, measure);
        result = visit(context, &row.sample, err);
    }
    return query_end(query, err) < 0 ? -1 : result;
}

struct node_visit {
    int64_t measure, node, since_us, until_us;
    sample_visitor *visit;
    void *context;
};

static int visit_from_node(void *context, const struct sample *found, struct pl_error *err)
{
    const struct node_visit *visit = context;
    struct sample sample = *found;
    if (sample.peer == visit->node) {
        sample.peer = sample.subject;
        sample.subject = visit->node;
    }
    bool is_wanted = sample.time_us >= visit->since_us && sample.time_us <= visit->until_us;
    return is_wanted ? visit->visit(visit->context, &sample, err) : 0;
}

static int visit_day(struct store *store, struct node_visit *visit, int64_t day,
                     struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_node_day, visit->measure, day);
    query_bind_int(query, ":node", visit->node);
    int result = 0;
    while (result >= 0 && query_row(query)) {
        struct sample_row row = query_sample_row(query, visit->measure);
        result = visit_from_node(visit, &row.sample, err);
    }
    if (query_end(query, err) < 0 || result < 0)
        return -1;
    return store_peer_samples(store, visit->measure, day, visit->node, visit_from_node, visit, err);
}

int store_node_samples(struct store *store, int64_t measure, int64_t node, int64_t since_us,
                       int64_t until_us, sample_visitor *visit, void *context, struct pl_error *err)
{
    struct node_visit wanted = { measure, node,   since_us, until_us ? until_us : INT64_MAX,
                                 visit,   context };
    for (int64_t day = day_of(since_us);; day++) {
        if (store_seek_day(store, measure, &day, err) < 0)
            return -1;
        if (day > day_of(wanted.until_us))
            return 0;
        if (visit_day(store, &wanted, day, err) < 0)
            return -1;
    }
}

int store_next_sample_time(struct store *store, int64_t measure, int64_t after_us, int64_t *time_us,
                           struct pl_error *err)
{
    *time_us = 0;
    for (int64_t day = day_of(after_us); !*time_us; day++) {
        if (store_seek_day(store, measure, &day, err) < 0)
            return -1;
        if (day == NO_DAY)
            return 0;

        struct query *query = query_on_day(store, sql_next_time, measure, day);
        query_bind_int(query, ":after", after_us);
        if (query_row(query))
            *time_us = query_int(query, 0);
        if (query_end(query, err) < 0)
            return -1;
    }
    return 0;
}
