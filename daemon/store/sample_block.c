#include "store/sample_block.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As many as the table `numbers` has. Smaller blocks would leave more of each page empty. */
enum { MAX_BLOCK_SAMPLES = 1024 };

/* A sample's kind is its path, its outcome, and a bit for each value that it lacks. */
enum { OUTCOME_SHIFT = 3, LACKS_SHIFT = 6, PATH_MASK = 7, OUTCOME_MASK = 7 };

enum { MAX_RUN_DIGITS = 18 };

static const char sql_add[] = "INSERT INTO sample_blocks (" BLOCK_COLUMNS ")"
                              " VALUES (?, ?, ?, ?, ?, ?, ?,"
                              "         ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
                              "         ?, ?, ?, ?,"
                              "         ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/* ---- Reading */

bool block_read(struct query *query, struct sample_block *block)
{
    block->id = query_int(query, BLOCK_ID);
    block->layer = (struct layer){ query_int(query, BLOCK_MEASURE), query_int(query, BLOCK_DAY),
                                   query_int(query, BLOCK_LAYER) };
    block->count = (size_t)query_int(query, BLOCK_COUNT);
    block->run_names = query_blob(query, BLOCK_RUN_NAMES, &block->run_names_size);
    bool is_sound = block->count >= 1 && block->count <= MAX_BLOCK_SAMPLES &&
                    (!block->run_names || !block->run_names[block->run_names_size - 1]);
    for (int i = 0; i < VALUE_COUNT; i++) {
        block->divisors[i] = query_real(query, BLOCK_DIVISORS + i);
        block->lone_values[i] = query_real(query, BLOCK_BASES + FIELD_MEDIAN + i);
    }
    for (int i = 0; is_sound && i < FIELD_COUNT; i++) {
        struct packed *field = &block->fields[i];
        field->base = query_int(query, BLOCK_BASES + i);
        field->bits = query_blob(query, BLOCK_BITS + i, &field->size);
        field->width = (unsigned)(field->size * 8 / block->count);
        is_sound = field->size <= block->count * sizeof(int64_t);
    }
    if (!is_sound)
        query_fail_damaged(query, "a block of samples makes no sense");
    return is_sound;
}

bool query_block(struct query *query, struct sample_block *block)
{
    return query_row(query) && block_read(query, block);
}

static int64_t field_at(const struct sample_block *block, enum sample_field field, size_t index)
{
    return packed_at(&block->fields[field], index);
}

int64_t block_time_us(const struct sample_block *block, size_t index)
{
    return block->layer.day * DAY_US + field_at(block, FIELD_SECOND, index) * SECOND_US +
           field_at(block, FIELD_MICRO, index);
}

static double value_at(const struct sample_block *block, int value, size_t index, int64_t kind)
{
    if (kind >> (LACKS_SHIFT + value) & 1)
        return NAN;
    if (block->count == 1)
        return block->lone_values[value];
    return (double)field_at(block, FIELD_MEDIAN + value, index) / block->divisors[value];
}

static const char *run_name_of(const struct sample_block *block, int64_t run,
                               char digits[static MAX_RUN_DIGITS + 2])
{
    if (run < 0)
        return run >= -(int64_t)block->run_names_size ? block->run_names + (-run - 1) : "";
    char *start = digits + MAX_RUN_DIGITS + 1;
    for (*start = '\0'; run > 0; run /= 10)
        *--start = (char)('0' + run % 10);
    return start;
}

/* Files often number their runs from 1 in every sweep, so a name stands for one launch only within
 * the hour. */
static int64_t imported_run(const char *name, int64_t time_us)
{
    if (!*name)
        return -time_us;
    uint64_t hash = hash_add(HASH_START ^ (uint64_t)(time_us / HOUR_US) << 8, name, strlen(name));
    return -(int64_t)(hash >> 2) - 1;
}

struct sample block_sample(const struct sample_block *block, size_t index)
{
    int64_t kind = field_at(block, FIELD_KIND, index);
    struct sample sample = {
        .time_us = block_time_us(block, index),
        .measure = block->layer.measure,
        .subject = field_at(block, FIELD_SUBJECT, index),
        .peer = field_at(block, FIELD_PEER, index),
        .run = field_at(block, FIELD_RUN, index),
        .path = (enum path)MIN(kind & PATH_MASK, PATH_COUNT - 1),
        .outcome = (enum outcome)MIN(kind >> OUTCOME_SHIFT & OUTCOME_MASK, OUTCOME_NOT_STARTED),
        .values = { value_at(block, 0, index, kind), value_at(block, 1, index, kind),
                    value_at(block, 2, index, kind), value_at(block, 3, index, kind) },
        .imported = field_at(block, FIELD_IMPORT, index) != 0,
    };
    char digits[sizeof block->run_digits];
    if (sample.imported)
        sample.run = imported_run(run_name_of(block, sample.run, digits), sample.time_us);
    return sample;
}

struct sample_row block_row(struct sample_block *block, size_t index)
{
    return (struct sample_row){
        .sample = block_sample(block, index),
        .run_name = run_name_of(block, field_at(block, FIELD_RUN, index), block->run_digits),
        .import = field_at(block, FIELD_IMPORT, index),
    };
}

/* ---- Writing */

/* A block before it is packed. */
struct draft {
    int64_t numbers[FIELD_COUNT][MAX_BLOCK_SAMPLES];
    double values[VALUE_COUNT][MAX_BLOCK_SAMPLES], divisors[VALUE_COUNT];
    uint8_t bits[FIELD_COUNT][MAX_BLOCK_SAMPLES * sizeof(int64_t)];
    struct text run_names;
    struct map *name_positions;
};

