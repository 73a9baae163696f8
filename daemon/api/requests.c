/* requests: what became of a `run` or a `verify`. */
#include "query/requests.h"
#include "api/api.h"
#include "render/request.h"

enum { LATEST = 20 };

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct request_view one;
    struct request_views views = { &one, 1 };
    bool is_one = arg_given(call, "id");
    int result = is_one
                     ? request_read(call->store, arg_number(call, "id", 0), call->arena, &one, err)
                     : requests_list(call->store, arg_number(call, "before", INT64_MAX), LATEST,
                                     call->arena, &views, err);
    if (result < 0)
        return -1;
    if (!call->terminal) {
        json_put_requests(json, &views, call->arena);
        if (is_one)
            json_put(json, "id", json_integer(one.request.id));
        return 0;
    }
    requests_print(&views, call->terminal);
    if (is_one && one.request.ended_us) {
        terminal_print(call->terminal, TONE_PLAIN, "\n");
        request_result_print(&one, call->terminal);
    }
    return 0;
}

static const struct param params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL, "ID", "show this one, with its result" },
    { "before", PARAM_INTEGER, 0, "ID", "list those older than this one" },
    { 0 },
};

const struct command command_requests = {
    .name = "requests",
    .summary = "List the latest runs and verifies, or show one's result again",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
