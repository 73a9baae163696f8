/* incidents: the list, or one in full. */
#include "query/incidents.h"
#include "api/api.h"
#include "bundle/bundle.h"
#include "query/names.h"
#include "query/user_jobs.h"
#include "render/incident_detail.h"
#include "render/incident_list.h"
#include "render/why.h"

static int answer_jobs(struct call *call, const struct incident *incident, json_t *json,
                       struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct affected_jobs affected;
    if (user_jobs_affected(&survey, incident, &affected, err) < 0)
        return -1;
    if (call->terminal)
        affected_jobs_print(&affected, call->terminal);
    else
        json_put_affected_jobs(json, &affected, call->arena);
    return 0;
}

static int answer_one(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct incident_detail detail;
    const char *bundle = arg_text(call, "bundle");
    if (incident_read(&survey, arg_number(call, "id", 0), &detail, err) < 0 ||
        (bundle && bundle_write(&survey, &detail, bundle, err) < 0))
        return -1;
    if (!call->terminal) {
        json_push(json_put_array(json, "incidents"), json_incident_detail(&detail));
        if (bundle)
            json_put(json, "bundle", json_text(bundle));
    } else if (bundle) {
        terminal_print(call->terminal, TONE_PLAIN, "Wrote %s\n", bundle);
    } else if (!arg_flag(call, "jobs")) {
        incident_print(&detail, call->terminal);
    }
    return arg_flag(call, "jobs") ? answer_jobs(call, &detail.incident, json, err) : 0;
}

static int answer_list(struct call *call, json_t *json, struct pl_error *err)
{
    if (arg_given(call, "bundle"))
        return pl_refuse(err, "a bundle is of one incident: give its id");
    if (arg_flag(call, "jobs"))
        return pl_refuse(err, "jobs are listed for one incident: give its id");

    struct survey survey = call_survey(call);
    struct incident_search search = { .ended = arg_flag(call, "all"),
                                      .suspects = arg_flag(call, "suspects"),
                                      .nodes = arg_list(call, "nodes"),
                                      .since_us = arg_number(call, "since", 0),
                                      .until_us = arg_number(call, "until", 0) };
    struct incident_list list;
    if (arg_limit(call, 0, SIZE_MAX, &search.limit, err) < 0 ||
        names_require_node(call->store, call->arena, &search.nodes, err) < 0 ||
        incidents_find(&survey, &search, &list, err) < 0)
        return -1;
    if (call->terminal)
        incident_list_print(&list, call->terminal);
    else
        json_put_incident_list(json, &list);
    return 0;
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    return arg_given(call, "id") ? answer_one(call, json, err) : answer_list(call, json, err);
}

static const struct param params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL, "ID", "the incident, as `incidents` lists it" },
    { "all", PARAM_FLAG, 0, NULL, "all that were ever confirmed" },
    { "suspects", PARAM_FLAG, 0, NULL, "also findings that await confirmation" },
    { "nodes", PARAM_NODES, 0, "LIST", "only those that affect any of these nodes" },
    { "since", PARAM_TIME, 0, "TIME", "only those that lasted until this time or later" },
    { "until", PARAM_TIME, 0, "TIME", "only those that had begun by this time" },
    { "limit", PARAM_INTEGER, 0, "N", "at most this many" },
    { "jobs", PARAM_FLAG, 0, NULL, "the users' jobs that ran on its culprit meanwhile" },
    { "bundle", PARAM_TEXT, PARAM_LOCAL, "FILE", "write an archive for a vendor's ticket" },
    { 0 },
};

const struct command command_incidents = {
    .name = "incidents",
    .summary = "List open incidents, or show one with its evidence",
    .details = "A bundle is a gzipped tar file (or a plain one, if FILE ends in .tar) with the "
               "summary, samples, facts, counters, raw output and a script that repeats the "
               "measurement with no daemon. It runs plumbline-probe or the check's own program, "
               "and names the nearest OSU benchmark where there is one.",
    .params = params,
    .flags = COMMAND_GET,
    .answer = answer,
};
