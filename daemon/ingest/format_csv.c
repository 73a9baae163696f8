/* CSV of samples or of facts, as `export` writes it and as sites keep their own. */
#include "base/memory.h"
#include "base/units.h"
#include "ingest/formats.h"
#include "render/csv.h"
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum known_column {
    TIME,
    CHECK,
    METRIC,
    VALUE,
    UNIT,
    BYTES,
    NODE,
    PEER,
    NODES,
    RANKS,
    STACK,
    VARIANT,
    RAIL,
    RUN,
    OUTCOME,
    MINIMUM,
    P99,
    MAXIMUM,
    THREADS,
    NODE_COUNT,
    PATH,
    BETTER,
    FACT,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {
    "time",  "check", "metric",  "value",      "unit", "bytes",  "node",    "peer",
    "nodes", "ranks", "stack",   "variant",    "rail", "run",    "outcome", "min",
    "p99",   "max",   "threads", "node_count", "path", "better", "fact",
};

static const struct csv_numbers number_columns[] = {
    { "value", false },  { "min", false },       { "p99", false },
    { "max", false },    { "bytes", true },      { "ranks", true },
    { "threads", true }, { "node_count", true }, { 0 },
};

struct sheet {
    struct input *input;
    struct csv_reader *reader;
    int columns[COLUMN_COUNT]; /* where each is, or -1 */
    long header_line;          /* that they are from */
};

static const char *cell(const struct sheet *sheet, enum known_column column)
{
    return sheet->columns[column] < 0
               ? ""
               : csv_unguarded(csv_text(sheet->reader, sheet->columns[column]));
}

static int refuse(const struct sheet *sheet, enum known_column column, const char *complaint,
                  struct pl_error *err)
{
    return pl_refuse(err, "line %ld: %s \"%.60s\" %s", csv_line(sheet->reader),
                     column_names[column], cell(sheet, column), complaint);
}

static int read_time(const struct sheet *sheet, int64_t *time_us, struct pl_error *err)
{
    if (csv_time(sheet->reader, sheet->columns[TIME], time_us, err) < 0)
        return -1;
    if (*time_us >= EARLIEST_DATE_US)
        return 0;
    return refuse(sheet, TIME, "is before 1980; a bare number counts seconds since 1970", err);
}

static int read_whole(const struct sheet *sheet, enum known_column column, double limit,
                      int64_t *whole, struct pl_error *err)
{
    double value;
    if (sheet->columns[column] < 0)
        return 0;
    if (csv_whole_number(sheet->reader, sheet->columns[column], &value, err) < 0)
        return -1;
    if (isnan(value))
        return 0;
    if (value < 0 || value > limit || value != floor(value))
        return refuse(sheet, column, "is not a whole number from 0 up", err);
    *whole = (int64_t)value;
    return 0;
}

static int read_count(const struct sheet *sheet, enum known_column column, int *count,
                      struct pl_error *err)
{
    int64_t whole = 0;
    int result = read_whole(sheet, column, INT_MAX, &whole, err);
    *count = (int)whole;
    return result;
}

static int read_bytes(const struct sheet *sheet, int64_t *bytes, struct pl_error *err)
{
    const char *text = cell(sheet, BYTES);
    *bytes = NO_BYTES;
    if (!*text || !isalpha((unsigned char)text[strlen(text) - 1]))
        return read_whole(sheet, BYTES, 0x1p53, bytes, err);
    return bytes_parse(text, bytes, err) < 0 ? pl_context(err, "line %ld", csv_line(sheet->reader))
                                             : 0;
}

/* "Timed out" and "timed-out" are timed_out. An empty cell leaves `*index` as it is. */
static int read_word(const struct sheet *sheet, enum known_column column, const char *const *names,
                     size_t count, int *index, struct pl_error *err)
{
    const char *text = cell(sheet, column);
    if (!*text)
        return 0;
    char word[24] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof word; i++)
        word[i] = strchr(" -", text[i]) ? '_' : (char)tolower((unsigned char)text[i]);
    if ((*index = word_index(names, count, same(word, "timeout") ? "timed_out" : word)) >= 0)
        return 0;

    struct text complaint = { 0 };
    for (size_t i = 0; i < count; i++)
        text_printf(&complaint, "%s%s", i ? ", " : "is none of ", names[i]);
    int result = refuse(sheet, column, text_string(&complaint), err);
    text_free(&complaint);
    return result;
}

static int read_values(const struct sheet *sheet, struct values *values, struct pl_error *err)
{
    const int *at = sheet->columns;
    if (csv_number(sheet->reader, at[VALUE], &values->median, err) < 0 ||
        csv_number(sheet->reader, at[MINIMUM], &values->min, err) < 0 ||
        csv_number(sheet->reader, at[P99], &values->p99, err) < 0 ||
        csv_number(sheet->reader, at[MAXIMUM], &values->max, err) < 0)
        return -1;
    if (isnan(values->median) && !*cell(sheet, OUTCOME))
        return refuse(sheet, VALUE, "is empty, and no outcome says why", err);
    return 0;
}

