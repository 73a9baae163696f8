/* One launch of a benchmark, to the sink: its name, its settings, and where and when it ran. */
#include "base/memory.h"
#include "ingest/benchmark.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Two runs of one benchmark agree in the first two digits of a value, and seldom in this many of
 * the digits after them. */
enum { COMMON_DIGITS = 2, DISTINCTIVE_DIGITS = 6 };

void fingerprint_add(struct fingerprint *print, double value)
{
    if (isnan(value))
        return;
    char text[32];
    bench_set(text, "%.9e", fabs(value));
    print->hash = hash_add(print->hash, text, strlen(text));
    size_t length = strcspn(text, "e");
    while (text[length - 1] == '0')
        length--;
    print->digits += MAX(length - 1, COMMON_DIGITS) - COMMON_DIGITS;
}

struct fingerprint bench_fingerprint(const struct bench_log *log)
{
    return (struct fingerprint){ .hash = hash_add(HASH_START, log->title.check,
                                                  strlen(log->title.check)) };
}

const char *bench_name_run(struct bench_log *log, struct fingerprint print, struct arena *arena)
{
    log->input->is_distinctive = print.digits >= DISTINCTIVE_DIGITS;

    /* So a short table that comes again in one file is another launch. */
    const char *name = arena_printf(arena, "%012" PRIx64, print.hash >> 16);
    int count =
        log->input->is_distinctive ? 1 : ++*(int *)map_slot_name(log->file->short_runs, name);
    return count == 1 ? name : arena_printf(arena, "%s-%d", name, count);
}

const char *join_variant(const char *first, const char *second, struct arena *arena)
{
    if (is_empty(first) || is_empty(second))
        return is_empty(second) ? first : second;
    return arena_printf(arena, "%s-%s", first, second);
}

void bench_add_setting(struct bench_log *log, const char *word)
{
    struct bench_title *title = &log->title;
    if (!strstr(title->variant, word))
        bench_set(
            title->variant, "%s",
            join_variant(arena_strdup(log->line_arena, title->variant), word, log->line_arena));
}

void bench_note_version(struct bench_log *log, const char *fact, const char *version)
{
    struct bench_title *title = &log->title;
    size_t length = strcspn(version, ", \t");
    if (length && title->version_count < COUNT_OF(title->versions))
        title->versions[title->version_count++] = (struct bench_version){
            fact, printable(arena_strndup(log->line_arena, version, MIN(length, 64)), false,
                            log->title_arena)
        };
}

/* A job's nodes are a launch's only if it can have used them all, and no others. */
static bool fits_launch(const struct bench_title *title, const struct strings *nodes)
{
    if (title->node_count)
        return nodes->count == (size_t)title->node_count;
    if (title->format->is_local && title->ranks <= 1)
        return nodes->count == 1;
    return nodes->count > 1 && (!title->ranks || nodes->count <= (size_t)title->ranks);
}

static void give_place(struct bench_log *log, struct reading *reading, struct arena *arena)
{
    const struct bench_title *title = &log->title;
    const struct strings *around[] = { &title->command.hosts, &title->job_nodes };
    log->input->has_place_from_log = !title->nodes.count;
    if (title->nodes.count) {
        reading_place(reading, &title->nodes, title->ranks == 2, arena);
        return;
    }
    if (title->has_idle_ranks && title->node_count != 1)
        return;
    reading->measure.node_count = title->node_count;
    bool may_be_jobs = !log->host && (!title->is_of_pair || title->ranks == 2);
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        if (fits_launch(title, around[i]) && (i == 0 || may_be_jobs)) {
            reading_place(reading, around[i], title->ranks == 2, arena);
            return;
        }
    }
    reading->node = title->node_count <= 1 ? log->host : NULL;
}

struct reading bench_blank_reading(struct bench_log *log, struct arena *arena)
{
    const struct bench_title *title = &log->title;
    struct reading reading = {
        .time_us = title->time_us,
        .measure = { .check = title->check,
                     .variant = join_variant(join_variant(title->variant, title->memory, arena),
                                             title->datatype, arena),
                     .rail = title->rail,
                     .bytes = NO_BYTES,
                     .ranks = title->ranks,
                     .threads = title->threads },
        .values = { NAN, NAN, NAN, NAN },
        .line = log->line,
    };
    give_place(log, &reading, arena);
    return reading;
}

static void give_versions(struct bench_log *log)
{
    const struct sink *sink = log->input->sink;
    struct bench_title *title = &log->title;
    for (size_t i = 0; i < title->version_count && !log->file->failed; i++) {
        struct fact fact = { .node = "",
                             .name = title->versions[i].fact,
                             .value = title->versions[i].value };
        log->file->failed = sink->fact(sink->context, &fact, log->file->err) < 0;
    }
    title->version_count = 0;
}

void bench_give(struct bench_log *log, const struct bench_format *format, struct reading reading)
{
    struct input *input = log->input;
    input->format = format->name;
    input->line = reading.line;
    input->has_time_from_log = !reading.time_us && log->title.log_time.time_us;
    if (input->has_time_from_log)
        reading.time_us = log->title.log_time.time_us;
    if (input->has_time_from_log && log->title.log_time.is_local)
        bench_note_local_time(log);
    if (!log->file->failed)
        log->file->failed =
            input->sink->reading(input->sink->context, &reading, log->file->err) < 0;
    give_versions(log);
}

void bench_keep(struct bench_log *log, struct reading reading)
{
    struct bench_title *title = &log->title;
    *arena_push(log->title_arena, title->kept, title->kept_count) =
        reading_copy(reading, log->title_arena);
}

void bench_give_kept(struct bench_log *log)
{
    struct bench_title *title = &log->title;
    if (!title->kept_count)
        return;
    struct fingerprint print = bench_fingerprint(log);
    for (size_t i = 0; i < title->kept_count; i++) {
        fingerprint_add(&print, title->kept[i].values.median);
        fingerprint_add(&print, title->kept[i].values.p99);
    }
    const char *run = bench_name_run(log, print, log->title_arena);
    log->input->origin.direction = DIRECTION_OF_TOOL;
    log->input->has_place_from_log = !title->nodes.count;
    for (size_t i = 0; i < title->kept_count; i++) {
        title->kept[i].run = run;
        bench_give(log, title->format, title->kept[i]);
    }
    title->kept_count = 0;
}
