/* report: a period as one self-contained HTML file. */

#include "query/report.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/identity.h"
#include "cycle/coverage.h"
#include "render/report.h"

static int ask(const struct call *call, struct survey *survey, struct report *report,
               struct pl_error *err)
{
    struct report_question question = { .since_us = arg_number(call, "since", 0),
                                        .until_us = arg_number(call, "until", 0),
                                        .group = arg_text(call, "group") };
    const char *month = arg_text(call, "month");
    if (month && (question.since_us || question.until_us))
        return pl_refuse(err, "give --month, or --since and --until");
    if (month && month_parse(month, call->now_us, &question.since_us, &question.until_us, err) < 0)
        return pl_context(err, "--month");
    struct node_coverage *nodes;
    if (cycle_coverage(call->store, call->config, call->now_us, &question.coverage, err) < 0 ||
        cycle_node_coverage(call->store, call->config, call->now_us, call->arena, &survey->cluster,
                            &nodes, err) < 0)
        return -1;
    question.nodes = nodes;
    return report_of(survey, &question, report, err);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    const char *file = arg_text(call, "file");
    struct survey survey = call_survey(call);
    struct report report;
    if (ask(call, &survey, &report, err) < 0)
        return -1;
    struct text page = { 0 };
    text_add_report(&page, &report, call->arena);
    identity_use_own_files(true);
    int result = file_overwrite(file, page.data, page.length, err);
    identity_use_own_files(false);
    text_free(&page);
    if (result == 0 && call->terminal)
        report_print(&report, file, call->terminal);
    else if (result == 0)
        json_put_report(json, &report, file);
    return result;
}

static const struct param params[] = {
    { "file", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, "FILE.html",
      "the page to write" },
    { "since", PARAM_TIME, 0, "TIME", "the start of the period (default: 30d)" },
    { "until", PARAM_TIME, 0, "TIME", "its end (default: now)" },
    { "month", PARAM_TEXT, 0, "MONTH", "in place of those: 2026-03, or last" },
    { "group", PARAM_TEXT, 0, "NAME", "only this group" },
    { 0 },
};

const struct command command_report = {
    .name = "report",
    .summary = "Write a period's faults, their cost, trends and changes as one printable page",
    .params = params,
    .answer = answer,
};
