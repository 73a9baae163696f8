#include "api/request.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "cycle/requests.h"
#include "cycle/situation.h"
#include "cycle/steps.h"
#include "cycle/wait.h"
#include "plan/request.h"
#include "render/json.h"
#include "render/run_result.h"
#include "render/verify_result.h"
#include "store/jobs.h"
#include "store/requests.h"
#include <inttypes.h>

#define DEFAULT_TIMEOUT_US HOUR_US
#define MAX_TIMEOUT_US (30 * DAY_US)
enum { MAX_OPEN_REQUESTS = 32 };

struct request request_from_args(const struct call *call, enum job_purpose purpose)
{
    int64_t timeout_us = arg_number(call, "timeout", DEFAULT_TIMEOUT_US);
    return (struct request){
        .purpose = purpose,
        .who = call->who,
        .time_us = call->now_us,
        .deadline_us = call->now_us + MIN(timeout_us, MAX_TIMEOUT_US),
        .checks = arg_list(call, "check"),
        .nodes = arg_list(call, "nodes"),
        .stack = arg_text(call, "stack"),
        .reservation = arg_text(call, "reservation"),
    };
}

static int check_arguments(const struct call *call, const struct request *request,
                           struct pl_error *err)
{
    if (request->deadline_us <= request->time_us)
        return pl_refuse(err, "the timeout must be above zero");
    const char *reservation = request->reservation;
    if (reservation &&
        (!*reservation || !same(printable(reservation, false, call->arena), reservation)))
        return pl_refuse(err, "that cannot be the name of a reservation");
    return 0;
}

const struct situation *request_prepare(const struct call *call, struct request *request,
                                        struct pl_error *err)
{
    const struct turn turn = { .store = call->store,
                               .config = call->config,
                               .mode = CYCLE_BY_HAND,
                               .now_us = call->now_us,
                               .arena = call->arena };
    if (check_arguments(call, request, err) < 0)
        return NULL;
    if (call->door == DOOR_CLI &&
        ((!arg_flag(call, "dry_run") && cycle_preflight(call->config, err) < 0) ||
         cycle_inventory(&turn, err) < 0 ||
         request_find_reserved(call->config, request, call->arena, err) < 0))
        return NULL;
    const struct situation *situation =
        cycle_situation(call->store, call->config, call->now_us, call->arena, err);
    return situation && request_check(situation, request, err) == 0 ? situation : NULL;
}

struct job_progress {
    size_t done, running, total;
    const struct job *next; /* one that is running, or else the first that is waiting */
};

static struct job_progress count_jobs(const struct jobs *jobs)
{
    struct job_progress progress = { .total = jobs->count };
    for (size_t j = 0; j < jobs->count; j++) {
        const struct job *job = &jobs->items[j];
        progress.done += job_is_final(job);
        progress.running += job->state == JOB_RUNNING;
        if (!job_is_final(job) && (!progress.next || job->state > progress.next->state))
            progress.next = job;
    }
    return progress;
}

int request_describe(const struct call *call, const struct request *request, json_t *object,
                     struct pl_error *err)
{
    struct jobs jobs;
    if (store_jobs_of_request(call->store, request->id, call->arena, &jobs, err) < 0)
        return -1;
    struct job_progress progress = count_jobs(&jobs);
    const char *state = !request->ended_us ? "running" : request->stopped ? "stopped" : "done";
    json_put(object, "request", json_integer(request->id));
    json_put(object, "kind", json_string(job_purpose_names[request->purpose]));
    json_put(object, "state", json_string(state));
    json_put(object, "stopped", json_text(request->stopped));
    json_put(object, "who", json_text(request->who));
    json_put(object, "time", json_time(request->time_us));
    json_put(object, "ended", json_time(request->ended_us));
    json_put(object, "nodes", json_text(hostlist_compress(&request->nodes, call->arena)));
    json_put(object, "checks", json_strings(&request->checks));
    json_put(object, "progress",
             json_pack("{sI sI}", "done", (json_int_t)progress.done, "total",
                       (json_int_t)progress.total));
    json_t *ids = json_put_array(object, "jobs");
    for (size_t j = 0; j < jobs.count; j++)
        json_push(ids, json_integer(jobs.items[j].id));

