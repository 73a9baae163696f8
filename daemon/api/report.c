/* report: a period as one self-contained HTML file. */

#include "query/report.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/identity.h"
#include "cycle/coverage.h"
#include "render/report.h"

#include <time.h>

/* In place, since the name may be a link into a web server's folder, or /dev/stdout. */
static int write_page(const char *path, const struct text *page, struct pl_error *err)
{
    identity_use_own_files(true);
    FILE *file = fopen(path, "we");
    int result = file ? 0 : pl_fail_errno(err, "cannot write %s", path);
    identity_use_own_files(false);
    if (!file)
        return result;
    bool written = fwrite(page->data, 1, page->length, file) == page->length;
    return fclose(file) == 0 && written ? 0 : pl_fail_errno(err, "cannot write %s", path);
}

/* "2026-03", or "last" for the one before this. Months are UTC months, like the report's days. */
static int parse_month(const char *text, int64_t now_us, struct report_question *question,
                       struct pl_error *err)
{
    struct tm month = { 0 };
    if (same(text, "last")) {
        gmtime_r(&(time_t){ now_us / SECOND_US }, &month);
        month.tm_mon--;
    } else {
        const char *end = strptime(text, "%Y-%m", &month);
        if (!end || *end || month.tm_year <= 70)
            return pl_refuse(
                err, "--month: \"%.60s\" is neither a month such as 2026-03 nor \"last\"", text);
    }
    struct tm first = { .tm_year = month.tm_year, .tm_mon = month.tm_mon, .tm_mday = 1 },
              next = first;
    next.tm_mon++;
    question->since_us = timegm(&first) * SECOND_US;
    question->until_us = timegm(&next) * SECOND_US - 1;
    return 0;
}

static int ask(const struct call *call, struct report *report, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct report_question question = { .since_us = arg_number(call, "since", 0),
                                        .until_us = arg_number(call, "until", 0),
                                        .group = arg_text(call, "group") };
    const char *month = arg_text(call, "month");
    if (month && (question.since_us || question.until_us))
        return pl_refuse(err, "give --month, or --since and --until");
    struct node_coverage *nodes;
    if ((month && parse_month(month, call->now_us, &question, err) < 0) ||
        cycle_coverage(call->store, call->config, call->now_us, &question.coverage, err) < 0 ||
        cycle_node_coverage(call->store, call->config, call->now_us, call->arena, &survey.cluster,
                            &nodes, err) < 0)
        return -1;
    question.nodes = nodes;
    return report_of(&survey, &question, report, err);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    const char *file = arg_text(call, "file");
    struct report report;
    if (ask(call, &report, err) < 0)
        return -1;
    struct text page = { 0 };
    text_add_report(&page, &report, call->arena);
    int result = write_page(file, &page, err);
    text_free(&page);
    if (result == 0 && call->terminal) {
        report_print(&report, call->terminal);
        terminal_print(call->terminal, TONE_PLAIN, "Wrote %s, for %s to %s UTC.\n", file,
                       minute_label(report.since_us).text, minute_label(report.until_us).text);
    } else if (result == 0) {
        json_put(json, "file", json_text(file));
        json_put_report(json, &report);
    }
    return result;
}

static const struct param params[] = {
    { "file", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, "FILE.html",
      "The page to write" },
    { "since", PARAM_TIME, 0, "T", "The start of the period (default: 30d)" },
    { "until", PARAM_TIME, 0, "T", "Its end (default: now)" },
    { "month", PARAM_TEXT, 0, "MONTH", "In place of those: 2026-03, or last" },
    { "group", PARAM_TEXT, 0, "NAME", "Only this group" },
    { 0 },
};

const struct command command_report = {
    .name = "report",
    .summary = "Write a period's faults, their cost, trends and changes as one printable page",
    .params = params,
    .answer = answer,
};
