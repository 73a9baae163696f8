#include "query/report.h"

#include "base/clock.h"
#include "base/memory.h"
#include "query/change_log.h"
#include "query/headlines.h"
#include "query/status.h"
#include "query/trend.h"

enum { POINTS_PER_TREND = 200, MAX_CHANGES = 500 };
static const int64_t USUAL_PERIOD_US = 30 * DAY_US;

/* A history that ended long ago still gets a report with something in it. */
static int64_t usual_start_us(const struct topics *topics, int64_t until_us)
{
    int64_t latest_us = 0;
    for (size_t i = 0; i < topics->count; i++)
        latest_us = MAX(latest_us, topics->items[i].last_us);
    bool ended = latest_us > 0 && latest_us < until_us - USUAL_PERIOD_US;
    return (ended ? latest_us : until_us) - USUAL_PERIOD_US;
}

static int add_trends(struct survey *survey, struct topics topics, struct filter filter,
                      struct report *report, struct pl_error *err)
{
    struct topics measured = { topics.items, 0 };
    for (size_t i = 0; i < topics.count; i++)
        if (topics.items[i].last_us >= report->since_us &&
            topics.items[i].first_us <= report->until_us)
            measured.items[measured.count++] = topics.items[i];
    struct topics headlines = headlines_of(&measured, survey->arena);
    for (size_t i = 0; i < headlines.count; i++) {
        filter.measure = headlines.items[i].measure->id;
        if (trend_of(survey, &filter, POINTS_PER_TREND, false,
                     arena_push(survey->arena, report->trends, report->trend_count), err) < 0)
            return -1;
    }
    return 0;
}

static int add_status(const struct survey *survey, const struct coverage *coverage,
                      struct report *report, struct pl_error *err)
{
    if (query_status(survey, coverage, report->since_us, &report->status, err) < 0)
        return -1;
    if (report->until_us == survey->now_us)
        return 0;
    struct status later;
    if (query_status(survey, coverage, report->until_us, &later, err) < 0)
        return -1;
    struct coverage *own = &report->status.coverage;
    report->status.period_us -= later.period_us;
    own->spent_node_us -= later.coverage.spent_node_us;
    own->used = (double)own->spent_node_us /
                ((double)report->status.period_us * (double)MAX(own->nodes, 1));
    return 0;
}

int report_of(struct survey *survey, const struct report_question *question, struct report *report,
              struct pl_error *err)
{
    struct filter filter = { .bytes = NO_BYTES, .group = question->group };
    struct topics topics;
    if (survey_topics(survey, &filter, &topics, err) < 0)
        return -1;
    filter.until_us = question->until_us ? MIN(question->until_us, survey->now_us) : survey->now_us;
    filter.since_us =
        question->since_us ? question->since_us : usual_start_us(&topics, filter.until_us);
    if (filter.since_us >= filter.until_us)
        return pl_refuse(err, "the period must start in the past, and before it ends");
    *report = (struct report){ filter.since_us, filter.until_us, .group = filter.group,
                               .cluster = &survey->cluster };

    for (size_t i = 0; i < survey->cluster.count; i++) {
        const struct node *node = &survey->cluster.nodes[i];
        if (!node->retired && (!filter.group || same(node->group, filter.group)))
            strings_add(&report->nodes_by_freshness[question->nodes[i].freshness], survey->arena,
                        node->name);
    }
    struct filter of_changes = filter;
    if (survey_narrow_nodes(survey, &of_changes, err) < 0 ||
        change_log_read(survey, &of_changes, MAX_CHANGES, &report->changes, err) < 0 ||
        add_status(survey, &question->coverage, report, err) < 0 ||
        report_add_faults(survey, report, err) < 0)
        return -1;
    return add_trends(survey, topics, filter, report, err);
}