/* 0 for no name, the number that the name spells, or minus the name's position in `run_names`. */
static int64_t number_run(struct draft *draft, const char *name)
{
    int64_t number = 0;
    size_t digits = 0;
    for (; digits < MAX_RUN_DIGITS && name[digits] >= '0' && name[digits] <= '9'; digits++)
        number = number * 10 + (name[digits] - '0');
    if (!name[digits] && *name != '0')
        return number;

    if (!draft->name_positions)
        draft->name_positions = map_create(sizeof(int64_t));
    size_t size = strlen(name) + 1;
    int64_t *position = map_slot(draft->name_positions, name, size);
    if (!*position) {
        *position = (int64_t)draft->run_names.length + 1;
        text_append(&draft->run_names, name, size);
    }
    return -*position;
}

static void draft_row(struct draft *draft, size_t index, const struct sample_row *row)
{
    const struct sample *sample = &row->sample;
    const double values[VALUE_COUNT] = { sample->values.median, sample->values.min,
                                         sample->values.p99, sample->values.max };
    int64_t kind = sample->path | sample->outcome << OUTCOME_SHIFT;
    for (int i = 0; i < VALUE_COUNT; i++) {
        draft->values[i][index] = values[i];
        kind |= isnan(values[i]) ? 1 << (LACKS_SHIFT + i) : 0;
    }
    draft->numbers[FIELD_SUBJECT][index] = sample->subject;
    draft->numbers[FIELD_SECOND][index] = sample->time_us % DAY_US / SECOND_US;
    draft->numbers[FIELD_MICRO][index] = sample->time_us % SECOND_US;
    draft->numbers[FIELD_PEER][index] = sample->peer;
    draft->numbers[FIELD_KIND][index] = kind;
    draft->numbers[FIELD_IMPORT][index] = row->import;
    draft->numbers[FIELD_RUN][index] = number_run(draft, row->run_name);
}

/* Returns false if the values do not fit in one block. Those of a lone sample always do. */
static bool draft_block(struct draft *draft, const struct sample_row *rows, size_t count)
{
    text_clear(&draft->run_names);
    for (size_t i = 0; i < count; i++)
        draft_row(draft, i, &rows[i]);
    map_destroy(draft->name_positions);
    draft->name_positions = NULL;
    for (int i = 0; i < VALUE_COUNT; i++) {
        int64_t *numbers = draft->numbers[FIELD_MEDIAN + i];
        numbers[0] = 0;
        draft->divisors[i] = count == 1 ? 1 : scale_to_whole(draft->values[i], count, numbers);
        if (draft->divisors[i] == 0)
            return false;
    }
    return true;
}

/* SQLite counts parameters from 1, and one that is left unbound is NULL. */
static void bind_block(sqlite3_stmt *insert, struct draft *draft, const struct layer *layer,
                       const struct sample *last, size_t count)
{
    sqlite3_bind_int64(insert, 1 + BLOCK_MEASURE, layer->measure);
    sqlite3_bind_int64(insert, 1 + BLOCK_DAY, layer->day);
    sqlite3_bind_int64(insert, 1 + BLOCK_LAYER, layer->number);
    sqlite3_bind_int64(insert, 1 + BLOCK_LAST_SUBJECT, last->subject);
    sqlite3_bind_int64(insert, 1 + BLOCK_LAST_US, last->time_us);
    sqlite3_bind_int64(insert, 1 + BLOCK_COUNT, (int64_t)count);
    for (int i = 0; i < FIELD_COUNT; i++) {
        struct packed field = pack(draft->numbers[i], count, draft->bits[i]);
        sqlite3_bind_int64(insert, 1 + BLOCK_BASES + i, field.base);
        if (field.size)
            sqlite3_bind_blob64(insert, 1 + BLOCK_BITS + i, field.bits, field.size, SQLITE_STATIC);
    }
    for (int i = 0; i < VALUE_COUNT; i++) {
        sqlite3_bind_double(insert, 1 + BLOCK_DIVISORS + i, draft->divisors[i]);
        if (count == 1)
            sqlite3_bind_double(insert, 1 + BLOCK_BASES + FIELD_MEDIAN + i, draft->values[i][0]);
    }
    if (draft->run_names.length)
        sqlite3_bind_blob64(insert, 1 + BLOCK_RUN_NAMES, draft->run_names.data,
                            draft->run_names.length, SQLITE_STATIC);
}

int store_blocks_add(struct store *store, const struct layer *layer, const struct sample_row *rows,
                     size_t count, struct pl_error *err)
{
    struct draft *draft = xrealloc(NULL, 1, sizeof *draft);
    draft->run_names = (struct text){ 0 };
    draft->name_positions = NULL;
    int result = 0;
    for (size_t size = MAX_BLOCK_SAMPLES; result == 0 && count > 0; rows += size, count -= size) {
        size_t blocks_left = (count + MAX_BLOCK_SAMPLES - 1) / MAX_BLOCK_SAMPLES;
        size = MIN(2 * size, count / blocks_left);
        while (!draft_block(draft, rows, size))
            size /= 2;
        struct query *query = store_query(store, sql_add);
        if (query_statement(query))
            bind_block(query_statement(query), draft, layer, &rows[size - 1].sample, size);
        result = query_run(query, err);
    }
    text_free(&draft->run_names);
    free(draft);
    return result;
}
