/* Adding samples, none of them twice, and removing them. Either replaces the blocks it touches. */
#include "base/memory.h"
#include "store/sample_block.h"
#include "store/sample_sql.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A write's pairs may fall into every block of a peers' layer, so one that is this full is left
 * alone, and the next is begun. */
enum { FULL_PEER_LAYER = 50000 };

#define BLOCKS_OF_DAY "FROM sample_blocks WHERE measure = :measure AND day = :day"

static const char sql_blocks_from[] =
    "SELECT " BLOCK_COLUMNS " " BLOCKS_OF_DAY " AND layer = :layer"
    " AND (last_subject, last_us) >= (:subject, :time)"
    " ORDER BY last_subject, last_us, id";

static const char sql_last_key[] =
    "SELECT last_subject, last_us " BLOCKS_OF_DAY " AND layer = :layer"
    " ORDER BY last_subject DESC, last_us DESC"
    " LIMIT 1";

static const char sql_count_to_two[] = "SELECT count(*) FROM (SELECT 1 " BLOCKS_OF_DAY " LIMIT 2)";

static const char sql_top_layer[] =
    "SELECT layer, sum(count) " BLOCKS_OF_DAY " AND layer = (SELECT max(layer) " BLOCKS_OF_DAY ")";

/* Blocks that end on the same key (a tie) are always rewritten together, so that the order of their
 * ids stays that of their samples. */
static const char sql_ties_of_import[] =
    "SELECT DISTINCT layer, last_subject, last_us " BLOCKS_OF_DAY " AND (import = :import"
    "      OR import < :import AND import_bits IS NOT NULL)";

static const char sql_remove_whole[] =
    "DELETE " BLOCKS_OF_DAY " AND import = :import AND import_bits IS NULL";
static const char sql_count_whole[] = "SELECT sum(count) " BLOCKS_OF_DAY
                                      " AND import = :import AND import_bits IS NULL AND layer = 0";
static const char sql_remove_block[] = "DELETE FROM sample_blocks WHERE id = :id";
static const char sql_remove_day[] = "DELETE " BLOCKS_OF_DAY;

/* What orders a layer. Samples that tie on it may fill several blocks. */
struct sample_key {
    int64_t subject, time_us;
};

/* The contents of some neighbouring blocks. */
struct stretch {
    struct arena *arena;
    struct sample_row *rows;
    int64_t *ids;
    size_t count, block_count;
};

static struct sample_key key_of(const struct sample_row *row)
{
    return (struct sample_key){ row->sample.subject, row->sample.time_us };
}

static int compare_keys(struct sample_key a, struct sample_key b)
{
    return a.subject != b.subject ? COMPARE(a.subject, b.subject) : COMPARE(a.time_us, b.time_us);
}

static int compare_days(const struct sample *a, const struct sample *b)
{
    if (a->measure != b->measure)
        return COMPARE(a->measure, b->measure);
    return COMPARE(day_of(a->time_us), day_of(b->time_us));
}

static int compare_numbers(double a, double b)
{
    return isnan(a) || isnan(b) ? COMPARE(!isnan(a), !isnan(b)) : COMPARE(a, b);
}

int sample_row_compare(const struct sample_row *a, const struct sample_row *b)
{
    const struct sample *x = &a->sample, *y = &b->sample;
    int order = compare_days(x, y);
    order = order ? order : compare_keys(key_of(a), key_of(b));
    order = order ? order : COMPARE(x->peer, y->peer);
    order = order ? order : strcmp(a->run_name, b->run_name);
    order = order ? order : COMPARE(x->outcome, y->outcome);
    order = order ? order : compare_numbers(x->values.median, y->values.median);
    order = order ? order : compare_numbers(x->values.min, y->values.min);
    order = order ? order : compare_numbers(x->values.p99, y->values.p99);
    return order ? order : compare_numbers(x->values.max, y->values.max);
}

static int compare_rows(const void *a, const void *b)
{
    return sample_row_compare(a, b);
}

void sample_rows_sort(struct sample_row *rows, size_t count)
{
    array_sort(rows, count, sizeof *rows, compare_rows);
}

/* ---- Stretches */

static struct query *query_on_layer(struct store *store, const char *sql, const struct layer *layer)
{
    struct query *query = query_on_day(store, sql, layer->measure, layer->day);
    query_bind_int(query, ":layer", layer->number);
    return query;
}

