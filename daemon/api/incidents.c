/* incidents: the list, or one in full. */
#include "api/incidents.h"
#include "api/api.h"
#include "bundle/bundle.h"
#include "cycle/judge.h"
#include "query/incidents.h"
#include "query/names.h"
#include "query/user_jobs.h"
#include "render/incident_detail.h"
#include "render/incident_list.h"
#include "render/why.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_REASON_BYTES = 1000 };

const char *arg_reason(const struct call *call, struct pl_error *err)
{
    const char *reason = arg_text(call, "reason");
    if (reason && strlen(reason) > MAX_REASON_BYTES) {
        pl_error_set(err, PL_BAD_INPUT, "a reason may have %d bytes, and this one has %zu",
                     MAX_REASON_BYTES, strlen(reason));
        return NULL;
    }
    return reason ? trim(arena_strdup(call->arena, reason)) : "";
}

int incidents_reword(const struct call *call, struct pl_error *err)
{
    return call->door == DOOR_CLI ? reword_stored(call->store, call->config, call->now_us, err) : 0;
}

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

static int write_bundle(struct survey *survey, const struct incident_detail *detail,
                        const char *path, struct pl_error *err)
{
    char *printed = NULL;
    size_t length = 0;
    struct terminal page = { open_memstream(&printed, &length), .width = 100,
                             .now_us = survey->now_us, .arena = survey->arena };
    if (!page.out)
        return pl_fail_errno(err, "cannot write the summary");
    incident_print(detail, &page);
    fclose(page.out);
    struct text json = { 0 };
    json_t *object = json_incident_detail(detail);
    text_add_json(&json, object);
    json_decref(object);
    struct ticket ticket = { &detail->incident, printed, text_finish(&json, survey->arena) };
    int result = bundle_write(survey, &ticket, path, err);
    free(printed);
    return result;
}

static int answer_one(struct call *call, json_t *json, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct incident_detail detail;
    const char *bundle = arg_text(call, "bundle");
    if (incident_read(&survey, arg_number(call, "id", 0), &detail, err) < 0 ||
        (bundle && write_bundle(&survey, &detail, bundle, err) < 0))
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
    if (arg_number(call, "limit", 1) < 1)
        return pl_refuse(err, "the limit must be at least 1");
    struct survey survey = call_survey(call);
    struct incident_search search = { .ended = arg_flag(call, "all"),
                                      .suspects = arg_flag(call, "suspects"),
                                      .nodes = arg_list(call, "nodes"),
                                      .since_us = arg_number(call, "since", 0),
                                      .until_us = arg_number(call, "until", 0),
                                      .limit = (size_t)arg_number(call, "limit", 0) };
    struct incident_list list;
    if (names_require_node(call->store, call->arena, &search.nodes, err) < 0 ||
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
    INCIDENT_PARAM(0),
    { "all", PARAM_FLAG, 0, NULL, "All that were ever confirmed" },
    { "suspects", PARAM_FLAG, 0, NULL, "Also findings that await confirmation" },
    { "nodes", PARAM_NODES, 0, "LIST", "Only those that affect any of these nodes" },
    { "since", PARAM_TIME, 0, "T", "Only those that lasted until this time or later" },
    { "until", PARAM_TIME, 0, "T", "Only those that had begun by this time" },
    { "limit", PARAM_INTEGER, 0, "N", "At most this many" },
    { "jobs", PARAM_FLAG, 0, NULL, "The users' jobs that ran on its culprit meanwhile" },
    { "bundle", PARAM_TEXT, PARAM_LOCAL, "FILE", "Write an archive for a vendor's ticket" },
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
