/* verify.c - the gate after maintenance. */
#include "plan/verify.h"
#include "api/request.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/units.h"
#include "launch/scheduler.h"
#include "store/marks.h"
#include "store/samples.h"
#include <inttypes.h>

/* MARK is an id, as `mark` printed it and as `compare` takes it, or else the text of the latest
 * mark that has it. */
static int find_mark(const struct call *call, const char *typed, struct mark *mark,
                     struct pl_error *err)
{
    int64_t id = 0;
    if (parse_integer(starts_with(typed, "mark:") ? typed + sizeof "mark" : typed, &id))
        return store_mark_get(call->store, id, call->arena, mark, err);
    struct marks marks;
    if (store_marks(call->store, 0, 0, call->arena, &marks, err) < 0)
        return -1;
    for (size_t i = marks.count; i-- > 0;) {
        *mark = marks.items[i];
        if (same(mark->text, typed))
            return 0;
    }
    return pl_missing(err, "there is no mark \"%s\"; `plumbline changes` lists them with their ids",
                      typed);
}

static int read_against(const struct call *call, struct request *request, struct pl_error *err)
{
    struct mark mark;
    struct measure_span *spans = NULL;
    size_t count = 0;
    if (find_mark(call, arg_text(call, "against"), &mark, err) < 0 ||
        store_measure_spans(call->store, call->arena, &spans, &count, err) < 0)
        return -1;
    if (mark.time_us > call->now_us)
        return pl_refuse(err, "mark %" PRId64 " is in the future", mark.id);
    request->against_us = mark.time_us;
    for (size_t i = 0; i < count; i++)
        if (spans[i].first_us < mark.time_us)
            return 0;
    return pl_refuse(
        err, "nothing was measured before mark %" PRId64 ", so there is nothing to compare with",
        mark.id);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct request request = request_from_args(call, PURPOSE_VERIFY);
    request.partners = arg_list(call, "partner");
    request.all_pairs = arg_flag(call, "all_pairs");
    request.resume = arg_flag(call, "resume");
    if (request.all_pairs && request.nodes.count > MAX_ALL_PAIRS_NODES)
        return pl_refuse(err, "--all-pairs takes at most %d nodes at a time, and the list has %zu",
                         MAX_ALL_PAIRS_NODES, request.nodes.count);
    if (request.resume && !scheduler_of(call->config)->resumer)
        return pl_refuse(err, "--resume needs Slurm, and the scheduler is %s",
                         call->config->cluster.scheduler);
    if ((arg_given(call, "against") && read_against(call, &request, err) < 0) ||
        !request_prepare(call, &request, err) ||
        request_carry_out(call, &request, call->terminal ? NULL : json, err) < 0)
        return -1;
    return call->terminal ? request_print_result(call, &request, err) : 0;
}

static const struct param params[] = {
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
        "ends\n"
        "with all switches loaded at once. Exempt from the budget, quiet hours and a pause.\n"
        "Exits 0 only if every node passed, and 1 if any failed or went untested.",
    .params = params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer,
};
