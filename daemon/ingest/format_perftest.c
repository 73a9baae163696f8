/* perftest: ib_send_bw, ib_write_lat and the rest. */
#include "ingest/benchmark.h"
#include <math.h>
#include <string.h>

static const struct column_rule columns[] = {
    { "bytes", .role = COLUMN_SIZE },
    { "iterations", .role = COLUMN_COUNT },
    { "BW average", .metric = "bandwidth" },
    { "BW peak", COLUMN_MAX, .metric = "bandwidth" },
    { "BW min", COLUMN_MIN, .metric = "bandwidth" },
    { "MsgRate", .metric = "message_rate" },
    { "t_avg", .metric = "latency" },
    { "t_min", COLUMN_MIN, .metric = "latency" },
    { "t_max", COLUMN_MAX, .metric = "latency" },
    { "99% percentile", COLUMN_P99, .metric = "latency" },
    { "t_typical", .metric = "latency_typical" },
    { "t_stdev", .metric = "latency_stdev", .is_unjudged = true },
    { "99.9% percentile", .metric = "latency_p99_9", .is_unjudged = true },
    { "tps average", .metric = "transaction_rate", .unit = "Transactions/s" },
    { 0 },
};

static void adjust(struct bench_log *log)
{
    struct bench_table *table = &log->table;
    for (size_t i = 0; i < table->column_count; i++) {
        struct bench_column *column = &table->columns[i];
        /* Old versions give only the median. */
        if (same(column->metric, "latency_typical") && !strstr(table->header, "t_avg"))
            column->metric = "latency";
        /* A run by duration, or with --noPeak, prints a peak of 0. */
        for (size_t k = 0; k < table->row_count && column->rule->role == COLUMN_MAX; k++)
            if (table->rows[k].cells[i] == 0)
                table->rows[k].cells[i] = NAN;
        if (same(column->unit, "MB/sec")) {
            column->unit = "MiB/sec";
            if (column->rule->role == COLUMN_MEDIAN)
                input_remark(log->input, REMARK_NOTE,
                             "perftest's MB/sec counts 2^20 bytes, and was converted to MB/s");
        }
    }
}

/* "RDMA_Write Bidirectional BW Test" is ib_write_bw, in the variant bidirectional. */
static bool read_title(struct bench_log *log, const char *line)
{
    const char *kind = ends_with(line, " BW Test")        ? "bw"
                       : ends_with(line, " Latency Test") ? "lat"
                                                          : NULL;
    const char *verb = starts_with(line, "Send ")        ? "send"
                       : starts_with(line, "RDMA_Write") ? "write"
                       : starts_with(line, "RDMA_Read ") ? "read"
                       : starts_with(line, "Atomic ")    ? "atomic"
                                                         : NULL;
    if (!kind || !verb)
        return false;
    if (!log->memory && log->title.format == &format_perftest && !log->title.has_table &&
        same(log->title.memory, "cuda"))
        log->memory = "cuda"; /* a server and its client both print the title */
    struct bench_title *title = bench_begin(log, &format_perftest);
    bench_set(title->memory, "%s", log->memory ? log->memory : "");
    log->memory = NULL;
    bench_set(title->check, "ib_%s_%s", verb, kind);
    bench_set(title->variant, "%s", strstr(line, "Bidirectional") ? "bidirectional" : "");
    title->ranks = 2;
    return true;
}

/* The word after "LABEL :", of which a line has two; or NULL. */
static const char *setting(const struct bench_log *log, const char *line, const char *label)
{
    const char *at = strstr(line, label);
    if (!at)
        return NULL;
    struct strings words = strings_split(at + strlen(label), " \t", log->line_arena);
    return words.count >= 2 && same(words.items[0], ":") ? words.items[1] : NULL;
}

static bool read_settings(struct bench_log *log, const char *line)
{
    struct bench_title *title = &log->title;
    if (title->format != &format_perftest || title->has_table)
        return false;
    const char *device = setting(log, line, "Device"),
               *type = setting(log, line, "Connection type");
    int pairs = 0;
    if (device)
        bench_set(title->rail, "%s", device);
    if (type && !same(type, "RC"))
        bench_add_setting(log, slug(type, log->line_arena));
    if (starts_with(line, "Number of qps") && number_after(line, ":", &pairs) && pairs > 1)
        bench_add_setting(log, arena_printf(log->line_arena, "%dqps", pairs));
    if (same(setting(log, line, "Use ROCm memory"), "ON"))
        bench_set(title->memory, "rocm");
    return device || type || pairs;
}

/* Most versions allocate their buffer before they print their title, and some after. */
static bool read_memory(struct bench_log *log, const char *line)
{
    if (!starts_with(line, "initializing CUDA") && !starts_with(line, "cuMemAlloc"))
        return false;
    if (log->title.format == &format_perftest && !log->title.has_table)
        bench_set(log->title.memory, "cuda");
    else
        log->memory = "cuda";
    return true;
}

static bool read_line(struct bench_log *log, const char *line)
{
    if (!starts_with(line, "#bytes") || !strstr(line, "#iterations"))
        return read_title(log, line) || read_memory(log, line) || read_settings(log, line);
    bench_open_table(log, &format_perftest, line);
    return true;
}

const struct bench_format format_perftest = {
    "perftest",          read_line, .columns = columns, .adjust = adjust, .measures_again = true,
    .has_two_ends = true
};
