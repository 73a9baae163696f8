/* nodes rename and nodes retire. */
#include "action/roster.h"
#include "api/action.h"
#include "render/actions.h"

static int answer_rename(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings old_names = arg_list(call, "old"), new_names = arg_list(call, "new");
    if (nodes_rename(&actor, &old_names, &new_names, err) < 0)
        return -1;
    if (call->terminal)
        renaming_print(&old_names, &new_names, call->terminal);
    else
        json_put_renaming(json, &old_names, &new_names, call->arena);
    return 0;
}

static int answer_retire(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings names = arg_list(call, "nodes");
    bool retired = !arg_flag(call, "undo");
    if (nodes_retire(&actor, &names, retired, err) < 0)
        return -1;
    if (call->terminal)
        retirement_print(&names, retired, call->terminal);
    else
        json_put_retirement(json, &names, retired, call->arena);
    return 0;
}

static const struct param rename_params[] = {
    { "old", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "OLD", "a node, or a list" },
    { "new", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "NEW",
      "as many names, in that order" },
    { 0 },
};

const struct command command_nodes_rename = {
    .name = "nodes rename",
    .summary = "Give a node another name, which its history follows",
    .params = rename_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer_rename,
};

static const struct param retire_params[] = {
    { "nodes", PARAM_NODES, PARAM_POSITIONAL | PARAM_REQUIRED, "LIST", "the nodes" },
    { "undo", PARAM_FLAG, 0, NULL, "measure them again" },
    { 0 },
};

const struct command command_nodes_retire = {
    .name = "nodes retire",
    .summary = "Stop measuring nodes, which are then never stale",
    .params = retire_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = answer_retire,
};
