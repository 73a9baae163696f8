#include "import/defaults.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "ingest/name_pattern.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each is noted once for a file. */
enum note_kind { OF_TIME, OF_NODES, OF_RANKS, OF_VARIANT, NOTE_KIND_COUNT };

struct defaults {
    const struct import_options *options;
    struct stage *stage;
    struct input *input;
    struct map *short_runs; /* see name_apart */

    /* Of the file. */
    struct arena *arena;
    const char *path;
    const struct source *source;
    struct path_fields fields; /* with the options over them */
    const char *hostlist;
    bool is_unmatched, are_nodes_guessed, noted[NOTE_KIND_COUNT];

    /* Of the last reading. */
    struct text run, variant;
    struct reading last;
};

struct defaults *defaults_create(const struct import_options *options, struct stage *stage,
                                 struct input *input)
{
    struct defaults *defaults = xcalloc(1, sizeof *defaults);
    *defaults = (struct defaults){ options, stage, input, .short_runs = map_create(sizeof(int)) };
    return defaults;
}

void defaults_destroy(struct defaults *defaults)
{
    map_destroy(defaults->short_runs);
    arena_destroy(defaults->arena);
    text_free(&defaults->run);
    text_free(&defaults->variant);
    free(defaults);
}

void defaults_begin_file(struct defaults *defaults, const char *path, const struct source *source)
{
    const struct import_options *options = defaults->options;
    struct path_fields *fields = &defaults->fields;
    arena_destroy(defaults->arena);
    struct arena *arena = defaults->arena = arena_create();
    defaults->path = path;
    defaults->source = source;
    memset(defaults->noted, 0, sizeof defaults->noted);
    defaults->is_unmatched =
        options->name_pattern &&
        !name_pattern_match(options->name_pattern, path_resolve(NULL, path, arena), arena, fields);
    if (!options->name_pattern)
        *fields = path_fields_guess(path, arena);
    if (!options->name_pattern && fields->time_us > options->now_us)
        fields->time_us = 0;
    defaults->are_nodes_guessed = !options->name_pattern && !options->nodes.count;

    fields->nodes = options->nodes.count ? options->nodes : fields->nodes;
    fields->stack = options->stack ? options->stack : fields->stack;
    fields->variant = options->variant ? options->variant : fields->variant;
    fields->ranks = options->ranks ? options->ranks : fields->ranks;
    defaults->hostlist = hostlist_compress(&fields->nodes, arena);
    defaults->input->unnamed_check = options->check ? options->check : fields->check;
}

static void note(struct defaults *defaults, enum note_kind kind, const char *text)
{
    if (!defaults->noted[kind])
        input_remark(defaults->input, REMARK_NOTE, "%s", text);
    defaults->noted[kind] = true;
}

/* With an age such as --time 2d, a repeated import must not add the launch again at a later time. A
 * text that many launches could print is a repeat only if its file is unchanged. */
static int recall_by_age(struct defaults *defaults, const char *key, int64_t *time_us,
                         struct pl_error *err)
{
    const struct source *source = defaults->source;
    int64_t now_us = defaults->options->now_us,
            modified_us = source->is_pipe ? now_us : source->modified_us;
    struct text aged = { 0 };
    text_printf(&aged, "%s aged %" PRId64 " %" PRId64, key, now_us - *time_us,
                defaults->input->is_distinctive ? 0 : modified_us);
    int recalled = stage_undated(defaults->stage, aged.data, true, time_us, err);
    text_free(&aged);
    return recalled;
}

static int64_t choose_time(const struct defaults *defaults, const char **note_text)
{
    const struct {
        int64_t time_us;
        const char *note;
    } choices[] = {
        { defaults->options->time_us, "the output carries no date, so it takes that of --time" },
        { defaults->fields.time_us, "the output carries no date, so it takes the one in its path" },
        { defaults->source->modified_us,
          "the output carries no date, so it takes the file's modification time; --time or "
          "--name-pattern gives another" },
        { defaults->options->now_us,
          "the output carries no date, so it takes the present time; --time gives another" },
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(choices) && !choices[i].time_us)
        i++;
    *note_text = choices[i].note;
    return choices[i].time_us;
}

static int give_time(struct defaults *defaults, struct reading *reading, struct pl_error *err)
{
    const struct import_options *options = defaults->options;
    bool is_given = options->time_us || (options->name_pattern && defaults->fields.time_us);
    const char *note_text;
    struct text key = { 0 };
    text_printf(&key, "%s %s %s", reading->run, options->nodes.count ? defaults->hostlist : "",
                defaults->input->is_distinctive ? "" : defaults->path);
    reading->time_us = choose_time(defaults, &note_text);
    int recalled =
        options->time_is_age ? recall_by_age(defaults, key.data, &reading->time_us, err) : 0;
    if (recalled == 0)
        recalled = stage_undated(defaults->stage, key.data, !is_given, &reading->time_us, err);
    text_free(&key);
    note(defaults, OF_TIME,
         recalled ? "the output carries no date, and keeps the one that the same text got before; "
                    "if it is another run, give its date with --time"
                  : note_text);
    return recalled;
}

