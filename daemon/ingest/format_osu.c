/* The OSU micro-benchmarks. Their MB is 10^6. */
#include "base/memory.h"
#include "base/units.h"
#include "ingest/benchmark.h"
#include <string.h>

static const struct column_rule columns[] = {
    { "Size", .role = COLUMN_SIZE },
    { "Iterations", .role = COLUMN_COUNT },
    { "Validation", .role = COLUMN_VERDICT },
    { "Latency", .metric = "latency" },
    { "Avg Latency", .metric = "latency" },
    { "Min Latency", COLUMN_MIN, .metric = "latency" },
    { "Max Latency", COLUMN_MAX, .metric = "latency" },
    { "Bandwidth", .metric = "bandwidth" },
    { "Bi-Bandwidth", .metric = "bandwidth" },
    { "MB/s", .metric = "bandwidth", .unit = "MB/s" },
    { "Messages/s", .metric = "message_rate", .unit = "Messages/s" },
    { "Overall", .metric = "total" },
    { "Compute", .metric = "compute", .is_unjudged = true },
    { "Coll. Init", .metric = "post" },
    { "MPI_Test", .metric = "test" },
    { "MPI_Wait", .metric = "wait" },
    { "Pure Comm.", .metric = "latency" },
    { "Min Comm.", COLUMN_MIN, .metric = "latency" },
    { "Max Comm.", COLUMN_MAX, .metric = "latency" },
    { "Overlap", .metric = "overlap" },
    { "P50 Tail Lat", .metric = "_p50", .is_unjudged = true, .may_lack = true },
    { "P90 Tail Lat", .metric = "_p90", .is_unjudged = true, .may_lack = true },
    { "P99 Tail Lat", COLUMN_P99, .metric = "", .may_lack = true },
    { "P50 Tail BW", .metric = "_p50", .is_unjudged = true },
    { "P90 Tail BW", .metric = "_p90", .is_unjudged = true },
    { "P99 Tail BW", COLUMN_P99, .metric = "" },
    { 0 },
};

enum { USUAL_WINDOW = 64 };

/* From the words of a title to the name of its program, in this order. */
static const char *const respellings[][2] = {
    { "multiple_bandwidth_message_rate", "mbw_mr" },
    { "multi_threaded_latency", "latency_mt" },
    { "multi_process_latency", "latency_mp" },
    { "multi_latency", "multi_lat" },
    { "bi_directional_bandwidth", "bibw" },
    { "bidirectional_bandwidth", "bibw" },
    { "bandwidth", "bw" },
    { "one_sided_", "" },
    { "mpi_", "" },
    { "non_blocking_", "i" },
    { "neighborhood", "neighbor" },
    { "all_to_all", "alltoall" },
    { "_personalized_exchange", "" },
    { "broadcast", "bcast" },
    { "accumulate", "acc" },
    { "compare_and_swap", "cas" },
    { "fetch_and_op", "fop" },
};

static const char *respell(const char *name, const char *old, const char *new, struct arena *arena)
{
    const char *at = strstr(name, old);
    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - name), name, new, at + strlen(old))
              : name;
}

static void set_buffers(struct bench_title *title, char send, char receive)
{
    if (send == 'H' && receive == 'H')
        *title->memory = '\0';
    else if (send != 'D' || receive != 'D')
        bench_set(title->memory, "%c-to-%c", send, receive);
}

/* "MPI-CUDA Non-blocking Allreduce Latency Test v7.5" is osu_iallreduce on cuda. */
static void read_title(struct bench_log *log, const char *words)
{
    struct arena *arena = log->line_arena;
    struct bench_title *title = bench_begin(log, &format_osu);
    const char *name =
        slug(arena_strndup(arena, words, (size_t)(strstr(words, " Test") - words)), arena);
    const char *device = strstr(words, "-");
    if (starts_with(words, "MPI") && device && device < strchr(words, ' ')) {
        bench_set(title->memory, "%s",
                  slug(arena_strndup(arena, device, strcspn(device, " ")), arena));
        name = respell(name, arena_printf(arena, "_%s", title->memory), "", arena);
    }
    if (*title->command.buffers && *title->memory)
        set_buffers(title, title->command.buffers[0], title->command.buffers[1]);
    if (strstr(words, " Test v"))
        bench_note_version(log, "osu.version", strstr(words, " Test v") + strlen(" Test v"));
    title->ranks = title->command.ranks;
    bool is_one_sided = strstr(words, "MPI_");
    for (size_t i = 0; i < COUNT_OF(respellings); i++)
        name = respell(name, respellings[i][0], respellings[i][1], arena);
    if (is_one_sided || starts_with(name, "latency") || starts_with(name, "bw") ||
        starts_with(name, "bibw"))
        title->ranks = 2;
    else
        name = respell(name, "_latency", "", arena);
    bench_set(title->check, "osu_%s", name);
}

/* "# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)", or "# Rank 0 Memory on". */
static void read_buffers(struct bench_title *title, const char *line)
{
    const char *send = strchr(line, '('), *receive = strrchr(line, '(');
    if (send && send != receive)
        set_buffers(title, send[1], receive[1]);
}

