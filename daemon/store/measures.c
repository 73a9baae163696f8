#include "store/measures.h"
#include "base/memory.h"
#include "store/query.h"
#include "store/samples.h"

static const char sql_measures[] =
    "SELECT id, check_name, stack, variant, metric, rail, bytes, node_count, ranks, threads,"
    "       unit, better"
    " FROM measures"
    " ORDER BY id";

static const char sql_spans[] = "SELECT id, first_us, last_us"
                                " FROM measures"
                                " WHERE last_us IS NOT NULL"
                                " ORDER BY id";

static const char sql_find[] =
    "SELECT id"
    " FROM measures"
    " WHERE check_name = :check AND metric = :metric AND stack = :stack AND variant = :variant"
    "   AND rail = :rail AND bytes = :bytes AND node_count = :node_count AND ranks = :ranks"
    "   AND threads = :threads AND unit = :unit";

static const char sql_insert[] =
    "INSERT INTO measures (check_name, stack, variant, metric, rail, bytes, node_count, ranks,"
    "                      threads, unit, better)"
    " VALUES (:check, :stack, :variant, :metric, :rail, :bytes, :node_count, :ranks,"
    "         :threads, :unit, :better)";

static const char sql_set_better[] = "UPDATE measures"
                                     " SET better = :better"
                                     " WHERE id = :id AND better <> :better";

static const char sql_extend[] = "UPDATE measures"
                                 " SET first_us = min(coalesce(first_us, :first), :first),"
                                 "     last_us = max(coalesce(last_us, :last), :last)"
                                 " WHERE id = :id";

struct measure query_measure(struct query *query, int first, struct arena *arena)
{
    return (struct measure){
        .id = query_int(query, first),
        .check = query_copy(query, first + 1, arena),
        .stack = query_copy(query, first + 2, arena),
        .variant = query_copy(query, first + 3, arena),
        .metric = query_copy(query, first + 4, arena),
        .rail = query_copy(query, first + 5, arena),
        .bytes = query_int(query, first + 6),
        .node_count = (int)query_int(query, first + 7),
        .ranks = (int)query_int(query, first + 8),
        .threads = (int)query_int(query, first + 9),
        .unit = query_copy(query, first + 10, arena),
        .better = query_enum(query, first + 11, better_names, COUNT_OF(better_names)),
    };
}

int store_measures(struct store *store, struct arena *arena, struct measures *measures,
                   struct pl_error *err)
{
    *measures = (struct measures){ 0 };
    struct query *query = store_query(store, sql_measures);
    while (query_row(query))
        *arena_push(arena, measures->items, measures->count) = query_measure(query, 0, arena);
    return query_end(query, err);
}

int store_measure_spans(struct store *store, struct arena *arena, struct measure_span **spans,
                        size_t *count, struct pl_error *err)
{
    *spans = NULL;
    *count = 0;
    struct query *query = store_query(store, sql_spans);
    while (query_row(query)) {
        *arena_push(arena, *spans, *count) = (struct measure_span){
            .measure = query_int(query, 0),
            .first_us = query_int(query, 1),
            .last_us = query_int(query, 2),
        };
    }
    return query_end(query, err);
}

void query_bind_measure(struct query *query, const struct measure *measure)
{
    query_bind_name(query, ":check", measure->check);
    query_bind_name(query, ":stack", measure->stack);
    query_bind_name(query, ":variant", measure->variant);
    query_bind_name(query, ":metric", measure->metric);
    query_bind_name(query, ":rail", measure->rail);
    query_bind_int(query, ":bytes", measure->bytes);
    query_bind_int(query, ":node_count", measure->node_count);
    query_bind_int(query, ":ranks", measure->ranks);
    query_bind_int(query, ":threads", measure->threads);
    query_bind_name(query, ":unit", measure->unit);
}

/* Sets `*id` to 0 if there is none. */
static int find_measure(struct store *store, const struct measure *measure, int64_t *id,
                        struct pl_error *err)
{
    struct query *query = store_query(store, sql_find);
    query_bind_measure(query, measure);
    return query_one_int(query, id, err);
}

int store_measure_intern(struct store *store, const struct measure *measure, bool overrule,
                         int64_t *id, struct pl_error *err)
{
    if (find_measure(store, measure, id, err) < 0)
        return -1;
    if (*id && !overrule)
        return 0;

    struct query *query;
    if (*id) {
        query = query_with(store, sql_set_better, ":id", *id);
    } else {
        query = store_query(store, sql_insert);
        query_bind_measure(query, measure);
    }
    query_bind_text(query, ":better", better_names[measure->better]);
    return *id ? query_count_changes(query, err) : query_insert(query, id, err);
}

int store_measure_extend(struct store *store, int64_t id, int64_t first_us, int64_t last_us,
                         struct pl_error *err)
{
    struct query *query = store_query(store, sql_extend);
    query_bind_int(query, ":id", id);
    query_bind_int(query, ":first", first_us);
    query_bind_int(query, ":last", last_us);
    return query_run(query, err);
}
