#include "import/intake.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/map.h"
#include "base/sorter.h"
#include "ingest/formats.h"
#include "render/table.h"
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_PROBLEMS_SHOWN = 20, MAX_NOTES = 50, ROWS_BETWEEN_PROGRESS = 1 << 14 };

struct format_tally {
    struct format_count count;
    int64_t last_file;
};

struct intake {
    const struct config *config;
    const struct import_options *options;
    const char *hostlist; /* of the options' nodes */
    struct arena *arena;
    struct stage *stage;
    struct input input;
    struct progress progress;

    const char *path;
    int64_t file_number, modified_us;
    bool recognised;     /* some file, at least */
    bool is_pipe, dated; /* whether the file's undated results have been noted */
    int64_t rows, problems;
    const char *first_problem;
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

/* The same text with the same age is the same launch. For a text that many launches could print, it
 * must be from the same file too. */
static int recall_by_age(struct intake *intake, const char *key, int64_t *time_us,
                         struct pl_error *err)
{
    struct text aged = { 0 };
    text_printf(&aged, "%s aged %" PRId64 " %" PRId64, key, intake->options->now_us - *time_us,
                intake->input.is_distinctive ? 0 : intake->modified_us);
    int recalled = stage_undated(intake->stage, aged.data, true, time_us, err);
    text_free(&aged);
    return recalled;
}

static int give_time(struct intake *intake, struct reading *reading, struct pl_error *err)
{
    const struct import_options *defaults = intake->options;
    struct text key = { 0 };
    text_printf(&key, "%s %s %s", reading->run, intake->hostlist,
                intake->input.is_distinctive ? "" : intake->path);
    reading->time_us = defaults->time_us ? defaults->time_us : intake->modified_us;
    int recalled =
        defaults->time_is_age ? recall_by_age(intake, key.data, &reading->time_us, err) : 0;
    if (recalled == 0)
        recalled =
            stage_undated(intake->stage, key.data, !defaults->time_us, &reading->time_us, err);
    text_free(&key);
    if (recalled < 0 || intake->dated)
        return recalled;

    intake->dated = true;
    add_note(intake, recalled ? "the output carries no date, and keeps the one that the same text "
                                "got before; if it is another run, give its date with --time"
                     : defaults->time_us ? "the output carries no date, so it takes that of --time"
                     : intake->is_pipe
                         ? "the output carries no date, so it takes the present time; "
                           "--time gives another"
                         : "the output carries no date, so it takes the file's "
                           "modification time; --time gives another");
    return 0;
}

static void give_place(const struct intake *intake, struct reading *reading)
{
    const struct import_options *defaults = intake->options;
    int ranks = reading->measure.ranks;
    if (defaults->nodes.count == 2 && (ranks == 0 || ranks == 2)) {
        reading->node = defaults->nodes.items[0];
        reading->peer = defaults->nodes.items[1];
    } else {
        reading->nodes = intake->hostlist;
    }
}

static int take_reading(void *context, const struct reading *found, struct pl_error *err)
{
    struct intake *intake = context;
    const struct import_options *defaults = intake->options;
    struct reading reading = *found;
    struct measure *measure = &reading.measure;
    if (!reading.time_us && give_time(intake, &reading, err) < 0)
        return -1;
    if (is_empty(measure->stack))
        measure->stack = defaults->stack;
    char variant[2 * 256];
    if (is_empty(measure->variant)) {
        measure->variant = defaults->variant;
    } else if (defaults->variant && !same(intake->input.format, "CSV")) {
        /* A benchmark's own variant, such as its data type, is only a part of the user's. */
        snprintf(variant, sizeof variant, "%s-%s", defaults->variant, measure->variant);
        measure->variant = variant;
    }
    if (!measure->ranks)
        measure->ranks = defaults->ranks;
    if (is_empty(reading.node) && is_empty(reading.peer) && is_empty(reading.nodes))
        give_place(intake, &reading);
    int result = stage_reading(intake->stage, &reading, &intake->input.origin, err);
    return count_row(intake, result, false, err);
}

static int take_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    struct intake *intake = context;
    return count_row(intake, stage_fact(intake->stage, fact, err), true, err);
}

/* Recognising a format takes more than one look, which a pipe does not allow. */
static FILE *copy_pipe(FILE *pipe, const char *folder, struct pl_error *err)
{
    FILE *copy = temporary_file(folder, err);
    if (!copy)
        return NULL;
    char block[64 << 10];
    size_t size;
    do
        size = fread(block, 1, sizeof block, pipe);
    while (fwrite(block, 1, size, copy) == sizeof block);
    if (!ferror(pipe) && !ferror(copy) && fseeko(copy, 0, SEEK_SET) == 0)
        return copy;
    pl_error_set_errno(err, "cannot copy it to %s", folder);
    fclose(copy);
    return NULL;
}

static int read_stream(struct intake *intake, FILE *file, struct pl_error *err)
{
    struct stat status;
    if (fstat(fileno(file), &status) < 0)
        return pl_fail_errno(err, "cannot read it");
    if (S_ISCHR(status.st_mode) && file != stdin)
        return pl_missing(err, "it is a device");
    intake->is_pipe = !S_ISREG(status.st_mode);
    intake->modified_us = intake->is_pipe ? intake->options->now_us : status.st_mtime * SECOND_US;
    intake->dated = false;
    intake->file_number++;

    struct input *input = &intake->input;
    input->file = intake->is_pipe ? copy_pipe(file, intake->config->state_dir, err) : file;
    if (!input->file)
        return -1;
    int result = ingest_file(input, err);
    if (intake->is_pipe)
        fclose(input->file);
    return result;
}

/* A folder may hold anything, but a file that was named must be readable. */
static int read_file(struct intake *intake, const char *path, bool in_folder, struct pl_error *err)
{
    FILE *file = same(path, "-") ? stdin : fopen(path, "re");
    intake->path = file == stdin ? "standard input" : path;
    int result = file ? read_stream(intake, file, err) : pl_refuse(err, "%s", strerror(errno));
    if (file && file != stdin)
        fclose(file);
    intake->recognised |= result == 0;
    if (result == 0)
        return 0;
    if (err->kind == PL_TROUBLE)
        return pl_context(err, "%s", intake->path);
    if (err->kind == PL_NOT_FOUND && in_folder)
        input_remark(&intake->input, REMARK_NOTE, "skipped: %s", err->text);
    else
        add_problem(intake, err->text);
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
        .hostlist = hostlist_compress(&options->nodes, arena),
        .arena = arena,
        .stage = stage,
        .formats = map_create(sizeof(struct format_tally)),
        .notes = map_create(sizeof(struct import_note)),
    };
    struct sink sink = { .context = &intake, .reading = take_reading, .fact = take_fact };
    intake.input = (struct input){ .style = options->style,
                                   .unnamed_check = options->check,
                                   .sink = &sink,
                                   .remark = take_remark };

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
    fill_account(&intake, account);
    map_destroy(intake.formats);
    map_destroy(intake.notes);
    return result;
}