static int read_sample(const struct sheet *sheet, struct reading *reading, struct pl_error *err)
{
    struct measure *measure = &reading->measure;
    *reading = (struct reading){
        .measure = { .check = cell(sheet, CHECK),
                     .stack = cell(sheet, STACK),
                     .variant = cell(sheet, VARIANT),
                     .metric = cell(sheet, METRIC),
                     .rail = cell(sheet, RAIL) },
        .node = cell(sheet, NODE),
        .peer = cell(sheet, PEER),
        .nodes = cell(sheet, NODES),
        .run = cell(sheet, RUN),
        .line = csv_line(sheet->reader),
    };
    int outcome = OUTCOME_OK, path = PATH_UNKNOWN, better = -1;
    if (read_time(sheet, &reading->time_us, err) < 0 ||
        read_values(sheet, &reading->values, err) < 0 ||
        read_bytes(sheet, &measure->bytes, err) < 0 ||
        read_count(sheet, RANKS, &measure->ranks, err) < 0 ||
        read_count(sheet, THREADS, &measure->threads, err) < 0 ||
        read_count(sheet, NODE_COUNT, &measure->node_count, err) < 0 ||
        read_word(sheet, OUTCOME, outcome_names, COUNT_OF(outcome_names), &outcome, err) < 0 ||
        read_word(sheet, PATH, path_names, COUNT_OF(path_names), &path, err) < 0 ||
        read_word(sheet, BETTER, better_names, COUNT_OF(better_names), &better, err) < 0)
        return -1;

    reading->outcome = (enum outcome)outcome;
    reading_set_unit(reading, cell(sheet, UNIT));
    sheet->input->origin.path = (enum path)path;
    sheet->input->origin.direction = better >= 0 ? DIRECTION_STATED : DIRECTION_GUESSED;
    if (better >= 0)
        measure->better = (enum better)better;
    return 0;
}

static int take_row(const struct sheet *sheet, struct pl_error *err)
{
    const struct sink *sink = sheet->input->sink;
    sheet->input->line = csv_line(sheet->reader);
    if (sheet->columns[FACT] < 0) {
        struct reading reading;
        return read_sample(sheet, &reading, err) < 0 ? -1
                                                     : sink->reading(sink->context, &reading, err);
    }
    struct fact fact = {
        .node = cell(sheet, NODE),
        .stack = cell(sheet, STACK),
        .check = cell(sheet, CHECK),
        .variant = cell(sheet, VARIANT),
        .name = cell(sheet, FACT),
        .value = cell(sheet, VALUE),
    };
    return read_time(sheet, &fact.time_us, err) < 0 ? -1 : sink->fact(sink->context, &fact, err);
}

static int find_columns(struct sheet *sheet, struct pl_error *err)
{
    static const enum known_column of_samples[] = { TIME, CHECK, METRIC, UNIT },
                                   of_facts[] = { TIME, NODE };
    for (int i = 0; i < COLUMN_COUNT; i++)
        sheet->columns[i] = csv_column(sheet->reader, column_names[i]);

    bool is_facts = sheet->columns[FACT] >= 0;
    const enum known_column *needed = is_facts ? of_facts : of_samples;
    size_t count = is_facts ? COUNT_OF(of_facts) : COUNT_OF(of_samples), missing = 0;
    const char *first_missing = NULL;
    for (size_t i = count; i--;) {
        if (sheet->columns[needed[i]] < 0) {
            first_missing = column_names[needed[i]];
            missing++;
        }
    }
    if (!missing)
        return 0;
    /* With several missing, "value" was just a word in some other kind of file. */
    pl_error_set(err, missing == 1 || sheet->header_line ? PL_BAD_INPUT : PL_NOT_FOUND,
                 "line %ld: the header has no column \"%s\"; samples need time, check, metric, "
                 "value and unit, and facts need time, node, fact and value",
                 csv_header_line(sheet->reader), first_missing);
    return -1;
}

static void note_unknown_columns(const struct sheet *sheet)
{
    const struct strings *names = csv_columns(sheet->reader);
    for (size_t i = 0; i < names->count; i++)
        if (*names->items[i] && word_index(column_names, COLUMN_COUNT, names->items[i]) < 0)
            input_remark(sheet->input, REMARK_NOTE, "the column \"%.60s\" was left out",
                         names->items[i]);
}

static int follow_header(struct sheet *sheet, struct pl_error *err)
{
    if (sheet->header_line == csv_header_line(sheet->reader))
        return 0;
    if (find_columns(sheet, err) < 0)
        return -1;
    sheet->header_line = csv_header_line(sheet->reader);
    sheet->input->format = "CSV";
    sheet->input->origin.sheet++;
    note_unknown_columns(sheet);
    return 0;
}

static int read_rows(struct sheet *sheet, struct pl_error *err)
{
    csv_expect_numbers(sheet->reader, number_columns);
    for (int more; (more = csv_reader_next(sheet->reader, err));) {
        if (more > 0 && follow_header(sheet, err) == 0 && take_row(sheet, err) == 0)
            continue;
        if (err->kind != PL_BAD_INPUT)
            return -1;
        input_remark(sheet->input, REMARK_PROBLEM, "%s", err->text);
    }
    return 0;
}

int ingest_csv(struct input *input, struct pl_error *err)
{
    struct sheet sheet = { .input = input,
                           .reader = csv_reader_open(input->file, "value", &input->style, err) };
    if (!sheet.reader)
        return -1;
    input->line = csv_header_line(sheet.reader);
    int result = follow_header(&sheet, err) < 0 ? -1 : read_rows(&sheet, err);
    csv_reader_close(sheet.reader);
    return result;
}
