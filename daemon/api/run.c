/* run.c - measures now. */
#include "api/request.h"
#include "base/hostlist.h"
#include "launch/script.h"
#include "plan/request.h"
#include "render/json.h"

static int preview(const struct call *call, const struct situation *situation,
                   const struct request *request, json_t *json, struct pl_error *err)
{
    struct orders orders = plan_run(situation, request, (uint64_t)request->time_us);
    if (orders.count == 0)
        return pl_fail(err, "no node that the checks run on can take a job; see `plumbline nodes`");
    json_t *scripts = call->terminal ? NULL : json_put_array(json, "scripts");
    for (size_t i = 0; i < orders.count; i++) {
        const struct job_order *order = &orders.items[i];
        const char *script =
            script_preview(call->config, situation->cluster, order, call->arena, err);
        if (!script)
            return -1;
        if (call->terminal)
            fprintf(call->terminal->out, "%s%s", i ? "\n" : "",
                    printable(script, true, call->arena));
        else
            json_push(scripts,
                      json_pack("{so si so}", "nodes",
                                json_text(hostlist_compress(&order->nodes, call->arena)),
                                "node_count", order->node_count, "script", json_text(script)));
    }
    return 0;
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct request request = request_from_args(call, PURPOSE_RUN);
    const struct situation *situation = request_prepare(call, &request, err);
    if (!situation)
        return -1;
    if (arg_flag(call, "dry_run"))
        return preview(call, situation, &request, json, err);

    const char *obstacle = NULL;
    for (size_t i = 0; i < request.nodes.count && (i == 0 || obstacle); i++)
        obstacle = request_obstacle(
            &request, cluster_node_named(situation->cluster, request.nodes.items[i]), call->arena);
    if (obstacle)
        return pl_refuse(err, "%s is %s", request.nodes.items[request.nodes.count - 1], obstacle);
    if (request_carry_out(call, &request, call->terminal ? NULL : json, err) < 0)
        return -1;
    return call->terminal ? request_print_result(call, &request, err) : 0;
}

static const struct param params[] = {
    { "check", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REPEATED, "CHECK", "default: every check" },
    { "nodes", PARAM_NODES, 0, "LIST", "wait for these nodes (default: those that are free)" },
    PARAMS_OF_A_REQUEST,
    { "dry_run", PARAM_FLAG, 0, NULL, "print the job scripts, and start nothing" },
    { 0 },
};

const struct command command_run = {
    .name = "run",
    .summary = "Measure now, and wait for the results",
    .details = "Exempt from the budget, quiet hours and a pause. Ctrl-C cancels the jobs.\n"
               "Exits 1 if a launch failed, a job or a named node was left out, or an incident is "
               "open on what was measured.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer,
};
