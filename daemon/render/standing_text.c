#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/standing.h"
#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 20 };

/* A row of a list, with what it is sorted by. */
struct ranked_row {
    double badness;
    size_t index;
};

/* Failures come first, and what cannot be compared last. */
static double badness_of(const struct measure *measure, double distance, bool failed)
{
    if (failed || isnan(distance))
        return failed ? INFINITY : -INFINITY;
    return measure->better == BETTER_HIGHER ? -distance : distance;
}

static int worst_first(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    return a->badness != b->badness ? COMPARE(b->badness, a->badness) : COMPARE(a->index, b->index);
}

static void add_distance(struct table *table, double distance, bool failed, bool at_times)
{
    table_cell(table, failed ? TONE_BAD : TONE_PLAIN, "%s%s",
               failed            ? "fails"
               : isnan(distance) ? "-"
                                 : change_label(distance).text,
               at_times ? " at times" : "");
}

static void add_standing(struct table *table, const struct node_standing *standing)
{
    table_text(table, number_label(standing->value).text);
    table_text(table, number_label(standing->expected).text);
    add_distance(table, standing->distance, standing->failed, standing->at_times);
    table_cell(table, TONE_BAD, "%.0" PRId64, standing->incident);
    table_text(table, time_local(standing->last_us).text);
}

/* Sorts the rows, and returns how many to print. */
static size_t begin_list(const struct measure *measure, struct ranked_row *rows, size_t count,
                         struct terminal *terminal)
{
    if (count == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nothing was measured in the days before.\n");
        return 0;
    }
    array_sort(rows, count, sizeof *rows, worst_first);
    terminal_print(terminal, TONE_STRONG, "%s, in %s", measure_title(measure, terminal->arena),
                   measure->unit);
    if (count > MOST_ROWS)
        terminal_print(terminal, TONE_PLAIN, ": the worst %d of %zu, which --json lists", MOST_ROWS,
                       count);
    terminal_print(terminal, TONE_PLAIN, "\n");
    return MIN(count, MOST_ROWS);
}

void node_map_print(const struct node_map *map, struct terminal *terminal)
{
    struct ranked_row *rows = NULL;
    size_t count = 0;
    for (size_t i = 0; i < map->shown_count; i++) {
        size_t index = (size_t)(map->shown[i] - map->cluster->nodes);
        const struct node_standing *own = &map->standings[index];
        if (own->samples)
            *arena_push(terminal->arena, rows, count) =
                (struct ranked_row){ badness_of(map->measure, own->distance, own->failed), index };
    }
    count = begin_list(map->measure, rows, count, terminal);
    struct table *table =
        table_create(terminal, "NODE|VALUE>|EXPECTED>|DISTANCE>|INCIDENT>|MEASURED");
    for (size_t i = 0; i < count; i++) {
        table_text(table, map->cluster->nodes[rows[i].index].name);
        add_standing(table, &map->standings[rows[i].index]);
    }
    table_print(table);
}

void matrix_print(const struct pair_matrix *matrix, struct terminal *terminal)
{
    struct ranked_row *rows = arena_new(terminal->arena, struct ranked_row, matrix->cell_count);
    for (size_t i = 0; i < matrix->cell_count; i++) {
        const struct matrix_cell *cell = &matrix->cells[i];
        rows[i] =
            (struct ranked_row){ badness_of(matrix->measure, cell->distance, isnan(cell->value)),
                                 i };
    }
    size_t count = begin_list(matrix->measure, rows, matrix->cell_count, terminal);
    struct table *table = table_create(terminal, "BETWEEN|AND|VALUE>|DISTANCE>|SAMPLES>|INCIDENTS");
    for (size_t i = 0; i < count; i++) {
        const struct matrix_cell *cell = &matrix->cells[rows[i].index];
        table_text(table, matrix->lines[cell->row].name);
        table_text(table, matrix->lines[cell->column].name);
        table_text(table, number_label(cell->value).text);
        add_distance(table, cell->distance, isnan(cell->value), false);
        table_cell(table, TONE_PLAIN, "%zu", cell->samples);
        struct strings ids = { 0 };
        for (size_t j = 0; j < cell->incident_count; j++)
            strings_add(&ids, terminal->arena,
                        arena_printf(terminal->arena, "%" PRId64, cell->incidents[j]));
        table_cell(table, TONE_BAD, "%s", strings_join(&ids, ", ", terminal->arena));
    }
    table_print(table);
}

void portrait_print(const struct node_portrait *portrait, struct terminal *terminal)
{
    const struct node *node = portrait->node;
    terminal_print(terminal, TONE_STRONG, "%s", node->name);
    terminal_print(terminal, TONE_PLAIN, ", in group %s%s%s\n\n", node->group,
                   is_empty(node->switch_name) ? "" : ", on switch ", node->switch_name);
    struct table *table =
        table_create(terminal, "MEASURE|UNIT|VALUE>|EXPECTED>|DISTANCE>|INCIDENT>|MEASURED");
    for (size_t i = 0; i < portrait->measure_count; i++) {
        table_text(table, measure_title(portrait->measures[i].measure, terminal->arena));
        table_text(table, portrait->measures[i].measure->unit);
        add_standing(table, &portrait->measures[i].standing);
    }
    if (portrait->measure_count)
        table_print(table);
    else
        terminal_print(terminal, TONE_PLAIN, "It was not measured in the days before.\n");

    for (const struct compared_fact *row = portrait->facts;
         row < portrait->facts + portrait->fact_count; row++)
        if (row->usual && !same(row->usual, row->fact.value))
            terminal_print(terminal, TONE_WARNING, "%s is %s, where most of its group have %s.\n",
                           row->fact.name, row->fact.value, row->usual);
    for (size_t i = 0; i < portrait->counter_count; i++)
        terminal_print(terminal, TONE_WARNING, "%s rose by %" PRId64 " in a week.\n",
                       portrait->counters[i].name, portrait->counters[i].delta);
}
