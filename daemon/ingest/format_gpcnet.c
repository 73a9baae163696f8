/* GPCNeT's network_test and network_load_test. Each row is a test, with a unit of its own. */
#include "base/units.h"
#include "ingest/benchmark.h"
#include <math.h>
#include <string.h>

static struct strings split_cells(const char *line, struct arena *arena)
{
    struct strings cells = strings_split(line, "|", arena);
    for (size_t i = 0; i < cells.count; i++)
        cells.items[i] = trim(arena_strdup(arena, cells.items[i]));
    return cells;
}

static const char *cell(const struct bench_title *title, const struct strings *cells,
                        const char *heading)
{
    int column = word_index(title->headings.items, title->headings.count, heading);
    return column < 0 ? "" : cells->items[column];
}

static double number(const char *text)
{
    double value;
    return parse_number(text, &value) ? value : NAN;
}

/* Traffic that is only there to disturb the tests. */
static bool is_congestor(const char *name)
{
    return starts_with(name, "Alltoall") || strstr(name, "Incast") || strstr(name, "Bcast");
}

static void read_row(struct bench_log *log, const struct strings *cells)
{
    const struct bench_title *title = &log->title;
    const char *name = cells->items[0], *unit = cell(title, cells, "Units");
    if (!*unit || is_congestor(name))
        return;
    struct reading reading = bench_blank_reading(log, log->line_arena);
    int bytes;
    if (number_after(name, "(", &bytes))
        reading.measure.bytes = bytes;
    reading.measure.metric =
        slug(arena_strndup(log->line_arena, name, strcspn(name, "(")), log->line_arena);
    reading.values =
        (struct values){ number(cell(title, cells, "Avg")), number(cell(title, cells, "Min")),
                         number(cell(title, cells, "99%")), number(cell(title, cells, "Max")) };
    reading_set_unit(&reading, same(unit, "MiB/s/rank") ? "MiB/s" : unit);
    if (isnan(reading.values.median))
        input_remark(log->input, REMARK_DAMAGE,
                     "line %ld: its average is no number, and was left out", log->line);
    else
        bench_keep(log, reading);
}

static void read_cells(struct bench_log *log, const char *line)
{
    struct bench_title *title = &log->title;
    struct strings cells = split_cells(line, log->line_arena);
    if (cells.count == 1 && strstr(line, "Tests")) {
        bench_set(title->variant, "%s", strstr(line, "running with Congestion") ? "congested" : "");
        title->headings.count = 0;
    } else if (cells.count > 1 && same(cells.items[0], "Name")) {
        title->headings = split_cells(line, log->title_arena);
    } else if (cells.count && cells.count == title->headings.count && ends_with(line, "|")) {
        read_row(log, &cells);
    } else if (strings_contain(&title->headings, "Units")) {
        input_remark(log->input, REMARK_DAMAGE,
                     "line %ld: the row is cut short or mixed with other output, and was left out",
                     log->line);
    }
}

static bool read_line(struct bench_log *log, const char *line)
{
    struct bench_title *title = &log->title;
    bool is_loaded = starts_with(line, "NetworkLoad Tests v");
    if (is_loaded || starts_with(line, "Network Tests v")) {
        bench_set(bench_begin(log, &format_gpcnet)->check, "gpcnet%s", is_loaded ? "_load" : "");
        bench_note_version(log, "gpcnet.version", strstr(line, " v") + 2);
    } else if (title->format == &format_gpcnet && starts_with(line, "Test with ")) {
        number_after(line, "Test with ", &title->ranks);
        number_after(line, "(", &title->node_count);
    } else if (title->format == &format_gpcnet && *line == '|') {
        read_cells(log, line);
    } else {
        return false;
    }
    return true;
}

const struct bench_format format_gpcnet = { "GPCNeT", .read_line = read_line };
