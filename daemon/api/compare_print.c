#include "api/compare_print.h"

#include "base/memory.h"
#include "base/units.h"
#include "query/survey.h"
#include "render/json.h"
#include "stats/comparison.h"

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

const char *compare_title(const json_t *row, struct arena *arena)
{
    static const char *const paths[] = {
        [PATH_UNKNOWN] = "switches unknown",    [PATH_SAME_NODE] = "within a node",
        [PATH_SAME_SWITCH] = "within a switch", [PATH_ACROSS] = "across switches",
        [PATH_ACROSS_3] = "across 3 levels",    [PATH_ACROSS_4] = "across 4 levels"
    };
    const char *title = json_get_title(row, arena);
    int path = word_index(path_names, COUNT_OF(path_names), json_get_text(row, "path"));
    return path < 0 ? title : arena_printf(arena, "%s, %s", title, paths[path]);
}

static const char *describe_launches(const json_t *side, struct arena *arena)
{
    long long count = json_get_integer(side, "count"), failed = json_get_integer(side, "failed");
    return failed ? arena_printf(arena, "%lld + %lld failed", count, failed)
                  : arena_printf(arena, "%lld", count);
}

static const char *describe_share(double share, struct arena *arena)
{
    return isnan(share) ? "-" : arena_printf(arena, "%.3g%%", 100 * share);
}

static void add_failed_shares(struct table *table, const json_t *a, const json_t *b,
                              struct arena *arena)
{
    double of_a = json_get_number(a, "failed_share"), of_b = json_get_number(b, "failed_share");
    if (of_a > 0 || of_b > 0)
        table_cell(table, TONE_WARNING, "%s / %s", describe_share(of_a, arena),
                   describe_share(of_b, arena));
    else
        table_text(table, "");
}

static void add_row(struct table *table, const json_t *row, struct arena *arena)
{
    const json_t *a = json_object_get(row, "a"), *b = json_object_get(row, "b");
    double low = json_get_number(row, "low"), high = json_get_number(row, "high");
    int verdict =
        word_index(comparison_verdict_names, COUNT_OF(verdicts), json_get_text(row, "verdict"));

    table_text(table, compare_title(row, arena));
    table_text(table, number_label(json_get_number(a, "median")).text);
    table_text(table, number_label(json_get_number(b, "median")).text);
    table_text(table, json_get_text(row, "unit"));
    table_cell(table, TONE_STRONG, "%s", change_label(json_get_number(row, "change")).text);
    if (isnan(low))
        table_text(table, "");
    else if (high - low > WIDEST_SHOWN && verdict == COMPARISON_TOO_LITTLE_DATA)
        table_cell(table, TONE_DIM, "very wide");
    else
        table_cell(table, TONE_DIM, "%s to %s", change_label(low - 1).text,
                   change_label(high - 1).text);
    table_cell(table, TONE_PLAIN, "%s / %s", describe_launches(a, arena),
               describe_launches(b, arena));
    add_failed_shares(table, a, b, arena);
    table_cell(table, verdicts[verdict].tone, "%s", verdicts[verdict].words);
}

static void print_facts(const json_t *facts, struct terminal *terminal)
{
    if (json_array_size(facts) == 0) {
        terminal_print(terminal, TONE_PLAIN, "\nNo recorded fact differs.\n");
        return;
    }
    terminal_print(terminal, TONE_PLAIN, "\n");
    struct table *table = table_create(terminal, "FACT|A|B|NODES");
    const json_t *fact;
    size_t i;
    json_array_foreach (facts, i, fact) {
        table_text(table, json_get_text(fact, "fact"));
        table_text(table, json_get_text(fact, "a"));
        table_text(table, json_get_text(fact, "b"));
        table_text(table, json_get_text(fact, "nodes"));
    }
    table_print(table);
}

void compare_print(const json_t *answer, struct terminal *terminal)
{
    const json_t *rows = json_object_get(answer, "rows"), *row;
    terminal_print(terminal, TONE_STRONG, "A: %s\nB: %s\n\n", json_get_text(answer, "a"),
                   json_get_text(answer, "b"));
    if (json_array_size(rows) == 0) {
        terminal_print(terminal, TONE_PLAIN, "The two sides have no measure in common.\n");
        return;
    }
    struct table *table = table_create(
        terminal, "MEASURE|A>|B>|UNIT|CHANGE>|INTERVAL|LAUNCHES|FAILED SAMPLES|VERDICT");
    size_t i;
    json_array_foreach (rows, i, row)
        add_row(table, row, terminal->arena);
    table_print(table);
    terminal_print(terminal, TONE_DIM, "The intervals hold together with %.0f%% confidence%s.\n",
                   100 * json_get_number(answer, "confidence"),
                   json_get_flag(answer, "sampled") ? ", from an even spread of the samples" : "");
    struct strings notes = json_get_strings(answer, "notes", terminal->arena);
    for (i = 0; i < notes.count; i++)
        terminal_print(terminal, TONE_PLAIN, "%s%s\n", i ? "" : "\n", notes.items[i]);
    print_facts(json_object_get(answer, "facts"), terminal);
}
