/* incidents: the list, or one in full. */
#include "api/incidents.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "bundle/bundle.h"
#include "cycle/judge.h"
#include "query/incidents.h"
#include "query/names.h"
#include "query/user_jobs.h"
#include "render/evidence.h"
#include "render/incident.h"
#include "render/incident_list.h"
#include "render/json.h"
#include "render/why.h"
#include "store/health.h"
#include "store/incidents.h"
#include "store/silences.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REASON_BYTES = 1000, NODES_LENGTH = 300 };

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

json_t *incident_in_full(const struct call *call, struct incident *incident, struct pl_error *err)
{
    const char *url;
    struct timeline timeline;
    if (store_dashboard_url(call->store, call->config, call->arena, &url, err) < 0 ||
        store_silences_apply(call->store, call->now_us, incident, 1, err) < 0 ||
        store_timeline(call->store, incident->id, call->arena, &timeline, err) < 0)
        return NULL;

    json_t *object = json_incident(incident, url);
    json_t *evidence = json_loads(incident->evidence, 0, NULL);
    json_put(object, "evidence", evidence ? evidence : json_null());
    json_t *entries = json_put_array(object, "timeline");
    for (size_t i = 0; i < timeline.count; i++) {
        const struct timeline_entry *entry = &timeline.entries[i];
        json_t *line = json_object();
        json_put(line, "id", json_id(entry->id));
        json_put(line, "time", json_time(entry->time_us));
        json_put(line, "event", json_text(entry->event));
        json_put(line, "who", json_text(entry->who));
        json_put(line, "text", json_text(entry->text));
        json_push(entries, line);
    }
    return object;
}

/* ---- For people */

static enum tone tone_of(const json_t *incident)
{
    const char *severity = json_get_text(incident, "severity");
    if (!same(json_get_text(incident, "state"), "open"))
        return TONE_DIM;
    if (same(severity, "info"))
        return TONE_PLAIN;
    return same(severity, "critical") ? TONE_BAD : TONE_WARNING;
}

static const char *standing_of(const json_t *incident, struct arena *arena)
{
    int64_t wider = json_get_integer(incident, "merged_into");
    if (wider)
        return arena_printf(arena, "merged into %" PRId64, wider);
    const char *state = json_get_text(incident, "state");
    if (!same(state, "open"))
        return state;
    return arena_printf(arena, "open%s%s", json_get_flag(incident, "acked") ? ", acked" : "",
                        json_get_flag(incident, "silenced") ? ", silenced" : "");
}

static void print_field(struct terminal *terminal, const char *label, const char *text)
{
    if (is_empty(text))
        return;
    terminal_print(terminal, TONE_DIM, "%-11s", label);
    terminal_print(terminal, TONE_PLAIN, "%s\n", printable(text, false, terminal->arena));
}

static void print_fields(const json_t *incident, struct terminal *terminal)
{
    static const struct setting times[] = { { "last_good", "Last good" },
                                            { "began", "Began" },
                                            { "confirmed", "Confirmed" },
                                            { "worsened", "Got worse" },
                                            { "resolved", "Ended" } };
    struct arena *arena = terminal->arena;
    struct strings nodes = json_get_strings(incident, "nodes", arena);
    print_field(terminal, "Culprit",
                arena_printf(arena, "%s %s", json_get_text(incident, "scope"),
                             json_get_text(incident, "culprit")));
    if (nodes.count > 0)
        print_field(terminal, "Nodes", hostlist_fold(&nodes, NODES_LENGTH, arena));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (json_get_time(incident, times[i].name))
            print_field(terminal, times[i].value,
                        time_local(json_get_time(incident, times[i].name)).text);
    print_field(terminal, "Dashboard", json_get_text(incident, "url"));
}