static struct query *query_blocks_from(struct store *store, const struct layer *layer,
                                       struct sample_key from)
{
    struct query *query = query_on_layer(store, sql_blocks_from, layer);
    query_bind_int(query, ":subject", from.subject);
    query_bind_int(query, ":time", from.time_us);
    return query;
}

static void stretch_free(struct stretch *stretch)
{
    arena_destroy(stretch->arena);
    free(stretch->rows);
    free(stretch->ids);
}

static void stretch_take(struct stretch *stretch, struct sample_block *block)
{
    *array_push(stretch->ids, stretch->block_count) = block->id;
    for (size_t i = 0; i < block->count; i++) {
        struct sample_row row = block_row(block, i);
        row.run_name = *row.run_name ? arena_strdup(stretch->arena, row.run_name) : "";
        *array_push(stretch->rows, stretch->count) = row;
    }
}

/* Reads the first block that ends at or after `from`, and those that end on the same key. Sets
 * `*belong` to how many of the rows go into these blocks. If the last of those rows has the key on
 * which the blocks end, the next block may start with its equals, so that one is read too. */
static int stretch_read(struct store *store, const struct layer *layer, struct sample_key from,
                        const struct sample_row *rows, size_t count, struct stretch *stretch,
                        size_t *belong, struct pl_error *err)
{
    struct query *query = query_blocks_from(store, layer, from);
    struct sample_key end = from;
    size_t within = 0;
    *belong = count;
    for (struct sample_block block; query_row(query);) {
        struct sample_key last = { query_int(query, BLOCK_LAST_SUBJECT),
                                   query_int(query, BLOCK_LAST_US) };
        bool ties = compare_keys(last, end) == 0 ||
                    (within && compare_keys(key_of(&rows[within - 1]), end) == 0);
        if (stretch->block_count && !ties) {
            *belong = within;
            break;
        }
        if (block_read(query, &block))
            stretch_take(stretch, &block);
        for (end = last; within < count && compare_keys(key_of(&rows[within]), end) <= 0;)
            within++;
    }
    return query_end(query, err);
}

static int stretch_replace(struct store *store, const struct layer *layer,
                           const struct stretch *stretch, const struct sample_row *rows,
                           size_t count, struct pl_error *err)
{
    for (size_t i = 0; i < stretch->block_count; i++) {
        struct query *query = query_with(store, sql_remove_block, ":id", stretch->ids[i]);
        if (query_run(query, err) < 0)
            return -1;
    }
    return store_blocks_add(store, layer, rows, count, err);
}

/* Reads the stretch that the first of the rows belongs in: the last, if it comes after them all. */
static int stretch_find(struct store *store, const struct layer *layer,
                        const struct sample_row *rows, size_t count, struct stretch *stretch,
                        size_t *belong, struct pl_error *err)
{
    *stretch = (struct stretch){ .arena = arena_create() };
    *belong = count;
    struct sample_key from = key_of(rows);
    struct query *query = query_on_layer(store, sql_last_key, layer);
    if (query_row(query)) {
        struct sample_key last = { query_int(query, 0), query_int(query, 1) };
        from = compare_keys(last, from) < 0 ? last : from;
    }
    if (query_end(query, err) < 0)
        return -1;
    return stretch_read(store, layer, from, rows, count, stretch, belong, err);
}

/* ---- Adding */

static int stretch_merge(struct store *store, const struct layer *layer, const struct stretch *old,
                         const struct sample_row *rows, size_t count, struct pl_error *err)
{
    if (old->count == 0)
        return store_blocks_add(store, layer, rows, count, err);
    struct sample_row *merged = xrealloc(NULL, old->count + count, sizeof *merged);
    for (size_t i = 0, j = 0; i < old->count || j < count;) {
        bool is_old = j == count || (i < old->count &&
                                     compare_keys(key_of(&old->rows[i]), key_of(&rows[j])) <= 0);
        merged[i + j] = is_old ? old->rows[i] : rows[j];
        ++*(is_old ? &i : &j);
    }
    int result = stretch_replace(store, layer, old, merged, old->count + count, err);
    free(merged);
    return result;
}

static int layer_add(struct store *store, const struct layer *layer, const struct sample_row *rows,
                     size_t count, struct pl_error *err)
{
    int result = 0;
    for (size_t belong; result == 0 && count > 0; rows += belong, count -= belong) {
        struct stretch old;
        result = stretch_find(store, layer, rows, count, &old, &belong, err);
        if (result == 0)
            result = stretch_merge(store, layer, &old, rows, belong, err);
        stretch_free(&old);
    }
    return result;
}

