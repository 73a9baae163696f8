/* requests.c - what became of a `run` or a `verify`. */
#include "store/requests.h"
#include "api/request.h"
#include "base/clock.h"
#include "render/json.h"
#include <inttypes.h>

enum { LATEST = 20 };

static int list_requests(struct call *call, json_t *answer, struct pl_error *err)
{
    struct request one;
    struct requests requests = { &one, 1 };
    int result = arg_given(call, "id")
                     ? store_request(call->store, arg_number(call, "id", 0), call->arena, &one, err)
                     : store_requests_before(call->store, arg_number(call, "before", INT64_MAX),
                                             LATEST, call->arena, &requests, err);
    json_t *list = json_put_array(answer, "requests");
    for (size_t i = 0; i < requests.count && result == 0; i++) {
        json_t *object = json_object();
        json_push(list, object);
        result = request_describe(call, &requests.items[i], object, err);
    }
    if (arg_given(call, "id"))
        json_put(answer, "id", json_integer(arg_number(call, "id", 0)));
    return result;
}

static void add_row(struct table *table, const json_t *request)
{
    const json_t *progress = json_object_get(request, "progress");
    const char *stopped = json_get_text(request, "stopped");
    const char *state = *stopped                            ? stopped
                        : json_get_flag(request, "finding") ? "done, with a finding"
                                                            : json_get_text(request, "state");
    table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(request, "request"));
    table_text(table, json_get_text(request, "kind"));
    table_text(table, time_local(json_get_time(request, "time")).text);
    table_text(table, json_get_text(request, "who"));
    table_cell(table, TONE_PLAIN, "%" PRId64 "/%" PRId64, json_get_integer(progress, "done"),
               json_get_integer(progress, "total"));
    table_text(table, state);
    table_text(table, json_get_text(request, "nodes"));
}

static void print(const json_t *answer, struct terminal *terminal)
{
    const json_t *requests = json_object_get(answer, "requests"), *request;
    if (json_array_size(requests) == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nobody has asked for a `run` or a `verify` yet.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|KIND|ASKED|BY|JOBS>|STATE|NODES");
    size_t index;
    json_array_foreach (requests, index, request)
        add_row(table, request);
    table_print(table);

    request = json_array_get(requests, 0);
    if (!json_get_integer(answer, "id") || !json_get_time(request, "ended"))
        return;
    terminal_print(terminal, TONE_PLAIN, "\n");
    if (same(json_get_text(request, "kind"), "verify"))
        verify_print_result(request, terminal);
    else
        run_print_result(request, terminal);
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
    .run = list_requests,
    .print = print,
};
