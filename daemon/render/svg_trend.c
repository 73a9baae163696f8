#include "render/svg_trend.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/html.h"
#include "render/report.h"
#include "stats/robust.h"

#include <math.h>

enum {
    WIDTH = 460,
    HEIGHT = 170,
    LEFT = 46,
    RIGHT = WIDTH - 16,
    TOP = 18,
    BOTTOM = HEIGHT - 20,
    LABEL_WIDTH = 36,
    LEAST_BAR = 4,
    TALLEST_BAR = 40,
    GAP_FACTOR = 3,
};

/* The axis spans at least this share of the value, so that noise does not look like news. */
static const double LEAST_SPAN = 0.2;

struct chart {
    int64_t from_us, to_us, step_us;
    double min, max, tick;
};

static struct chart choose_axes(const struct trend *trend, int64_t until_us)
{
    struct chart chart = { .from_us = INT64_MAX, .step_us = trend->series[0].step_us };
    double low = NAN, high = NAN;
    int64_t last_us = 0;
    for (const struct trend_series *series = trend->series; series < trend->series + trend->count;
         series++) {
        chart.from_us = MIN(chart.from_us, series->periods[0].start_us);
        last_us = MAX(last_us, series->periods[series->count - 1].start_us);
        for (size_t i = 0; i < series->count; i++) {
            low = fmin(low, series->periods[i].summary.p10);
            high = fmax(high, series->periods[i].summary.p90);
        }
    }
    chart.to_us = MAX(MIN(last_us + chart.step_us, until_us), last_us + SECOND_US);
    if (isnan(low)) /* every sample failed */
        low = high = 0;

    double span = fmax(high - low, fabs(high) * LEAST_SPAN);
    if (span == 0)
        span = 1;
    double decade = pow(10, floor(log10(span / 4))), rough = span / 4 / decade;
    chart.tick = decade * (rough > 5 ? 10 : rough > 2 ? 5 : rough > 1 ? 2 : 1);
    double margin = (span - (high - low)) / 2;
    chart.min = floor((low < 0 ? low - margin : fmax(0, low - margin)) / chart.tick) * chart.tick;
    chart.max = ceil((high + margin) / chart.tick) * chart.tick;
    return chart;
}

static double x_of(const struct chart *chart, int64_t time_us)
{
    return LEFT + (RIGHT - LEFT) * (double)(MIN(time_us, chart->to_us) - chart->from_us) /
                      (double)(chart->to_us - chart->from_us);
}

static double y_of(const struct chart *chart, double value)
{
    return BOTTOM - (BOTTOM - TOP) * (value - chart->min) / (chart->max - chart->min);
}

static void add_axes(struct text *text, const struct chart *chart)
{
    long ticks = lround((chart->max - chart->min) / chart->tick);
    for (long i = 0; i <= ticks; i++) {
        double value = chart->min + (double)i * chart->tick, y = y_of(chart, value);
        text_printf(text, "<path class='grid' d='M%d %.1fH%d'/>", LEFT, y, RIGHT);
        text_printf(text, "<text x='%d' y='%.1f' text-anchor='end'>%s</text>", LEFT - 6, y + 3,
                    number_label(value).text);
    }

    /* Dates alone leave room for more labels, each at its day's start. */
    int64_t span_us = chart->to_us - chart->from_us;
    bool by_date = span_us > 8 * DAY_US;
    int64_t apart_us = by_date ? (span_us / 4 + DAY_US - 1) / DAY_US * DAY_US : span_us;
    int64_t first_us = by_date ? (chart->from_us + DAY_US - 1) / DAY_US * DAY_US : chart->from_us;
    for (int64_t time_us = first_us; time_us <= chart->to_us; time_us += apart_us) {
        double x = x_of(chart, time_us);
        const char *anchor = !by_date && x == LEFT           ? "start"
                             : x > RIGHT - LABEL_WIDTH / 2.0 ? "end"
                                                             : "middle";
        text_printf(text, "<path class='grid' d='M%.1f %dV%d'/>", x, TOP, BOTTOM);
        text_printf(text, "<text x='%.1f' y='%d' text-anchor='%s'>%.*s</text>", x, HEIGHT - 4,
                    anchor, by_date ? 10 : 16, minute_label(time_us).text);
    }
}

enum edge { EDGE_LOW, EDGE_MEDIAN, EDGE_HIGH };

/* A period's level is drawn from its end on, as a stair. Drawn earlier, or as a slope, a step would
 * seem to come before its cause. */
static void add_corner(struct text *text, const struct chart *chart, const struct period *periods,
                       size_t corner, enum edge edge)
{
    const struct summary *summary = &periods[corner / 2].summary;
    double value = edge == EDGE_LOW    ? summary->p10
                   : edge == EDGE_HIGH ? summary->p90
                                       : summary->median;
    text_printf(text, "%.1f %.1f ",
                x_of(chart, periods[(corner + 1) / 2].start_us + chart->step_us),
                y_of(chart, value));
}