/* With -T all, tables of other types follow the usual one; some versions print no new header. */
static void read_datatype(struct bench_log *log, const char *type)
{
    if (!log->title.has_table || (log->table.header && !log->table.row_count))
        return;
    if (log->table.header && log->title.headings.count)
        bench_end_table(log);
    else if (log->table.header)
        bench_open_table(log, &format_osu, arena_strdup(log->line_arena, log->table.header));
    bench_set(log->title.datatype, "%s", slug(type, log->line_arena));
    log->title.headings.count = MIN(log->title.headings.count, 1);
}

/* One-sided tests differ severalfold by these. The defaults are no variant. */
static void read_method(struct bench_log *log, const char *method)
{
    const char *name = slug(method, log->line_arena);
    name = respell(name, "mpi_win_", "", log->line_arena);
    if (starts_with(name, "post_"))
        name = "pscw";
    bool is_usual = same(name, "allocate") ||
                    same(name, ends_with(log->title.check, "bibw") ? "pscw" : "flush");
    if (!is_usual)
        bench_add_setting(log, name);
}

static const char *window_name(int64_t window, struct arena *arena)
{
    return window == USUAL_WINDOW ? "" : arena_printf(arena, "window%d", (int)window);
}

static void read_pairs(struct bench_log *log, const char *words, int pairs)
{
    int window;
    log->title.ranks = 2 * pairs;
    if (number_after(words, "window size:", &window))
        bench_add_setting(log, window_name(window, log->line_arena));
}

/* With -V, each metric has a heading and then a table, whose header is the window sizes. */
static bool read_windows(struct bench_log *log, const char *words)
{
    struct bench_title *title = &log->title;
    bool is_rate = starts_with(words, "Message Rate Profile");
    if (is_rate || starts_with(words, "Uni-directional Bandwidth")) {
        bench_end_table(log);
        strings_add(&title->headings, log->title_arena, is_rate ? "Messages/s" : "MB/s");
        return true;
    }
    struct strings windows = strings_split(words, " \t", log->line_arena), header = { 0 };
    if (!title->headings.count || !windows.count || words[strspn(words, "0123456789 \t")])
        return false;
    strings_add(&header, log->line_arena, "Size");
    for (size_t i = 0; i < windows.count; i++)
        strings_add(&header, log->line_arena, title->headings.items[title->headings.count - 1]);
    bench_open_table(log, &format_osu, strings_join(&header, "  ", log->line_arena));
    for (size_t i = 1; i < log->table.column_count; i++) {
        int64_t window = 0;
        parse_integer(windows.items[i - 1], &window);
        log->table.columns[i].variant = window_name(window, log->table_arena);
    }
    return true;
}

/* mpi4py's ports say only "MPI Bandwidth Test", and must not pass for the C programs. */
static void read_ports_title(struct bench_log *log, const char *words)
{
    struct bench_title *title = bench_begin(log, &format_osu);
    const char *name = arena_strndup(log->line_arena, words, strlen(words) - strlen(" Test"));
    if (!log->input->unnamed_check)
        bench_set(title->check, "%s", slug(name, log->line_arena));
}

/* A title holds for one kind of table. Returns whether the header is of this format. */
static bool read_header(struct bench_log *log, const char *line)
{
    bool has_title = log->title.format == &format_osu &&
                     (!log->title.has_table || same(log->table.header, line));
    if (!has_title && !strstr(line, "(us)") && !strstr(line, "MB/s"))
        return false;
    if (!has_title)
        bench_begin(log, &format_osu);
    bench_open_table(log, &format_osu, line);
    return true;
}

static bool is_header(const char *words)
{
    return starts_with(words, "Size ") || starts_with(words, "Size\t") ||
           starts_with(words, "Avg Latency") || starts_with(words, "Overall(");
}

static bool read_line(struct bench_log *log, const char *line)
{
    if (*line != '#')
        return false;
    const char *words = line + 1 + strspn(line + 1, " \t");
    bool is_ours = log->title.format == &format_osu;
    int pairs;
    if (starts_with(words, "OSU ") && strstr(words + strlen("OSU "), " Test"))
        read_title(log, words + strlen("OSU "));
    else if (starts_with(words, "MPI ") && ends_with(words, " Test"))
        read_ports_title(log, words);
    else if (is_header(words))
        return read_header(log, line);
    else if (is_ours && number_after(words, "[ pairs:", &pairs))
        read_pairs(log, words, pairs);
    else if (is_ours &&
             (starts_with(words, "Window creation: ") || starts_with(words, "Synchronization: ")))
        read_method(log, strchr(words, ':'));
    else if (is_ours &&
             (starts_with(words, "Send Buffer on ") || starts_with(words, "Rank 0 Memory on ")))
        read_buffers(&log->title, words);
    else if (is_ours && starts_with(words, "Datatype: "))
        read_datatype(log, words + strlen("Datatype: "));
    else
        return is_ours && read_windows(log, words);
    return true;
}

const struct bench_format format_osu = { "OSU", read_line, .columns = columns };
