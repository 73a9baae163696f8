/* run and verify: measuring now, and the gate after maintenance. */
#include "action/request.h"
#include "api/action.h"
#include "base/clock.h"
#include "render/request.h"

#define DEFAULT_TIMEOUT_US HOUR_US
#define MAX_TIMEOUT_US (30 * DAY_US)

#define PARAMS_OF_A_REQUEST                                                      \
    RETRY_KEY_PARAM, { "stack", PARAM_TEXT, 0, "NAME", "only on this stack" },   \
        { "reservation", PARAM_TEXT, 0, "NAME", "run inside this reservation" }, \
    {                                                                            \
        "timeout", PARAM_DURATION, 0, "DURATION",                                \
            "give up and cancel after this long (default: 1h)"                   \
    }

static struct request request_from_args(const struct call *call, enum job_purpose purpose)
{
    int64_t timeout_us = arg_number(call, "timeout", DEFAULT_TIMEOUT_US);
    return (struct request){
        .purpose = purpose,
        .who = call->who,
        .time_us = call->now_us,
        .deadline_us = call->now_us + MIN(timeout_us, MAX_TIMEOUT_US),
        .checks = arg_list(call, "check"),
        .nodes = arg_list(call, "nodes"),
        .stack = arg_text(call, "stack"),
        .reservation = arg_text(call, "reservation"),
        .partners = arg_list(call, "partner"),
        .all_pairs = arg_flag(call, "all_pairs"),
        .resume = arg_flag(call, "resume"),
    };
}

static int submit(struct call *call, enum job_purpose purpose, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct request request = request_from_args(call, purpose);
    struct request_view view;
    if (request_submit(&actor, &request, arg_text(call, "against"), &view, err) < 0)
        return -1;
    if (actor.can_wait && !is_empty(view.trouble))
        return pl_fail(err, "nothing was measured: %s", view.trouble);
    call->exit_status = view.has_finding;
    if (call->terminal)
        request_result_print(&view, call->terminal);
    else
        json_put_request(json, &view, call->arena);
    return 0;
}

static int preview(const struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct request request = request_from_args(call, PURPOSE_RUN);
    struct job_previews previews;
    if (request_preview(&actor, &request, &previews, err) < 0)
        return -1;
    if (call->terminal)
        job_previews_print(&previews, call->terminal);
    else
        json_put_job_previews(json, &previews, call->arena);
    return 0;
}

static int answer_run(struct call *call, json_t *json, struct pl_error *err)
{
    return arg_flag(call, "dry_run") ? preview(call, json, err)
                                     : submit(call, PURPOSE_RUN, json, err);
}

static const struct param run_params[] = {
    { "check", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REPEATED, "CHECK",
      "the checks (default: all)" },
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
    .params = run_params,
    .flags = COMMAND_POST | COMMAND_WRITES | COMMAND_WARNS,
    .answer = answer_run,
};

static int answer_verify(struct call *call, json_t *json, struct pl_error *err)
{
    return submit(call, PURPOSE_VERIFY, json, err);
}

static const struct param verify_params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "LIST", "the nodes to release" },
    { "resume", PARAM_FLAG, 0, NULL, "test drained nodes, and return those that pass to service" },
    { "against", PARAM_TEXT, 0, "MARK", "compare with the time before this mark (its id or text)" },
    { "partner", PARAM_NODES, 0, "LIST",
      "healthy nodes to measure with (default: any that are free)" },
    { "all_pairs", PARAM_FLAG, 0, NULL, "also measure every pair, as for an acceptance test" },
    { "check", PARAM_TEXT, PARAM_REPEATED, "CHECK", "only this check (default: every node check)" },
    PARAMS_OF_A_REQUEST,
    { 0 },
};

const struct command command_verify = {
    .name = "verify",
    .summary = "Say which nodes are fit to return to service",
    .details =
        "Judges each node against its peers, the past and its port's rate, re-runs suspects, and "
        "ends with all switches loaded at once. Exempt from the budget, quiet hours and a pause.\n"
        "Exits 0 only if every node passed, and 1 if any failed or went untested.",
    .params = verify_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer_verify,
};
