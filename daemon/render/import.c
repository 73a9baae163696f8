#include "render/import.h"
#include "base/clock.h"
#include "render/json.h"
#include <inttypes.h>

json_t *json_import(const struct import_record *record)
{
    return json_pack("{sI so so so ss sI sI}", "id", (json_int_t)record->id, "time",
                     json_time(record->time_us), "who", json_text(record->who), "source",
                     json_text(record->source), "state", import_state_names[record->state],
                     "samples", (json_int_t)record->samples, "facts", (json_int_t)record->facts);
}

static struct strings warnings_of(const struct import_account *account, int64_t retention_us,
                                  struct arena *arena)
{
    const struct import_summary *summary = &account->summary;
    int64_t added = account->record.samples;
    struct strings warnings = { 0 };
    if (summary->past_retention)
        strings_add(&warnings, arena,
                    arena_printf(arena,
                                 "%" PRId64 " samples are older than the retention of %s: they "
                                 "will be pruned, and only their daily roll-ups kept.",
                                 summary->past_retention, duration_label(retention_us).text));
    if (added && summary->precedes_stored)
        strings_add(&warnings, arena,
                    "Some samples are older than ones stored before. If those have been judged, "
                    "run `plumbline rejudge` to judge these too.");
    if (added && summary->undirected.count)
        strings_add(&warnings, arena,
                    arena_printf(arena,
                                 "Not judged, since nothing says whether higher or lower is better "
                                 "(a CSV column `better` can): %.300s",
                                 strings_join(&summary->undirected, ", ", arena)));
    if (summary->redirected_measures)
        strings_add(
            &warnings, arena,
            arena_printf(arena,
                         "The column `better` changes the direction of %" PRId64
                         " stored measure%s; run `plumbline rejudge` to judge the past by it.",
                         summary->redirected_measures,
                         plural((size_t)summary->redirected_measures)));
    if (added && summary->equal_samples)
        strings_add(&warnings, arena,
                    arena_printf(arena,
                                 "Rows that equal another of their file in every way, and have no "
                                 "`run`, count as launches of their own: %" PRId64 " here.",
                                 summary->equal_samples));
    if (added && summary->of_renamed_nodes)
        strings_add(
            &warnings, arena,
            "Some nodes have been renamed since, and their results are kept under the new names.");
    if (summary->has_late_facts)
        strings_add(&warnings, arena,
                    "If these facts are older than samples that have been judged, run "
                    "`plumbline rejudge` to take them into account.");
    return warnings;
}

static void put_files(json_t *answer, const struct import_account *account)
{
    json_t *formats = json_put_array(answer, "formats"), *notes = json_put_array(answer, "notes");
    for (size_t i = 0; i < account->format_count; i++) {
        const struct format_count *count = &account->formats[i];
        json_push(formats,
                  json_pack("{ss sI sI sI}", "format", count->format, "files",
                            (json_int_t)count->files, "samples", (json_int_t)count->samples,
                            "facts", (json_int_t)count->facts));
    }
    for (size_t i = 0; i < account->note_count; i++) {
        const struct import_note *note = &account->notes[i];
        json_push(notes, json_pack("{so so sI}", "file", json_text(note->file), "text",
                                   json_text(note->text), "count", (json_int_t)note->count));
    }
    if (account->notes_left_out)
        json_push(notes, json_pack("{sn ss sI}", "file", "text", "other notes", "count",
                                   (json_int_t)account->notes_left_out));
    json_put(answer, "rows_skipped", json_integer(account->rows_skipped));
}

void json_put_import_account(json_t *answer, const struct import_account *account,
                             int64_t retention_us, struct arena *arena)
{
    const struct import_summary *summary = &account->summary;
    struct strings warnings = warnings_of(account, retention_us, arena);
    put_files(answer, account);
    json_put(answer, "id", json_id(account->record.id));
    json_put(answer, "dry_run", json_boolean(account->dry_run));
    json_put(answer, "first", json_time(summary->first_us));
    json_put(answer, "last", json_time(summary->last_us));
    json_put(answer, "samples_read", json_integer(summary->samples));
    json_put(answer, "samples_added", json_integer(account->record.samples));
    json_put(answer, "facts_read", json_integer(summary->facts));
    json_put(answer, "facts_added",
             account->dry_run ? json_null() : json_integer(account->record.facts));
    json_put(answer, "warnings", json_strings(&warnings));
}

/* ------------------------------------------------------------------------------------ printing */

