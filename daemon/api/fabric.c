/* fabric: switches, links and paths, at any time. */
#include "query/fabric.h"
#include "api/api.h"
#include "render/fabric.h"

static int answer_topology(const struct call *call, struct survey *survey, json_t *json,
                           struct pl_error *err)
{
    struct topology topology;
    if (fabric_topology(survey, arg_number(call, "time", 0), &topology, err) < 0)
        return -1;
    const char *text = topology_print(&topology, call->arena);
    if (call->terminal)
        terminal_print(call->terminal, TONE_PLAIN, "%s", text);
    else
        json_put(json, "topology_conf", json_text(text));
    return 0;
}

static int ask(const struct call *call, struct survey *survey, struct fabric_view *view,
               struct pl_error *err)
{
    int64_t time_us = arg_number(call, "time", 0);
    if (arg_given(call, "name"))
        return fabric_describe(survey, time_us, arg_text(call, "name"), view, err);
    if (!arg_given(call, "path"))
        return fabric_summarise(survey, time_us, view, err);
    struct strings ends = arg_list(call, "path");
    if (ends.count != 2)
        return pl_refuse(err, "--path takes two nodes, as in --path n1,n2");
    return fabric_trace(survey, time_us, ends.items[0], ends.items[1], arg_text(call, "rail"), view,
                        err);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct fabric_view view;
    if (arg_given(call, "name") + arg_given(call, "path") + arg_flag(call, "topology_conf") > 1)
        return pl_refuse(err, "give a NAME, --path or --topology-conf, but only one of them");
    if (arg_given(call, "rail") && !arg_given(call, "path"))
        return pl_refuse(err, "--rail goes with --path");
    if (arg_flag(call, "topology_conf"))
        return answer_topology(call, &survey, json, err);
    if (ask(call, &survey, &view, err) < 0)
        return -1;
    if (call->terminal)
        fabric_print(&view, call->terminal);
    else
        json_put_fabric(json, &view, arg_flag(call, "brief"), call->arena);
    return 0;
}

static const struct param params[] = {
    { "name", PARAM_TEXT, PARAM_POSITIONAL, "NAME",
      "a switch, link or node, a GUID, or SWITCH:PORT" },
    { "time", PARAM_TIME, 0, "TIME", "as it was then (default: now)" },
    { "path", PARAM_NODES, 0, "A,B", "the hops from A to B, as far as they are known" },
    { "rail", PARAM_TEXT, 0, "NAME", "with --path: on this rail (default: the first)" },
    { "topology_conf", PARAM_FLAG, 0, NULL, "print it as Slurm's topology.conf" },
    { "brief", PARAM_FLAG, 0, NULL, "with --json: leave out the switches, adapters and links" },
    { 0 },
};

const struct command command_fabric = {
    .name = "fabric",
    .summary = "Show the switches and cables, and what is odd about them",
    .details = "It knows the output of ibnetdiscover, ibqueryerrors and dump_fts, from `import` or "
               "from `fabric:` in the configuration, and else the scheduler's topology.",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
