#include "store/jobs.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "query/names.h"
#include "render/json.h"
#include "store/runs.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_LIMIT = 30, MAX_LIMIT = 10000 };

static json_t *json_seconds(int64_t duration_us)
{
    return json_real(round((double)duration_us / 1e3) / 1e3);
}

static json_t *json_checks(const struct job_order *order, struct arena *arena)
{
    struct strings checks = { 0 };
    for (size_t i = 0; i < order->task_count; i++)
        if (!strings_contain(&checks, order->tasks[i].check))
            strings_add(&checks, arena, order->tasks[i].check);
    return json_strings(&checks);
}

static int put_job(struct call *call, json_t *object, const struct job *job, struct pl_error *err)
{
    const struct strings *nodes = job->nodes.count ? &job->nodes : &job->order.nodes;
    json_put(object, "id", json_id(job->id));
    json_put(object, "state", json_text(job_state_names[job->state]));
    json_put(object, "purpose", json_text(job_purpose_names[job->order.purpose]));
    json_put(object, "group", json_text(job->order.group));
    json_put(object, "checks", json_checks(&job->order, call->arena));
    json_put(object, "nodes", json_text(hostlist_compress(nodes, call->arena)));
    json_put(object, "node_count", json_integer(job->order.node_count));
    json_put(object, "scheduler_id", json_text(job->scheduler_id));
    json_put(object, "reason", json_text(job->reason));
    json_put(object, "planned", json_time(job->planned_us));
    json_put(object, "submitted", json_time(job->submitted_us));
    json_put(object, "started", json_time(job->started_us));
    json_put(object, "ended", json_time(job->ended_us));
    json_put(object, "duration_s",
             job->started_us && job->ended_us ? json_seconds(job->ended_us - job->started_us)
                                              : json_null());
    json_put(object, "node_seconds", json_seconds(job->cost_node_us));

    int64_t counts[COUNT_OF(outcome_names)];
    if (store_run_outcomes(call->store, job->id, counts, err) < 0)
        return -1;
    json_t *outcomes = json_put_object(object, "outcomes");
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_put(outcomes, outcome_names[i], json_integer(counts[i]));
    return 0;
}

static json_t *json_run(const struct run *run)
{
    json_t *object = json_object();
    json_put(object, "id", json_id(run->id));
    json_put(object, "check", json_text(run->check));
    json_put(object, "stack", json_text(run->stack));
    json_put(object, "variant", json_text(run->variant));
    json_put(object, "nodes", json_text(run->nodes));
    json_put(object, "ranks", json_integer(run->ranks));
    json_put(object, "started", json_time(run->started_us));
    json_put(object, "duration_s", json_seconds(run->duration_us));
    json_put(object, "outcome", json_text(outcome_names[run->outcome]));
    json_put(object, "exit_status", json_integer(run->exit_status));
    json_put(object, "fault", json_text(run->fault ? fault_names[run->fault] : NULL));
    json_put(object, "reason", json_text(run->reason));
    json_put(object, "stdout", json_text(run->out));
    json_put(object, "stderr", json_text(run->err));
    return object;
}

static int answer_one(struct call *call, int64_t id, json_t *answer, struct pl_error *err)
{
    struct job job;
    struct job_texts texts;
    struct runs runs;
    if (store_job(call->store, id, call->arena, &job, err) < 0 ||
        store_job_texts(call->store, id, call->arena, &texts, err) < 0 ||
        store_runs_of_job(call->store, id, WITH_OUTPUT, call->arena, &runs, err) < 0)
        return -1;
    json_t *object = json_object();
    json_push(json_put_array(answer, "jobs"), object);
    if (put_job(call, object, &job, err) < 0)
        return -1;
    json_put(object, "folder", json_text(*texts.script ? job.folder : NULL));
    json_put(object, "script", json_text(texts.script));
    json_put(object, "log", json_text(texts.log));
    json_t *list = json_put_array(object, "runs");
    for (size_t i = 0; i < runs.count; i++)
        json_push(list, json_run(&runs.items[i]));
    return 0;
}

static int answer_list(struct call *call, json_t *answer, struct pl_error *err)
{
    int64_t limit = arg_number(call, "limit", DEFAULT_LIMIT);
    if (limit < 1 || limit > MAX_LIMIT)
        return pl_refuse(err, "the limit must be between 1 and %d", MAX_LIMIT);
    struct job_filter filter = { arg_text(call, "only"), arg_list(call, "nodes"),
                                 arg_number(call, "before", 0), (size_t)limit };
    if (filter.state && word_index(job_state_names, COUNT_OF(job_state_names), filter.state) < 0)
        return pl_refuse(err,
                         "a job is planned, submitting, queued, running, done, failed or "
                         "cancelled, and never %s",
                         filter.state);
    struct jobs jobs;
    if (names_require_node(call->store, call->arena, &filter.nodes, err) < 0 ||
        store_jobs_find(call->store, &filter, call->arena, &jobs, err) < 0)
        return -1;
    json_t *list = json_put_array(answer, "jobs");
    for (size_t i = 0; i < jobs.count; i++) {
        json_t *object = json_object();
        json_push(list, object);
        if (put_job(call, object, &jobs.items[i], err) < 0)
            return -1;
    }
    return 0;
}

