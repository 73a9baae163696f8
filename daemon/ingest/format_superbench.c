/* SuperBench's results-summary.jsonl: a line for each node, whose keys are as
 * "benchmark[:label]/metric[:rank]". It gives no units, so those of its manual are listed here. */
#include "base/memory.h"
#include "base/units.h"
#include "ingest/benchmark.h"
#include <fnmatch.h>
#include <string.h>

/* The first that matches "benchmark/metric" holds. Where a unit is "", only the direction is known.
 */
static const struct metric_kind {
    const char *pattern, *unit;
    enum better better;
} kinds[] = {
    { "ib-*/ib_*_bw*", "GB/s", BETTER_HIGHER },
    { "ib-traffic/ib_*_lat*", "us", BETTER_LOWER },
    { "[nr]ccl-bw/*_time", "us", BETTER_LOWER },
    { "[nr]ccl-bw/*bw", "GB/s", BETTER_HIGHER },
    { "mem-bw/*_bw", "GB/s", BETTER_HIGHER },
    { "gpu-copy-bw/*_bw", "GB/s", BETTER_HIGHER },
    { "cpu-memory-bw-latency/*_bw", "MB/s", BETTER_HIGHER },
    { "cpu-memory-bw-latency/*_lat", "ns", BETTER_LOWER },
    { "cpu-stream/*_throughput", "MB/s", BETTER_HIGHER },
    { "gemm-flops/*_flops", "GFLOPS", BETTER_HIGHER },
    { "gemm-flops/*_iops", "GIOPS", BETTER_HIGHER },
    { "gpcnet-network-test/*_bw_avg", "MiB/s", BETTER_HIGHER },
    { "gpcnet-network-test/*_avg", "us", BETTER_LOWER },
    { "tcp-connectivity/*_time_avg", "ms", BETTER_LOWER },
    { "*_bw", "", BETTER_HIGHER },
    { "*_throughput", "", BETTER_HIGHER },
    { "*flops", "", BETTER_HIGHER },
    { "*_iops", "", BETTER_HIGHER },
    { "*_time", "", BETTER_LOWER },
    { "*_lat", "", BETTER_LOWER },
    { "*_us", "us", BETTER_LOWER },
};

static const struct metric_kind *kind_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, name, 0) == 0)
            return &kinds[i];
    return NULL;
}

/* Cuts the text at the mark, and returns what followed it. */
static char *cut_at(char *text, char mark)
{
    char *at = strchr(text, mark);
    if (!at)
        return text + strlen(text);
    *at = '\0';
    return at + 1;
}

/* The first number in "allreduce_8388608_busbw" is a size. The others number rounds and pairs. */
static void take_size(struct measure *measure, bool has_size, struct arena *arena)
{
    struct strings words = strings_split(measure->metric, "_", arena), kept = { 0 };
    for (size_t i = 0; i < words.count; i++) {
        int64_t number;
        if (!parse_integer(words.items[i], &number) || number < 0)
            strings_add(&kept, arena, words.items[i]);
        else if (has_size && measure->bytes == NO_BYTES)
            measure->bytes = number;
    }
    measure->metric = strings_join(&kept, "_", arena);
}

/* ib-traffic ends a key with ":server_client", and older versions put no size in it. */
static void name_reading(struct reading *reading, char *suffix, struct arena *arena)
{
    struct measure *measure = &reading->measure;
    if (same(measure->check, "ib-traffic") && strchr(suffix, '_')) {
        size_t numbers = 0;
        struct strings words = strings_split(measure->metric, "_", arena);
        for (size_t i = 0; i < words.count; i++)
            numbers += strspn(words.items[i], DIGITS) > 0;
        take_size(measure, numbers > 2, arena);
        cut_at(suffix, ':');
        reading->node = cut_at(suffix, '_');
        reading->peer = suffix;
        return;
    }
    if (starts_with(measure->check, "ib-") || ends_with(measure->check, "ccl-bw"))
        take_size(measure, !*suffix || !strchr(suffix, '_'), arena);
    measure->rail = suffix;
}

static void read_result(struct bench_log *log, const char *key, const json_t *value)
{
    struct arena *arena = log->line_arena;
    struct reading reading = bench_blank_reading(log, arena);
    char *check = arena_strdup(arena, key), *metric = cut_at(check, '/'),
         *suffix = cut_at(metric, ':');
    reading.measure.variant = cut_at(check, ':');
    reading.measure.check = check;
    reading.measure.metric = metric;
    const struct metric_kind *kind = kind_of(arena_printf(arena, "%s/%s", check, metric));
    if (ends_with(metric, "return_code")) {
        if (json_number_value(value) != 0)
            input_remark(log->input, REMARK_DAMAGE, "line %ld: %.60s failed on %.60s", log->line,
                         check, reading.node);
        return;
    }
    if (!kind || !json_is_number(value) || json_number_value(value) < 0) {
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: what is no known rate or time, or has no value, was left out",
                     log->line);
        return;
    }
    name_reading(&reading, suffix, arena);
    reading.values.median = json_number_value(value);
    reading_set_unit(&reading, kind->unit);
    bool is_rounded_away =
        same(kind->unit, "GB/s") && is_coarse_rate(reading.measure.bytes, json_number_value(value));
    reading.measure.better = is_rounded_away ? BETTER_NEITHER : kind->better;
    bench_keep(log, reading);
}

static bool has_results(json_t *document)
{
    const char *key;
    const json_t *value;
    json_object_foreach (document, key, value)
        if (strchr(key, '/'))
            return true;
    return false;
}

static bool read_document(struct bench_log *log, json_t *document)
{
    const char *node = json_word(json_object_get(document, "node")), *key;
    if (!*node || !has_results(document))
        return false;
    struct bench_title *title = bench_begin(log, &format_superbench);
    strings_add(&title->nodes, log->title_arena, arena_strdup(log->title_arena, node));
    log->input->format = format_superbench.name;
    const json_t *value;
    json_object_foreach (document, key, value) {
        for (size_t i = 0; i < json_array_size(value); i++)
            read_result(log, key, json_array_get(value, i));
        if (!json_is_array(value) && strchr(key, '/'))
            read_result(log, key, value);
    }
    bench_give_kept(log);
    return true;
}

const struct bench_format format_superbench = { "SuperBench", .read_document = read_document };
