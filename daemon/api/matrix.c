/* matrix: one measure between every two nodes or switches, where a bad node is a cross and a bad
 * switch a block. */
#include "api/api.h"
#include "api/peers.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/headlines.h"
#include "render/json.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_LINES = 512,
    BLOCK_LINES = 128,    /* where there is neither room for nodes nor a switch to go by */
    MAX_SAMPLES = 120000, /* past this, no earlier day is read */
    NO_LINE = -1,
};

enum grain { BY_NODE, BY_SWITCH, BY_BLOCK };
static const char *const grain_names[] = { "node", "switch", "block" };

struct matrix {
    struct survey survey;
    const struct measure *measure;
    struct extent extent;
    int *line_of; /* by index in the cluster */
};

/* A sample in its place. */
struct entry {
    int row, column;
    double value, distance;
};

static int by_switch_and_name(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left,
                      *b = *(const struct node *const *)right;
    int order = hostname_compare(a->switch_name, b->switch_name);
    return order ? order : hostname_compare(a->name, b->name);
}

static struct node_choice order_nodes(const struct matrix *matrix)
{
    const struct cluster *cluster = &matrix->survey.cluster;
    struct node_choice shown = { 0 };
    for (size_t i = 0; i < cluster->count; i++)
        if (matrix->extent.nodes ? matrix->extent.nodes->has[i] : !cluster->nodes[i].retired)
            *arena_push(matrix->survey.arena, shown.items, shown.count) = &cluster->nodes[i];
    array_sort(shown.items, shown.count, sizeof(const struct node *), by_switch_and_name);
    return shown;
}

static enum grain choose_grain(const struct node_choice *shown)
{
    if (shown->count <= MAX_LINES)
        return BY_NODE;
    size_t switches = 1;
    for (size_t i = 1; i < shown->count; i++)
        switches += !same(shown->items[i]->switch_name, shown->items[i - 1]->switch_name);
    return switches > 1 && switches <= MAX_LINES ? BY_SWITCH : BY_BLOCK;
}

/* Where the line that starts with the node at `first` ends. */
static size_t end_of_line(const struct node_choice *shown, size_t first, enum grain grain)
{
    if (grain == BY_BLOCK)
        return MIN(first + (shown->count + BLOCK_LINES - 1) / BLOCK_LINES, shown->count);
    size_t end = first + 1;
    while (grain == BY_SWITCH && end < shown->count &&
           same(shown->items[end]->switch_name, shown->items[first]->switch_name))
        end++;
    return end;
}

