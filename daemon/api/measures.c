/* measures: all that has been measured, for the dashboard's menus and overview. */
#include "api/api.h"
#include "query/headlines.h"
#include "render/json.h"

#include <math.h>

static bool is_among(const struct topics *topics, const struct measure *measure)
{
    for (size_t i = 0; i < topics->count; i++)
        if (topics->items[i].measure == measure)
            return true;
    return false;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    struct topics topics;
    if (survey_topics(&survey, &filter, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, call->arena);

    json_t *rows = json_put_array(answer, "measures");
    for (size_t i = 0; i < topics.count; i++) {
        const struct topic *topic = &topics.items[i];
        struct days days;
        if (survey_days(&survey, topic->measure, &(struct extent){ .since_us = topic->last_us },
                        &days, err) < 0)
            return -1;
        json_t *row = json_topic(topic->measure);
        json_put(row, "first", json_time(topic->first_us));
        json_put(row, "last", json_time(topic->last_us));
        json_put(row, "value", json_measured(days.count > 0 ? days.items[0].median : NAN));
        json_put(row, "paired", json_boolean(topic->measure->node_count == 2));
        json_put(row, "headline", json_boolean(is_among(&headlines, topic->measure)));
        json_push(rows, row);
    }
    return 0;
}

static const struct param params[] = { CHECK_PARAM(PARAM_POSITIONAL), MEASURE_PARAM(0), { 0 } };

const struct command command_measures = {
    .name = "measures",
    .summary = "List all that has been measured",
    .params = params,
    .flags = COMMAND_GET | COMMAND_FILTERS | COMMAND_UNLISTED,
    .run = run,
};
