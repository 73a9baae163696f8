/* Reading samples. sample_writes.c adds them. */
#include "store/samples.h"
#include "base/memory.h"
#include "store/sample_block.h"
#include "store/sample_sql.h"

static const char sql_seek_day[] = "SELECT day"
                                   " FROM sample_blocks"
                                   " WHERE measure = :measure AND day >= :day"
                                   " ORDER BY day"
                                   " LIMIT 1";

static const char sql_day[] = "SELECT " BLOCK_COLUMNS " FROM sample_blocks"
                              " WHERE measure = :measure AND day = :day AND layer = 0"
                              " ORDER BY last_subject, last_us, id";

/* Reads only the index. The last column says whether the block is its day's only one. */
static const char sql_seek_block[] =
    "SELECT id, day, layer, subject, last_subject,"
    "       CASE layer WHEN 0 THEN NOT EXISTS ("
    "           SELECT 1 FROM sample_blocks"
    "           WHERE measure = :measure AND day = block.day AND id <> block.id) END"
    " FROM sample_blocks AS block"
    " WHERE measure = :measure AND (day, layer, last_subject) >= (:day, :layer, :subject)"
    " ORDER BY day, layer, last_subject, last_us, id";

static const char sql_block[] =
    "SELECT " BLOCK_COLUMNS_FOR_MEDIANS " FROM sample_blocks WHERE id = :id";

static const char sql_is_member[] = "SELECT 1"
                                    " FROM node_set_members"
                                    " WHERE node_set = :set AND node = :node";

struct query *query_on_day(struct store *store, const char *sql, int64_t measure, int64_t day)
{
    struct query *query = store_query(store, sql);
    query_bind_int(query, ":measure", measure);
    query_bind_int(query, ":day", day);
    return query;
}

int store_seek_day(struct store *store, int64_t measure, int64_t *day, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_seek_day, measure, *day);
    *day = query_row(query) ? query_int(query, 0) : NO_DAY;
    return query_end(query, err);
}

int store_day_rows(struct store *store, int64_t measure, int64_t day, row_visitor *visit,
                   void *context, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_day, measure, day);
    int result = 0;
    for (struct sample_block block; result >= 0 && query_block(query, &block);) {
        for (size_t i = 0; result >= 0 && i < block.count; i++) {
            struct sample_row row = block_row(&block, i);
            result = visit(context, &row, err);
        }
    }
    return query_end(query, err) < 0 ? -1 : result;
}

struct scan {
    struct store *store;
    int64_t measure, node, since_us, until_us;
    sample_visitor *visit;
    void *context;
};

static bool is_in_period(const struct scan *scan, int64_t time_us)
{
    return scan->since_us <= time_us && time_us <= scan->until_us;
}

/* Gives those of the block's samples from `first` to before `end` that are in the scan's times. */
static int visit_samples(const struct scan *scan, const struct sample_block *block, size_t first,
                         size_t end, struct pl_error *err)
{
    for (size_t i = first; i < end; i++) {
        if (!is_in_period(scan, block_time_us(block, i)))
            continue;
        struct sample sample = block_sample(block, i);
        if (scan->visit(scan->context, &sample, err) < 0)
            return -1;
    }
    return 0;
}

static int visit_day(const struct scan *scan, int64_t day, struct pl_error *err)
{
    struct query *query = query_on_day(scan->store, sql_day, scan->measure, day);
    int result = 0;
    for (struct sample_block block; result == 0 && query_block(query, &block);)
        result = visit_samples(scan, &block, 0, block.count, err);
    return query_end(query, err) < 0 ? -1 : result;
}

int store_samples(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                  sample_visitor *visit, void *context, struct pl_error *err)
{
    struct scan scan = { store, measure, 0, since_us, until_us ? until_us : INT64_MAX,
                         visit, context };
    for (int64_t day = day_of(since_us); day <= day_of(scan.until_us); day++) {
        if (store_seek_day(store, measure, &day, err) < 0)
            return -1;
        if (day > day_of(scan.until_us))
            break;
        if (visit_day(&scan, day, err) < 0)
            return -1;
    }
    return 0;
}

/* ---- One node's */

