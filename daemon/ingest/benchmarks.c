/* A job's log, line by line, to the formats. */
#include "base/clock.h"
#include "base/memory.h"
#include "ingest/benchmark.h"
#include "ingest/lines.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HOSTS = 100000 };

static const struct bench_format *const formats[] = {
    &format_reframe,  &format_osu,      &format_imb,        &format_nccl,
    &format_perftest, &format_fabtests, &format_stream,     &format_mpigraph,
    &format_gpcnet,   &format_iperf3,   &format_superbench,
};

/* How launchers and schedulers say that a run did not reach its end. */
static const char *const signs_of_death[] = {
    "Process received signal",
    "exited on signal",
    "BAD TERMINATION",
    "Segmentation fault",
    "Bus error",
    " CANCELLED AT ",
    "job.exception",
    "PBS: job killed",
    "Test NCCL failure",
    "MPI_ABORT was invoked",
    "Exited with exit code",
};

/* Programs that are not read, so that a refusal can name them. */
static const struct {
    const char *sign, *name;
} unread_programs[] = {
    { "HPC Challenge Benchmark", HPCC },
    { "Begin of Summary section", HPCC },
    { "HPLinpack", "HPL" },
    { "HPCG-Benchmark", "HPCG" },
    { "Coordinated Test of Parallel I/O", "IOR" },
    { "SUMMARY rate", "mdtest" },
    { "Run status group 0 (all jobs)", "fio" },
    { "\"fio version\"", "fio" },
    { "BabelStream", "BabelStream" },
    { "nvbandwidth Version", "nvbandwidth" },
    { "START mpiBench", "mpiBench" },
    { "# iterations | ", "ucx_perftest" },
    { "MIGRATED TCP ", "netperf" },
    { "tcp_bw:", "qperf" },
    { "_rdma_write_bw:", "qperf" },
    { "Now starting the main loop", "NetPIPE" },
    { "[ ID] Interval", "iperf without --json" },
    { "{\"event\":\"start\"", "iperf3 --json-stream, as opposed to --json" },
};

bool number_after(const char *line, const char *label, int *number)
{
    const char *at = strstr(line, label);
    if (!at)
        return false;
    char *end;
    long value = strtol(at += strlen(label), &end, 10);
    if (end == at || value < 0 || value > INT_MAX / 2)
        return false;
    *number = (int)value;
    return true;
}

char *slug(const char *text, struct arena *arena)
{
    char *name = arena_strdup(arena, text), *end = name;
    for (bool apart = false; *text; text++) {
        bool is_plain = isalnum((unsigned char)*text);
        if (is_plain && apart && end > name)
            *end++ = '_';
        if (is_plain)
            *end++ = (char)tolower((unsigned char)*text);
        apart = !is_plain;
    }
    *end = '\0';
    return name;
}

void bench_note_local_time(const struct bench_log *log)
{
    input_remark(log->input, REMARK_NOTE,
                 "its times have no zone, and are taken as this host's; TZ sets another");
}

int64_t bench_local_time(const struct bench_log *log, int64_t as_utc_us)
{
    int64_t time_us = local_to_unix(as_utc_us);
    if (time_us != as_utc_us)
        bench_note_local_time(log);
    return time_us;
}

static struct strings copy_names(const struct strings *names, struct arena *arena)
{
    struct strings copy = { 0 };
    for (size_t i = 0; i < names->count; i++)
        strings_add(&copy, arena, arena_strdup(arena, names->items[i]));
    return copy;
}

static void end_title(struct bench_log *log)
{
    bench_end_table(log);
    bench_give_kept(log);
    arena_destroy(log->title_arena);
    log->title_arena = NULL;
}

/* A command is about the next title alone, on each host. */
struct bench_title *bench_begin(struct bench_log *log, const struct bench_format *format)
{
    const struct bench_file *file = log->file;
    struct bench_title *title = &log->title;
    bool is_doubled = title->format == format && !title->has_table && format->has_two_ends;
    end_title(log);
    struct arena *arena = log->title_arena = arena_create();
    *title = (struct bench_title){ .format = format,
                                   .bytes = NO_BYTES,
                                   .log_time = file->time,
                                   .is_of_pair = file->is_of_pair,
                                   .job_nodes = copy_names(&file->nodes, arena) };
    if (file->command_line > log->command_line || (is_doubled && file->command_line)) {
        title->command = file->command;
        title->command.program = arena_strdup(arena, file->command.program);
        title->command.hosts = copy_names(&file->command.hosts, arena);
        title->node_count = file->command.node_count;
    }
    log->command_line = file->command_line;
    return title;
}

struct bench_title *bench_title(struct bench_log *log, const struct bench_format *format)
{
    return log->title.format == format ? &log->title : bench_begin(log, format);
}

void bench_offer_document(struct bench_log *log, json_t *document)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->read_document && formats[i]->read_document(log, document))
            return;
}

/* What the line says of the titles after it. The line's arena is kept if that lives in it. */
static void note_surroundings(struct bench_log *log, const char *line)
{
    struct bench_file *file = log->file;
    struct arena **keeper;
    struct strings nodes;
    if (read_date_line(line, &file->time))
        return;
    if (read_echoed_command(line, log->line_arena, &file->command)) {
        file->command_line = log->line;
        keeper = &file->command_arena;
    } else if (read_nodes_line(line, log->line_arena, &nodes)) {
        file->nodes = nodes;
        file->is_of_pair = strcasestr(line, "pair") || strcasestr(line, "between");
        keeper = &file->nodes_arena;
    } else {
        return;
    }
    arena_destroy(*keeper);
    *keeper = log->line_arena;
    log->line_arena = arena_create();
}

