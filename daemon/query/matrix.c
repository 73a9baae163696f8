#include "query/matrix.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/expectations.h"
#include "query/headlines.h"
#include "stats/robust.h"
#include <math.h>
#include <stdlib.h>

enum {
    MAX_LINES = 512,
    BLOCK_LINES = 128,    /* where there is neither room for nodes nor a switch to go by */
    MAX_SAMPLES = 120000, /* past this, no earlier day is read */
    NO_LINE = -1,
};

static int by_switch_and_name(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left,
                      *b = *(const struct node *const *)right;
    int order = hostname_compare(a->switch_name, b->switch_name);
    return order ? order : hostname_compare(a->name, b->name);
}

static struct node_choice order_nodes(const struct survey *survey, const struct node_choice *asked)
{
    const struct cluster *cluster = &survey->cluster;
    struct node_choice shown = { 0 };
    for (size_t i = 0; i < cluster->count; i++)
        if (asked ? asked->has[i] : !cluster->nodes[i].retired)
            *arena_push(survey->arena, shown.items, shown.count) = &cluster->nodes[i];
    array_sort(shown.items, shown.count, sizeof(const struct node *), by_switch_and_name);
    return shown;
}

static enum matrix_grain choose_grain(const struct node_choice *shown)
{
    if (shown->count <= MAX_LINES)
        return BY_NODE;
    size_t switches = 1;
    for (size_t i = 1; i < shown->count; i++)
        switches += !same(shown->items[i]->switch_name, shown->items[i - 1]->switch_name);
    return switches > 1 && switches <= MAX_LINES ? BY_SWITCH : BY_BLOCK;
}

/* Where the line that starts with the node at `first` ends. */
static size_t end_of_line(const struct node_choice *shown, size_t first, enum matrix_grain grain)
{
    if (grain == BY_BLOCK)
        return MIN(first + (shown->count + BLOCK_LINES - 1) / BLOCK_LINES, shown->count);
    size_t end = first + 1;
    while (grain == BY_SWITCH && end < shown->count &&
           same(shown->items[end]->switch_name, shown->items[first]->switch_name))
        end++;
    return end;
}

/* Returns each node's line, by its index in the cluster. */
static int *make_lines(const struct survey *survey, const struct node_choice *asked,
                       struct pair_matrix *matrix)
{
    const struct cluster *cluster = &survey->cluster;
    struct arena *arena = survey->arena;
    struct node_choice shown = order_nodes(survey, asked);
    int *line_of = arena_new(arena, int, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        line_of[i] = NO_LINE;

    matrix->grain = choose_grain(&shown);
    for (size_t first = 0, end = 0; first < shown.count; first = end) {
        struct strings members = { 0 };
        end = end_of_line(&shown, first, matrix->grain);
        for (size_t i = first; i < end; i++) {
            line_of[shown.items[i] - cluster->nodes] = (int)matrix->line_count;
            strings_add(&members, arena, shown.items[i]->name);
        }
        const char *switch_name = shown.items[first]->switch_name;
        bool named_by_switch = matrix->grain == BY_SWITCH && !is_empty(switch_name);
        *arena_push(arena, matrix->lines, matrix->line_count) = (struct matrix_line){
            named_by_switch ? switch_name : hostlist_compress(&members, arena), switch_name
        };
    }
    return line_of;
}

static void add_incident(struct matrix_cell *cell, int64_t incident, struct arena *arena)
{
    for (size_t i = 0; i < cell->incident_count; i++)
        if (cell->incidents[i] == incident)
            return;
    *arena_push(arena, cell->incidents, cell->incident_count) = incident;
}

static struct matrix_cell cell_of(const struct expectations *expectations,
                                  const struct point *point, const struct sample_place *place,
                                  int a, int b)
{
    struct matrix_cell cell = {
        .row = MIN(a, b),
        .column = MAX(a, b),
        .value = point->value,
        .distance = point->value / expected_value(expectations, point, place) - 1,
    };
    const struct findings *findings = &expectations->findings;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->incident &&
            finding_explains(findings->items[i], place, point->time_us))
            add_incident(&cell, findings->items[i]->incident, expectations->survey->arena);
    return cell;
}

