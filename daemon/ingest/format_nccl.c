/* nccl-tests. Its GB is 10^9, and its units stand on a line of their own that never varies. */
#include "ingest/benchmark.h"
#include <string.h>

enum { MAX_HOSTS = 1 << 16 };

static const struct column_rule columns[] = {
    { "size", .role = COLUMN_SIZE },
    { "count", .role = COLUMN_COUNT },
    { "type", COLUMN_SETTING, .usual = " float " },
    { "redop", COLUMN_SETTING, .usual = " sum none " },
    { "root", .role = COLUMN_COUNT },
    { "time", .metric = "latency", .unit = "us" },
    { "cputime", .metric = "cpu_time", .unit = "us" },
    { "algbw", .metric = "bandwidth", .unit = "GB/s" },
    { "busbw", .metric = "bus_bandwidth", .unit = "GB/s" },
    { "wrong", .role = COLUMN_VERDICT },
    { "error", .role = COLUMN_WORD }, /* the largest difference, which rounding keeps above 0 */
    { "timestamp", .role = COLUMN_TIME },
    { 0 },
};

/* "Rank  4 Group  0 Pid 155254 on  nid005487 device  0 ...". A host's ranks need not be adjacent.
 */
static void read_rank(struct bench_log *log, const char *line)
{
    struct bench_title *title = &log->title;
    struct strings words = strings_split(strstr(line, " on "), " \t", log->line_arena);
    title->ranks++;
    if (words.count < 2 || same(words.items[1], "localhost") || title->nodes.count == MAX_HOSTS)
        return;
    const char *host = words.items[1];
    for (size_t i = title->nodes.count; i-- > 0;)
        if (same(title->nodes.items[i], host))
            return;
    strings_add(&title->nodes, log->title_arena, arena_strdup(log->title_arena, host));
}

/* "# nccl-tests version 2.18.3 nccl-headers=22809 nccl-library=22809", for NCCL 2.28.9. */
static void read_versions(struct bench_log *log, const char *words)
{
    int code;
    bench_set(log->versions[0], "%s", words + strlen("nccl-tests version "));
    if (number_after(words, "ccl-library=", &code))
        bench_set(log->versions[1], "%d.%d.%d", code / 10000, code / 100 % 100, code % 100);
}

/* With NCCL_DEBUG, the library itself prints "NCCL version 2.18.5+cuda12.2" below the title. */
static bool read_library_version(struct bench_log *log, const char *line)
{
    const char *version = strstr(line, "NCCL version ");
    if (!version || log->title.format != &format_nccl)
        return false;
    version += strlen("NCCL version ");
    if (!log->title.version_count && !log->table.row_count)
        bench_note_version(log, "nccl.version",
                           arena_strndup(log->line_arena, version, strcspn(version, "+")));
    return true;
}

static void read_title(struct bench_log *log)
{
    struct bench_title *title = bench_begin(log, &format_nccl);
    const char *echoed = title->command.program;
    bench_set(title->check, "%s",
              *log->program || !echoed || !ends_with(echoed, "_perf") ? log->program : echoed);
    bench_note_version(log, "nccl_tests.version", log->versions[0]);
    bench_note_version(log, "nccl.version", log->versions[1]);
    *log->program = *log->versions[0] = *log->versions[1] = '\0';
}

static bool read_line(struct bench_log *log, const char *line)
{
    if (*line != '#')
        return read_library_version(log, line);
    const char *words = line + strspn(line, "# \t");
    bool is_ours = log->title.format == &format_nccl;
    int wrong;
    if (starts_with(words, "nThread ") && strstr(words, "nGpus")) {
        read_title(log);
    } else if (starts_with(words, "nccl-tests version ") ||
               starts_with(words, "rccl-tests version ")) {
        read_versions(log, words);
    } else if (starts_with(words, "Collective test starting: ")) {
        bench_set(log->program, "%s", words + strlen("Collective test starting: "));
    } else if (is_ours && starts_with(words, "Rank ") && strstr(words, " on ")) {
        read_rank(log, words);
    } else if (starts_with(words, "size ") && strstr(words, "busbw")) {
        bench_open_table(log, &format_nccl, line);
    } else if (is_ours && number_after(words, "Out of bounds values :", &wrong)) {
        log->table.is_corrupt =
            wrong > 0 && !strstr(log->table.header ? log->table.header : "", "#wrong");
        bench_end_table(log);
    } else {
        return starts_with(words, "Collective test concluded");
    }
    return true;
}

const struct bench_format format_nccl = { "nccl-tests", read_line, .columns = columns,
                                          .repeated = "in_place_", .measures_again = true };
