/* A table, from its header to its readings. Each is one launch. */
#include "base/memory.h"
#include "ingest/benchmark.h"
#include <math.h>
#include <string.h>

void bench_open_table(struct bench_log *log, const struct bench_format *format, const char *header)
{
    struct bench_table *table = &log->table;
    bench_title(log, format)->has_table = true;
    if (table->header && !table->row_count && same(table->header, header))
        return;
    bench_end_table(log);
    log->title.log_time = log->file->time;
    log->table_arena = arena_create();
    *table = (struct bench_table){ arena_strdup(log->table_arena, header), .line = log->line };
    bench_read_header(log, header);
}

static struct reading blank_reading(struct bench_log *log)
{
    const struct bench_table *table = &log->table;
    const struct bench_title *title = &log->title;
    struct fingerprint print = bench_fingerprint(log);
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        fingerprint_add(&print,
                        table->rows[i / table->column_count].cells[i % table->column_count]);
    struct reading reading = bench_blank_reading(log, log->table_arena);
    reading.run = bench_name_run(log, print, log->table_arena);
    reading.line = table->line;
    if (*title->check)
        return reading;

    reading.measure.check = log->input->unnamed_check;
    if (!reading.measure.check) {
        reading.measure.check = slug(title->format->name, log->table_arena);
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: the table names no benchmark, so its check is %s; --check gives "
                     "another",
                     log->table.line, reading.measure.check);
    }
    return reading;
}

static bool is_metric(const struct bench_column *column)
{
    return column->metric && column->rule->role == COLUMN_MEDIAN;
}

static void name_metric(struct reading *reading, const struct bench_column *column,
                        const char *metric)
{
    reading->measure.metric = metric;
    reading_set_unit(reading, column->unit);
    if (column->rule->is_unjudged)
        reading->measure.better = BETTER_NEITHER;
}

static struct values values_of(const struct bench_table *table, const struct bench_row *row,
                               const struct bench_column *column)
{
    double parts[] = { NAN, NAN, NAN, NAN };
    for (size_t i = 0; i < table->column_count; i++)
        if (same(table->columns[i].metric, column->metric) &&
            same(table->columns[i].variant, column->variant))
            parts[table->columns[i].rule->role] = row->cells[i];
    return (struct values){ parts[COLUMN_MEDIAN], parts[COLUMN_MIN], parts[COLUMN_P99],
                            parts[COLUMN_MAX] };
}

bool is_coarse_rate(int64_t bytes, double printed)
{
    double hundredths = 100 * printed;
    return bytes >= 0 && bytes <= 1 << 16 && hundredths < 9.5 &&
           fabs(hundredths - round(hundredths)) < 1e-9;
}

/* IMB's bandwidth at 0 bytes is always 0.00, and nccl-tests' at 8 bytes is 0.00 or 0.01. That says
 * nothing, where the row's time or the larger sizes show that data did move. */
static bool is_rounded_away(const struct bench_table *table, const struct bench_row *row,
                            size_t column)
{
    if (!is_coarse_rate(row->bytes, row->cells[column]))
        return false;
    bool moved = table->rows[table->row_count - 1].cells[column] > row->cells[column];
    for (size_t i = 0; i < table->column_count; i++)
        moved |= same(table->columns[i].metric, "latency") && row->cells[i] > 0;
    return moved || row->bytes == 0;
}

static void give_row(struct bench_log *log, const struct bench_row *row, struct reading blank)
{
    const struct bench_table *table = &log->table;
    struct arena *arena = log->table_arena;
    blank.line = row->line;
    blank.measure.bytes = row->bytes;
    if (row->repeat)
        blank.run = arena_printf(arena, "%s.%d", blank.run, row->repeat + 1);
    if (row->time_us)
        blank.time_us = bench_local_time(log, row->time_us);
    blank.measure.variant = join_variant(blank.measure.variant, row->variant, arena);
    if (row->is_corrupt || table->is_corrupt) {
        blank.outcome = OUTCOME_CORRUPT;
        input_remark(log->input, REMARK_DAMAGE,
                     "line %ld: the benchmark found its data wrong, so the row is kept as corrupt",
                     row->line);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const struct bench_column *column = &table->columns[i];
        if (!is_metric(column))
            continue;
        struct reading reading = blank;
        if (blank.outcome == OUTCOME_OK)
            reading.values = values_of(table, row, column);
        name_metric(&reading, column,
                    row->name ? arena_printf(arena, "%s_%s", row->name, column->metric)
                              : column->metric);
        reading.measure.variant = join_variant(blank.measure.variant, column->variant, arena);
        if (reading.measure.better == BETTER_HIGHER && !same(reading.measure.unit, "%") &&
            is_rounded_away(table, row, i))
            reading.measure.better = BETTER_NEITHER;
        if (blank.outcome != OUTCOME_OK || !isnan(reading.values.median))
            bench_give(log, log->title.format, reading);
        else
            input_remark(log->input, REMARK_NOTE, "line %ld: its %s is no number, and was left out",
                         row->line, column->metric);
    }
}

static void give_failure(struct bench_log *log, struct reading reading)
{
    const struct bench_column *column = log->table.columns;
    while (column < log->table.columns + log->table.column_count && !is_metric(column))
        column++;
    if (column == log->table.columns + log->table.column_count)
        return;
    reading.outcome = OUTCOME_CRASHED;
    name_metric(&reading, column, column->metric);
    input_remark(log->input, REMARK_DAMAGE,
                 "line %ld: the table of %s has no rows, so it is kept as a launch that crashed",
                 reading.line, reading.measure.check);
    /* Where rows have a size or a name, no good launch reaches this measure, and an incident about
     * it could never end. */
    for (size_t i = 0; i < log->table.column_count; i++) {
        enum column_role role = log->table.columns[i].rule->role;
        log->input->origin.is_rowless |= role == COLUMN_SIZE || role == COLUMN_NAME;
    }
    if (log->input->origin.is_rowless)
        reading.measure.better = BETTER_NEITHER;
    bench_give(log, log->title.format, reading);
    log->input->origin.is_rowless = false;
}

void bench_end_table(struct bench_log *log)
{
    struct bench_table *table = &log->table;
    if (!table->header)
        return;
    if (log->title.format->adjust)
        log->title.format->adjust(log);
    struct reading blank = blank_reading(log);
    log->input->lacks_ranks = !log->title.ranks && starts_with(log->title.check, "osu_");
    log->input->origin.direction = DIRECTION_OF_TOOL;
    for (size_t i = 0; i < table->row_count; i++)
        give_row(log, &table->rows[i], blank);
    log->input->format = log->title.format->name;
    if (!table->row_count && table->misfit_line)
        input_remark(log->input, REMARK_PROBLEM,
                     "line %ld: the row does not fit the header on line %ld", table->misfit_line,
                     table->line);
    else if (!table->row_count)
        give_failure(log, blank);
    log->input->lacks_ranks = false;
    arena_destroy(log->table_arena);
    log->table_arena = NULL;
    *table = (struct bench_table){ 0 };
}
