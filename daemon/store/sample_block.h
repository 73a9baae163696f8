/* sample_block.h - a row of sample_blocks, which holds up to a thousand samples. For store/ alone.
 *
 * A measure's day has layers, each a series of blocks in the order of subject and time. Layer 0 has
 * the samples. The others have each pair again, turned round and with only its median, so that a
 * node's history is a few seeks a day. A day that fits in one block has no other layers. */
#pragma once
#include "store/packing.h"
#include "store/query.h"
#include "store/sample_rows.h"

enum { OWN_LAYER = 0, FIRST_PEER_LAYER = 1 };

struct layer {
    int64_t measure, day, number;
};

enum sample_field {
    FIELD_SUBJECT,
    FIELD_SECOND,
    FIELD_MICRO,
    FIELD_PEER,
    FIELD_KIND,
    FIELD_IMPORT,
    FIELD_RUN,
    FIELD_MEDIAN,
    FIELD_MIN,
    FIELD_P99,
    FIELD_MAX,
    FIELD_COUNT
};
enum { VALUE_COUNT = FIELD_COUNT - FIELD_MEDIAN };

#define BLOCK_COLUMNS                                                                      \
    "id, measure, day, layer, last_subject, last_us, count,"                               \
    " subject, second, micro, peer, kind, import, run, median, min, p99, max,"             \
    " median_divisor, min_divisor, p99_divisor, max_divisor,"                              \
    " subject_bits, second_bits, micro_bits, peer_bits, kind_bits, import_bits, run_bits," \
    " median_bits, min_bits, p99_bits, max_bits, run_names"

/* The same with NULL for all values but the median, which then read as NAN. That spares the pages
 * at the end of a row. */
#define BLOCK_COLUMNS_FOR_MEDIANS                                                          \
    "id, measure, day, layer, last_subject, last_us, count,"                               \
    " subject, second, micro, peer, kind, import, run, median, NULL, NULL, NULL,"          \
    " median_divisor, NULL, NULL, NULL,"                                                   \
    " subject_bits, second_bits, micro_bits, peer_bits, kind_bits, import_bits, run_bits," \
    " median_bits, NULL, NULL, NULL, run_names"

/* Their positions. */
enum {
    BLOCK_ID,
    BLOCK_MEASURE,
    BLOCK_DAY,
    BLOCK_LAYER,
    BLOCK_LAST_SUBJECT,
    BLOCK_LAST_US,
    BLOCK_COUNT,
    BLOCK_BASES,

    BLOCK_DIVISORS = BLOCK_BASES + FIELD_COUNT,
    BLOCK_BITS = BLOCK_DIVISORS + VALUE_COUNT,
    BLOCK_RUN_NAMES = BLOCK_BITS + FIELD_COUNT,
};

/* It points into the query's row, and lasts as long. */
struct sample_block {
    int64_t id;
    struct layer layer;
    size_t count;
    struct packed fields[FIELD_COUNT];
    double divisors[VALUE_COUNT], lone_values[VALUE_COUNT];
    const char *run_names;
    size_t run_names_size;
    char run_digits[24];
};

/* Steps to the next row of a query for BLOCK_COLUMNS, and reads it. */
bool query_block(struct query *query, struct sample_block *block);
/* Reads the current row. Fails the query if the row makes no sense. */
bool block_read(struct query *query, struct sample_block *block);

int64_t block_time_us(const struct sample_block *block, size_t index);
struct sample block_sample(const struct sample_block *block, size_t index);
/* Its run's name lasts until the next call. */
struct sample_row block_row(struct sample_block *block, size_t index);

/* Stores rows, which are in the order of subject and time, as new blocks. */
int store_blocks_add(struct store *store, const struct layer *layer, const struct sample_row *rows,
                     size_t count, struct pl_error *err);
