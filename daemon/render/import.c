#include "render/import.h"
#include "base/clock.h"
#include "base/memory.h"
#include "render/json.h"
#include <inttypes.h>

enum { MAX_INCIDENTS_SHOWN = 3 };

static json_t *json_import(const struct import_record *record)
{
    return json_pack("{sI so so so ss sI sI}", "id", (json_int_t)record->id, "time",
                     json_time(record->time_us), "who", json_text(record->who), "source",
                     json_text(record->source), "state", import_state_names[record->state],
                     "samples", (json_int_t)record->samples, "facts", (json_int_t)record->facts);
}

void json_put_imports(json_t *answer, const struct import_record *records, size_t count)
{
    json_t *imports = json_put_array(answer, "imports");
    for (size_t i = 0; i < count; i++)
        json_push(imports, json_import(&records[i]));
}

void json_put_import_undone(json_t *answer, const struct import_record *undone, bool dry_run)
{
    json_put(answer, "undone", json_import(undone));
    json_put(answer, "dry_run", json_boolean(dry_run));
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
    if (added && summary->lookalikes.count)
        strings_add(
            &warnings, arena,
            arena_printf(
                arena,
                "These names differ only in case, domain or punctuation, and are kept apart: "
                "%s. If they mean the same, undo the import and spell them alike.",
                strings_join(&summary->lookalikes, "; ", arena)));
    if (added && summary->lone_crashes)
        strings_add(&warnings, arena,
                    arena_printf(arena,
                                 "Not judged: %" PRId64
                                 " crashed launch%s of a benchmark that has had no good one. "
                                 "Import %s again once it has.",
                                 summary->lone_crashes, summary->lone_crashes == 1 ? "" : "es",
                                 summary->lone_crashes == 1 ? "it" : "them"));
    for (size_t i = 0; i < account->dumps.count; i++)
        if (account->dumps.items[i].superseded_us) {
            strings_add(
                &warnings, arena,
                arena_printf(
                    arena,
                    "Dumps that are older than the latest stored one, of %s, were left out, "
                    "such as %s. If its date is wrong, give the right one with --time.",
                    time_local(account->dumps.items[i].superseded_us).text,
                    account->dumps.items[i].file));
            break;
        }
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

static size_t switch_count(const struct dump *dump)
{
    size_t count = dump->table_count;
    for (size_t i = 0; i < dump->device_count; i++)
        count += dump->devices[i].port == 0;
    return count;
}

static json_t *json_dump_account(const struct dump_account *account)
{
    const struct dump *dump = &account->dump;
    return json_pack("{so ss so sb sb sb sI sI sI sI}", "file", json_text(account->file), "format",
                     dump->format, "time", json_time(dump->time_us), "partial", dump->is_partial,
                     "left_out", account->superseded_us != 0, "new", account->is_new, "switches",
                     (json_int_t)switch_count(dump), "links", (json_int_t)dump->cable_count,
                     "changes", (json_int_t)account->changes, "unmatched",
                     (json_int_t)account->unmatched);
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
    json_t *dumps = json_put_array(answer, "dumps");
    for (size_t i = 0; i < account->dumps.count; i++)
        json_push(dumps, json_dump_account(&account->dumps.items[i]));
    json_t *incidents = account->is_judged ? json_array() : json_null();
    for (size_t i = 0; i < account->incident_count; i++) {
        const struct incident *incident = &account->incidents[i];
        json_push(incidents,
                  json_pack("{sI ss so so}", "id", (json_int_t)incident->id, "state",
                            incident_state_names[incident->state], "culprit",
                            json_text(incident->culprit), "summary", json_text(incident->summary)));
    }
    json_put(answer, "incidents", incidents);
}

/* ------------------------------------------------------------------------------------ printing */

/* "1 sample", "12 facts". */
static const char *counted(struct terminal *terminal, int64_t count, const char *noun)
{
    return arena_printf(terminal->arena, "%" PRId64 " %s%s", count, noun, plural((size_t)count));
}

void imports_print(const struct import_record *records, size_t count, struct terminal *terminal)
{
    if (count == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nothing has been imported.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|TIME|WHO|STATE|SAMPLES>|FACTS>|SOURCE");
    for (const struct import_record *record = records; record < records + count; record++) {
        table_cell(table, TONE_PLAIN, "%" PRId64, record->id);
        table_text(table, time_local(record->time_us).text);
        table_text(table, record->who);
        table_text(table, import_state_names[record->state]);
        table_cell(table, TONE_PLAIN, "%" PRId64, record->samples);
        table_cell(table, TONE_PLAIN, "%" PRId64, record->facts);
        table_text(table, record->source);
    }
    table_print(table);
}

void import_undone_print(const struct import_record *undone, bool dry_run,
                         struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "%s %s and %s of import %" PRId64 " (%s).\n",
                   dry_run ? "Would remove" : "Removed",
                   counted(terminal, undone->samples, "sample"),
                   counted(terminal, undone->facts, "fact"), undone->id, undone->source);
    if (undone->dumps)
        terminal_print(terminal, TONE_PLAIN, "And %s of the fabric.\n",
                       counted(terminal, undone->dumps, "dump"));
    if (!dry_run)
        terminal_print(terminal, TONE_DIM, "If they were judged, run `plumbline rejudge`.\n");
}

static void print_dump(const struct dump_account *account, bool dry_run, struct terminal *terminal)
{
    const struct dump *dump = &account->dump;
    size_t switches = switch_count(dump);
    terminal_print(terminal, TONE_PLAIN, "Read %s of %s: ", dump->format,
                   time_local(dump->time_us).text);
    if (dump->kind == DUMP_ERRORS)
        terminal_print(terminal, TONE_PLAIN, "%s above zero",
                       counted(terminal, (int64_t)dump->count_count, "counter"));
    else
        terminal_print(terminal, TONE_PLAIN, "%zu switch%s", switches, switches == 1 ? "" : "es");
    if (dump->kind == DUMP_CABLES)
        terminal_print(terminal, TONE_PLAIN, ", %s and %s",
                       counted(terminal, (int64_t)(dump->device_count - switches), "adapter"),
                       counted(terminal, (int64_t)dump->cable_count, "link"));
    if (account->changes)
        terminal_print(terminal, TONE_STRONG, "; %s",
                       counted(terminal, (int64_t)account->changes, "change"));
    else if (!account->is_new && !account->superseded_us && !dry_run)
        terminal_print(terminal, TONE_PLAIN, "; nothing has changed");
    if (account->defects)
        terminal_print(terminal, TONE_BAD, "; %s",
                       counted(terminal, (int64_t)account->defects, "new fault"));
    terminal_print(terminal, TONE_PLAIN, ".\n");
    if (dump->is_partial)
        terminal_print(terminal, TONE_WARNING,
                       "  It is only a part of a dump, so nothing that it lacks counts as gone.\n");
    if (account->unmatched && account->is_new)
        terminal_print(terminal, TONE_PLAIN, "  No node is known yet for %s.\n",
                       counted(terminal, (int64_t)account->unmatched, "adapter"));
}

static void print_files(const struct import_account *account, struct terminal *terminal)
{
    for (size_t i = 0; i < account->dumps.count; i++)
        print_dump(&account->dumps.items[i], account->dry_run, terminal);
    for (size_t i = 0; i < account->format_count; i++) {
        const struct format_count *count = &account->formats[i];
        terminal_print(terminal, TONE_PLAIN, "Read %s%s%s from %s of %s.\n",
                       counted(terminal, count->samples, "sample"), count->facts ? " and " : "",
                       count->facts ? counted(terminal, count->facts, "fact") : "",
                       counted(terminal, count->files, "file"), count->format);
    }
    for (size_t i = 0; i < account->note_count; i++) {
        const struct import_note *note = &account->notes[i];
        terminal_print(terminal, TONE_PLAIN, "  %s: %s", note->file, note->text);
        if (note->count > 1)
            terminal_print(terminal, TONE_DIM, " (and %" PRId64 " more like it)", note->count - 1);
        terminal_print(terminal, TONE_PLAIN, "\n");
    }
    if (account->notes_left_out)
        terminal_print(terminal, TONE_PLAIN, "  and %s\n",
                       counted(terminal, account->notes_left_out, "other note"));
    if (account->rows_skipped)
        terminal_print(terminal, TONE_WARNING, "Skipped %s.\n",
                       counted(terminal, account->rows_skipped, "wrong row"));
}

static void print_added(const struct import_account *account, struct terminal *terminal)
{
    const struct import_record *record = &account->record;
    int64_t known = account->summary.samples - record->samples;
    terminal_print(terminal, TONE_STRONG, "%s %s",
                   account->dry_run ? "Dry run: would add" : "Added",
                   counted(terminal, record->samples, "sample"));
    if (!account->dry_run &&
        (record->facts || (account->summary.facts && !account->summary.samples)))
        terminal_print(terminal, TONE_STRONG, " and %s (only changes are kept)",
                       counted(terminal, record->facts, "fact"));
    if (known)
        terminal_print(terminal, TONE_PLAIN, "; %" PRId64 " %s stored already or repeated", known,
                       known == 1 ? "was" : "were");
    terminal_print(terminal, TONE_PLAIN, ".\n");
}

static void print_incidents(const struct import_account *account, struct terminal *terminal)
{
    size_t count = account->incident_count;
    for (size_t i = 0; i < MIN(count, MAX_INCIDENTS_SHOWN); i++) {
        const struct incident *incident = &account->incidents[i];
        terminal_print(terminal, incident->state == INCIDENT_OPEN ? TONE_BAD : TONE_WARNING,
                       "Stands out (#%" PRId64 ", %s): ", incident->id,
                       incident_state_names[incident->state]);
        terminal_print(terminal, TONE_PLAIN, "%s\n", incident->summary);
    }
    if (count > MAX_INCIDENTS_SHOWN)
        terminal_print(terminal, TONE_PLAIN, "And %zu more: plumbline incidents --all --suspects\n",
                       count - MAX_INCIDENTS_SHOWN);
    if (!count)
        terminal_print(terminal, TONE_PLAIN,
                       "They gave no incident or suspect. `plumbline trend` shows them.\n");
}

void import_account_print(const struct import_account *account, int64_t retention_us,
                          struct terminal *terminal)
{
    struct strings warnings = warnings_of(account, retention_us, terminal->arena);
    print_files(account, terminal);
    if (account->format_count || !account->dumps.count)
        print_added(account, terminal);
    if (account->dumps.count)
        terminal_print(terminal, TONE_PLAIN,
                       account->dry_run
                           ? "Dry run: no dump was stored.\n"
                           : "`plumbline fabric` shows the fabric, and what is odd about it.\n");
    if (account->record.id)
        terminal_print(terminal, TONE_DIM, "To take it back: plumbline import --undo %" PRId64 "\n",
                       account->record.id);
    for (size_t i = 0; i < warnings.count; i++)
        terminal_print(terminal, TONE_WARNING, "%s\n", warnings.items[i]);
    if (account->is_judged && account->record.samples &&
        (account->incident_count || !account->summary.precedes_stored))
        print_incidents(account, terminal);
}
