/* fi_pingpong and fabtests. They print no title; their MB is 10^6, and a size's k is 1024. */
#include "ingest/benchmark.h"
#include <string.h>

static const struct column_rule columns[] = {
    { "name", COLUMN_SETTING, .usual = "" },
    { "bytes", .role = COLUMN_SIZE },
    { "iters", .role = COLUMN_WORD },
    { "sent", .role = COLUMN_WORD },
    { "ack", .role = COLUMN_WORD },
    { "total", .role = COLUMN_WORD },
    { "time", .role = COLUMN_WORD },
    { "MB/sec", .metric = "bandwidth", .unit = "MB/s" },
    { "Gb/sec", .metric = "bandwidth", .unit = "Gb/s" },
    { "usec/xfer", .metric = "latency", .unit = "us" },
    { "Mxfers/sec", .metric = "message_rate", .unit = "Mxfers/sec" },
    { 0 },
};

static bool read_line(struct bench_log *log, const char *line)
{
    if ((!starts_with(line, "bytes") && !starts_with(line, "name")) || !strstr(line, "usec/xfer"))
        return false;
    /* A server and its client may share one stream. */
    if (log->title.format == &format_fabtests && !log->table.row_count)
        return true;
    struct bench_title *title = bench_begin(log, &format_fabtests);
    const char *echoed = title->command.program;
    if (strstr(line, "#ack"))
        bench_set(title->check, "fi_pingpong");
    else if (echoed && starts_with(echoed, "fi_"))
        bench_set(title->check, "%s", echoed);
    title->ranks = 2;
    bench_open_table(log, &format_fabtests, line);
    return true;
}

const struct bench_format format_fabtests = { "fabtests", read_line, .columns = columns };