/* Short tables and early crashes look alike, so their runs are told apart by the file's name. The
 * folder is left out, so that logs are still recognised after they are moved. */
static void name_apart(struct defaults *defaults, struct reading *reading)
{
    const char *name = basename(defaults->path);
    uint64_t hash = hash_add(HASH_START, name, strlen(name) - (ends_with(name, ".gz") ? 3 : 0));
    struct text *run = &defaults->run;
    text_clear(run);
    text_printf(run, "%s-%06" PRIx64, reading->run, hash >> 40);

    /* Files of one name in several folders are counted. */
    uint64_t key[] = { hash_add(HASH_START, run->data, run->length), (uint64_t)reading->time_us,
                       defaults->source->inode };
    int *number = map_slot(defaults->short_runs, key, sizeof key);
    if (!*number)
        *number = ++*(int *)map_slot(defaults->short_runs, key, sizeof key - sizeof *key);
    if (*number > 1)
        text_printf(run, "-%d", *number);
    reading->run = run->data;
}

static bool has_place(const struct reading *reading)
{
    return !is_empty(reading->node) || !is_empty(reading->peer) || !is_empty(reading->nodes);
}

static void give_place(struct defaults *defaults, struct reading *reading)
{
    const struct strings *nodes = &defaults->fields.nodes;
    const struct measure *measure = &reading->measure;
    bool is_from_log = defaults->input->has_place_from_log,
         is_guessed = defaults->are_nodes_guessed;
    bool is_open = !has_place(reading) || (is_from_log && !is_guessed);
    bool fits = !is_from_log || !measure->node_count || (size_t)measure->node_count == nodes->count;
    if (is_open && fits && nodes->count && (is_from_log || !is_guessed)) {
        bool is_pair = nodes->count == 2 && (measure->ranks == 0 || measure->ranks == 2);
        reading->node = is_pair ? nodes->items[0] : NULL;
        reading->peer = is_pair ? nodes->items[1] : NULL;
        reading->nodes = is_pair ? NULL : defaults->hostlist;
        if (is_guessed)
            note(defaults, OF_NODES, "the output names no nodes, so it takes the two in its path");
    } else if (!has_place(reading)) {
        note(defaults, OF_NODES,
             "its samples have no nodes, so no slow node can be found in them; --nodes or "
             "--name-pattern gives them");
    }
}

/* A benchmark's own variant, such as its data type, is only a part of the user's. */
static void give_variant(struct defaults *defaults, struct measure *measure)
{
    const char *given = defaults->fields.variant;
    struct text *joined = &defaults->variant;
    if (!given || is_empty(measure->variant) || same(defaults->input->format, "CSV")) {
        measure->variant = is_empty(measure->variant) ? given : measure->variant;
        return;
    }
    text_clear(joined);
    text_printf(joined, "%s-%s", given, measure->variant);
    if (!defaults->noted[OF_VARIANT])
        note(defaults, OF_VARIANT,
             arena_printf(defaults->arena, "the output has the setting %s, so its variant is %s",
                          measure->variant, joined->data));
    measure->variant = joined->data;
}

int defaults_fill_reading(struct defaults *defaults, struct reading *reading, struct pl_error *err)
{
    const struct input *input = defaults->input;
    struct measure *measure = &reading->measure;
    if (defaults->is_unmatched)
        return pl_refuse(err, "its path does not fit --name-pattern");
    bool is_undated = !reading->time_us || (input->has_time_from_log && defaults->options->time_us);
    if (is_undated && give_time(defaults, reading, err) < 0)
        return -1;
    if (!input->is_distinctive && (is_undated || reading->outcome != OUTCOME_OK))
        name_apart(defaults, reading);
    if (is_empty(measure->stack))
        measure->stack = defaults->fields.stack;
    if (!measure->ranks)
        measure->ranks = defaults->fields.ranks;
    if (!measure->ranks && input->lacks_ranks)
        note(defaults, OF_RANKS,
             "it does not say how many ranks a collective had, so runs of any size share a series; "
             "--ranks or --name-pattern gives them");
    give_variant(defaults, measure);
    give_place(defaults, reading);
    defaults->last = *reading;
    return 0;
}

void defaults_fill_fact(const struct defaults *defaults, struct fact *fact)
{
    if (fact->time_us)
        return;
    fact->time_us = defaults->last.time_us;
    fact->stack = defaults->last.measure.stack;
    fact->check = defaults->last.measure.check;
    fact->variant = defaults->last.measure.variant;
}
