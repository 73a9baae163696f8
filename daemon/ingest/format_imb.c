/* The Intel MPI Benchmarks: MPI1, NBC, RMA, P2P and MT. */
#include "ingest/benchmark.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIB_IN_MB 1.048576

static const struct column_rule columns[] = {
    { "bytes", .role = COLUMN_SIZE },
    { "repetitions", .role = COLUMN_COUNT },
    { "Group", .role = COLUMN_COUNT },
    { "defects", .role = COLUMN_VERDICT },
    { "t", .metric = "latency" },
    { "t_avg", .metric = "latency" },
    { "t_min", COLUMN_MIN, .metric = "latency" },
    { "t_max", COLUMN_MAX, .metric = "latency" },
    { "Mbytes/sec", .metric = "bandwidth", .unit = "MB/s" },
    { "Msg/sec", .metric = "message_rate", .unit = "Messages/s" },
    { "t_ovrl", .metric = "total" },
    { "t_pure", .metric = "latency" },
    { "t_CPU", .metric = "compute", .is_unjudged = true },
    { "overlap", .metric = "overlap" },
    { 0 },
};

/* The last column of a metric's parts that has this role, or -1. */
static int find_column(const struct bench_table *table, const char *metric, enum column_role role)
{
    for (size_t i = table->column_count; i-- > 0;)
        if (same(table->columns[i].metric, metric) && table->columns[i].rule->role == role)
            return (int)i;
    return -1;
}

/* Bandwidth is the size, times 1, 2 or 4, over the longest time; so a row with enough digits shows
 * what its megabyte is. */
static bool shows_mebibytes(const struct bench_table *table, int bandwidth)
{
    int time = find_column(table, "latency", COLUMN_MAX);
    time = time < 0 ? find_column(table, "latency", COLUMN_MEDIAN) : time;
    if (time < 0 || !table->row_count)
        return false;
    const struct bench_row *row = &table->rows[table->row_count - 1];
    double doublings =
        log2(row->cells[bandwidth] * MIB_IN_MB * row->cells[time] / (double)row->bytes);
    return row->cells[bandwidth] >= 1 && fabs(doublings - round(doublings)) < 0.02;
}

/* Mbytes was 2^20 up to version 4.1, and is 10^6 from 2018 on, under the same heading. */
static void settle_megabyte(struct bench_log *log)
{
    int bandwidth = find_column(&log->table, "bandwidth", COLUMN_MEDIAN);
    double version = log->title.version;
    if (bandwidth < 0 || version >= 2018)
        return;
    if ((version > 0 && version < 2017) || shows_mebibytes(&log->table, bandwidth)) {
        log->table.columns[bandwidth].unit = "MiB/s";
        input_remark(log->input, REMARK_NOTE,
                     "this IMB's Mbytes/sec counts 2^20 bytes, and was converted to MB/s");
    }
}

static void read_banner_date(struct bench_log *log, const char *line)
{
    const char *date = line + strcspn(line, ":");
    int64_t time_us;
    if (read_date(date + strspn(date, ": \t"), DATES_UNKNOWN, &time_us))
        log->title.time_us = bench_local_time(log, time_us);
}

/* One banner, with the date and the version, heads many benchmarks. */
static void read_name(struct bench_log *log, const char *name)
{
    struct bench_title *title = bench_title(log, &format_imb);
    bench_end_table(log);
    bench_set(title->check, "%.*s", (int)strcspn(name, " \t"), name);
    *title->variant = '\0';
    title->ranks = title->threads = 0;
    title->has_idle_ranks = false;
}

static bool read_remark(struct bench_log *log, const char *words)
{
    struct bench_title *title = &log->title;
    if (starts_with(words, "Date "))
        read_banner_date(log, words);
    else if (starts_with(words, "MODE: "))
        bench_set(title->variant, "%s", slug(words + strlen("MODE: "), log->line_arena));
    else if (starts_with(words, "All processes entering MPI_Finalize"))
        bench_end_table(log);
    else if (strstr(words, " additional process"))
        title->has_idle_ranks = true;
    else if (number_after(words, "processes =", &title->ranks))
        number_after(words, "(threads:", &title->threads);
    else
        return number_after(words, " groups of", &title->ranks);
    return true;
}

static bool read_line(struct bench_log *log, const char *line)
{
    const char *words = line + strspn(line, "# \t"), *banner = strstr(words, "MPI Benchmark");
    bool is_ours = log->title.format == &format_imb;
    if (*line == '#' && starts_with(words, "Intel") && banner) {
        const char *version = banner + strcspn(banner, DIGITS);
        bench_begin(log, &format_imb)->version = strtod(version, NULL);
        bench_note_version(log, "imb.version", version);
    } else if (*line == '#' && starts_with(words, "Benchmarking ")) {
        read_name(log, words + strlen("Benchmarking "));
    } else if (strstr(line, "#repetitions") && (*line == '#' || starts_with(line, "Group"))) {
        bench_open_table(log, &format_imb, line);
    } else if (is_ours && log->table.header && *line != '#' &&
               (strstr(line, " time-out.") || strstr(line, " out-of-mem."))) {
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: IMB gave up on a size at its own limit of time or memory",
                     log->line);
    } else {
        return is_ours && *line == '#' && read_remark(log, words);
    }
    return true;
}

const struct bench_format format_imb = { "IMB", read_line, .columns = columns,
                                         .adjust = settle_megabyte };