    json_t *result = request->ended_us ? json_loads(request->result, 0, NULL) : NULL;
    if (result)
        json_object_update(object, result);
    json_decref(result);
    return 0;
}

struct request_ending request_ending(const struct request *request, struct arena *arena)
{
    json_t *result = request->ended_us ? json_loads(request->result, 0, NULL) : NULL;
    struct request_ending ending = { json_get_flag(result, "finding"),
                                     arena_strdup(arena, json_get_text(result, "trouble")) };
    json_decref(result);
    return ending;
}

int request_print_result(const struct call *call, const struct request *request,
                         struct pl_error *err)
{
    if (request->purpose == PURPOSE_RUN) {
        struct run_result result = run_result_parse(request->result, call->arena);
        run_result_print(&result, call->terminal);
        return 0;
    }
    struct jobs jobs;
    if (store_jobs_of_request(call->store, request->id, call->arena, &jobs, err) < 0)
        return -1;
    struct verify_result result = verify_result_parse(request->result, call->arena);
    verify_result_print(&result, jobs.count, call->terminal);
    return 0;
}

static void say_progress(const struct jobs *jobs, struct text *line)
{
    struct job_progress progress = count_jobs(jobs);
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

struct watch {
    struct store *store;
    int64_t request;
};

static int look(void *context, struct text *line, struct pl_error *err)
{
    const struct watch *watch = context;
    struct arena *arena = arena_create();
    struct request request;
    struct jobs jobs;
    int result = -1;
    if (store_request(watch->store, watch->request, arena, &request, err) == 0 &&
        store_jobs_of_request(watch->store, watch->request, arena, &jobs, err) == 0) {
        if (request.result && request.resume)
            text_add(line, "handing the nodes back");
        else
            say_progress(&jobs, line);
        result = request.ended_us != 0;
    }
    arena_destroy(arena);
    return result;
}

static int give_up(void *context, const char *why, struct pl_error *err)
{
    const struct watch *watch = context;
    if (store_begin(watch->store, err) < 0)
        return -1;
    return store_end(watch->store,
                     store_request_stop(watch->store, watch->request, why, clock_unix_us(), err),
                     err);
}

static int add(const struct call *call, void *context, int64_t *id, struct pl_error *err)
{
    struct request *request = context;
    struct requests open;
    if (store_requests_open(call->store, call->arena, &open, err) < 0)
        return -1;
    if (open.count >= MAX_OPEN_REQUESTS)
        return pl_refuse(err, "%d requests are under way already; see `plumbline requests`",
                         MAX_OPEN_REQUESTS);
    int result = store_request_add(call->store, request, err);
    *id = request->id;
    return result;
}

static int wait_for_end(const struct call *call, struct request *request, struct pl_error *err)
{
    struct watch watch = { call->store, request->id };
    struct waiter waiter = { &watch, look, give_up, request->deadline_us - request->time_us };
    if (cycle_wait(call->store, call->config, &waiter, err) < 0 ||
        store_request(call->store, request->id, call->arena, request, err) < 0)
        return -1;
    if (!request->ended_us)
        return pl_fail(err,
                       "%s, and the jobs are still being cancelled; `plumbline requests %" PRId64
                       "` will show what was measured%s",
                       request->stopped ? request->stopped : "stopped", request->id,
                       request->resume ? ". The nodes stay reserved until the daemon, or the next "
                                         "`verify`, has handed them back"
                                       : "");
    return 0;
}

int request_carry_out(struct call *call, struct request *request, json_t *answer,
                      struct pl_error *err)
{
    if (act_once(call, job_purpose_names[request->purpose], add, request, &request->id, err) < 0)
        return -1;
    if ((call->door == DOOR_CLI && wait_for_end(call, request, err) < 0) ||
        (answer && request_describe(call, request, answer, err) < 0))
        return -1;
    struct request_ending ending = request_ending(request, call->arena);
    if (!is_empty(ending.trouble))
        return pl_fail(err, "nothing was measured: %s", ending.trouble);
    call->exit_status = ending.has_finding;
    return 0;
}
