#include "render/comparison.h"

#include "base/memory.h"
#include "base/units.h"

#include <math.h>

static const double WIDEST_SHOWN = 10;

static const struct {
    const char *words;
    enum tone tone;
} verdicts[] = {
    [COMPARISON_NO_CHANGE] = { "no change", TONE_PLAIN },
    [COMPARISON_BETTER] = { "better", TONE_GOOD },
    [COMPARISON_WORSE] = { "worse", TONE_BAD },
    [COMPARISON_CHANGED] = { "changed", TONE_WARNING },
    [COMPARISON_TOO_LITTLE_DATA] = { "too little data", TONE_DIM },
};

static const char *const side_keys[SIDE_COUNT] = { "a", "b" };

/* ---- JSON */

static void put_span(json_t *object, struct time_span span)
{
    json_put(object, "since", json_time(span.first_us));
    json_put(object, "until", json_time(span.last_us));
}

static json_t *json_side(const struct side_figures *side)
{
    json_t *object = json_object();
    json_put_summary(object, &side->launches, side->failed_launches);
    json_put(object, "failed_share", json_measured(failed_share(side->samples)));
    json_put(object, "samples", json_count(side->samples.total));
    put_span(object, side->span);
    json_t *worst = side->worst.name ? json_object() : json_null();
    json_put(object, "worst_node", worst);
    if (side->worst.name) {
        json_put(worst, "node", json_text(side->worst.name));
        json_put(worst, "median", json_measured(side->worst.median));
        json_put(worst, "change", json_measured(side->worst.change));
    }
    return object;
}

static json_t *json_row(const struct comparison_row *row)
{
    json_t *object = json_of_measure(row->sides[SIDE_B].measure);
    json_put(object, "group", json_text(row->by_group ? row->cohort.group : NULL));
    json_put(object, "path", json_text(row->by_path ? path_names[row->cohort.path] : NULL));
    for (int name = 0; name < SIDE_COUNT; name++)
        json_put(object, side_keys[name], json_side(&row->sides[name]));
    json_put(object, "ratio", json_measured(row->result.ratio));
    json_put(object, "low", json_measured(row->result.low));
    json_put(object, "high", json_measured(row->result.high));
    json_put(object, "change", json_measured(row->result.ratio - 1));
    json_put(object, "verdict", json_text(comparison_verdict_names[row->result.verdict]));
    return object;
}

void json_put_comparison(json_t *object, const struct comparison_table *table, struct arena *arena)
{
    for (int name = 0; name < SIDE_COUNT; name++)
        json_put(object, side_keys[name], json_text(table->labels[name]));
    json_put(object, "verdict", json_text(comparison_verdict_names[table->verdict]));
    json_put(object, "summary", json_text(comparison_summary(table, arena)));
    json_t *periods = json_put_object(object, "periods");
    for (int name = 0; name < SIDE_COUNT; name++)
        put_span(json_put_object(periods, side_keys[name]), table->spans[name]);
    json_put(object, "confidence", json_real(table->confidence));
    json_put(object, "sampled", json_boolean(table->share_read < 1));
    json_put(object, "share_read", json_rounded_value(table->share_read));
    json_t *rows = json_put_array(object, "rows");
    for (size_t i = 0; i < table->row_count; i++)
        json_push(rows, json_row(&table->rows[i]));
    struct strings notes = comparison_notes(table, arena);
    json_put(object, "notes", json_strings(&notes));
    json_t *facts = json_put_array(object, "facts");
    for (const struct differing_fact *fact = table->facts; fact < table->facts + table->fact_count;
         fact++) {
        json_t *row = json_object();
        json_put(row, "fact", json_text(fact->name));
        for (int name = 0; name < SIDE_COUNT; name++)
            json_put(row, side_keys[name], json_text(fact->values[name]));
        json_put(row, "nodes", json_text(fact->nodes));
        json_push(facts, row);
    }
}

/* ---- For people */

