#include "ingest/series.h"
#include "base/memory.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ROWS = 10000000 };

/* As R, Python, SQL, spreadsheets and people write it. */
static bool is_gap(const char *cell)
{
    static const char *const spellings[] = { "",    "-",    "nan",  "-nan", "na",
                                             "n/a", "#n/a", "null", "none" };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(cell, spellings[i]) == 0)
            return true;
    return false;
}

/* Times may be spelt in any way, but "Total" below those with digits is none. */
static bool is_label(const struct timed_series *series, const char *time)
{
    return *time && !strpbrk(time, DIGITS) && series->count &&
           strpbrk(series->rows[0].time, DIGITS);
}

/* The values go to the heap, in the file's order. */
static int read_rows(struct csv_reader *reader, struct arena *arena, struct timed_series *series,
                     double **values, struct pl_error *err)
{
    int more;
    while ((more = csv_reader_next(reader, err)) > 0) {
        int time_column = csv_column(reader, "time"), value_column = csv_column(reader, "value");
        struct series_row row = { arena_strdup(arena, csv_text(reader, time_column)),
                                  .index = series->count };
        double value = NAN;
        if (series->count == MAX_ROWS)
            return pl_refuse(err, "a series may have at most %d rows", MAX_ROWS);
        if (is_label(series, row.time))
            return pl_refuse(err, "line %ld: \"%.60s\" is not a time; remove a row of totals",
                             csv_line(reader), row.time);
        if (!is_gap(csv_text(reader, value_column)) &&
            csv_number(reader, value_column, &value, err) < 0)
            return -1;
        if (time_column >= 0 && !series->unread_time &&
            csv_time(reader, time_column, &row.time_us, err) < 0)
            series->unread_time = arena_strdup(arena, err->text);
        series->gaps += isnan(value) != 0;
        *values = array_grow(*values, series->count, sizeof **values);
        (*values)[series->count] = value;
        *arena_push(arena, series->rows, series->count) = row;
    }
    return more;
}

static int compare_rows(const void *a, const void *b)
{
    const struct series_row *x = a, *y = b;
    return x->time_us != y->time_us ? COMPARE(x->time_us, y->time_us) : COMPARE(x->index, y->index);
}

int ingest_series(FILE *file, const struct csv_style *style, struct arena *arena,
                  struct timed_series *series, struct pl_error *err)
{
    *series = (struct timed_series){ 0 };
    double *values = NULL;
    struct csv_reader *reader = csv_reader_open(file, "value", style, err);
    int result = reader ? read_rows(reader, arena, series, &values, err) : -1;
    csv_reader_close(reader);
    if (!series->unread_time)
        array_sort(series->rows, series->count, sizeof *series->rows, compare_rows);
    series->values = arena_new(arena, double, series->count);
    for (size_t i = 0; values && i < series->count; i++)
        series->values[i] = values[series->rows[i].index];
    free(values);
    return result;
}