/* Gives a cell for each pair with a line at each end, and a value or a failure. */
static size_t place_points(const struct expectations *expectations, const int *line_of,
                           const struct points *points, struct matrix_cell *singles)
{
    const struct node *nodes = expectations->survey->cluster.nodes;
    size_t count = 0;
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        struct sample_place place;
        expectations_place(expectations, point, &place);
        if (!place.ends[0] || !place.ends[1] ||
            (isnan(point->value) && point->outcome == OUTCOME_OK))
            continue;
        int a = line_of[place.ends[0] - nodes], b = line_of[place.ends[1] - nodes];
        if (a != NO_LINE && b != NO_LINE)
            singles[count++] = cell_of(expectations, point, &place, a, b);
    }
    return count;
}

static int by_cell(const void *left, const void *right)
{
    const struct matrix_cell *a = left, *b = right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->column, b->column);
}

static void merge_cells(struct matrix_cell *singles, size_t count, struct pair_matrix *matrix,
                        struct arena *arena)
{
    array_sort(singles, count, sizeof *singles, by_cell);
    double *values = xcalloc(2 * count, sizeof *values), *distances = values + count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct matrix_cell cell = singles[first];
        for (; end < count && by_cell(&cell, &singles[end]) == 0; end++) {
            values[end - first] = singles[end].value;
            distances[end - first] = singles[end].distance;
            for (size_t i = 0; i < singles[end].incident_count; i++)
                add_incident(&cell, singles[end].incidents[i], arena);
        }
        cell.samples = end - first;
        size_t known = robust_keep_finite(distances, cell.samples, distances);
        size_t measured = robust_keep_finite(values, cell.samples, values);
        bool failed = 2 * measured < cell.samples;
        cell.value = failed ? NAN : robust_median(values, measured);
        cell.distance = failed ? NAN : robust_median(distances, known);
        *arena_push(arena, matrix->cells, matrix->cell_count) = cell;
    }
    free(values);
}

static int fill_cells(struct survey *survey, const int *line_of, const struct points *points,
                      bool were_read_by_node, struct pair_matrix *matrix, struct pl_error *err)
{
    matrix->since_us = matrix->time_us;
    for (size_t i = 0; i < points->count; i++)
        matrix->since_us = MIN(matrix->since_us, points->items[i].time_us);
    struct expectations expectations;
    if (expectations_open(survey, matrix->since_us, matrix->time_us, &expectations, err) < 0 ||
        expectations_choose(&expectations, matrix->measure, matrix->time_us, err) < 0 ||
        expectations_find_faults(&expectations, matrix->since_us, matrix->time_us, err) < 0) {
        expectations_close(&expectations);
        return -1;
    }
    expectations.is_undirected = were_read_by_node;
    struct matrix_cell *singles = xcalloc(points->count, sizeof *singles);
    size_t count = place_points(&expectations, line_of, points, singles);
    expectations_close(&expectations);
    merge_cells(singles, count, matrix, survey->arena);
    free(singles);
    return 0;
}

int matrix_of(struct survey *survey, const struct filter *filter, struct pair_matrix *matrix,
              struct pl_error *err)
{
    struct extent extent = { .since_us = filter->since_us, .until_us = filter->until_us };
    *matrix = (struct pair_matrix){ .time_us = filter->until_us };
    if (headline_or_chosen(survey, filter->measure, &matrix->measure, err) < 0 ||
        survey_cluster(survey, err) < 0 ||
        survey_nodes(survey, &filter->nodes, &extent.nodes, err) < 0)
        return -1;
    const int *line_of = make_lines(survey, extent.nodes, matrix);
    if (!matrix->measure)
        return 0;

    struct points points = { 0 };
    int status = points_read_days(survey, matrix->measure, &extent, MAX_SAMPLES, &points, err);
    if (status == 0 && points.count > 0)
        status = fill_cells(survey, line_of, &points, extent.nodes != NULL, matrix, err);
    points_free(&points);
    return status;
}
