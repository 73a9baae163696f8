#include "render/request.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "render/run_result.h"
#include "render/verify_result.h"
#include <inttypes.h>

void json_put_request(json_t *object, const struct request_view *view, struct arena *arena)
{
    const struct request *request = &view->request;
    struct job_progress progress = jobs_progress(&view->jobs);
    const char *state = !request->ended_us ? "running" : request->stopped ? "stopped" : "done";
    json_put(object, "request", json_integer(request->id));
    json_put(object, "kind", json_string(job_purpose_names[request->purpose]));
    json_put(object, "state", json_string(state));
    json_put(object, "stopped", json_text(request->stopped));
    json_put(object, "who", json_text(request->who));
    json_put(object, "time", json_time(request->time_us));
    json_put(object, "ended", json_time(request->ended_us));
    json_put(object, "nodes", json_hostlist(&request->nodes, arena));
    json_put(object, "checks", json_strings(&request->checks));
    json_put(object, "progress",
             json_pack("{sI sI}", "done", (json_int_t)progress.done, "total",
                       (json_int_t)progress.total));
    json_t *ids = json_put_array(object, "jobs");
    for (size_t j = 0; j < view->jobs.count; j++)
        json_push(ids, json_integer(view->jobs.items[j].id));

    /* The result is stored as it is served. */
    json_t *result = request->ended_us ? json_loads(request->result, 0, NULL) : NULL;
    if (result)
        json_object_update(object, result);
    json_decref(result);
}

void json_put_requests(json_t *object, const struct request_views *views, struct arena *arena)
{
    json_t *rows = json_put_array(object, "requests");
    for (size_t i = 0; i < views->count; i++) {
        json_t *row = json_object();
        json_put_request(row, &views->items[i], arena);
        json_push(rows, row);
    }
}

void text_add_request_progress(struct text *line, const struct request_view *view)
{
    if (view->request.result && view->request.resume) {
        text_add(line, "handing the nodes back");
        return;
    }
    struct job_progress progress = jobs_progress(&view->jobs);
    const struct job *job = progress.next;
    if (!job) {
        text_add(line, progress.total ? "judging" : "planning");
        return;
    }
    text_printf(line, "%zu of %zu job%s done; ", progress.done, progress.total,
                plural(progress.total));
    if (progress.running > 1)
        text_printf(line, "%zu running", progress.running);
    else
        text_printf(line, "job %" PRId64 " (%s%s) is %s", job->id, job->order.tasks[0].check,
                    job->order.task_count > 1 ? " and more" : "", job_state_names[job->state]);
    if (!progress.running && !is_empty(job->reason))
        text_printf(line, ": %s", job->reason);
}

void request_result_print(const struct request_view *view, struct terminal *terminal)
{
    if (view->request.purpose == PURPOSE_RUN)
        run_result_print(&view->ran, terminal);
    else
        verify_result_print(&view->verified, view->jobs.count, terminal);
}

static const char *state_phrase(const struct request_view *view)
{
    if (view->request.stopped)
        return view->request.stopped;
    if (!view->request.ended_us)
        return "running";
    return view->has_finding ? "done, with a finding" : "done";
}

void requests_print(const struct request_views *views, struct terminal *terminal)
{
    if (views->count == 0) {
        terminal_print(terminal, TONE_PLAIN, "Nobody has asked for a `run` or a `verify` yet.\n");
        return;
    }
    struct table *table = table_create(terminal, "ID>|KIND|ASKED|BY|JOBS>|STATE|NODES");
    for (size_t i = 0; i < views->count; i++) {
        const struct request_view *view = &views->items[i];
        const struct request *request = &view->request;
        table_cell(table, TONE_PLAIN, "%" PRId64, request->id);
        table_text(table, job_purpose_names[request->purpose]);
        table_text(table, time_local(request->time_us).text);
        table_text(table, request->who);
        table_cell(table, TONE_PLAIN, "%zu/%zu", jobs_progress(&view->jobs).done, view->jobs.count);
        table_text(table, state_phrase(view));
        table_text(table, hostlist_compress(&request->nodes, terminal->arena));
    }
    table_print(table);
}

void json_put_job_previews(json_t *object, const struct job_previews *previews, struct arena *arena)
{
    json_t *rows = json_put_array(object, "scripts");
    for (size_t i = 0; i < previews->count; i++) {
        const struct job_preview *preview = &previews->items[i];
        json_t *row = json_object();
        json_put(row, "nodes", json_hostlist(&preview->order->nodes, arena));
        json_put(row, "node_count", json_integer(preview->order->node_count));
        json_put(row, "script", json_text(preview->script));
        json_push(rows, row);
    }
}

void job_previews_print(const struct job_previews *previews, struct terminal *terminal)
{
    for (size_t i = 0; i < previews->count; i++)
        fprintf(terminal->out, "%s%s", i ? "\n" : "",
                printable(previews->items[i].script, true, terminal->arena));
}
