#include "render/trend.h"

#include "base/memory.h"
#include "base/units.h"
#include "render/sparkline.h"
#include "stats/robust.h"

#include <math.h>
#include <string.h>

enum { SPARKLINE_WIDTH = 30 };

const char *path_phrase(enum path path)
{
    static const char *const paths[PATH_COUNT] = {
        [PATH_UNKNOWN] = "switches unknown",    [PATH_SAME_NODE] = "within a node",
        [PATH_SAME_SWITCH] = "within a switch", [PATH_ACROSS] = "across switches",
        [PATH_ACROSS_3] = "across level 3",     [PATH_ACROSS_4] = "across level 4",
    };
    return paths[path];
}

const char *cohort_title(const struct measure *measure, const char *group, const enum path *path,
                         struct arena *arena)
{
    const char *title = measure_title(measure, arena);
    if (group)
        title = arena_printf(arena, "%s, %s", title,
                             same(group, MIXED_GROUP) ? "between groups" : group);
    return path ? arena_printf(arena, "%s, %s", title, path_phrase(*path)) : title;
}

static const char *series_title(const struct trend_series *series, struct arena *arena)
{
    return cohort_title(series->measure, series->names_group ? series->cohort.group : NULL,
                        series->names_path ? &series->cohort.path : NULL, arena);
}

/* ---- JSON */

static void add_period(struct text *json, const struct period *period)
{
    json_t *point = json_object();
    json_put(point, "time", json_time(period->start_us));
    json_put_summary(point, &period->summary, period->failed);
    text_add_json(json, point);
    json_decref(point);
}

/* A time and our own words need no escapes. */
static void add_sample(struct text *json, const struct listed_sample *sample)
{
    text_add(json, "{\"time\":\"");
    text_add(json, time_iso(sample->time_us).text);
    text_add(json, "\",\"value\":");
    text_add_json_measured(json, sample->value);
    text_add(json, ",\"outcome\":\"");
    text_add(json, outcome_names[sample->outcome]);
    text_add(json, "\",\"path\":\"");
    text_add(json, path_names[sample->path]);
    text_add(json, sample->is_of_set ? "\",\"nodes\":" : "\",\"node\":");
    text_add_json_text(json, sample->place);
    if (!sample->is_of_set) {
        text_add(json, ",\"peer\":");
        text_add_json_text(json, sample->peer);
    }
    text_add(json, "}");
}

static void add_series(struct text *json, const struct trend_series *series)
{
    const struct cohort *cohort = &series->cohort;
    json_t *head = json_of_measure(series->measure);
    json_put(head, "group", json_text(cohort->group));
    json_put(head, "path", json_text(cohort->group ? path_names[cohort->path] : NULL));
    json_put(head, "step_s", json_integer(series->step_us / SECOND_US));
    json_put(head, "sampled", json_boolean(series->share_read < 1));
    json_put(head, "share_read", json_rounded_value(series->share_read));
    text_add_json(json, head);
    json_decref(head);

    json->length--; /* takes back the closing brace */
    text_add(json, ",\"points\":[");
    for (size_t i = 0; i < series->count; i++) {
        text_add(json, i ? "," : "");
        if (series->step_us)
            add_period(json, &series->periods[i]);
        else
            add_sample(json, &series->samples[i]);
    }
    text_add(json, "]}");
}

void text_add_trend_json(struct text *json, const struct trend *trend)
{
    text_add(json, "{\"series\":[");
    for (size_t i = 0; i < trend->count; i++) {
        text_add(json, i ? "," : "");
        add_series(json, &trend->series[i]);
    }
    text_add(json, "],\"older\":");
    text_add_json_text(json, trend->older_us ? time_iso(trend->older_us).text : NULL);
    text_add(json, "}");
}

/* ---- For people */

static int64_t time_at(const struct trend_series *series, size_t index)
{
    return series->step_us ? series->periods[index].start_us : series->samples[index].time_us;
}

/* A value for each sample, or for each period from the first to the last with NAN in the gaps. */
static double *values_of(const struct trend_series *series, size_t *count, struct arena *arena)
{
    int64_t step_us = series->step_us;
    double *values = NULL;
    *count = 0;
    for (size_t i = 0; i < series->count; i++) {
        size_t index = step_us ? (size_t)((time_at(series, i) - time_at(series, 0)) / step_us) : i;
        while (*count < index)
            *arena_push(arena, values, *count) = NAN;
        *arena_push(arena, values, *count) =
            step_us ? series->periods[i].summary.median : series->samples[i].value;
    }
    return values;
}

static size_t failures_of(const struct trend_series *series)
{
    size_t failed = 0;
    for (size_t i = 0; i < series->count; i++)
        failed +=
            series->step_us ? series->periods[i].failed : series->samples[i].outcome != OUTCOME_OK;
    return failed;
}

