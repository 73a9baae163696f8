#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "render/listings.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct strings checks_of(const struct job *job, struct arena *arena)
{
    struct strings checks = { 0 };
    for (size_t i = 0; i < job->order.task_count; i++)
        if (!strings_contain(&checks, job->order.tasks[i].check))
            strings_add(&checks, arena, job->order.tasks[i].check);
    return checks;
}

static bool has_run(const struct job *job)
{
    return job->started_us && job->ended_us;
}

static json_t *json_seconds(int64_t duration_us)
{
    return json_real(round((double)duration_us / 1e3) / 1e3);
}

static json_t *json_job(const struct job_row *row, struct arena *arena)
{
    const struct job *job = &row->job;
    struct strings checks = checks_of(job, arena);
    json_t *object = json_object();
    json_put(object, "id", json_id(job->id));
    json_put(object, "state", json_text(job_state_names[job->state]));
    json_put(object, "purpose", json_text(job_purpose_names[job->order.purpose]));
    json_put(object, "request", json_id(job->order.request));
    json_put(object, "group", json_text(job->order.group));
    json_put(object, "checks", json_strings(&checks));
    json_put(object, "nodes", json_hostlist(job_nodes(job), arena));
    json_put(object, "node_count", json_integer(job->order.node_count));
    json_put(object, "scheduler_id", json_text(job->scheduler_id));
    json_put(object, "reason", json_text(job->reason));
    json_put(object, "planned", json_time(job->planned_us));
    json_put(object, "submitted", json_time(job->submitted_us));
    json_put(object, "started", json_time(job->started_us));
    json_put(object, "ended", json_time(job->ended_us));
    json_put(object, "duration_s",
             has_run(job) ? json_seconds(job->ended_us - job->started_us) : json_null());
    json_put(object, "node_seconds", json_seconds(job->cost_node_us));
    json_t *outcomes = json_put_object(object, "outcomes");
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++)
        json_put(outcomes, outcome_names[i], json_integer(row->outcomes[i]));
    return object;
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

void json_put_job_listing(json_t *object, const struct job_listing *listing, struct arena *arena)
{
    json_t *jobs = json_put_array(object, "jobs");
    for (size_t i = 0; i < listing->count; i++)
        json_push(jobs, json_job(&listing->items[i], arena));
    if (!listing->in_full)
        return;
    json_t *job = json_array_get(jobs, 0);
    json_put(job, "folder", json_text(*listing->script ? listing->items[0].job.folder : NULL));
    json_put(job, "withheld", json_boolean(listing->is_withheld));
    json_put(job, "script", json_text(listing->script));
    json_put(job, "log", json_text(listing->log));
    json_t *runs = json_put_array(job, "runs");
    for (size_t i = 0; i < listing->runs.count; i++)
        json_push(runs, json_run(&listing->runs.items[i]));
}

/* ---- For people */

static void add_outcomes(struct table *table, const int64_t *outcomes)
{
    struct text cell = { 0 };
    enum tone tone = TONE_PLAIN;
    for (size_t i = 0; i < COUNT_OF(outcome_names); i++) {
        if (outcomes[i] == 0)
            continue;
        text_printf(&cell, "%s%" PRId64 " %s", cell.length ? ", " : "", outcomes[i],
                    outcome_names[i]);
        tone = i == OUTCOME_OK ? TONE_PLAIN : TONE_BAD;
    }
    table_cell(table, tone, "%s", text_string(&cell));
    text_free(&cell);
}

static void add_row(struct table *table, const struct job_row *row, struct arena *arena)
{
    const struct job *job = &row->job;
    const char *nodes = hostlist_compress(job_nodes(job), arena);
    struct strings checks = checks_of(job, arena);
    table_cell(table, TONE_PLAIN, "%" PRId64, job->id);
    table_cell(table, job->state == JOB_FAILED ? TONE_BAD : TONE_PLAIN, "%s",
               job_state_names[job->state]);
    table_text(table, job_purpose_names[job->order.purpose]);
    table_text(table, time_local(job->planned_us).text);
    table_text(table, has_run(job) ? duration_label(job->ended_us - job->started_us).text : "");
    if (*nodes)
        table_cell(table, TONE_PLAIN, "%.40s%s", nodes, strlen(nodes) > 40 ? "..." : "");
    else
        table_cell(table, TONE_DIM, "any %d", job->order.node_count);
    add_outcomes(table, row->outcomes);
    table_cell(table, TONE_PLAIN, "%s%s%s%s", strings_join(&checks, ", ", arena),
               *job->reason ? " (" : "", job->reason, *job->reason ? ")" : "");
}

static void print_output(const char *title, const char *text, struct terminal *terminal)
{
    struct strings lines = strings_split(text, "\n", terminal->arena);
    if (lines.count)
        terminal_print(terminal, TONE_DIM, "  %s:\n", title);
    for (size_t i = 0; i < lines.count; i++)
        terminal_print(terminal, TONE_PLAIN, "    %s\n", lines.items[i]);
}

static void print_run(const struct run *run, struct terminal *terminal)
{
    terminal_print(terminal, TONE_STRONG, "\nRun %" PRId64 ": %s (%s%s%s) on %s: ", run->id,
                   run->check, run->stack, *run->variant ? ", " : "", run->variant, run->nodes);
    terminal_print(terminal, run->outcome == OUTCOME_OK ? TONE_GOOD : TONE_BAD, "%s",
                   outcome_names[run->outcome]);
    terminal_print(terminal, TONE_PLAIN, " after %s, exit status %d\n",
                   duration_label(run->duration_us).text, run->exit_status);
    if (!is_empty(run->reason))
        terminal_paragraph(terminal, 2, run->reason);
    print_output("stdout", run->out, terminal);
    print_output("stderr", run->err, terminal);
}

void job_listing_print(const struct job_listing *listing, struct terminal *terminal)
{
    if (listing->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "No jobs.\n");
        return;
    }
    struct table *table =
        table_create(terminal, "ID>|STATE|PURPOSE|PLANNED|TOOK>|NODES|RUNS|CHECKS");
    for (size_t i = 0; i < listing->count; i++)
        add_row(table, &listing->items[i], terminal->arena);
    table_print(table);
    if (!listing->in_full)
        return;

    const struct job *job = &listing->items[0].job;
    if (*listing->script && *job->folder)
        terminal_print(terminal, TONE_PLAIN, "\nScheduler's id: %s\nScript and files: %s\n",
                       job->scheduler_id, job->folder);
    print_output("log", listing->log, terminal);
    for (size_t i = 0; i < listing->runs.count; i++)
        print_run(&listing->runs.items[i], terminal);
}
