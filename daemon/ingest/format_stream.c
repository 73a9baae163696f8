/* STREAM. Its rows are kernels, and its MB is 10^6. Builds for GPUs print GiB/s. */
#include "ingest/benchmark.h"
#include <string.h>

#define GPU_TITLE "STREAM Benchmark implementation in "

static const struct column_rule columns[] = {
    { "Function", .role = COLUMN_NAME },
    { "Best Rate MB/s", .metric = "bandwidth", .unit = "MB/s" },
    { "Rate", .metric = "bandwidth" },
    { "Avg time", .metric = "time", .unit = "s", .is_unjudged = true },
    { "RMS time", .metric = "time", .unit = "s", .is_unjudged = true },
    { "Min time", COLUMN_MIN, .metric = "time" },
    { "Max time", COLUMN_MAX, .metric = "time" },
    { 0 },
};

static bool read_line(struct bench_log *log, const char *line)
{
    /* HPCC has tables like these, of single ranks while the others run too. */
    if (same(log->file->unread_program, HPCC))
        return false;
    bool is_ours = log->title.format == &format_stream;
    if (starts_with(line, "STREAM version")) {
        bench_begin(log, &format_stream);
    } else if (starts_with(line, GPU_TITLE)) {
        bench_set(bench_begin(log, &format_stream)->memory, "%s",
                  slug(line + strlen(GPU_TITLE), log->line_arena));
    } else if (is_ours && starts_with(line, "Array size (single precision)")) {
        bench_add_setting(log, "single");
    } else if (starts_with(line, "Function") && strstr(line, "B/s") && strstr(line, "Min time")) {
        bench_open_table(log, &format_stream, line);
        bench_set(log->title.check, "stream");
        if (strstr(line, "GiB/s") && !*log->title.memory)
            bench_set(log->title.memory, "gpu");
    } else if (is_ours && (starts_with(line, "Failed Validation") ||
                           starts_with(line, "Solution Validates"))) {
        log->table.is_corrupt = starts_with(line, "Failed");
        bench_end_table(log);
    } else {
        /* "counted" comes after "requested", in the versions that have it. */
        return is_ours && (number_after(line, "Threads requested =", &log->title.threads) ||
                           number_after(line, "Threads counted =", &log->title.threads) ||
                           number_after(line, "Data is distributed across", &log->title.ranks));
    }
    return true;
}

const struct bench_format format_stream = { "STREAM", read_line, .columns = columns,
                                            .is_local = true };
