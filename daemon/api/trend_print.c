#include "api/trend_print.h"

#include "base/memory.h"
#include "base/units.h"
#include "query/survey.h"
#include "render/json.h"
#include "render/sparkline.h"
#include "stats/robust.h"

#include <math.h>

enum { SPARKLINE_WIDTH = 30 };

static int64_t step_of(const json_t *series)
{
    return json_get_integer(series, "step_s") * SECOND_US;
}

/* A value for each sample, or for each period from the first to the last with NAN in the gaps. */
static double *values_of(const json_t *series, size_t *count, struct arena *arena)
{
    const json_t *points = json_object_get(series, "points"), *point;
    int64_t step_us = step_of(series), first_us = json_get_time(json_array_get(points, 0), "time");
    double *values = NULL;
    size_t i;
    *count = 0;
    json_array_foreach (points, i, point) {
        size_t place = step_us ? (size_t)((json_get_time(point, "time") - first_us) / step_us) : i;
        while (*count < place)
            *arena_push(arena, values, *count) = NAN;
        *arena_push(arena, values, *count) = json_get_number(point, step_us ? "median" : "value");
    }
    return values;
}

/* From the start of the first point to the end of the last. */
static int64_t span_of(const json_t *series)
{
    const json_t *points = json_object_get(series, "points");
    const json_t *last = json_array_get(points, json_array_size(points) - 1);
    return json_get_time(last, "time") + step_of(series) -
           json_get_time(json_array_get(points, 0), "time");
}

/* No wider than there are points, so that only gaps longer than the usual one show. */
static size_t sparkline_width(const json_t *series)
{
    return MIN(json_array_size(json_object_get(series, "points")), SPARKLINE_WIDTH);
}

static size_t failures_of(const json_t *series)
{
    const json_t *points = json_object_get(series, "points"), *point;
    size_t failed = 0, i;
    json_array_foreach (points, i, point)
        failed += step_of(series) ? (size_t)json_get_integer(point, "failed")
                                  : !same(json_get_text(point, "outcome"), "ok");
    return failed;
}

static void add_failures(struct table *table, size_t failed)
{
    if (failed > 0)
        table_cell(table, TONE_BAD, "%zu", failed);
    else
        table_text(table, "");
}

static void add_overview_row(struct table *table, const json_t *series, struct terminal *terminal)
{
    size_t count;
    double *values = values_of(series, &count, terminal->arena);
    const char *line = sparkline(values, count, sparkline_width(series), terminal->arena);
    count = robust_keep_finite(values, count, values);
    double latest = count > 0 ? values[count - 1] : NAN;

    table_text(table, json_get_title(series, terminal->arena));
    table_text(table, number_label(robust_median(values, count)).text);
    table_cell(table, TONE_STRONG, "%s", number_label(latest).text);
    table_text(table, json_get_text(series, "unit"));
    add_failures(table, failures_of(series));
    table_text(table, duration_label(span_of(series)).text);
    table_text(table, line);
}

static void print_samples(const json_t *points, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "TIME|NODE|PEER|VALUE>|OUTCOME");
    const json_t *point;
    size_t i;
    json_array_foreach (points, i, point) {
        const char *outcome = json_get_text(point, "outcome");
        table_text(table, time_local(json_get_time(point, "time")).text);
        table_text(table, json_get_text(point, json_object_get(point, "nodes") ? "nodes" : "node"));
        table_text(table, json_get_text(point, "peer"));
        table_text(table, number_label(json_get_number(point, "value")).text);
        table_cell(table, TONE_BAD, "%s", same(outcome, "ok") ? "" : outcome);
    }
    table_print(table);
}

static void print_periods(const json_t *points, int64_t step_us, struct terminal *terminal)
{
    static const char *const figures[] = { "min", "p10", "median", "p90", "max" };
    struct table *table =
        table_create(terminal, "FROM|MIN>|P10>|MEDIAN>|P90>|MAX>|SAMPLES>|FAILED>");
    const json_t *point;
    size_t i;
    json_array_foreach (points, i, point) {
        /* Days are UTC days, and the local spelling has no seconds. */
        if (step_us >= DAY_US)
            table_cell(table, TONE_PLAIN, "%.10s", json_get_text(point, "time"));
        else
            table_text(
                table,
                (step_us < MINUTE_US ? time_iso : time_local)(json_get_time(point, "time")).text);
        for (size_t f = 0; f < COUNT_OF(figures); f++)
            table_cell(table, same(figures[f], "median") ? TONE_STRONG : TONE_PLAIN, "%s",
                       number_label(json_get_number(point, figures[f])).text);
        table_cell(table, TONE_PLAIN, "%lld", (long long)json_get_integer(point, "count"));
        add_failures(table, (size_t)json_get_integer(point, "failed"));
    }
    table_print(table);
}

static void print_points(const json_t *series, struct terminal *terminal)
{
    const json_t *points = json_object_get(series, "points");
    terminal_print(terminal, TONE_STRONG, "%s, in %s", json_get_title(series, terminal->arena),
                   json_get_text(series, "unit"));
    terminal_print(terminal, TONE_PLAIN, step_of(series) > 0 ? ", in steps of %s\n" : "\n",
                   duration_label(step_of(series)).text);
    if (step_of(series) > 0)
        print_periods(points, step_of(series), terminal);
    else
        print_samples(points, terminal);
    terminal_print(terminal, TONE_PLAIN, "\n");
}

/* The overview comes last, where it stays in sight after a long list. */
void trend_print(const json_t *answer, struct terminal *terminal)
{
    const json_t *list = json_object_get(answer, "series"), *series;
    if (json_array_size(list) == 0) {
        terminal_print(terminal, TONE_PLAIN, "No samples match.\n");
        return;
    }
    struct table *overview =
        table_create(terminal, "MEASURE|MEDIAN>|LATEST>|UNIT|FAILED>|OVER>|TREND");
    bool sampled = false;
    size_t i;
    json_array_foreach (list, i, series) {
        if (json_array_size(list) == 1 || step_of(series) == 0)
            print_points(series, terminal);
        add_overview_row(overview, series, terminal);
        sampled |= json_get_flag(series, "sampled");
    }
    table_print(overview);
    if (sampled)
        terminal_print(terminal, TONE_DIM, "From an even spread of the samples, which are many.\n");
}