/* The index of the first sample whose subject is `subject` or later. */
static size_t find_subject(const struct sample_block *block, int64_t subject)
{
    size_t low = 0, high = block->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (packed_at(&block->fields[FIELD_SUBJECT], middle) < subject)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int visit_sets(const struct scan *scan, const struct sample_block *block,
                      struct pl_error *err)
{
    for (size_t first = 0, end; first < block->count; first = end) {
        int64_t subject = packed_at(&block->fields[FIELD_SUBJECT], first);
        if (subject >= 0)
            break;
        end = MAX(find_subject(block, subject + 1), first + 1);
        struct query *query = store_query(scan->store, sql_is_member);
        query_bind_int(query, ":set", -subject);
        query_bind_int(query, ":node", scan->node);
        bool is_member = query_row(query);
        if (query_end(query, err) < 0 ||
            (is_member && visit_samples(scan, block, first, end, err) < 0))
            return -1;
    }
    return 0;
}

/* The pairs in which the node is the peer, turned round. */
static int visit_as_peer(const struct scan *scan, const struct sample_block *block,
                         struct pl_error *err)
{
    for (size_t i = 0; i < block->count; i++) {
        if (packed_at(&block->fields[FIELD_PEER], i) != scan->node)
            continue;
        struct sample sample = block_sample(block, i);
        sample.peer = sample.subject;
        sample.subject = scan->node;
        if (sample.peer != scan->node && is_in_period(scan, sample.time_us) &&
            scan->visit(scan->context, &sample, err) < 0)
            return -1;
    }
    return 0;
}

static int visit_node_in(const struct scan *scan, int64_t id, bool is_whole_day,
                         struct pl_error *err)
{
    struct query *query = query_with(scan->store, sql_block, ":id", id);
    struct sample_block block;
    bool failed = query_block(query, &block) &&
                  (visit_sets(scan, &block, err) < 0 ||
                   visit_samples(scan, &block, find_subject(&block, scan->node),
                                 find_subject(&block, scan->node + 1), err) < 0 ||
                   (is_whole_day && visit_as_peer(scan, &block, err) < 0));
    return query_end(query, err) < 0 || failed ? -1 : 0;
}

struct block_key {
    int64_t day, layer, subject;
};

/* Reads blocks from the key on for as long as they may hold the node or a set, and then moves the
 * key to where more may be. */
static int visit_from(const struct scan *scan, struct block_key *key, struct pl_error *err)
{
    struct query *query = query_on_day(scan->store, sql_seek_block, scan->measure, key->day);
    query_bind_int(query, ":layer", key->layer);
    query_bind_int(query, ":subject", key->subject);
    key->day = NO_DAY;
    int result = 0;
    while (result == 0 && query_row(query) && query_int(query, 1) <= day_of(scan->until_us)) {
        int64_t first = query_int(query, 3), last = query_int(query, 4);
        bool is_whole_day = query_int(query, 5);
        bool is_wanted = is_whole_day || first < 0 || (first <= scan->node && scan->node <= last);
        if (is_wanted)
            result = visit_node_in(scan, query_int(query, 0), is_whole_day, err);
        if (!is_wanted || last > scan->node) {
            *key = (struct block_key){ query_int(query, 1),
                                       query_int(query, 2) + (last >= scan->node), scan->node };
            break;
        }
    }
    return query_end(query, err) < 0 ? -1 : result;
}

int store_node_samples(struct store *store, int64_t measure, int64_t node, int64_t since_us,
                       int64_t until_us, sample_visitor *visit, void *context, struct pl_error *err)
{
    struct scan scan = { store, measure, node, since_us, until_us ? until_us : INT64_MAX,
                         visit, context };
    for (struct block_key key = { day_of(since_us), OWN_LAYER, INT64_MIN }; key.day != NO_DAY;)
        if (visit_from(&scan, &key, err) < 0)
            return -1;
    return 0;
}

/* ---- Gaps */

static int keep_earliest(void *context, const struct sample *sample, struct pl_error *err)
{
    (void)err;
    int64_t *earliest_us = context;
    if (!*earliest_us || sample->time_us < *earliest_us)
        *earliest_us = sample->time_us;
    return 0;
}

int store_next_sample_time(struct store *store, int64_t measure, int64_t after_us, int64_t *time_us,
                           struct pl_error *err)
{
    struct scan scan = { store, measure, 0, after_us + 1, INT64_MAX, keep_earliest, time_us };
    *time_us = 0;
    for (int64_t day = day_of(after_us); !*time_us; day++) {
        if (store_seek_day(store, measure, &day, err) < 0)
            return -1;
        if (day == NO_DAY)
            return 0;
        if (visit_day(&scan, day, err) < 0)
            return -1;
    }
    return 0;
}
