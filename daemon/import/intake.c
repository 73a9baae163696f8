#include "import/intake.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/map.h"
#include "base/memory.h"
#include "import/defaults.h"
#include "import/dumps.h"
#include "ingest/dumps.h"
#include "render/table.h"
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_PROBLEMS_SHOWN = 20, MAX_NOTES = 50, ROWS_BETWEEN_PROGRESS = 1 << 14 };

enum { LARGE_DUMP_BYTES = 256 << 10 };
enum { MAX_DUMP_ITEMS = 1 << 22 }; /* links and counters, which wait in memory */

struct format_tally {
    struct format_count count;
    int64_t last_file;
};

struct intake {
    const struct config *config;
    const struct import_options *options;
    struct defaults *defaults;
    struct arena *arena;
    struct stage *stage;
    struct dump_accounts *dumps;
    size_t dump_items;
    struct input input;
    struct progress progress;

    const char *path;
    int64_t file_number;
    bool recognised;      /* some file, at least */
    bool is_reading_kept; /* the last one */
    int64_t rows, problems;
    const char *first_problem, *first_skipped;
    struct map *formats, *notes;
    int64_t notes_left_out;
};

/* Notes that differ only in their line and file are told once, with a count. */
static void add_note(struct intake *intake, const char *text)
{
    const char *gist = starts_with(text, "line ") && strchr(text, ':') ? strchr(text, ':') : text;
    if (map_count(intake->notes) == MAX_NOTES && !map_find_name(intake->notes, gist)) {
        intake->notes_left_out++;
        return;
    }
    struct arena *arena = intake->arena;
    struct import_note *note = map_slot_name(intake->notes, gist);
    if (note->count++ == 0)
        *note =
            (struct import_note){ arena_strdup(arena, intake->path), arena_strdup(arena, text), 1 };
}

/* The first is kept for the closing message. */
static void add_problem(struct intake *intake, const char *text)
{
    bool skipping = intake->options->skip_bad;
    if (++intake->problems == 1)
        intake->first_problem = arena_printf(intake->arena, "%s: %s", intake->path, text);
    if (intake->problems > MAX_PROBLEMS_SHOWN || (intake->problems == 1 && !skipping))
        return;
    progress_end(&intake->progress);
    if (intake->problems == 2 && !skipping)
        log_warning("%s", intake->first_problem);
    log_warning("%s: %s", intake->path, text);
}

static void take_remark(void *context, enum remark kind, const char *text)
{
    (kind == REMARK_PROBLEM ? add_problem : add_note)(context, text);
}

/* Accounts for a row that the stage was offered. */
static int count_row(struct intake *intake, int result, bool is_fact, struct pl_error *err)
{
    if (result < 0 && err->kind != PL_BAD_INPUT)
        return -1;
    if (result < 0) {
        input_remark(&intake->input, REMARK_PROBLEM, "line %ld: %s", intake->input.line, err->text);
        return 0;
    }
    struct format_tally *tally = map_slot_name(intake->formats, intake->input.format);
    struct format_count *count = &tally->count;
    count->format = intake->input.format;
    count->files += tally->last_file != intake->file_number;
    tally->last_file = intake->file_number;
    ++*(is_fact ? &count->facts : &count->samples);
    if (++intake->rows % ROWS_BETWEEN_PROGRESS == 0 && intake->rows > 4 * ROWS_BETWEEN_PROGRESS)
        progress_show(&intake->progress, "Read %" PRId64 " rows; reading %s", intake->rows,
                      intake->path);
    return 0;
}

static int take_reading(void *context, const struct reading *found, struct pl_error *err)
{
    struct intake *intake = context;
    struct reading reading = *found;
    intake->is_reading_kept = false;
    if (defaults_fill_reading(intake->defaults, &reading, err) < 0)
        return -1;
    int result = stage_reading(intake->stage, &reading, &intake->input.origin, err);
    intake->is_reading_kept = result == 0;
    return count_row(intake, result, false, err);
}

static int take_fact(void *context, const struct fact *found, struct pl_error *err)
{
    struct intake *intake = context;
    struct fact fact = *found;
    if (!fact.time_us && !intake->is_reading_kept)
        return 0;
    defaults_fill_fact(intake->defaults, &fact);
    return count_row(intake, stage_fact(intake->stage, &fact, err), true, err);
}

static int read_dump(struct intake *intake, const struct source *source, struct pl_error *err)
{
    const struct import_options *options = intake->options;
    struct dump dump;
    if (dump_load(source->file, intake->config, intake->arena, &dump, err) < 0)
        return -1;
    if ((intake->dump_items += dump.cable_count + dump.count_count) > MAX_DUMP_ITEMS)
        return pl_fail(err, "these are too many dumps of the fabric at once; import them in parts");
    if (!dump.time_us || dump.time_us > options->now_us)
        dump.time_us =
            source->is_pipe ? options->now_us : MIN(source->modified_us, options->now_us);
    dump.time_us = options->time_us ? options->time_us : dump.time_us;
    if (time_check_plausible(dump.time_us, options->now_us, HOUR_US, err) < 0)
        return -1;
    *arena_push(intake->arena, intake->dumps->items, intake->dumps->count) =
        (struct dump_account){ .file = arena_strdup(intake->arena, intake->path), .dump = dump };
    return 0;
}

/* A job's log may quote one of the fabric's tools, so results are looked for first. That takes too
 * long in a large dump, which says what it is in its first lines. */
