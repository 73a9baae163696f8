#include "render/spread.h"
#include "base/memory.h"
#include "base/units.h"
#include "model/sample.h"
#include <string.h>

enum { LONGEST_BAR = 40 };

static void put_figures(json_t *object, const struct spread *spread)
{
    json_put_summary(object, &spread->summary, spread->failed);
    json_put(object, "first", json_time(spread->first_us));
    json_put(object, "last", json_time(spread->last_us));
    json_put(object, "sampled", json_boolean(spread->sampled));
}

void json_put_curves(json_t *object, const struct spreads *spreads)
{
    json_t *rows = json_put_array(object, "points");
    bool sampled = false;
    for (size_t i = 0; i < spreads->count; i++) {
        json_t *row = json_of_measure(spreads->items[i].measure);
        put_figures(row, &spreads->items[i]);
        json_push(rows, row);
        sampled |= spreads->items[i].sampled;
    }
    json_put(object, "sampled", json_boolean(sampled));
}

void json_put_distribution(json_t *object, const struct spread *spread)
{
    json_put(object, "measure", json_of_measure(spread->measure));
    put_figures(object, spread);
    json_t *edges = json_put_array(object, "edges"), *counts = json_put_array(object, "counts");
    for (size_t i = 0; spread->summary.count && i < COUNT_OF(spread->edges); i++)
        json_push(edges, json_measured(spread->edges[i]));
    for (size_t i = 0; spread->summary.count && i < COUNT_OF(spread->counts); i++)
        json_push(counts, json_count(spread->counts[i]));
    json_t *outcomes = json_put_object(object, "outcomes");
    for (size_t i = 0; i < COUNT_OF(spread->outcomes); i++)
        json_put(outcomes, outcome_names[i], json_count(spread->outcomes[i]));
}

static void print_figures(const struct spread *spreads, size_t count, struct terminal *terminal)
{
    struct table *table =
        table_create(terminal, "MEASURE|MIN>|P10>|MEDIAN>|P90>|MAX>|UNIT|SAMPLES>|FAILED>|SINCE");
    bool sampled = false;
    for (const struct spread *spread = spreads; spread < spreads + count; spread++) {
        const struct summary *summary = &spread->summary;
        const double figures[] = { summary->min, summary->p10, summary->median, summary->p90,
                                   summary->max };
        table_text(table, measure_title(spread->measure, terminal->arena));
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            table_text(table, number_label(figures[i]).text);
        table_text(table, spread->measure->unit);
        table_cell(table, TONE_PLAIN, "%zu", summary->count);
        table_cell(table, TONE_BAD, "%.0zu", spread->failed); /* nothing for none */
        table_text(table, time_local(spread->first_us).text);
        sampled |= spread->sampled;
    }
    if (count > 0)
        table_print(table);
    else
        terminal_print(terminal, TONE_PLAIN, "No samples match.\n");
    if (sampled)
        terminal_print(terminal, TONE_DIM,
                       "The samples are many, so an even spread was read and counted.\n");
}

void curves_print(const struct spreads *spreads, struct terminal *terminal)
{
    print_figures(spreads->items, spreads->count, terminal);
}

void distribution_print(const struct spread *spread, struct terminal *terminal)
{
    size_t most = 0;
    for (size_t i = 0; i < SPREAD_BINS; i++)
        most = MAX(most, spread->counts[i]);
    struct table *table = table_create(terminal, "FROM>|TO>|SAMPLES>| ");
    for (size_t i = 0; i < SPREAD_BINS && most > 0; i++) {
        if (spread->counts[i] == 0)
            continue;
        char bar[LONGEST_BAR + 1] = "";
        memset(bar, '#', (spread->counts[i] * LONGEST_BAR + most - 1) / most);
        table_text(table, number_label(spread->edges[i]).text);
        table_text(table, number_label(spread->edges[i + 1]).text);
        table_cell(table, TONE_PLAIN, "%zu", spread->counts[i]);
        table_text(table, bar);
    }
    if (most > 0) {
        table_print(table);
        terminal_print(terminal, TONE_PLAIN, "\n");
    }
    print_figures(spread, spread->last_us ? 1 : 0, terminal);
}
