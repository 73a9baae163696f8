/* why: was the fabric at fault for a job, or for some nodes in a period? */
#include "query/why.h"
#include "api/api.h"
#include "cycle/judge.h"
#include "render/why.h"

static int ask(const struct call *call, struct why *why, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct filter filter = arg_filter(call);
    const char *job = arg_text(call, "job");
    if (job && (filter.nodes.count > 0 || filter.since_us || filter.until_us))
        return pl_refuse(err,
                         "a job has its own nodes and times: give JOB, or --nodes and --since");
    bool is_behind;
    if (judge_is_behind(call->store, &is_behind, err) < 0)
        return -1;
    if (job)
        return why_job(&survey, job, is_behind, why, err);
    if (filter.nodes.count == 0 || !filter.since_us)
        return pl_refuse(err, "why needs a job's id, or --nodes and --since");
    return why_nodes(&survey, &filter.nodes, filter.since_us, filter.until_us, is_behind, why, err);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct why why;
    if (ask(call, &why, err) < 0)
        return -1;
    call->exit_status = why.verdict == WHY_AT_FAULT;
    if (call->terminal)
        why_print(&why, call->terminal);
    else
        json_put_why(json, &why, call->arena);
    return 0;
}

static const struct param params[] = {
    { "job", PARAM_TEXT, PARAM_POSITIONAL, "JOB", "the scheduler's id of a user's job" },
    { "nodes", PARAM_NODES, 0, "LIST", "in place of a job: its nodes" },
    { "since", PARAM_TIME, 0, "TIME", "with --nodes: when it started" },
    { "until", PARAM_TIME, 0, "TIME", "with --nodes: when it ended (default: now)" },
    { 0 },
};

const struct command command_why = {
    .name = "why",
    .summary = "Say whether the fabric was at fault for a slow job",
    .details = "Exits with 1 if it was. Nodes that were not measured around the job's time are "
               "never cleared.",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
