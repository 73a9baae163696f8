/* analyze: the judge's step detector over one series from a CSV file. */
#include "api/api.h"
#include "import/source.h"
#include "ingest/series.h"
#include "render/analysis.h"

static int read_file(const struct call *call, struct timed_series *series, struct pl_error *err)
{
    const char *path = arg_text(call, "file");
    struct csv_style style;
    struct source source;
    if (csv_style_parse(arg_text(call, "dates"), arg_text(call, "decimal"), &style, err) < 0)
        return -1;
    if (source_open(path, NULL, &source, err) < 0)
        return pl_context(err, "%s", path);
    int result = ingest_series(source.file, &style, call->arena, series, err);
    source_close(&source);
    return result < 0 ? pl_context(err, "%s", path) : 0;
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct timed_series series;
    if (read_file(call, &series, err) < 0)
        return -1;
    struct steps steps = steps_find(series.values, series.count, call->arena);
    if (call->terminal)
        analysis_print(&series, &steps, call->terminal);
    else
        json_put_analysis(json, &series, &steps, call->arena);
    return 0;
}

static const struct param params[] = {
    { "file", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, "FILE.csv",
      "with the columns time and value; - for standard input" },
    { "dates", PARAM_TEXT, 0, "ORDER", "day-first or month-first, for dates such as 03/04/2026" },
    { "decimal", PARAM_TEXT, 0, "MARK", "point or comma, for numbers such as 1,234" },
    { 0 },
};

const struct command command_analyze = {
    .name = "analyze",
    .summary = "Find the change points of one series",
    .details =
        "Runs the judge's step detector over the rows in order of time, and reports steps up "
        "and down of any size. An empty value, NaN or n/a is a gap. Needs no state.",
    .params = params,
    .flags = COMMAND_STATELESS,
    .answer = answer,
};
