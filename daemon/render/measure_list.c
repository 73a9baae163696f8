#include "render/measure_list.h"

#include "base/units.h"

#include <inttypes.h>

void json_put_measure_list(json_t *object, const struct measure_list *list)
{
    json_t *rows = json_put_array(object, "measures");
    for (const struct listed_measure *item = list->items; item < list->items + list->count;
         item++) {
        json_t *row = json_of_measure(item->measure);
        json_put(row, "first", json_time(item->first_us));
        json_put(row, "last", json_time(item->last_us));
        json_put(row, "value", json_measured(item->value));
        json_put(row, "paired", json_boolean(item->measure->node_count == 2));
        json_put(row, "headline", json_boolean(item->is_headline));
        json_push(rows, row);
    }
}

void measure_list_print(const struct measure_list *list, struct terminal *terminal)
{
    if (list->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nothing has been measured.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|FIRST|LAST|LATEST>|UNIT|MEASURE");
    for (const struct listed_measure *item = list->items; item < list->items + list->count;
         item++) {
        table_cell(table, TONE_PLAIN, "%" PRId64, item->measure->id);
        table_text(table, time_local(item->first_us).text);
        table_text(table, time_local(item->last_us).text);
        table_text(table, number_label(item->value).text);
        table_text(table, item->measure->unit);
        table_text(table, measure_title(item->measure, terminal->arena));
    }
    table_print(table);
}
