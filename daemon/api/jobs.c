/* jobs: the latest jobs, or one in full. */
#include "api/api.h"
#include "query/listings.h"
#include "render/listings.h"

enum { DEFAULT_LIMIT = 30, MAX_LIMIT = 10000 };

static int run_jobs(struct call *call, json_t *json, struct pl_error *err)
{
    struct job_filter filter = { .states = arg_text(call, "only"),
                                 .nodes = arg_list(call, "nodes"),
                                 .request = arg_number(call, "request", 0),
                                 .before_id = arg_number(call, "before", 0) };
    struct survey survey = call_survey(call);
    struct job_listing listing;
    if (arg_limit(call, DEFAULT_LIMIT, MAX_LIMIT, &filter.limit, err) < 0 ||
        store_snapshot_begin(call->store, err) < 0)
        return -1;
    int result = arg_given(call, "id") ? list_one_job(&survey, arg_number(call, "id", 0),
                                                      call->is_guest, &listing, err)
                                       : list_jobs(&survey, &filter, &listing, err);
    store_snapshot_end(call->store);
    if (result < 0)
        return -1;
    if (call->terminal)
        job_listing_print(&listing, call->terminal);
    else
        json_put_job_listing(json, &listing, call->arena);
    return 0;
}

static const struct param params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL, "ID", "one job, with its runs' raw output" },
    { "nodes", PARAM_NODES, 0, "LIST", "only jobs on any of these nodes" },
    { "only", PARAM_TEXT, 0, "STATES", "only jobs in these states, such as queued,running" },
    { "request", PARAM_INTEGER, 0, "ID", "only the jobs of this run or verify" },
    { "before", PARAM_INTEGER, 0, "ID", "only jobs older than this one" },
    { "limit", PARAM_INTEGER, 0, "N", "how many to list (default: 30)" },
    { 0 },
};

const struct command command_jobs = {
    .name = "jobs",
    .summary = "List the latest jobs, or show one with its raw output",
    .params = params,
    .flags = COMMAND_GET,
    .answer = run_jobs,
};