/* Periods with no gap between them. A lone one shows as a dot, through the line's round ends. */
static void add_stretch(struct text *text, const struct chart *chart, const struct period *periods,
                        size_t count)
{
    size_t corners = 2 * count - 1;
    text_add(text, "<path class='band' d='M");
    for (size_t i = 0; i < corners; i++)
        add_corner(text, chart, periods, i, EDGE_HIGH);
    for (size_t i = corners; i-- > 0;)
        add_corner(text, chart, periods, i, EDGE_LOW);
    text_printf(text, "'/><path class='%s' d='M", count > 1 ? "line" : "line dot");
    for (size_t i = 0; i < corners; i++)
        add_corner(text, chart, periods, i, EDGE_MEDIAN);
    text_add(text, "h0'/>");
}

/* Launches come in bursts, so the usual pause is taken from the longer ones. */
static double usual_pause_us(const struct period *periods, size_t count, struct arena *arena)
{
    double *pauses = arena_new(arena, double, count);
    for (size_t i = 1; i < count; i++)
        pauses[i - 1] = (double)(periods[i].start_us - periods[i - 1].start_us);
    return count > 1 ? robust_select(pauses, count - 1, (count - 2) * 9 / 10) : 0;
}

static void add_line(struct text *text, const struct chart *chart,
                     const struct trend_series *series, struct arena *arena)
{
    struct period *periods = NULL;
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (series->periods[i].summary.count > 0)
            *arena_push(arena, periods, count) = series->periods[i];
    double gap_us = GAP_FACTOR * usual_pause_us(periods, count, arena);
    text_printf(text, "<g class='%s'>", series->names_path ? path_names[series->cohort.path] : "");
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count && (double)(periods[end].start_us - periods[end - 1].start_us) <= gap_us)
            continue;
        add_stretch(text, chart, periods + first, end - first);
        first = end;
    }
    text_add(text, "</g>");
}

static void add_failures(struct text *text, const struct chart *chart, const struct trend *trend)
{
    struct map *sums = map_create(sizeof(struct period));
    for (const struct trend_series *series = trend->series; series < trend->series + trend->count;
         series++) {
        for (const struct period *period = series->periods;
             period < series->periods + series->count; period++) {
            struct period *sum = map_slot(sums, &period->start_us, sizeof period->start_us);
            sum->start_us = period->start_us;
            sum->summary.count += period->summary.count;
            sum->failed += period->failed;
        }
    }
    for (size_t i = 0; i < map_count(sums); i++) {
        const struct period *sum = map_value_at(sums, i);
        if (sum->failed == 0)
            continue;
        size_t total = sum->summary.count + sum->failed;
        double height = LEAST_BAR + (TALLEST_BAR - LEAST_BAR) * (double)sum->failed / (double)total;
        text_printf(
            text, "<path class='failed' d='M%.1f %dv-%.1f'><title>%zu of %zu failed</title></path>",
            x_of(chart, sum->start_us + chart->step_us), BOTTOM, height, sum->failed, total);
    }
    map_destroy(sums);
}

static int weightiest_first(const void *left, const void *right)
{
    const struct chart_flag *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->time_us, b->time_us);
}

static void add_flags(struct text *text, const struct chart *chart, struct chart_flags *flags,
                      struct arena *arena)
{
    array_sort(flags->items, flags->count, sizeof *flags->items, weightiest_first);
    size_t *crowds = arena_new(arena, size_t, flags->count); /* 0 for a flag without a label */
    size_t *labelled[WIDTH] = { 0 };
    for (size_t i = 0; i < flags->count; i++) {
        const struct chart_flag *flag = &flags->items[i];
        if (flag->time_us < chart->from_us || flag->time_us > chart->to_us)
            continue;
        int x = (int)x_of(chart, flag->time_us);
        bool has_room = !labelled[x];
        for (int near = x - LABEL_WIDTH; has_room && near < MIN(x + LABEL_WIDTH, WIDTH); near++)
            labelled[near] = labelled[near] ? labelled[near] : &crowds[i];
        ++*labelled[x];
    }
    for (size_t i = flags->count; i-- > 0;) {
        const struct chart_flag *flag = &flags->items[i];
        if (flag->time_us < chart->from_us || flag->time_us > chart->to_us)
            continue;
        double x = x_of(chart, flag->time_us);
        text_add_html(text, "<g class='flag %s'><title>%s</title>", flag->style, flag->label);
        text_printf(text, "<path d='M%.1f %dV%d'/>", x, TOP - 4, BOTTOM);
        if (crowds[i] > 0) {
            text_printf(text, "<text x='%.1f' y='%d' text-anchor='middle'>", x, TOP - 7);
            text_add_html(text, "%s%s</text>", flag->label,
                          crowds[i] > 1 ? arena_printf(arena, " +%zu", crowds[i] - 1) : "");
        }
        text_add(text, "</g>");
    }
}

void text_add_svg_trend(struct text *text, const struct trend *trend, const char *title,
                        struct chart_flags *flags, int64_t until_us, struct arena *arena)
{
    struct chart chart = choose_axes(trend, until_us);
    text_printf(text, "<svg viewBox='0 0 %d %d' role='img' ", WIDTH, HEIGHT);
    text_add_html(text, "aria-label='%s'>", title);
    add_axes(text, &chart);
    add_flags(text, &chart, flags, arena);
    add_failures(text, &chart, trend);
    for (size_t i = 0; i < trend->count; i++)
        add_line(text, &chart, &trend->series[i], arena);
    text_add(text, "</svg>");
}
