#include "render/analysis.h"
#include "base/units.h"
#include "render/json.h"
#include "render/sparkline.h"
#include <math.h>

enum { SPARKLINE_WIDTH = 72 };

static double change_of(const struct step *step)
{
    return step->before > 0 ? step->after / step->before - 1 : NAN;
}

static const char *warning_of(const struct timed_series *series, struct arena *arena)
{
    return series->unread_time ? arena_printf(arena, "The rows were taken in the file's order: %s",
                                              series->unread_time)
                               : NULL;
}

void json_put_analysis(json_t *answer, const struct timed_series *series, const struct steps *steps,
                       struct arena *arena)
{
    json_put(answer, "rows", json_count(series->count));
    json_put(answer, "gaps", json_count(series->gaps));
    json_put(answer, "sparkline",
             json_text(sparkline(series->values, series->count, SPARKLINE_WIDTH, arena)));
    json_put(answer, "warning", json_text(warning_of(series, arena)));
    json_t *changes = json_put_array(answer, "changes");
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        const struct series_row *row = &series->rows[step->index];
        json_push(changes,
                  json_pack("{sI so so so so}", "index", (json_int_t)row->index, "time",
                            json_text(row->time), "before", json_measured(step->before), "after",
                            json_measured(step->after), "change", json_measured(change_of(step))));
    }
}

void analysis_print(const struct timed_series *series, const struct steps *steps,
                    struct terminal *terminal)
{
    terminal_print(terminal, TONE_STRONG, "%zu change%s in %zu row%s", steps->count,
                   plural(steps->count), series->count, plural(series->count));
    if (series->gaps)
        terminal_print(terminal, TONE_PLAIN, ", %zu of them without a value", series->gaps);
    terminal_print(terminal, TONE_PLAIN, "\n%s\n",
                   sparkline(series->values, series->count, SPARKLINE_WIDTH, terminal->arena));
    if (series->unread_time)
        terminal_print(terminal, TONE_WARNING, "%s\n", warning_of(series, terminal->arena));
    if (!steps->count)
        return;

    struct table *table = table_create(terminal, "INDEX>|TIME|BEFORE>|AFTER>|CHANGE>");
    for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
        table_cell(table, TONE_PLAIN, "%zu", series->rows[step->index].index);
        table_text(table, series->rows[step->index].time);
        table_text(table, number_label(step->before).text);
        table_text(table, number_label(step->after).text);
        table_text(table, change_label(change_of(step)).text);
    }
    table_print(table);
}