static void add_overview_row(struct table *table, const struct trend_series *series,
                             struct arena *arena)
{
    size_t count;
    double *values = values_of(series, &count, arena);
    /* No wider than there are points, so that only gaps longer than the usual one show. */
    const char *line = sparkline(values, count, MIN(series->count, SPARKLINE_WIDTH), arena);
    count = robust_keep_finite(values, count, values);
    double latest = count > 0 ? values[count - 1] : NAN;
    int64_t span_us = time_at(series, series->count - 1) + series->step_us - time_at(series, 0);

    table_text(table, series_title(series, arena));
    table_text(table, number_label(robust_median(values, count)).text);
    table_cell(table, TONE_STRONG, "%s", number_label(latest).text);
    table_text(table, series->measure->unit);
    table_cell(table, TONE_BAD, "%.0zu", failures_of(series));
    table_text(table, duration_label(span_us).text);
    table_text(table, line);
}

static void print_samples(const struct trend_series *series, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "TIME|NODE|PEER|PATH|VALUE>|OUTCOME");
    for (size_t i = 0; i < series->count; i++) {
        const struct listed_sample *sample = &series->samples[i];
        table_text(table, time_local(sample->time_us).text);
        table_text(table, sample->place);
        table_text(table, sample->peer);
        table_text(table, sample->path == PATH_UNKNOWN ? "" : path_names[sample->path]);
        table_text(table, number_label(sample->value).text);
        table_cell(table, TONE_BAD, "%s",
                   sample->outcome == OUTCOME_OK ? "" : outcome_names[sample->outcome]);
    }
    table_print(table);
}

static void print_periods(const struct trend_series *series, struct terminal *terminal)
{
    struct table *table =
        table_create(terminal, "FROM|MIN>|P10>|MEDIAN>|P90>|MAX>|SAMPLES>|FAILED>");
    for (size_t i = 0; i < series->count; i++) {
        const struct period *period = &series->periods[i];
        const struct summary *summary = &period->summary;
        /* Days are UTC days, and the local spelling has no seconds. */
        if (series->step_us >= DAY_US)
            table_cell(table, TONE_PLAIN, "%.10s", time_iso(period->start_us).text);
        else
            table_text(
                table,
                (series->step_us < MINUTE_US ? time_iso : time_local)(period->start_us).text);
        table_text(table, number_label(summary->min).text);
        table_text(table, number_label(summary->p10).text);
        table_cell(table, TONE_STRONG, "%s", number_label(summary->median).text);
        table_text(table, number_label(summary->p90).text);
        table_text(table, number_label(summary->max).text);
        table_cell(table, TONE_PLAIN, "%zu", summary->count);
        table_cell(table, TONE_BAD, "%.0zu", period->failed);
    }
    table_print(table);
}

static void print_series(const struct trend_series *series, struct terminal *terminal)
{
    terminal_print(terminal, TONE_STRONG, "%s, in %s", series_title(series, terminal->arena),
                   series->measure->unit);
    terminal_print(terminal, TONE_PLAIN, series->step_us ? ", in steps of %s\n" : "\n",
                   duration_label(series->step_us).text);
    (series->step_us ? print_periods : print_samples)(series, terminal);
    terminal_print(terminal, TONE_PLAIN, "\n");
}

static int by_cohort(const void *left, const void *right)
{
    const struct cohort *a = &((const struct trend_series *)left)->cohort;
    const struct cohort *b = &((const struct trend_series *)right)->cohort;
    return same(a->group, b->group) ? COMPARE(a->path, b->path) : strcmp(a->group, b->group);
}

/* The answer has each measure's fullest series first, which suits a script and not a reader. */
static void sort_by_cohort(struct trend_series *series, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && series[end].measure == series[first].measure)
            end++;
        array_sort(series + first, end - first, sizeof *series, by_cohort);
    }
}

/* The overview comes last, where it stays in sight after a long list. */
void trend_print(const struct trend *trend, struct terminal *terminal)
{
    if (trend->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "No samples match.\n");
        if (trend->older_us)
            terminal_print(terminal, TONE_PLAIN, "The latest are older, from %s.\n",
                           time_local(trend->older_us).text);
        return;
    }
    struct table *overview =
        table_create(terminal, "MEASURE|MEDIAN>|LATEST>|UNIT|FAILED>|OVER>|TREND");
    bool has_one_measure = trend->series[0].measure == trend->series[trend->count - 1].measure;
    struct trend_series *sorted =
        arena_copy(terminal->arena, trend->series, trend->count, sizeof *sorted);
    sort_by_cohort(sorted, trend->count);
    double share_read = 1;
    for (const struct trend_series *series = sorted; series < sorted + trend->count; series++) {
        if (has_one_measure || series->step_us == 0)
            print_series(series, terminal);
        add_overview_row(overview, series, terminal->arena);
        share_read = fmin(share_read, series->share_read);
    }
    table_print(overview);
    if (share_read < 1)
        terminal_print(
            terminal, TONE_DIM,
            "The samples are many, so an even spread of about %.2g%% was read and counted.\n",
            100 * share_read);
}
