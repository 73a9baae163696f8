/* probe.c - a launch of the probe to readings, and to a verdict on the launch. */
#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "ingest/formats.h"
#include "ingest/probe_transcript.h"
#include "model/pattern.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What has results. A failure that no pair can answer for is one of all the launch's nodes. */
enum cover { COVER_NONE, COVER_WHOLE, COVER_UNPLACED };

/* The pairs that measured at once. */
struct heat_tally {
    int pairs, timed_out;
};

struct launch {
    struct transcript transcript;
    struct map *readings; /* by measure and place: a launch gives one sample of each */
    struct map *covered;  /* an enum cover for each pattern and size */
    struct map *heats;    /* a struct heat_tally for each round of pairs */
    const char *unheard;  /* the one node whose ranks never told their host's name, or NULL */
    enum outcome trouble; /* of the first failed result... */
    const char *trouble_reason;
    size_t troubles; /* ...and how many there are */
};

static void find_threads(const struct strings *args, int *threads)
{
    int64_t count;
    if (parse_integer(option_value(args, "--threads", NULL, ""), &count) && count > 0 &&
        count <= INT32_MAX)
        *threads = (int)count;
}

/* From the check, not from the output, so that a launch that printed nothing has the same measure.
 */
static int threads_of(const struct transcript *transcript)
{
    const struct check *check = transcript->check;
    int threads = 1;
    find_threads(&check->args, &threads);
    for (size_t i = 0; i < check->variant_count; i++) {
        const char *name = check->variants[i].name, *ran = transcript->run->variant;
        if (same(ran, name) ||
            same(ran, variant_extended(name, PER_RAIL_VARIANT, transcript->arena)))
            find_threads(&check->variants[i].args, &threads);
    }
    return threads;
}

static enum better better_in(const char *unit, int64_t bytes)
{
    if (same(unit, "us"))
        return BETTER_LOWER;
    return same(unit, "Messages/s") || (same(unit, "MB/s") && bytes != 0) ? BETTER_HIGHER
                                                                          : BETTER_NEITHER;
}

/* A reading with no value, of the run's nodes as a whole. */
static struct reading new_reading(const struct transcript *transcript,
                                  const struct pattern_kind *kind, const char *metric,
                                  const char *unit, int64_t bytes)
{
    const struct run *run = transcript->run;
    int nodes = MAX((int)transcript->nodes.count, 1);
    struct reading reading = {
        .time_us = run->started_us,
        .measure = { .check = run->check,
                     .stack = run->stack,
                     .variant = run->variant,
                     .metric =
                         pattern_metric_name(kind, metric, transcript->check, transcript->arena),
                     .rail = "",
                     .bytes = bytes,
                     .node_count = nodes,
                     .ranks = run->ranks,
                     .threads = kind->reach == OF_PAIR ? threads_of(transcript) : 1,
                     .unit = unit,
                     .better = better_in(unit, bytes) },
        .values = { NAN, NAN, NAN, NAN },
    };
    if (kind->reach == OF_PAIR) {
        reading.measure.node_count = MIN(nodes, 2);
        reading.measure.ranks = 2;
    } else if (kind->reach == OF_NODE) {
        reading.measure.node_count = 1;
        reading.measure.ranks = run->ranks / nodes;
    }
    return reading;
}

static bool is_worse(const struct reading *reading, const struct reading *than)
{
    if (reading->outcome != OUTCOME_OK || than->outcome != OUTCOME_OK)
        return than->outcome == OUTCOME_OK;
    return (reading->values.median < than->values.median) ==
           (than->measure.better == BETTER_HIGHER);
}

/* Several pairs of ranks may join the same two nodes; the worst one speaks for them. */
static void keep(struct launch *launch, const struct reading *reading)
{
    const struct measure *measure = &reading->measure;
    const char *ends[2] = { reading->node ? reading->node : reading->nodes,
                            reading->peer ? reading->peer : "" };
    bool swap = strcmp(ends[0], ends[1]) > 0;
    char *key = arena_printf(launch->transcript.arena, "%s\n%s\n%" PRId64 " %d %d\n%s\n%s",
                             measure->metric, measure->rail, measure->bytes, measure->node_count,
                             measure->ranks, ends[swap], ends[!swap]);
    struct reading *kept = map_slot_name(launch->readings, key);
    if (!kept->measure.metric || is_worse(reading, kept))
        *kept = *reading;
}

static enum cover *covered(struct launch *launch, const char *pattern, int64_t bytes)
{
    return map_slot_name(launch->covered,
                         arena_printf(launch->transcript.arena, "%s %" PRId64, pattern, bytes));
}