static int run_jobs(struct call *call, json_t *answer, struct pl_error *err)
{
    if (store_snapshot_begin(call->store, err) < 0)
        return -1;
    int result = arg_given(call, "id") ? answer_one(call, arg_number(call, "id", 0), answer, err)
                                       : answer_list(call, answer, err);
    store_snapshot_end(call->store);
    return result;
}

static struct label duration_of(const json_t *object)
{
    double seconds = json_get_number(object, "duration_s");
    return isnan(seconds) ? (struct label){ "" } : duration_label((int64_t)(seconds * 1e6));
}

static void add_outcomes(struct table *table, const json_t *outcomes)
{
    struct text cell = { 0 };
    enum tone tone = TONE_PLAIN;
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++) {
        int64_t count = json_get_integer(outcomes, outcome_names[i]);
        if (count == 0)
            continue;
        text_printf(&cell, "%s%" PRId64 " %s", cell.length ? ", " : "", count, outcome_names[i]);
        tone = i == OUTCOME_OK ? TONE_PLAIN : TONE_BAD;
    }
    table_cell(table, tone, "%s", text_string(&cell));
    text_free(&cell);
}

static void print_list(const json_t *jobs, struct terminal *terminal)
{
    struct table *table =
        table_create(terminal, "ID>|STATE|PURPOSE|PLANNED|TOOK>|NODES|RUNS|CHECKS");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        const char *state = json_get_text(job, "state"), *nodes = json_get_text(job, "nodes");
        const char *reason = json_get_text(job, "reason");
        struct strings checks = json_get_strings(job, "checks", terminal->arena);
        table_cell(table, TONE_PLAIN, "%" PRId64, json_get_integer(job, "id"));
        table_cell(table, same(state, "failed") ? TONE_BAD : TONE_PLAIN, "%s", state);
        table_text(table, json_get_text(job, "purpose"));
        table_text(table, time_local(json_get_time(job, "planned")).text);
        table_text(table, duration_of(job).text);
        if (*nodes)
            table_cell(table, TONE_PLAIN, "%.40s%s", nodes, strlen(nodes) > 40 ? "..." : "");
        else
            table_cell(table, TONE_DIM, "any %" PRId64, json_get_integer(job, "node_count"));
        add_outcomes(table, json_object_get(job, "outcomes"));
        table_cell(table, TONE_PLAIN, "%s%s%s%s", strings_join(&checks, ", ", terminal->arena),
                   *reason ? " (" : "", reason, *reason ? ")" : "");
    }
    table_print(table);
}

static void print_output(const json_t *object, const char *key, struct terminal *terminal)
{
    struct strings lines = strings_split(json_get_text(object, key), "\n", terminal->arena);
    if (lines.count)
        terminal_print(terminal, TONE_DIM, "  %s:\n", key);
    for (size_t i = 0; i < lines.count; i++)
        terminal_print(terminal, TONE_PLAIN, "    %s\n", lines.items[i]);
}

static void print_run(const json_t *run, struct terminal *terminal)
{
    const char *variant = json_get_text(run, "variant"), *outcome = json_get_text(run, "outcome");
    terminal_print(terminal, TONE_STRONG,
                   "\nRun %" PRId64 ": %s (%s%s%s) on %s: ", json_get_integer(run, "id"),
                   json_get_text(run, "check"), json_get_text(run, "stack"), *variant ? ", " : "",
                   variant, json_get_text(run, "nodes"));
    terminal_print(terminal, same(outcome, "ok") ? TONE_GOOD : TONE_BAD, "%s", outcome);
    terminal_print(terminal, TONE_PLAIN, " after %s, exit status %" PRId64 "\n",
                   duration_of(run).text, json_get_integer(run, "exit_status"));
    if (*json_get_text(run, "reason"))
        terminal_paragraph(terminal, 2, json_get_text(run, "reason"));
    print_output(run, "stdout", terminal);
    print_output(run, "stderr", terminal);
}

static void print_jobs(const json_t *answer, struct terminal *terminal)
{
    const json_t *jobs = json_object_get(answer, "jobs"), *job = json_array_get(jobs, 0);
    if (!job) {
        terminal_print(terminal, TONE_PLAIN, "No jobs.\n");
        return;
    }
    print_list(jobs, terminal);
    const json_t *runs = json_object_get(job, "runs");
    if (*json_get_text(job, "folder"))
        terminal_print(terminal, TONE_PLAIN, "\nScheduler's id: %s\nScript and files: %s\n",
                       json_get_text(job, "scheduler_id"), json_get_text(job, "folder"));
    print_output(job, "log", terminal);
    for (size_t i = 0; i < json_array_size(runs); i++)
        print_run(json_array_get(runs, i), terminal);
}

static const struct param params[] = {
    { "id", PARAM_INTEGER, PARAM_POSITIONAL, "ID", "one job, with its runs' raw output" },
    { "nodes", PARAM_NODES, 0, "LIST", "only jobs on any of these nodes" },
    { "only", PARAM_TEXT, 0, "STATE", "only jobs that are queued, running, done, failed..." },
    { "before", PARAM_INTEGER, 0, "ID", "only jobs older than this one" },
    { "limit", PARAM_INTEGER, 0, "N", "how many to list (30)" },
    { 0 },
};

const struct command command_jobs = {
    .name = "jobs",
    .summary = "List the latest jobs, or show one with its raw output",
    .params = params,
    .flags = COMMAND_GET,
    .run = run_jobs,
    .print = print_jobs,
};
