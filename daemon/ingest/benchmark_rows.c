/* The rows under a header, picked out from whatever else the job printed between them. */
#include "base/memory.h"
#include "base/units.h"
#include "ingest/benchmark.h"
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_ROWS = 10000, MAX_ROW_BYTES = 2048 };

/* fabtests rounds: 1.5k is 1536, and 1.2k the nearest that it can say of 1280. */
static bool read_size(const char *cell, int64_t *bytes)
{
    if (parse_integer(cell, bytes))
        return *bytes >= 0;
    char digits[24];
    double count;
    size_t length = strlen(cell) - 1;
    const char *const suffixes = "kmg", *suffix = strchr(suffixes, cell[length]);
    bench_set(digits, "%.*s", (int)length, cell);
    if (!suffix || !parse_number(digits, &count) || count < 0 || count >= 1024)
        return false;
    *bytes = llround(ldexp(count, 10 * (int)(suffix - suffixes + 1)));
    return true;
}

/* Returns whether the cell is a number, or says in a tool's way that there is none. */
static bool read_value(const char *cell, double *value)
{
    char number[48];
    bench_set(number, "%s", cell);
    char *comma = strchr(number, ',');
    if (comma && strlen(comma) != 4) /* printf follows the locale; 1,234 could be either */
        *comma = '.';
    if (parse_number(number, value))
        return true;
    *value = NAN;
    cell += *cell == '-';
    return !strcasecmp(cell, "nan") || !strcasecmp(cell, "inf") || same(cell, "N/A");
}

static void add_setting(struct bench_row *row, const struct column_rule *rule, const char *cell,
                        struct arena *arena)
{
    if (!strstr(rule->usual, arena_printf(arena, " %s ", cell)))
        row->variant = join_variant(row->variant, cell, arena);
}

static bool read_cell(const struct column_rule *rule, const char *cell, struct bench_row *row,
                      double *value, struct arena *arena)
{
    double number;
    switch (rule->role) {
    case COLUMN_SIZE:
        return read_size(cell, &row->bytes);
    case COLUMN_NAME:
        row->name = slug(cell, arena);
        return ends_with(cell, ":") && *row->name;
    case COLUMN_COUNT:
        return parse_number(cell, &number);
    case COLUMN_TIME:
        if (!read_date(cell, DATES_UNKNOWN, &row->time_us) || row->time_us < EARLIEST_DATE_US)
            row->time_us = 0;
        return true;
    case COLUMN_WORD:
        return true;
    case COLUMN_SETTING:
        add_setting(row, rule, cell, arena);
        return true;
    case COLUMN_VERDICT:
        row->is_corrupt |= !strcasecmp(cell, "fail") || (parse_number(cell, &number) && number > 0);
        return true;
    default:
        return read_value(cell, value);
    }
}

/* Old nccl-tests leave a setting blank where it does not apply. */
static size_t blank_column(const struct bench_table *table, size_t cell_count)
{
    for (size_t i = table->column_count; i-- > 0 && cell_count + 1 == table->column_count;)
        if (table->columns[i].rule->role == COLUMN_SETTING)
            return i;
    return table->column_count;
}

static void join_time_cells(const struct bench_table *table, struct strings *cells,
                            struct arena *arena)
{
    size_t last = table->column_count - 1;
    if (!table->column_count || cells->count <= table->column_count ||
        table->columns[last].rule->role != COLUMN_TIME)
        return;
    cells->items[last] =
        strings_join(&(struct strings){ cells->items + last, cells->count - last }, " ", arena);
    cells->count = table->column_count;
}

static bool read_cells(const struct bench_table *table, const struct strings *cells,
                       struct bench_row *row, struct arena *arena)
{
    size_t blank = blank_column(table, cells->count), next = 0;
    if (cells->count + (blank < table->column_count) != table->column_count)
        return false;
    row->cells = arena_new(arena, double, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        row->cells[i] = NAN;
        if (i != blank &&
            !read_cell(table->columns[i].rule, cells->items[next++], row, &row->cells[i], arena))
            return false;
    }
    return true;
}

static size_t final_decimals(const char *line)
{
    const char *point = strrchr(line, '.');
    return point && !strpbrk(point, " \t") ? strlen(point) : 0;
}

/* A job that is killed may leave 25.2 of 25.25, or 2. */
static bool is_cut_short(const struct bench_log *log, const char *line)
{
    const struct bench_table *table = &log->table;
    return log->is_unfinished && table->row_count &&
           final_decimals(line) < final_decimals(table->rows[table->row_count - 1].text);
}

static bool has_sizes(const struct bench_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].rule->role == COLUMN_SIZE)
            return true;
    return false;
}

/* The first row shows whether the headings that may lack values do. */
static bool read_first_cells(struct bench_table *table, const struct strings *cells,
                             struct bench_row *row, struct arena *arena)
{
    struct bench_table shorter = *table;
    while (shorter.column_count > cells->count &&
           shorter.columns[shorter.column_count - 1].rule->may_lack)
        shorter.column_count--;
    if (!read_cells(&shorter, cells, row, arena))
        return false;
    table->column_count = shorter.column_count;
    return true;
}

/* Sizes only grow, unless something else tells the rows apart. Any other line that fits is from
 * another table: one without a header, or one that ran at the same time. */
