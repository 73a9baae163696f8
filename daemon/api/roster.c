/* nodes rename and nodes retire. */
#include "action/roster.h"
#include "api/action.h"
#include "base/hostlist.h"
#include "render/json.h"

static int answer_rename(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings old_names = arg_list(call, "old"), new_names = arg_list(call, "new");
    if (nodes_rename(&actor, &old_names, &new_names, err) < 0)
        return -1;
    const char *old_name = hostlist_compress(&old_names, call->arena);
    const char *new_name = hostlist_compress(&new_names, call->arena);
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN, "Renamed %s to %s, history included.\n",
                       old_name, new_name);
    } else {
        json_put(json, "old", json_text(old_name));
        json_put(json, "new", json_text(new_name));
    }
    return 0;
}

static int answer_retire(struct call *call, json_t *json, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct strings names = arg_list(call, "nodes");
    bool retired = !arg_flag(call, "undo");
    if (nodes_retire(&actor, &names, retired, err) < 0)
        return -1;
    const char *nodes = hostlist_compress(&names, call->arena);
    if (call->terminal) {
        terminal_print(call->terminal, TONE_PLAIN,
                       retired ? "Retired %s: no more jobs, and the history stays.\n"
                               : "No longer retired: %s.\n",
                       nodes);
    } else {
        json_put(json, "nodes", json_text(nodes));
        json_put(json, "retired", json_boolean(retired));
    }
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
