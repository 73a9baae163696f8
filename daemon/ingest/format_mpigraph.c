/* mpiGraph: the bandwidth from each rank to each other, in units of 2^20 bytes a second. Its second
 * matrix times the same transfers at the receiver, and is left out. */
#include "base/units.h"
#include "ingest/benchmark.h"
#include <math.h>
#include <string.h>

/* "cn01:0" is rank 0 on cn01. NULL for anything else. */
static const char *host_of(const char *label, struct arena *arena)
{
    const char *colon = strrchr(label, ':');
    int64_t rank;
    return colon && colon > label && parse_integer(colon + 1, &rank)
               ? arena_strndup(arena, label, (size_t)(colon - label))
               : NULL;
}

static void read_header(struct bench_log *log, const struct strings *cells)
{
    for (size_t i = 1; i < cells->count; i++) {
        const char *host = host_of(cells->items[i], log->title_arena);
        if (!host) {
            log->title.headings.count = 0;
            return;
        }
        strings_add(&log->title.headings, log->title_arena, host);
    }
}

static double *read_rates(const struct bench_log *log, const struct strings *cells)
{
    size_t count = log->title.headings.count;
    double *rates = arena_new(log->line_arena, double, count);
    bool is_whole = cells->count == count + 2 && !log->is_unfinished;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = parse_number(cells->items[i + 2], &rates[i]);
    return is_whole ? rates : NULL;
}

/* A matrix may have millions of cells, so its rows are given as they come, named after the first.
 */
static void read_row(struct bench_log *log, const struct strings *cells)
{
    struct bench_title *title = &log->title;
    const double *rates = read_rates(log, cells);
    if (!rates) {
        input_remark(log->input, REMARK_DAMAGE,
                     "line %ld: the row is cut short or mixed with other output, and was left out",
                     log->line);
        return;
    }
    if (!title->run) {
        struct fingerprint print = bench_fingerprint(log);
        for (size_t i = 0; i < title->headings.count; i++)
            fingerprint_add(&print, rates[i]);
        title->run = bench_name_run(log, print, log->title_arena);
        input_remark(log->input, REMARK_NOTE,
                     "mpiGraph counts 2^20 bytes a second, which was converted to MB/s");
    }
    struct reading reading = {
        .measure = { .check = title->check,
                     .variant = title->variant,
                     .metric = "bandwidth",
                     .bytes = title->bytes,
                     .ranks = 2 },
        .node = host_of(cells->items[0], log->line_arena),
        .run = title->run,
        .line = log->line,
    };
    int64_t rank;
    parse_integer(strrchr(cells->items[0], ':') + 1, &rank);
    log->input->origin.direction = DIRECTION_OF_TOOL;
    log->input->has_place_from_log = false;
    for (size_t i = 0; i < title->headings.count; i++) {
        reading.peer = title->headings.items[i];
        reading.values = (struct values){ rates[i], NAN, NAN, NAN };
        reading_set_unit(&reading, "MiB/s");
        if ((int64_t)i != rank)
            bench_give(log, &format_mpigraph, reading);
    }
}

static bool read_line(struct bench_log *log, const char *line)
{
    struct bench_title *title = &log->title;
    if (starts_with(line, "START mpiGraph")) {
        bench_set(bench_begin(log, &format_mpigraph)->check, "mpigraph");
        if (strstr(line, " v"))
            bench_note_version(log, "mpigraph.version", strstr(line, " v") + 2);
        return true;
    }
    if (title->format != &format_mpigraph)
        return false;
    struct strings cells = strings_split(line, " \t", log->line_arena);
    int number;
    if (number_after(line, "MsgSize", &number) || number_after(line, "Msg Size:", &number))
        title->bytes = number;
    else if (number_after(line, "Window", &number) && number != 50)
        bench_set(title->variant, "window%d", number);
    else if (cells.count > 2 && same(cells.items[0], "Send") && !title->headings.count)
        read_header(log, &cells);
    else if (cells.count >= 2 && same(cells.items[1], "to") && title->headings.count &&
             host_of(cells.items[0], log->line_arena))
        read_row(log, &cells);
    else
        return false;
    return true;
}

const struct bench_format format_mpigraph = { "mpiGraph", .read_line = read_line };