/* "1 sample", "12 facts". */
static const char *counted(struct terminal *terminal, const json_t *object, const char *key,
                           const char *noun)
{
    int64_t count = json_get_integer(object, key);
    return arena_printf(terminal->arena, "%" PRId64 " %s%s", count, noun, plural((size_t)count));
}

static void print_list(const json_t *imports, struct terminal *terminal)
{
    if (json_array_size(imports) == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nothing has been imported.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|TIME|WHO|STATE|SAMPLES>|FACTS>|SOURCE");
    size_t i;
    const json_t *item;
    json_array_foreach (imports, i, item) {
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(item, "id"));
        table_text(table, time_local(json_get_time(item, "time")).text);
        table_text(table, json_get_text(item, "who"));
        table_text(table, json_get_text(item, "state"));
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(item, "samples"));
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(item, "facts"));
        table_text(table, json_get_text(item, "source"));
    }
    table_print(table);
}

static void print_undone(const json_t *undone, bool dry_run, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "%s %s and %s of import %" PRId64 " (%s).\n",
                   dry_run ? "Would remove" : "Removed",
                   counted(terminal, undone, "samples", "sample"),
                   counted(terminal, undone, "facts", "fact"), json_get_integer(undone, "id"),
                   json_get_text(undone, "source"));
    if (!dry_run)
        terminal_print(terminal, TONE_DIM, "If they were judged, run `plumbline rejudge`.\n");
}

static void print_account(const json_t *answer, struct terminal *terminal)
{
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(answer, "formats"), i, item) {
        bool has_facts = json_get_integer(item, "facts") > 0;
        terminal_print(terminal, TONE_PLAIN, "Read %s%s%s from %s of %s.\n",
                       counted(terminal, item, "samples", "sample"), has_facts ? " and " : "",
                       has_facts ? counted(terminal, item, "facts", "fact") : "",
                       counted(terminal, item, "files", "file"), json_get_text(item, "format"));
    }
    json_array_foreach (json_object_get(answer, "notes"), i, item) {
        int64_t count = json_get_integer(item, "count");
        const char *file = json_get_text(item, "file");
        terminal_print(terminal, TONE_PLAIN, "  %s%s%s", file, *file ? ": " : "",
                       json_get_text(item, "text"));
        if (count > 1)
            terminal_print(terminal, TONE_DIM, " (and %" PRId64 " more like it)", count - 1);
        terminal_print(terminal, TONE_PLAIN, "\n");
    }
    if (json_get_integer(answer, "rows_skipped"))
        terminal_print(terminal, TONE_WARNING, "Skipped %s.\n",
                       counted(terminal, answer, "rows_skipped", "wrong row"));
}

static void print_added(const json_t *answer, struct terminal *terminal)
{
    bool dry_run = json_get_flag(answer, "dry_run");
    int64_t known =
        json_get_integer(answer, "samples_read") - json_get_integer(answer, "samples_added");
    terminal_print(terminal, TONE_STRONG, "%s %s", dry_run ? "Dry run: would add" : "Added",
                   counted(terminal, answer, "samples_added", "sample"));
    if (!dry_run && json_get_integer(answer, "facts_read"))
        terminal_print(terminal, TONE_STRONG, " and %s (only changes are kept)",
                       counted(terminal, answer, "facts_added", "fact"));
    if (known)
        terminal_print(terminal, TONE_PLAIN, "; %" PRId64 " %s stored already or repeated", known,
                       known == 1 ? "was" : "were");
    terminal_print(terminal, TONE_PLAIN, ".\n");
    if (json_get_integer(answer, "id"))
        terminal_print(terminal, TONE_DIM, "To take it back: plumbline import --undo %" PRId64 "\n",
                       json_get_integer(answer, "id"));
    struct strings warnings = json_get_strings(answer, "warnings", terminal->arena);
    for (size_t i = 0; i < warnings.count; i++)
        terminal_print(terminal, TONE_WARNING, "%s\n", warnings.items[i]);
}

void print_import(const json_t *answer, struct terminal *terminal)
{
    if (json_object_get(answer, "imports")) {
        print_list(json_object_get(answer, "imports"), terminal);
    } else if (json_object_get(answer, "undone")) {
        print_undone(json_object_get(answer, "undone"), json_get_flag(answer, "dry_run"), terminal);
    } else {
        print_account(answer, terminal);
        print_added(answer, terminal);
    }
}