static int read_content(struct intake *intake, const struct source *source, struct pl_error *err)
{
    struct stat status;
    if (fstat(fileno(source->file), &status) == 0 && status.st_size > LARGE_DUMP_BYTES &&
        dump_begins(source->file))
        return read_dump(intake, source, err);
    int64_t rows = intake->rows;
    int result = fseeko(source->file, 0, SEEK_SET) < 0 ? pl_fail_errno(err, "cannot read it")
                                                       : ingest_file(&intake->input, err);
    if (result == 0 || err->kind == PL_TROUBLE || intake->rows > rows)
        return result;
    struct pl_error as_dump;
    result = read_dump(intake, source, &as_dump);
    if (result < 0 && as_dump.kind != PL_NOT_FOUND)
        *err = as_dump;
    return result;
}

static int read_source(struct intake *intake, const char *path, struct pl_error *err)
{
    struct source source;
    if (source_open(path, intake->config->state_dir, &source, err) < 0)
        return -1;
    intake->file_number++;
    intake->input.file = source.file;
    defaults_begin_file(intake->defaults, intake->path, &source);
    int result = read_content(intake, &source, err);
    source_close(&source);
    if (result == 0 && source.is_cut && !same(intake->input.format, "CSV"))
        add_problem(intake, "a line is longer than 1 MiB, so nothing after it was read");
    if (result < 0 && source.is_cut && err->kind == PL_NOT_FOUND)
        pl_error_set(err, PL_NOT_FOUND,
                     "it has a line of more than 1 MiB, and no results before that");
    return result;
}

/* A folder may hold anything, but a file that was named must be readable. */
static int read_file(struct intake *intake, const char *path, bool in_folder, struct pl_error *err)
{
    intake->path = same(path, "-") ? "standard input" : path;
    int result = read_source(intake, path, err);
    intake->recognised |= result == 0;
    if (result == 0)
        return 0;
    if (err->kind == PL_TROUBLE)
        return pl_context(err, "%s", intake->path);
    if (err->kind != PL_NOT_FOUND || !in_folder) {
        add_problem(intake, err->text);
        return 0;
    }
    input_remark(&intake->input, REMARK_NOTE, "skipped: %s", err->text);
    if (!intake->first_skipped)
        intake->first_skipped = arena_printf(intake->arena, "%s: %s", intake->path, err->text);
    return 0;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return hostname_compare((*a)->fts_name, (*b)->fts_name);
}

/* Hidden entries, such as .git, are passed over, and so are links to folders. */
static int read_folder(struct intake *intake, const char *path, struct pl_error *err)
{
    char *roots[] = { arena_strdup(intake->arena, path), NULL };
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return pl_fail_errno(err, "cannot read %s", path);
    int result = 0;
    for (FTSENT *entry; result == 0 && (entry = fts_read(walk));) {
        struct stat status;
        intake->path = entry->fts_path;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            add_problem(intake, strerror(entry->fts_errno));
        else if (stat(entry->fts_path, &status) == 0 && S_ISREG(status.st_mode))
            result = read_file(intake, entry->fts_path, true, err);
    }
    fts_close(walk);
    return result;
}

static void fill_account(const struct intake *intake, struct import_account *account)
{
    for (size_t i = 0; i < map_count(intake->formats); i++) {
        const struct format_tally *tally = map_value_at(intake->formats, i);
        *arena_push(intake->arena, account->formats, account->format_count) = tally->count;
    }
    for (size_t i = 0; i < map_count(intake->notes); i++) {
        const struct import_note *note = map_value_at(intake->notes, i);
        *arena_push(intake->arena, account->notes, account->note_count) = *note;
    }
    account->notes_left_out = intake->notes_left_out;
    account->rows_skipped = intake->problems;
}

static int conclude(const struct intake *intake, struct pl_error *err)
{
    bool skipping = intake->options->skip_bad;
    if (intake->problems == 1 && !skipping)
        return pl_refuse(err, "%s; nothing was imported%s", intake->first_problem,
                         intake->rows ? " (--skip-bad imports the rest)" : "");
    if (intake->problems && !skipping)
        return pl_refuse(err,
                         "nothing was imported because of %" PRId64 " problems%s. The first: %s",
                         intake->problems, intake->rows ? " (--skip-bad imports the rest)" : "",
                         intake->first_problem);
    if (!intake->recognised && intake->first_skipped)
        return pl_refuse(
            err,
            "found no results in a format that plumbline reads (%s): see `plumbline import --help`",
            intake->first_skipped);
    if (!intake->recognised)
        return pl_refuse(err, "found no results in a format that plumbline reads: see "
                              "`plumbline import --help`");
    return 0;
}

int intake_read(struct stage *stage, const struct config *config,
                const struct import_options *options, struct arena *arena,
                struct import_account *account, struct pl_error *err)
{
    struct intake intake = {
        .config = config,
        .options = options,
        .arena = arena,
        .stage = stage,
        .dumps = &account->dumps,
        .formats = map_create(sizeof(struct format_tally)),
        .notes = map_create(sizeof(struct import_note)),
    };
    struct sink sink = { .context = &intake, .reading = take_reading, .fact = take_fact };
    intake.input = (struct input){ .style = options->style, .sink = &sink, .remark = take_remark };

    intake.defaults = defaults_create(options, stage, &intake.input);

    struct strings paths = options->paths;
    int result = 0;
    identity_use_own_files(true);
    for (size_t i = 0; result == 0 && i < paths.count; i++) {
        struct stat status;
        bool is_folder = stat(paths.items[i], &status) == 0 && S_ISDIR(status.st_mode);
        result = is_folder ? read_folder(&intake, paths.items[i], err)
                           : read_file(&intake, paths.items[i], false, err);
    }
    identity_use_own_files(false);
    progress_end(&intake.progress);
    if (result == 0)
        result = conclude(&intake, err);
    if (result == 0)
        result = stage_finish(stage, err);
    defaults_destroy(intake.defaults);
    fill_account(&intake, account);
    map_destroy(intake.formats);
    map_destroy(intake.notes);
    return result;
}