struct peer_entry {
    struct sample_key key;
    size_t row;
};

static int compare_entries(const void *left, const void *right)
{
    const struct peer_entry *a = left, *b = right;
    int order = compare_keys(a->key, b->key);
    return order ? order : COMPARE(a->row, b->row);
}

/* The pairs among the rows, as their peers see them, in order. The caller frees them. */
static struct sample_row *turn_pairs(const struct sample_row *rows, size_t count, size_t *pairs)
{
    struct peer_entry *entries = xcalloc(count, sizeof *entries);
    *pairs = 0;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &rows[i].sample;
        if (sample->peer && sample->peer != sample->subject)
            entries[(*pairs)++] = (struct peer_entry){ { sample->peer, sample->time_us }, i };
    }
    array_sort(entries, *pairs, sizeof *entries, compare_entries);
    struct sample_row *turned = xcalloc(*pairs, sizeof *turned);
    for (size_t i = 0; i < *pairs; i++) {
        turned[i] = rows[entries[i].row];
        struct sample *sample = &turned[i].sample;
        sample->peer = sample->subject;
        sample->subject = entries[i].key.subject;
        sample->values = (struct values){ sample->values.median, NAN, NAN, NAN };
    }
    free(entries);
    return turned;
}

static int peers_add(struct store *store, struct layer layer, const struct sample_row *rows,
                     size_t count, struct pl_error *err)
{
    struct query *query = query_on_day(store, sql_top_layer, layer.measure, layer.day);
    if (query_row(query))
        layer.number = query_int(query, 0) + (query_int(query, 1) >= FULL_PEER_LAYER);
    layer.number = MAX(layer.number, FIRST_PEER_LAYER);
    if (query_end(query, err) < 0)
        return -1;
    size_t pairs;
    struct sample_row *turned = turn_pairs(rows, count, &pairs);
    int result = layer_add(store, &layer, turned, pairs, err);
    free(turned);
    return result;
}

/* Returns 1 if the day has just one block, else 0, or -1. */
static int is_one_block(struct store *store, const struct layer *layer, struct pl_error *err)
{
    int64_t count;
    struct query *query = query_on_day(store, sql_count_to_two, layer->measure, layer->day);
    return query_one_int(query, &count, err) < 0 ? -1 : count == 1;
}

/* Call it once the rows are in their own layer. A day that has just outgrown its one block needs
 * copies of its earlier pairs too. */
static int copy_pairs(struct store *store, struct layer layer, bool was_one_block,
                      const struct sample_row *rows, size_t count, struct pl_error *err)
{
    int is_small = is_one_block(store, &layer, err);
    if (is_small)
        return is_small < 0 ? -1 : 0;
    if (!was_one_block)
        return peers_add(store, layer, rows, count, err);

    struct stretch day = { .arena = arena_create() };
    struct query *query = query_blocks_from(store, &layer, (struct sample_key){ INT64_MIN, 0 });
    for (struct sample_block block; query_block(query, &block);)
        stretch_take(&day, &block);
    int result = query_end(query, err) < 0 ? -1 : peers_add(store, layer, day.rows, day.count, err);
    stretch_free(&day);
    return result;
}

static struct layer own_layer_of(const struct sample_row *row)
{
    return (struct layer){ row->sample.measure, day_of(row->sample.time_us), OWN_LAYER };
}

int store_rows_restore(struct store *store, const struct sample_row *rows, size_t count,
                       struct pl_error *err)
{
    struct layer layer = own_layer_of(rows);
    int was_one_block = is_one_block(store, &layer, err);
    if (was_one_block < 0 || layer_add(store, &layer, rows, count, err) < 0)
        return -1;
    return copy_pairs(store, layer, was_one_block, rows, count, err);
}

/* The index of the first row that equals `key`, or `count`. */
static size_t find_first(const struct sample_row *rows, size_t count, const struct sample_row *key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sample_row_compare(&rows[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && sample_row_compare(&rows[low], key) == 0 ? low : count;
}

/* Copies to `fresh` those of the rows that the stretch lacks, and returns their number. */
static size_t pick_fresh(const struct stretch *old, const struct sample_row *rows, size_t count,
                         int64_t import, struct sample_row *fresh)
{
    int64_t *stored = xcalloc(count + 1, sizeof *stored); /* on the first of equal rows */
    for (size_t i = 0; i < old->count; i++)
        stored[find_first(rows, count, &old->rows[i])]++;
    size_t picked = 0;
    int64_t twins = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || sample_row_compare(&rows[i - 1], &rows[i]) != 0)
            twins = stored[i];
        if (rows[i].repeat >= twins) {
            fresh[picked] = rows[i];
            fresh[picked++].import = import;
            twins = rows[i].repeat + 1;
        }
    }
    free(stored);
    return picked;
}