static int64_t line_integer(const json_t *line, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(line, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

/* A scaling step ran on the first so many hosts of the launch. */
static bool place_scale(struct transcript *transcript, const json_t *line, struct reading *reading)
{
    const json_t *hosts = json_object_get(transcript_find(transcript, "start"), "hosts");
    int64_t count = line_integer(line, "nodes", 0), ranks = line_integer(line, "ranks", 0);
    if (count < 1 || count > (int64_t)transcript->nodes.count || ranks < 1 || ranks > INT32_MAX)
        return false;
    struct strings nodes = { 0 };
    for (int64_t i = 0; i < count; i++) {
        const char *node = transcript_node(transcript, json_array_get(hosts, (size_t)i));
        if (!node)
            return false;
        strings_add(&nodes, transcript->arena, node);
    }
    reading_place(reading, &nodes, false, transcript->arena);
    reading->measure.node_count = (int)count;
    reading->measure.ranks = (int)ranks;
    return true;
}

static const char *find_unheard(const struct transcript *transcript)
{
    const json_t *hosts = json_object_get(transcript_find(transcript, "start"), "hosts"), *host;
    if (!hosts || json_array_size(hosts) + 1 != transcript->nodes.count)
        return NULL;
    struct strings heard = { 0 };
    size_t i;
    json_array_foreach (hosts, i, host)
        strings_add(&heard, transcript->arena, json_string_value(host));
    for (i = 0; i < transcript->nodes.count; i++)
        if (!strings_contain(&heard, transcript->nodes.items[i]))
            return transcript->nodes.items[i];
    return NULL;
}

/* The node under `key`, or NULL. */
static const char *end_of(struct launch *launch, const json_t *line, const char *key)
{
    return is_empty(json_get_text(line, key))
               ? launch->unheard
               : transcript_node(&launch->transcript, json_object_get(line, key));
}

static struct heat_tally *heat_of(struct launch *launch, const json_t *line)
{
    return map_slot_name(
        launch->heats, arena_printf(launch->transcript.arena, "%s %" PRId64 " %" PRId64 " %s",
                                    json_get_text(line, "pattern"), line_integer(line, "bytes", 0),
                                    line_integer(line, "round", 0), json_get_text(line, "rail")));
}

static void count_in_heat(struct launch *launch, const json_t *line)
{
    struct heat_tally *heat = heat_of(launch, line);
    heat->pairs++;
    heat->timed_out += same(json_get_text(line, "outcome"), outcome_names[OUTCOME_TIMED_OUT]);
}

/* Rank 0 does the reporting, so if its own node hangs, every pair seems to. */
static bool is_hearsay(struct launch *launch, const json_t *line)
{
    const struct heat_tally *heat = heat_of(launch, line);
    return launch->transcript.nodes.count > 2 && heat->pairs > 1 && heat->timed_out == heat->pairs;
}

/* Returns false if the line names no place that can be stored. */
static bool place_result(struct launch *launch, const json_t *line, enum pattern_reach reach,
                         struct reading *reading)
{
    struct transcript *transcript = &launch->transcript;
    if (reach == OF_SCALE)
        return place_scale(transcript, line, reading);
    if (reach == OF_ALL) {
        reading_place(reading, &transcript->nodes, false, transcript->arena);
        return true;
    }
    reading->node = end_of(launch, line, "node");
    if (reach == OF_NODE)
        return reading->node;
    reading->peer = end_of(launch, line, "peer");
    reading->measure.node_count = same(reading->node, reading->peer) ? 1 : 2;
    reading->measure.rail = json_get_text(line, "rail");
    return reading->node && reading->peer && !is_hearsay(launch, line);
}

static void note_trouble(struct launch *launch, const json_t *line, enum pattern_reach reach,
                         enum outcome outcome)
{
    struct arena *arena = launch->transcript.arena;
    if (launch->troubles++ > 0)
        return;
    const char *node = end_of(launch, line, "node"), *peer = end_of(launch, line, "peer");
    const char *where = reach != OF_PAIR || !node || !peer || same(node, peer)
                            ? ""
                            : arena_printf(arena, " between %s and %s", node, peer);
    launch->trouble = outcome;
    launch->trouble_reason =
        arena_printf(arena, "%.40s%.200s: %.400s", json_get_text(line, "pattern"), where,
                     json_get_text(line, "message"));
}

static void read_result(struct launch *launch, const json_t *line)
{
    struct transcript *transcript = &launch->transcript;
    const struct pattern_kind *kind = pattern_kind_named(json_get_text(line, "pattern"));
    if (!kind)
        return;
    struct reading reading =
        new_reading(transcript, kind, json_get_text(line, "metric"), json_get_text(line, "unit"),
                    line_integer(line, "bytes", NO_BYTES));
    int outcome =
        word_index(outcome_names, COUNT_OF(outcome_names), json_get_text(line, "outcome"));
    if (outcome < 0 || (outcome == OUTCOME_OK && !(json_get_number(line, "value") >= 0)) ||
        is_empty(json_get_text(line, "metric")) || reading.measure.bytes < NO_BYTES) {
        transcript->damage = "a result in its output makes no sense";
        return;
    }
    /* The launch did start. A pair that could not, for want of its rail, has a node to blame. */
    reading.outcome = outcome == OUTCOME_NOT_STARTED ? OUTCOME_CRASHED : (enum outcome)outcome;
    if (reading.outcome == OUTCOME_OK)
        reading.values =
            (struct values){ json_get_number(line, "value"), json_get_number(line, "min"),
                             json_get_number(line, "p99"), json_get_number(line, "max") };
    else
        note_trouble(launch, line, kind->reach, reading.outcome);
    enum cover *cover = covered(launch, kind->name, reading.measure.bytes);
    if (place_result(launch, line, kind->reach, &reading)) {
        keep(launch, &reading);
        *cover = MAX(*cover, COVER_WHOLE);
    } else if (reading.outcome != OUTCOME_OK) {
        *cover = COVER_UNPLACED;
    }
}

static void keep_failure(struct launch *launch, const struct pattern_kind *kind, int64_t bytes)
{
    struct transcript *transcript = &launch->transcript;
    struct reading reading = new_reading(transcript, kind, kind->metric, kind->unit, bytes);
    reading.outcome = transcript->run->outcome;
    reading_place(&reading, &transcript->nodes, kind->reach == OF_PAIR, transcript->arena);
    keep(launch, &reading);
}

/* Returns how many of the check's patterns and sizes have no result. */
static size_t count_missing(struct launch *launch, bool keep_failures)
{
    const struct check *check = launch->transcript.check;
    size_t missing = 0;
    for (size_t i = 0; i < check->pattern_count; i++) {
        const struct pattern_kind *kind = pattern_kind_named(check->patterns[i].name);
        const struct sizes *sizes = &check->patterns[i].sizes;
        bool sized = kind && kind->usual_bytes != NO_BYTES && sizes->count > 0;
        /* With --sizes among its `args`, only the probe knows what a check's sizes are. */
        if (!kind || (!sized && transcript_find(&launch->transcript, "result") &&
                      launch->transcript.run->outcome == OUTCOME_OK))
            continue;
        for (size_t k = 0; k < (sized ? sizes->count : 1); k++) {
            int64_t bytes = sized ? sizes->items[k] : kind->usual_bytes;
            bool lacking = *covered(launch, kind->name, bytes) != COVER_WHOLE;
            missing += lacking;
            if (lacking && keep_failures)
                keep_failure(launch, kind, bytes);
        }
    }
    return missing;
}

static const json_t *last_phase(const struct transcript *transcript)
{
    for (size_t i = json_array_size(transcript->lines); i-- > 0;)
        if (line_is(json_array_get(transcript->lines, i), "phase"))
            return json_array_get(transcript->lines, i);
    return NULL;
}

/* A launch that fails after its last result has still failed, and must count as such. */
static void keep_failures(struct launch *launch)
{
    const json_t *phase = last_phase(&launch->transcript);
    const struct pattern_kind *kind = pattern_kind_named(json_get_text(phase, "pattern"));
    if (count_missing(launch, true) == 0 && launch->troubles == 0 && kind)
        keep_failure(launch, kind, line_integer(phase, "size", NO_BYTES));
}

static void conclude(struct run *run, enum outcome outcome, enum fault fault, const char *reason)
{
    run->outcome = outcome;
    run->fault = fault;
    run->reason = reason;
}

static void explain_cut_short(struct transcript *transcript)
{
    struct run *run = transcript->run;
    const json_t *phase = last_phase(transcript);
    int64_t bytes = line_integer(phase, "size", NO_BYTES);
    ingest_explain_failure(run, transcript->arena);
    if (transcript_find(transcript, "end"))
        run->reason = arena_printf(transcript->arena, "after measuring, %s", run->reason);
    else if (phase)
        run->reason = arena_printf(transcript->arena, "in %s%s%.40s, %s",
                                   bytes < 0 ? "" : bytes_label(bytes).text, bytes < 0 ? "" : " ",
                                   json_get_text(phase, "pattern"), run->reason);
}

/* Every launch on a small host is crowded, so that warning is not worth a reason. */
static const json_t *find_warning(const struct transcript *transcript)
{
    size_t i;
    const json_t *line;
    json_array_foreach (transcript->lines, i, line)
        if (line_is(line, "warning") && !same(json_get_text(line, "code"), "crowded"))
            return line;
    return NULL;
}

static void judge_launch(struct launch *launch)
{
    struct transcript *transcript = &launch->transcript;
    struct run *run = transcript->run;
    struct arena *arena = transcript->arena;
    const json_t *error = transcript_find(transcript, "error");
    const char *faulty_node = transcript_node(transcript, json_object_get(error, "node"));
    const json_t *warning = find_warning(transcript);
    int64_t world_size = line_integer(transcript_find(transcript, "start"), "ranks", run->ranks);
    const char *effect = transcript_effect(transcript);
    bool ended = transcript_find(transcript, "end");
    bool excused = same(json_get_text(warning, "code"), "unavailable");

    if (transcript->too_new)
        conclude(run, OUTCOME_NOT_STARTED, FAULT_SETUP,
                 "the stack's probe is newer than this plumbline, which cannot read its output");
    else if (error)
        conclude(run, OUTCOME_NOT_STARTED, faulty_node ? FAULT_NODE : FAULT_SETUP,
                 arena_printf(arena, "%s%s%.600s", faulty_node ? faulty_node : "",
                              faulty_node ? ": " : "", json_get_text(error, "message")));
    else if (world_size != run->ranks && !ended) /* the launcher lost the probe's own error */
        conclude(run, OUTCOME_NOT_STARTED, FAULT_SETUP,
                 arena_printf(arena,
                              "the launcher started a world of size %" PRId64 ", not %d: check "
                              "that it matches the stack's MPI library",
                              world_size, run->ranks));
    else if (transcript->stray_host)
        conclude(run, OUTCOME_NOT_STARTED, FAULT_SETUP,
                 arena_printf(arena,
                              "a rank ran on %.100s, which is none of the job's nodes (%.200s)",
                              transcript->stray_host, run->nodes));
    else if (launch->troubles > 0 && ended)
        conclude(run, launch->trouble, FAULT_UNKNOWN, launch->trouble_reason);
    else if (run->outcome != OUTCOME_OK)
        explain_cut_short(transcript);
    else if (transcript->damage)
        conclude(run, OUTCOME_CORRUPT, FAULT_UNKNOWN, transcript->damage);
    else if (!ended || (!excused && count_missing(launch, false) > 0))
        conclude(run, OUTCOME_CORRUPT, FAULT_UNKNOWN,
                 json_array_size(transcript->lines) ? "it exited with results still to give"
                                                    : "it printed nothing that the probe would");
    else if (warning)
        run->reason = json_get_text(warning, "message");
    else if (effect && starts_with(effect, EFFECT_NONE))
        run->reason = arena_printf(arena, "the variant %s has no effect: %s", run->variant,
                                   effect + strlen(EFFECT_NONE));
    /* Output is also spliced by separate worlds, whose launcher may yet exit with 0. */
    if (transcript->damage && run->reason == transcript->damage)
        ingest_explain_failure(run, arena);
    if (run->reason)
        run->reason = printable(run->reason, false, arena);
}

int ingest_probe_run(const struct check *check, struct run *run, const struct sink *sink,
                     struct arena *arena, struct pl_error *err)
{
    struct launch launch = { .transcript = { check, run, sink, .arena = arena },
                             .readings = map_create(sizeof(struct reading)),
                             .covered = map_create(sizeof(enum cover)),
                             .heats = map_create(sizeof(struct heat_tally)) };
    transcript_read(&launch.transcript);
    launch.unheard = find_unheard(&launch.transcript);
    size_t i;
    const json_t *line;
    json_array_foreach (launch.transcript.lines, i, line)
        if (line_is(line, "result"))
            count_in_heat(&launch, line);
    json_array_foreach (launch.transcript.lines, i, line)
        if (line_is(line, "result"))
            read_result(&launch, line);
    judge_launch(&launch);
    if (run->outcome != OUTCOME_OK)
        keep_failures(&launch);

    int status = transcript_give_facts(&launch.transcript, err);
    for (i = 0; status == 0 && i < map_count(launch.readings); i++)
        status = sink->reading(sink->context, map_value_at(launch.readings, i), err);
    transcript_free(&launch.transcript);
    map_destroy(launch.readings);
    map_destroy(launch.covered);
    map_destroy(launch.heats);
    return status;
}
