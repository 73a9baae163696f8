/* compare: each measure's change between two sides. */

#include "query/compare.h"
#include "api/api.h"
#include "base/units.h"
#include "render/comparison.h"

#include <string.h>

static const double DEFAULT_MIN_PERCENT = 2;

static int parse_min_change(const struct call *call, double *min_change, struct pl_error *err)
{
    const char *text = arg_text(call, "min_change");
    double percent = DEFAULT_MIN_PERCENT;
    if (text && (!ends_with(text, "%") ||
                 !parse_number(arena_strndup(call->arena, text, strlen(text) - 1), &percent) ||
                 percent < 0))
        return pl_refuse(err, "--min-change must be a percentage such as 5%%, not \"%s\"", text);
    *min_change = percent / 100;
    return 0;
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct compare_question question = { { arg_text(call, "a"), arg_text(call, "b") },
                                         .filter = arg_filter(call) };
    struct comparison_table table;
    if (parse_min_change(call, &question.min_change, err) < 0 ||
        compare_sides(&survey, &question, &table, err) < 0)
        return -1;
    /* As in `verify`, what could not be tested is not fine. */
    call->exit_status =
        table.verdict == COMPARISON_WORSE || table.verdict == COMPARISON_TOO_LITTLE_DATA;
    if (call->terminal)
        comparison_print(&table, call->terminal);
    else
        json_put_comparison(json, &table, call->arena);
    return 0;
}

static const struct param params[] = {
    { "a", PARAM_TEXT, PARAM_POSITIONAL | PARAM_PERIOD | PARAM_REQUIRED, "A",
      "time:T1..T2, nodes:LIST, group:NAME, fact:NAME=VALUE, stack:NAME or variant:NAME; or "
      "mark:ID alone" },
    { "b", PARAM_TEXT, PARAM_POSITIONAL | PARAM_PERIOD, "B", "of the same kind as A" },
    CHECK_PARAM(0),
    { "min_change", PARAM_TEXT, 0, "PERCENT", "call nothing smaller a change (default: 2%)" },
    MEASURE_PARAM(0),
    { 0 },
};

const struct command command_compare = {
    .name = "compare",
    .summary = "Compare periods, nodes, groups, facts, stacks, variants, or around a mark",
    .details = "Judges B against A, launch by launch, on like hardware and paths. Sides that are "
               "not periods are taken from the latest week in which both were measured. Exits with "
               "1 if any measure is worse, or there is too little data to tell. For example: "
               "compare time:14d..7d time:7d..now",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .answer = answer,
};
