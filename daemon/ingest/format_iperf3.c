/* iperf3 --json, from the client or the server. The rate is what arrived. */
#include "ingest/benchmark.h"
#include <math.h>
#include <string.h>

static const json_t *member(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

/* The host that wrote the document is the second word of its uname. */
static void read_ends(struct bench_log *log, const json_t *start)
{
    struct strings uname =
        strings_split(json_word(json_object_get(start, "system_info")), " ", log->title_arena);
    const char *client = json_word(member(start, "accepted_connection", "host"));
    const char *server = json_word(member(start, "connecting_to", "host"));
    const char *own = uname.count > 1 ? uname.items[1] : log->host;
    bool is_server = *client,
         is_reverse = json_integer_value(member(start, "test_start", "reverse"));
    const char *other = is_server ? client : server;
    if (own && (same(other, "localhost") || starts_with(other, "127.") || same(other, "::1")))
        other = own;
    bool sends = is_server == is_reverse;
    const char *const ends[] = { sends ? own : other, sends ? other : own };
    for (size_t i = 0; i < 2; i++)
        if (!is_empty(ends[i]))
            strings_add(&log->title.nodes, log->title_arena,
                        arena_strdup(log->title_arena, ends[i]));
}

static void read_settings(struct bench_log *log, const json_t *test, const json_t *end)
{
    const char *protocol = json_word(json_object_get(test, "protocol"));
    double streams = json_number_value(json_object_get(test, "num_streams"));
    double limit = json_number_value(json_object_get(test, "target_bitrate"));
    if (*protocol && !same(protocol, "TCP"))
        bench_add_setting(log, slug(protocol, log->line_arena));
    if (json_object_get(end, "sum_received_bidir_reverse"))
        bench_add_setting(log, "bidirectional");
    if (streams > 1)
        bench_add_setting(log, arena_printf(log->line_arena, "%gstreams", streams));
    if (limit > 0)
        bench_add_setting(log, arena_printf(log->line_arena, "%gMbps", limit / 1e6));
}

/* Older versions give UDP only what was sent, and the share that was lost. */
static double bits_received(const json_t *end)
{
    const json_t *received = member(end, "sum_received", "bits_per_second");
    const json_t *sent = member(end, "sum", "bits_per_second");
    if (json_is_number(received))
        return json_number_value(received);
    return json_is_number(sent)
               ? json_number_value(sent) *
                     (1 - json_number_value(member(end, "sum", "lost_percent")) / 100)
               : NAN;
}

static bool read_document(struct bench_log *log, json_t *document)
{
    const json_t *start = json_object_get(document, "start"),
                 *end = json_object_get(document, "end");
    const char *version = json_word(json_object_get(start, "version"));
    if (!starts_with(version, "iperf "))
        return false;
    struct bench_title *title = bench_begin(log, &format_iperf3);
    const char *error = json_word(json_object_get(document, "error"));
    double bits = bits_received(end),
           seconds = json_number_value(member(start, "timestamp", "timesecs"));
    log->input->format = format_iperf3.name;
    if (*error || isnan(bits)) {
        input_remark(log->input, REMARK_DAMAGE, "line %ld: iperf3 gave no result%s%.200s",
                     log->line, *error ? ": " : "", error);
        return true;
    }
    if (bits == 0 && json_object_get(start, "accepted_connection")) {
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: the server did not learn what arrived; import the client's output",
                     log->line);
        return true;
    }
    bench_set(title->check, "iperf3");
    bench_note_version(log, "iperf3.version", version + strlen("iperf "));
    title->time_us = unix_seconds(seconds);
    title->ranks = 2;
    read_ends(log, start);
    read_settings(log, json_object_get(start, "test_start"), end);

    struct reading reading = bench_blank_reading(log, log->line_arena);
    if (title->nodes.count == 1) {
        reading.peer = NULL;
        reading.measure.node_count = 2;
    }
    reading.measure.metric = "bandwidth";
    reading.values.median = bits;
    reading_set_unit(&reading, "bit/s");
    bench_keep(log, reading);
    bench_give_kept(log);
    return true;
}

const struct bench_format format_iperf3 = { "iperf3", .read_document = read_document };
