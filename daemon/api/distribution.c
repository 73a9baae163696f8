/* distribution: one measure's histogram, in which a second hump and rare wild runs show. */
#include "api/api.h"
#include "base/memory.h"
#include "query/points.h"
#include "render/json.h"

#include <math.h>
#include <stdlib.h>

enum {
    BIN_COUNT = 48,
    ENOUGH_SAMPLES = 60000, /* to show what happens to one launch in 10,000 */
};

static void put_histogram(json_t *answer, const double *values, size_t count)
{
    json_t *edge_list = json_put_array(answer, "edges"),
           *count_list = json_put_array(answer, "counts");
    if (count == 0)
        return;
    double edges[BIN_COUNT + 1];
    size_t counts[BIN_COUNT];
    summary_histogram(values, count, BIN_COUNT, edges, counts);
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        json_push(edge_list, json_measured(edges[i]));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_push(count_list, json_integer((json_int_t)counts[i]));
}

static void put_distribution(json_t *answer, const struct points *points)
{
    double *values = xcalloc(points->count, sizeof *values);
    size_t count = 0, outcomes[COUNT_OF(outcome_names)] = { 0 };
    for (size_t i = 0; i < points->count; i++) {
        outcomes[points->items[i].outcome]++;
        if (!isnan(points->items[i].value))
            values[count++] = points->items[i].value;
    }
    struct summary summary = summary_of(values, count);
    json_put_summary(answer, &summary, points->count - outcomes[OUTCOME_OK]);
    put_histogram(answer, values, count);
    free(values);

    json_t *tally = json_put_object(answer, "outcomes");
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        json_put(tally, outcome_names[i], json_integer((json_int_t)outcomes[i]));
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct extent extent = { .since_us = filter.since_us, .until_us = filter.until_us };
    struct topics topics;
    if (survey_topics(&survey, &filter, &topics, err) < 0 ||
        survey_nodes(&survey, &filter.nodes, &extent.nodes, err) < 0)
        return -1;
    if (topics.count == 0)
        return pl_missing(err, "no samples of that measure match");

    struct points points = { 0 };
    int status =
        points_read_lately(&survey, topics.items[0].measure, extent, ENOUGH_SAMPLES, &points, err);
    json_put(answer, "measure", json_topic(topics.items[0].measure));
    json_put(answer, "sampled", json_boolean(survey.sampled));
    put_distribution(answer, &points);
    points_free(&points);
    return status;
}

static const struct param params[] = { MEASURE_PARAM(PARAM_REQUIRED), { 0 } };

const struct command command_distribution = {
    .name = "distribution",
    .summary = "Give the histogram of one measure",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS | COMMAND_UNLISTED,
    .run = run,
};