/* In place of an import's id. */
enum { ONLY_COUNT = -1 };

static int add_day(struct store *store, const struct sample_row *rows, size_t count, int64_t import,
                   int64_t *added, struct pl_error *err)
{
    struct layer layer = own_layer_of(rows);
    int was_one_block = is_one_block(store, &layer, err);
    if (was_one_block < 0)
        return -1;
    struct sample_row *fresh = xrealloc(NULL, count, sizeof *fresh);
    size_t fresh_count = 0;
    int result = 0;
    for (size_t belong; result == 0 && count > 0; rows += belong, count -= belong) {
        struct stretch old;
        result = stretch_find(store, &layer, rows, count, &old, &belong, err);
        size_t picked = pick_fresh(&old, rows, belong, import, fresh + fresh_count);
        if (result == 0 && picked && import != ONLY_COUNT)
            result = stretch_merge(store, &layer, &old, fresh + fresh_count, picked, err);
        fresh_count += picked;
        stretch_free(&old);
    }
    if (result == 0 && fresh_count && import != ONLY_COUNT)
        result = copy_pairs(store, layer, was_one_block, fresh, fresh_count, err) < 0
                     ? -1
                     : store_rollups_outdate(store, layer.measure, layer.day, err);
    *added += (int64_t)fresh_count;
    free(fresh);
    return result;
}

int store_rows_add(struct store *store, const struct sample_row *rows, size_t count, int64_t import,
                   int64_t *added, struct pl_error *err)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_days(&rows[start].sample, &rows[end].sample) == 0)
            end++;
        if (add_day(store, rows + start, end - start, import, added, err) < 0)
            return -1;
    }
    return 0;
}

int store_rows_count_new(struct store *store, const struct sample_row *rows, size_t count,
                         int64_t *added, struct pl_error *err)
{
    return store_rows_add(store, rows, count, ONLY_COUNT, added, err);
}

/* ---- Removing */

int store_day_remove(struct store *store, int64_t measure, int64_t day, struct pl_error *err)
{
    return query_run(query_on_day(store, sql_remove_day, measure, day), err);
}

struct block_end {
    struct layer layer;
    struct sample_key key;
};

static int remove_from_tie(struct store *store, const struct block_end *tie, int64_t import,
                           int64_t *removed, struct pl_error *err)
{
    struct stretch old = { .arena = arena_create() };
    size_t kept = 0, belong;
    int result = stretch_read(store, &tie->layer, tie->key, NULL, 0, &old, &belong, err);
    for (size_t i = 0; i < old.count; i++)
        if (old.rows[i].import != import)
            old.rows[kept++] = old.rows[i];
    if (result == 0 && kept < old.count)
        result = stretch_replace(store, &tie->layer, &old, old.rows, kept, err);
    if (tie->layer.number == OWN_LAYER)
        *removed += (int64_t)(old.count - kept);
    stretch_free(&old);
    return result;
}

static struct query *query_on_import(struct store *store, const char *sql, int64_t measure,
                                     int64_t day, int64_t import)
{
    struct query *query = query_on_day(store, sql, measure, day);
    query_bind_int(query, ":import", import);
    return query;
}

int store_day_remove_import(struct store *store, int64_t measure, int64_t day, int64_t import,
                            int64_t *removed, struct pl_error *err)
{
    struct query *query = query_on_import(store, sql_count_whole, measure, day, import);
    if (query_one_int(query, removed, err) < 0 ||
        query_run(query_on_import(store, sql_remove_whole, measure, day, import), err) < 0)
        return -1;

    struct block_end *ties = NULL;
    size_t count = 0;
    query = query_on_import(store, sql_ties_of_import, measure, day, import);
    while (query_row(query))
        *array_push(ties, count) =
            (struct block_end){ { measure, day, query_int(query, 0) },
                                { query_int(query, 1), query_int(query, 2) } };
    int result = query_end(query, err);
    for (size_t i = 0; result == 0 && i < count; i++)
        result = remove_from_tie(store, &ties[i], import, removed, err);
    free(ties);
    return result;
}
