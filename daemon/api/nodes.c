/* nodes.c - what was measured when, node by node. */
#include "api/api.h"
#include "cycle/coverage.h"
#include "query/listings.h"
#include "render/listings.h"

static int run(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct node_coverage *coverage = NULL;
    struct node_listing listing;
    if (cycle_node_coverage(call->store, call->config, call->now_us, call->arena, &survey.cluster,
                            &coverage, err) < 0 ||
        list_nodes(&survey, coverage, arg_list(call, "nodes"), arg_flag(call, "stale"), &listing,
                   err) < 0)
        return -1;
    if (call->terminal)
        node_listing_print(&listing, call->terminal);
    else
        json_put_node_listing(json, &listing, call->arena);
    return 0;
}

static const struct param params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL, "LIST", "the nodes (default: all)" },
    { "stale", PARAM_FLAG, 0, NULL, "only those that are stale" },
    { 0 },
};

const struct command command_nodes = {
    .name = "nodes",
    .summary = "Show when each node was measured, and why one is stale",
    .params = params,
    .flags = COMMAND_GET,
    .answer = run,
};
