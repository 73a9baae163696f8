/* requests.c - what became of a `run` or a `verify`. */
#include "store/requests.h"
#include "api/request.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "render/json.h"
#include "store/jobs.h"
#include <inttypes.h>

enum { LATEST = 20 };

static int add_row(const struct call *call, const struct request *request, struct table *table,
                   struct pl_error *err)
{
    struct jobs jobs;
    if (store_jobs_of_request(call->store, request->id, call->arena, &jobs, err) < 0)
        return -1;
    size_t done = 0;
    for (size_t j = 0; j < jobs.count; j++)
        done += job_is_final(&jobs.items[j]);
    table_cell(table, TONE_PLAIN, "%" PRId64, request->id);
    table_text(table, job_purpose_names[request->purpose]);
    table_text(table, time_local(request->time_us).text);
    table_text(table, request->who);
    table_cell(table, TONE_PLAIN, "%zu/%zu", done, jobs.count);
    table_text(table, request->stopped                                   ? request->stopped
                      : !request->ended_us                               ? "running"
                      : request_ending(request, call->arena).has_finding ? "done, with a finding"
                                                                         : "done");
    table_text(table, hostlist_compress(&request->nodes, call->arena));
    return 0;
}

static int print(const struct call *call, const struct requests *requests, struct pl_error *err)
{
    struct terminal *terminal = call->terminal;
    if (requests->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nobody has asked for a `run` or a `verify` yet.\n");
        return 0;
    }
    struct table *table = table_create(terminal, "ID>|KIND|ASKED|BY|JOBS>|STATE|NODES");
    for (size_t i = 0; i < requests->count; i++)
        if (add_row(call, &requests->items[i], table, err) < 0)
            return -1;
    table_print(table);
    if (!arg_given(call, "id") || !requests->items->ended_us)
        return 0;
    terminal_print(terminal, TONE_PLAIN, "\n");
    return request_print_result(call, requests->items, err);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct request one;
    struct requests requests = { &one, 1 };
    int result = arg_given(call, "id")
                     ? store_request(call->store, arg_number(call, "id", 0), call->arena, &one, err)
                     : store_requests_before(call->store, arg_number(call, "before", INT64_MAX),
                                             LATEST, call->arena, &requests, err);
    if (result < 0)
        return -1;
    if (call->terminal)
        return print(call, &requests, err);
    json_t *list = json_put_array(json, "requests");
    for (size_t i = 0; i < requests.count && result == 0; i++) {
        json_t *object = json_object();
        json_push(list, object);
        result = request_describe(call, &requests.items[i], object, err);
    }
    if (arg_given(call, "id"))
        json_put(json, "id", json_integer(arg_number(call, "id", 0)));
    return result;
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