static bool follows(const struct bench_table *table, const struct bench_row *row)
{
    if (!table->row_count || row->name)
        return true;
    const struct bench_row *last = &table->rows[table->row_count - 1];
    if (!has_sizes(table))
        return false;
    return row->bytes > last->bytes || !same(row->variant, last->variant) ||
           (row->bytes == last->bytes && table->columns[0].rule->role != COLUMN_SIZE);
}

static bool repeats_size(const struct bench_table *table, const struct bench_row *row)
{
    return table->row_count && has_sizes(table) &&
           row->bytes == table->rows[table->row_count - 1].bytes;
}

/* nccl-tests goes through its sizes once for each of --run_cycles, under one header. */
static bool starts_cycle(const struct bench_log *log, const struct bench_row *row)
{
    const struct bench_table *table = &log->table;
    if (!log->title.format->measures_again || !has_sizes(table))
        return false;
    const struct bench_row *first = &table->rows[0], *last = &table->rows[table->row_count - 1];
    return row->bytes == first->bytes &&
           (row->bytes < last->bytes || (row->bytes && !log->title.format->has_two_ends));
}

static bool starts_like_row(const struct bench_table *table, const struct strings *cells)
{
    int64_t bytes;
    return has_sizes(table) && read_size(cells->items[0], &bytes) &&
           (!table->row_count || bytes > table->rows[table->row_count - 1].bytes) &&
           (cells->count == 1 || isdigit((unsigned char)*cells->items[1]));
}

static bool is_mostly_numbers(const struct strings *cells)
{
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < cells->count; i++)
        numbers += parse_number(cells->items[i], &value);
    return numbers >= 2 && 2 * numbers >= cells->count;
}

static void keep_row(struct bench_log *log, struct bench_row row)
{
    struct bench_table *table = &log->table;
    struct arena *arena = log->table_arena;
    row.text = arena_strdup(arena, row.text);
    row.name = arena_strdup(arena, row.name);
    row.variant = arena_strdup(arena, row.variant);
    row.cells = arena_copy(arena, row.cells, table->column_count, sizeof *row.cells);
    *arena_push(arena, table->rows, table->row_count) = row;
}

/* A server and its client print the same row, and nccl-tests rounds small sizes down to one. */
static void take_repeat(struct bench_log *log, struct bench_row row)
{
    const struct bench_row *last = &log->table.rows[log->table.row_count - 1];
    row.repeat = last->repeat + 1;
    if (same(row.text, last->text))
        return;
    if (log->title.format->measures_again && row.bytes)
        keep_row(log, row);
    else
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: the row repeats the size of the one above, and was left out",
                     log->line);
}

/* Warnings come between rows too, so it takes two signs: a comment, a size first, a unit. A table's
 * own units may stand on a line below its header. */
static bool is_other_header(const struct bench_log *log, const char *line)
{
    static const char *const sizes[] = { "size",   "bytes",    "nbytes",
                                         "length", "msg_size", "message_size" };
    struct strings words = strings_split(line, "#()[],| \t", log->line_arena);
    bool has_size = false, has_unit = false;
    for (size_t i = 0; i < words.count; i++) {
        double number;
        if (parse_number(words.items[i], &number))
            return false;
        const char *unit = unit_normalize(words.items[i], &number);
        has_unit |= same(unit, "us") || same(unit, "MB/s");
    }
    for (size_t i = 0; words.count > 1 && i < COUNT_OF(sizes); i++)
        has_size |= strcasecmp(words.items[0], sizes[i]) == 0;
    return (has_size || log->table.row_count) && (*line == '#') + has_size + has_unit >= 2;
}

void bench_read_row(struct bench_log *log, const char *line)
{
    struct bench_table *table = &log->table;
    if (!table->header || !*line || strlen(line) > MAX_ROW_BYTES)
        return;
    if (is_other_header(log, line)) {
        bench_end_table(log);
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: the header is of no known program, so its table was left out",
                     log->line);
        return;
    }
    if (*line == '#')
        return;
    struct strings cells = strings_split(line, " \t", log->line_arena);
    struct bench_row row = { .line = log->line, .bytes = NO_BYTES, .text = line, .variant = "" };
    const char *flaw = NULL;
    join_time_cells(table, &cells, log->line_arena);
    bool fits = table->row_count ? read_cells(table, &cells, &row, log->line_arena)
                                 : read_first_cells(table, &cells, &row, log->line_arena);
    if (fits && !follows(table, &row) && starts_cycle(log, &row))
        bench_open_table(log, log->title.format, arena_strdup(log->line_arena, table->header));
    if (!fits || is_cut_short(log, line))
        flaw = starts_like_row(table, &cells) ? "is cut short or mixed with other output" : NULL;
    else if (table->row_count == MAX_ROWS)
        flaw = "is past the 10,000 that a table may have";
    else if (follows(table, &row))
        keep_row(log, row);
    else if (repeats_size(table, &row))
        take_repeat(log, row);
    else
        flaw = "does not belong to the table above it";
    if (!table->row_count && is_mostly_numbers(&cells))
        table->misfit_line = log->line;
    else if (flaw)
        input_remark(log->input, REMARK_DAMAGE, "line %ld: the row %s, and was left out", log->line,
                     flaw);
}