static void put_lines(struct matrix *matrix, json_t *answer)
{
    const struct cluster *cluster = &matrix->survey.cluster;
    struct arena *arena = matrix->survey.arena;
    struct node_choice shown = order_nodes(matrix);
    enum grain grain = choose_grain(&shown);
    matrix->line_of = arena_new(arena, int, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        matrix->line_of[i] = NO_LINE;

    json_put(answer, "by", json_text(grain_names[grain]));
    json_t *names = json_put_array(answer, "names"), *switches = json_put_array(answer, "switches");
    for (size_t first = 0, end = 0; first < shown.count; first = end) {
        struct strings members = { 0 };
        end = end_of_line(&shown, first, grain);
        for (size_t i = first; i < end; i++) {
            matrix->line_of[shown.items[i] - cluster->nodes] = (int)json_array_size(names);
            strings_add(&members, arena, shown.items[i]->name);
        }
        const char *switch_name = shown.items[first]->switch_name;
        bool named_by_switch = grain == BY_SWITCH && !is_empty(switch_name);
        json_push(names,
                  json_text(named_by_switch ? switch_name : hostlist_compress(&members, arena)));
        json_push(switches, json_text(switch_name));
    }
}

/* Whole days, newest first: a spread of the nodes would leave most lines empty. */
static int read_days(struct matrix *matrix, struct points *points, struct pl_error *err)
{
    struct days days;
    if (survey_days(&matrix->survey, matrix->measure, &matrix->extent, &days, err) < 0)
        return -1;
    for (size_t back = 1; back <= MIN(days.count, RECENT_DAYS) && points->count < MAX_SAMPLES;
         back++) {
        struct extent day = matrix->extent;
        day.since_us = days.items[days.count - back].day_us;
        day.until_us = MIN(day.since_us + DAY_US - 1, day.until_us);
        if (points_read_all(&matrix->survey, matrix->measure, &day, SIZE_MAX, points, err) < 0)
            return -1;
    }
    return 0;
}

/* Of the pairs with no end among `suspects`, which may be NULL. */
static struct peers *peers_of_pairs(const struct cluster *cluster, const struct points *points,
                                    const bool *suspects)
{
    struct peers *peers = peers_create(cluster, 0.5);
    for (size_t i = 0; i < points->count; i++) {
        const struct point *point = &points->items[i];
        const struct node *a = cluster_node(cluster, point->subject),
                          *b = cluster_node(cluster, point->peer);
        if (!a || !b ||
            (suspects && (suspects[a - cluster->nodes] || suspects[b - cluster->nodes])))
            continue;
        peers_add(peers, a, point);
        peers_add(peers, b, point);
    }
    return peers;
}

/* Returns how many of the points are pairs with a line for each end, and a value or a failure. */
static size_t place_points(const struct matrix *matrix, const struct points *points,
                           struct entry *entries)
{
    const struct cluster *cluster = &matrix->survey.cluster;
    struct arena *arena = matrix->survey.arena;
    struct latest *latest = arena_new(arena, struct latest, cluster->count);
    latest_add_all(latest, cluster, points);
    struct peers *sound =
        peers_of_pairs(cluster, points, peers_suspects(cluster, latest, matrix->measure, arena));
    struct peers *all = peers_of_pairs(cluster, points, NULL);

    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        const struct point *point = &points->items[i];
        const struct node *a = cluster_node(cluster, point->subject),
                          *b = cluster_node(cluster, point->peer);
        if (!a || !b || (isnan(point->value) && point->outcome == OUTCOME_OK))
            continue;
        int line_a = matrix->line_of[a - cluster->nodes],
            line_b = matrix->line_of[b - cluster->nodes];
        struct peers *peers = isnan(peers_level(sound, a, point->path)) ? all : sound;
        if (line_a != NO_LINE && line_b != NO_LINE)
            entries[count++] = (struct entry){ MIN(line_a, line_b), MAX(line_a, line_b),
                                               point->value, peers_distance(peers, a, point) };
    }
    peers_destroy(sound);
    peers_destroy(all);
    return count;
}

static int by_cell(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->column, b->column);
}

static void push_cells(const struct matrix *matrix, const struct points *points, json_t *cells)
{
    struct entry *entries = xcalloc(points->count, sizeof *entries);
    size_t count = place_points(matrix, points, entries);
    array_sort(entries, count, sizeof *entries, by_cell);

    double *values = xcalloc(2 * count, sizeof *values), *distances = values + count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && by_cell(&entries[first], &entries[end]) == 0; end++) {
            values[end - first] = entries[end].value;
            distances[end - first] = entries[end].distance;
        }
        size_t known = robust_keep_finite(distances, end - first, distances);
        size_t measured = robust_keep_finite(values, end - first, values);
        bool failed = 2 * measured < end - first;
        json_push(cells,
                  json_pack("[iioo]", entries[first].row, entries[first].column,
                            json_rounded_value(failed ? NAN : robust_median(values, measured)),
                            json_rounded_distance(failed ? NAN : robust_median(distances, known))));
    }
    free(values);
    free(entries);
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct matrix matrix = { .survey = call_survey(call),
                             .extent.until_us = arg_number(call, "time", call->now_us) };
    struct strings names = arg_list(call, "nodes");
    if (headline_or_chosen(&matrix.survey, arg_number(call, "measure", 0), &matrix.measure, err) <
            0 ||
        survey_cluster(&matrix.survey, err) < 0 ||
        survey_nodes(&matrix.survey, &names, &matrix.extent.nodes, err) < 0)
        return -1;
    json_put(answer, "measure", json_topic(matrix.measure));
    json_put(answer, "time", json_time(matrix.extent.until_us));
    put_lines(&matrix, answer);

    struct points points = { 0 };
    int status = matrix.measure ? read_days(&matrix, &points, err) : 0;
    json_t *cells = json_put_array(answer, "cells");
    if (points.count > 0)
        push_cells(&matrix, &points, cells);
    points_free(&points);
    return status;
}

static const struct param params[] = {
    MEASURE_PARAM(0),
    { "time", PARAM_TIME, 0, "T", "as it stood then (default: now)" },
    { "nodes", PARAM_NODES, 0, "LIST", "only pairs among these nodes" },
    { 0 },
};

const struct command command_matrix = {
    .name = "matrix",
    .summary = "Give one measure between every two nodes or switches",
    .params = params,
    .flags = COMMAND_GET | COMMAND_UNLISTED,
    .run = run,
};