static void note_signs(struct bench_file *file, const char *line, long number)
{
    for (size_t i = 0; !file->death_line && i < COUNT_OF(signs_of_death); i++)
        if (strstr(line, signs_of_death[i]))
            file->death_line = number;
    for (size_t i = 0; !file->unread_program && i < COUNT_OF(unread_programs); i++)
        if (strstr(line, unread_programs[i].sign))
            file->unread_program = unread_programs[i].name;
}

static void offer_line(struct bench_log *log, const char *line)
{
    if (line[strspn(line, "0123456789. \t")])
        note_signs(log->file, line, log->line);
    if (bench_read_json(log, line))
        return;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->read_line && formats[i]->read_line(log, line))
            return;
    size_t rows = log->table.row_count;
    bench_read_row(log, line);
    if (log->table.row_count == rows)
        note_surroundings(log, line);
}

/* pdsh mixes the lines of many hosts, so each has a log of its own. */
static struct bench_log *log_of(struct bench_file *file, struct input *input, const char *host)
{
    if (!host || (map_count(file->logs) >= MAX_HOSTS && !map_find_name(file->logs, host)))
        host = "";
    struct bench_log *log = map_slot_name(file->logs, host);
    if (!log->file)
        *log = (struct bench_log){ .input = input,
                                   .file = file,
                                   .host = *host ? map_key_at(file->logs, map_count(file->logs) - 1)
                                                 : NULL };
    return log;
}

/* A log may give its date only after its first results, which must not seem to be its latest. */
static int find_first_date(FILE *stream, struct log_time *time, struct pl_error *err)
{
    struct lines lines = { .file = stream };
    off_t start = ftello(stream);
    int more = 0;
    while (!time->time_us && (more = lines_next(&lines, err)) > 0) {
        struct line_labels labels;
        if (!lines.line.length)
            continue;
        const char *line = strip_labels(clean_line(&lines.line), &labels);
        if (!read_date_line(line, time) || starts_with(line, "# Date "))
            *time = labels.time;
    }
    lines_free(&lines);
    if (more >= 0 && fseeko(stream, start, SEEK_SET) < 0)
        return pl_fail_errno(err, "cannot read it");
    return more < 0 ? -1 : 0;
}

static int read_lines(struct bench_file *file, struct input *input)
{
    struct lines lines = { .file = input->file };
    int more = 0;
    while (!file->failed && (more = lines_next(&lines, file->err)) > 0) {
        if (lines.too_long)
            input_remark(input, REMARK_NOTE, "line %ld: it is too long, and was left out",
                         lines.number);
        if (!lines.line.length || lines.too_long)
            continue;
        struct line_labels labels;
        const char *line = strip_labels(clean_line(&lines.line), &labels);
        struct bench_log *log = log_of(file, input, labels.host);
        if (labels.time.time_us)
            file->time = labels.time;
        log->line = lines.number;
        log->is_unfinished = lines.filled == 0;
        log->line_arena = arena_create();
        offer_line(log, line);
        arena_destroy(log->line_arena);
    }
    lines_free(&lines);
    return more;
}

/* Returns the name of a format that has had a title, or NULL. */
static const char *end_logs(struct bench_file *file)
{
    const char *titled = NULL;
    for (size_t i = 0; i < map_count(file->logs); i++) {
        struct bench_log *log = map_value_at(file->logs, i);
        log->line_arena = arena_create();
        bench_end_document(log);
        end_title(log);
        arena_destroy(log->line_arena);
        titled = log->title.format ? log->title.format->name : titled;
    }
    return titled;
}

static int conclude(const struct bench_file *file, const struct input *input, const char *titled,
                    struct pl_error *err)
{
    if (!input->format && file->unread_program)
        return pl_missing(
            err, "it is the output of %s, which plumbline does not read; give its figures as CSV",
            file->unread_program);
    if (!input->format && titled)
        return pl_missing(err, "it has a title of %s, but no table of results", titled);
    if (!input->format)
        return pl_missing(
            err, "it is in no format that plumbline reads, and no CSV with a column \"value\"");
    if (file->unread_program)
        input_remark(input, REMARK_NOTE, "the output of %s was left out", file->unread_program);
    if (file->death_line)
        input_remark(input, REMARK_DAMAGE,
                     "line %ld: a run died or was cancelled; the rows that it printed are kept",
                     file->death_line);
    return 0;
}

int ingest_benchmarks(struct input *input, struct pl_error *err)
{
    struct bench_file file = { .err = err };
    if (find_first_date(input->file, &file.time, err) < 0)
        return -1;
    input->format = NULL;
    input->origin.path = PATH_UNKNOWN;
    input->origin.sheet++;
    file.logs = map_create(sizeof(struct bench_log));
    file.short_runs = map_create(sizeof(int));
    int more = read_lines(&file, input);
    const char *titled = end_logs(&file);
    map_destroy(file.logs);
    map_destroy(file.short_runs);
    arena_destroy(file.command_arena);
    arena_destroy(file.nodes_arena);
    input->has_place_from_log = input->has_time_from_log = false;
    return more < 0 || file.failed ? -1 : conclude(&file, input, titled, err);
}
