/* curves: each measure summarised over one period, to be drawn against size or node count. */
#include "api/api.h"
#include "base/memory.h"
#include "query/points.h"
#include "render/json.h"

enum { ENOUGH_SAMPLES = 30000 }; /* to put the median and its band within a pixel */

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct extent asked = { .since_us = filter.since_us, .until_us = filter.until_us };
    struct topics topics;
    if (survey_topics(&survey, &filter, &topics, err) < 0 ||
        survey_nodes(&survey, &filter.nodes, &asked.nodes, err) < 0)
        return -1;

    json_t *rows = json_put_array(answer, "points");
    int status = 0;
    for (size_t i = 0; i < topics.count && status == 0; i++) {
        const struct measure *measure = topics.items[i].measure;
        struct points points = { 0 };
        status = points_read_lately(
            &survey, measure, asked,
            MIN(points_allowance(&survey, topics.count - i), ENOUGH_SAMPLES), &points, err);
        if (points.count > 0) {
            size_t failed;
            struct summary summary = points_summarise(points.items, points.count, &failed);
            json_t *row = json_topic(measure);
            json_put_summary(row, &summary, failed);
            json_push(rows, row);
        }
        points_free(&points);
    }
    json_put(answer, "sampled", json_boolean(survey.sampled));
    return status;
}

static const struct param params[] = { CHECK_PARAM(PARAM_POSITIONAL), MEASURE_PARAM(0), { 0 } };

const struct command command_curves = {
    .name = "curves",
    .summary = "Summarise each measure over one period",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS | COMMAND_UNLISTED,
    .run = run,
};
