/* crossed: the pairs that crossed a switch or link, against those that did not. */
#include "query/crossed.h"
#include "api/api.h"
#include "render/crossed.h"

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct crossed_question question = { .name = arg_text(call, "name"),
                                         .measure = arg_number(call, "measure", 0),
                                         .since_us = arg_number(call, "since", 0),
                                         .until_us = arg_number(call, "until", call->now_us),
                                         .counted_since_us = arg_number(call, "counted_since", 0) };
    struct crossed crossed;
    if (crossed_find(&survey, &question, &crossed, err) < 0)
        return -1;
    json_put_crossed(json, &crossed);
    return 0;
}

static const struct param params[] = {
    { "name", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "NAME", "the switch or link" },
    MEASURE_PARAM(0),
    { "since", PARAM_TIME, 0, "TIME", "from this time on (default: a week before the end)" },
    { "until", PARAM_TIME, 0, "TIME", "up to this time" },
    { "counted_since", PARAM_TIME, 0, "TIME",
      "chart earlier samples, but leave them out of the figures" },
    { 0 },
};

const struct command command_crossed = {
    .name = "crossed",
    .summary = "Hold the pairs that crossed a switch or link against those that did not",
    .params = params,
    .flags = COMMAND_GET | COMMAND_HTTP_ONLY,
    .answer = answer,
};
