/* compare: each measure's change between two periods, sets of nodes, stacks or variants. */
#include "api/api.h"
#include "api/compare_facts.h"
#include "api/compare_launches.h"
#include "api/compare_parts.h"
#include "api/compare_print.h"
#include "base/memory.h"
#include "base/units.h"
#include "query/points.h"
#include "render/json.h"
#include "stats/comparison.h"

#include <math.h>
#include <string.h>

static const double CONFIDENCE = 0.95; /* that all intervals of one answer hold */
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

static int find_topics(struct survey *survey, enum operand_kind kind, const struct side *side,
                       struct topics *topics, struct pl_error *err)
{
    if (survey_topics(survey, &side->filter, topics, err) < 0)
        return -1;
    if (topics->count == 0 && (kind == OPERAND_STACK || kind == OPERAND_VARIANT))
        return pl_missing(err, "no samples match %s", side->label);
    return 0;
}

static int pair_measures(struct survey *survey, const struct sides *sides,
                         struct contests *contests, struct pl_error *err)
{
    struct topics a, b;
    if (find_topics(survey, sides->kind, &sides->a, &a, err) < 0 ||
        find_topics(survey, sides->kind, &sides->b, &b, err) < 0)
        return -1;
    for (size_t i = 0; i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            if (sides_match(sides, a.items[i].measure, b.items[j].measure))
                *arena_push(survey->arena, contests->items, contests->count) =
                    (struct contest){ .measure_a = a.items[i].measure,
                                      .measure_b = b.items[j].measure };
    return 0;
}

static int read_contests(struct survey *survey, const struct sides *sides,
                         struct contests *contests, struct pl_error *err)
{
    struct contests paired = { 0 };
    if (pair_measures(survey, sides, &paired, err) < 0)
        return -1;
    for (size_t i = 0; i < paired.count; i++) {
        size_t limit = points_allowance(survey, 2 * (paired.count - i));
        if (contest_read(survey, sides, limit, paired.items[i], contests, err) < 0)
            return -1;
    }
    return 0;
}

static struct launch_batch put_side(json_t *row, const char *key, struct launches *launches)
{
    struct summary summary = summary_of(launches->values, launches->count);
    struct launch_batch batch = { launches->values, launches->count, launches->samples,
                                  launches->launch_count };
    struct failures samples = batch_failures(&batch);
    json_t *side = json_put_object(row, key);
    json_put_summary(side, &summary, launches->failed);
    json_put(side, "failed_share",
             json_measured(samples.total ? (double)samples.failed / (double)samples.total : NAN));
    return batch;
}

static enum comparison_verdict push_row(json_t *rows, struct contest *contest,
                                        struct comparison_rule rule)
{
    json_t *row = json_topic(contest->measure_b);
    json_put(row, "path", json_text(contest->by_path ? path_names[contest->path] : NULL));
    struct launch_batch a = put_side(row, "a", &contest->a), b = put_side(row, "b", &contest->b);
    rule.better = contest->measure_b->better;
    struct comparison result = comparison_of(&a, &b, &rule);
    json_put(row, "ratio", json_measured(result.ratio));
    json_put(row, "low", json_measured(result.low));
    json_put(row, "high", json_measured(result.high));
    json_put(row, "change", json_measured(result.ratio - 1));
    json_put(row, "verdict", json_text(comparison_verdict_names[result.verdict]));
    json_push(rows, row);
    return result.verdict;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct sides sides;
    struct contests contests = { 0 };
    struct comparison_rule rule = { 0 };
    if (parse_min_change(call, &rule.min_change, err) < 0 ||
        sides_parse(call, &survey, &sides, err) < 0 ||
        read_contests(&survey, &sides, &contests, err) < 0)
        return -1;

    size_t two_sided = 0;
    for (size_t i = 0; i < contests.count; i++)
        two_sided += contests.items[i].a.last_us && contests.items[i].b.last_us;
    rule.risk = (1 - CONFIDENCE) / (double)MAX(two_sided, 1);

    json_put(answer, "a", json_text(sides.a.label));
    json_put(answer, "b", json_text(sides.b.label));
    json_put(answer, "confidence", json_real(CONFIDENCE));
    json_put(answer, "sampled", json_boolean(survey.sampled));
    json_t *rows = json_put_array(answer, "rows");
    for (size_t i = 0; i < contests.count; i++)
        if (push_row(rows, &contests.items[i], rule) == COMPARISON_WORSE)
            call->exit_status = 1;
    compare_parts(rows, json_put_array(answer, "notes"), call->arena);
    return compare_facts(&survey, &sides, &contests, json_put_array(answer, "facts"), err);
}

static const struct param params[] = {
    { "a", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "A",
      "time:T1..T2, nodes:LIST, stack:NAME or variant:NAME; or mark:ID alone" },
    { "b", PARAM_TEXT, PARAM_POSITIONAL, "B", "of the same kind as A" },
    CHECK_PARAM(0),
    { "min_change", PARAM_TEXT, 0, "PERCENT", "call nothing smaller a change (default: 2%)" },
    MEASURE_PARAM(0),
    { 0 },
};

const struct command command_compare = {
    .name = "compare",
    .summary = "Compare periods, nodes, stacks, variants, or before and after a mark",
    .details = "Judges B against A, launch by launch, and exits with 1 if any measure is worse. "
               "For example: compare time:14d..7d time:7d..now",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS,
    .run = run,
    .print = compare_print,
};