static void print_causes(const json_t *causes, struct terminal *terminal)
{
    if (json_array_size(causes) == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nWhat changed, likeliest cause first\n");
    struct table *table = table_create(terminal, "WHEN|AFFECTED>|OTHERS>|CHANGE");
    size_t i;
    const json_t *cause;
    json_array_foreach (causes, i, cause) {
        int64_t time_us = json_get_time(cause, "time");
        table_text(table, time_us ? time_local(time_us).text : "");
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(cause, "affected_with"));
        table_cell(table, TONE_PLAIN, "%" PRId64 " of %" PRId64,
                   json_get_integer(cause, "others_with"), json_get_integer(cause, "others"));
        table_text(table, cause_phrase(cause, terminal->arena));
    }
    table_print(table);
}

static void print_timeline(const json_t *timeline, const char *summary, struct terminal *terminal)
{
    if (json_array_size(timeline) == 0)
        return;
    terminal_print(terminal, TONE_STRONG, "\nTimeline\n");
    struct table *table = table_create(terminal, "WHEN|EVENT|WHO|NOTE");
    size_t i;
    const json_t *entry;
    json_array_foreach (timeline, i, entry) {
        const char *text = json_get_text(entry, "text");
        table_text(table, time_local(json_get_time(entry, "time")).text);
        table_text(table, json_get_text(entry, "event"));
        table_text(table, json_get_text(entry, "who"));
        table_text(table, same(text, summary) ? "" : text);
    }
    table_print(table);
}

void incident_print(const json_t *incident, struct terminal *terminal)
{
    const char *summary = json_get_text(incident, "summary");
    terminal_print(terminal, tone_of(incident), "Incident %" PRId64 ": %s, %s, %s\n",
                   json_get_integer(incident, "id"), json_get_text(incident, "severity"),
                   json_get_text(incident, "kind"), standing_of(incident, terminal->arena));
    terminal_paragraph(terminal, 0, summary);
    terminal_print(terminal, TONE_PLAIN, "\n");
    print_fields(incident, terminal);
    evidence_print(json_object_get(incident, "evidence"), terminal);
    print_causes(json_object_get(incident, "causes"), terminal);
    print_timeline(json_object_get(incident, "timeline"), summary, terminal);

    struct strings next = json_get_strings(incident, "next", terminal->arena);
    if (next.count > 0)
        terminal_print(terminal, TONE_STRONG, "\nNext\n");
    for (size_t i = 0; i < next.count; i++)
        terminal_print(terminal, TONE_PLAIN, "  %s\n",
                       printable(next.items[i], false, terminal->arena));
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

static int write_bundle(const struct call *call, const struct incident *incident,
                        const json_t *in_full, const char *path, struct pl_error *err)
{
    char *printed = NULL;
    size_t length = 0;
    struct terminal page = { open_memstream(&printed, &length), .width = 100,
                             .now_us = call->now_us, .arena = call->arena };
    if (!page.out)
        return pl_fail_errno(err, "cannot write the summary");
    incident_print(in_full, &page);
    fclose(page.out);
    struct text json = { 0 };
    text_add_json(&json, in_full);
    struct survey survey = call_survey(call);
    struct ticket ticket = { incident, printed, text_finish(&json, call->arena) };
    int result = bundle_write(&survey, &ticket, path, err);
    free(printed);
    return result;
}

static int answer_one(struct call *call, json_t *json, struct pl_error *err)
{
    struct incident incident;
    const char *bundle = arg_text(call, "bundle");
    if (store_incident(call->store, arg_number(call, "id", 0), call->arena, &incident, err) < 0)
        return -1;
    json_t *object = incident_in_full(call, &incident, err);
    if (!object)
        return -1;
    int status = bundle ? write_bundle(call, &incident, object, bundle, err) : 0;
    if (!call->terminal) {
        json_array_append(json_put_array(json, "incidents"), object);
        if (bundle)
            json_put(json, "bundle", json_text(bundle));
    } else if (bundle && status == 0) {
        terminal_print(call->terminal, TONE_PLAIN, "Wrote %s\n", bundle);
    } else if (!bundle && !arg_flag(call, "jobs")) {
        incident_print(object, call->terminal);
    }
    json_decref(object);
    return status == 0 && arg_flag(call, "jobs") ? answer_jobs(call, &incident, json, err) : status;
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