static const char *launches_phrase(const struct side_figures *side, struct arena *arena)
{
    size_t count = side->launches.count, failed = side->failed_launches;
    return failed ? arena_printf(arena, "%zu + %zu failed", count, failed)
                  : arena_printf(arena, "%zu", count);
}

static const char *share_phrase(double share, struct arena *arena)
{
    return isnan(share) ? "-" : arena_printf(arena, "%.3g%%", 100 * share);
}

static void add_row(struct table *table, const struct comparison_row *row, struct arena *arena)
{
    const struct side_figures *a = &row->sides[SIDE_A], *b = &row->sides[SIDE_B];
    const struct comparison *result = &row->result;
    table_text(table, row_title(row, arena));
    table_text(table, number_label(a->launches.median).text);
    table_text(table, number_label(b->launches.median).text);
    table_text(table, b->measure->unit);
    table_cell(table, TONE_STRONG, "%s", change_label(result->ratio - 1).text);
    if (isnan(result->low))
        table_text(table, "");
    else if (result->high - result->low > WIDEST_SHOWN &&
             result->verdict == COMPARISON_TOO_LITTLE_DATA)
        table_cell(table, TONE_DIM, "very wide");
    else
        table_cell(table, TONE_DIM, "%s to %s", change_label(result->low - 1).text,
                   change_label(result->high - 1).text);
    table_cell(table, TONE_PLAIN, "%s / %s", launches_phrase(a, arena), launches_phrase(b, arena));
    if (a->samples.failed > 0 || b->samples.failed > 0)
        table_cell(table, TONE_WARNING, "%s / %s", share_phrase(failed_share(a->samples), arena),
                   share_phrase(failed_share(b->samples), arena));
    else
        table_text(table, "");
    table_cell(table, verdicts[result->verdict].tone, "%s", verdicts[result->verdict].words);
}

static void print_rows(const struct comparison_table *comparison, struct terminal *terminal)
{
    struct table *table = table_create(
        terminal, "MEASURE|A>|B>|UNIT|CHANGE>|INTERVAL|LAUNCHES|FAILED SAMPLES|VERDICT");
    for (size_t i = 0; i < comparison->row_count; i++)
        add_row(table, &comparison->rows[i], terminal->arena);
    table_print(table);
    if (comparison->counts[COMPARISON_TOO_LITTLE_DATA] < comparison->row_count)
        terminal_print(terminal, TONE_DIM, "The intervals hold together with %.0f%% confidence.\n",
                       100 * comparison->confidence);
    terminal_print(terminal, TONE_PLAIN, "\n");
}

static void print_facts(const struct comparison_table *comparison, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "FACT|A|B|NODES");
    for (size_t i = 0; i < comparison->fact_count; i++) {
        const struct differing_fact *fact = &comparison->facts[i];
        table_text(table, fact->name);
        for (int name = 0; name < SIDE_COUNT; name++)
            table_text(table, fact->values[name]);
        table_text(table, fact->nodes);
    }
    table_print(table);
    terminal_print(terminal, TONE_PLAIN, "%s\n",
                   comparison->fact_count ? "" : "No recorded fact differs.");
}

/* The verdict comes last, where it stays in sight after a long table. */
void comparison_print(const struct comparison_table *table, struct terminal *terminal)
{
    for (int name = 0; name < SIDE_COUNT; name++) {
        const struct time_span *span = &table->spans[name];
        terminal_print(terminal, TONE_STRONG, "%c: %s", 'A' + name, table->labels[name]);
        if (span->last_us)
            terminal_print(terminal, TONE_PLAIN, ", measured from %s to %s",
                           time_local(span->first_us).text, time_local(span->last_us).text);
        terminal_print(terminal, TONE_PLAIN, name == SIDE_B ? "\n\n" : "\n");
    }
    if (table->row_count > 0) {
        print_rows(table, terminal);
        print_facts(table, terminal);
    }
    struct strings notes = comparison_notes(table, terminal->arena);
    for (size_t i = 0; i < notes.count; i++)
        terminal_paragraph(terminal, 0, notes.items[i]);
    terminal_paragraph(terminal, 0, comparison_summary(table, terminal->arena));
}
