/* mark and mark delete: an admin's note of a change that no fact shows. */
#include "action/marks.h"
#include "api/action.h"
#include "base/hostlist.h"
#include "render/actions.h"
#include "render/changes.h"

static int run_add(struct call *call, json_t *answer, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct mark mark = { .time_us = arg_number(call, "time", call->now_us),
                         .text = arg_text(call, "text"),
                         .nodes = arg_list(call, "nodes"),
                         .switch_name = arg_text(call, "switch") };
    struct strings unknown;
    if (mark_add(&actor, &mark, &unknown, err) < 0)
        return -1;
    if (call->terminal) {
        mark_print_added(&mark, &unknown, call->terminal);
    } else {
        json_put(answer, "unknown_nodes", json_hostlist(&unknown, call->arena));
        json_put_mark(answer, &mark, call->arena);
    }
    return actor_reword_incidents(&actor, err);
}

static int run_delete(struct call *call, json_t *answer, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct mark mark;
    if (mark_delete(&actor, arg_number(call, "id", 0), &mark, err) < 0)
        return -1;
    if (call->terminal)
        mark_print_deleted(&mark, call->terminal);
    else
        json_put_mark(answer, &mark, call->arena);
    return actor_reword_incidents(&actor, err);
}

static const struct param add_params[] = {
    { "text", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "TEXT", "what changed" },
    { "nodes", PARAM_NODES, 0, "LIST", "where (default: the whole cluster)" },
    { "switch", PARAM_TEXT, 0, "NAME", "or on this switch, such as for its firmware" },
    { "time", PARAM_TIME, 0, "TIME", "when (default: now)" },
    RETRY_KEY_PARAM,
    { 0 },
};

const struct command command_mark = {
    .name = "mark",
    .summary = "Note a change that no fact shows, and print its id",
    .details =
        "Marks are offered as causes of incidents. `compare mark:ID` shows what one did, and "
        "`mark delete ID` removes a wrong one.",
    .params = add_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_add,
};

static const struct param delete_params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL | PARAM_REQUIRED, "ID", "as `changes` lists it" },
    { 0 },
};

const struct command command_mark_delete = {
    .name = "mark delete",
    .summary = "Delete a wrong mark",
    .params = delete_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_delete,
};
