/* pause.c - no new jobs, and back again. */
#include "api/api.h"
#include "render/actions.h"
#include "store/jobs.h"
#include "store/planning.h"

static int write_note(const struct call *call, const char *key, const struct pause_change *change,
                      struct pl_error *err)
{
    json_t *note = json_pack("{so so so}", "who", json_text(change->who), "time",
                             json_time(change->time_us), "reason", json_text(change->reason));
    struct text text = { 0 };
    text_add_json(&text, note);
    json_decref(note);
    return store_note_set(call->store, key, text_finish(&text, call->arena), err);
}

/* Whoever paused first has a reason that still holds, so a second pause only fills an empty one. */
static void keep_earlier(const char *earlier, struct pause_change *change, struct arena *arena)
{
    json_t *note = json_loads(earlier, 0, NULL);
    change->time_us = json_get_time(note, "time");
    if (*json_get_text(note, "reason") || is_empty(change->reason)) {
        change->who = arena_strdup(arena, json_get_text(note, "who"));
        change->reason = arena_strdup(arena, json_get_text(note, "reason"));
    }
    json_decref(note);
}

static int start_pause(const struct call *call, struct pause_change *change, struct pl_error *err)
{
    struct jobs jobs;
    if (write_note(call, NOTE_PAUSE, change, err) < 0 ||
        store_jobs_active(call->store, call->arena, &jobs, err) < 0)
        return -1;
    const char *reason = arena_printf(call->arena, "paused by %s", call->who);
    for (size_t j = 0; j < jobs.count; j++) {
        const struct job *job = &jobs.items[j];
        if (job_is_by_hand(job))
            continue;
        bool cancel =
            job->state == JOB_PLANNED || (job->state < JOB_RUNNING && arg_flag(call, "cancel"));
        if (cancel && store_job_cancel(call->store, job->id, reason, call->now_us, err) < 0)
            return -1;
        change->cancelled += cancel;
        change->running += job->state == JOB_RUNNING;
        change->queued += !cancel && job->state != JOB_RUNNING;
    }
    return 0;
}

static int apply(const struct call *call, struct pause_change *change, struct pl_error *err)
{
    const char *earlier = NULL;
    if (store_note_get(call->store, NOTE_PAUSE, call->arena, &earlier, err) < 0)
        return -1;
    change->was_paused = earlier;
    if (change->paused && earlier)
        keep_earlier(earlier, change, call->arena);
    if (change->paused)
        return start_pause(call, change, err);
    if (earlier && write_note(call, NOTE_RESUME, change, err) < 0)
        return -1;
    return store_note_set(call->store, NOTE_PAUSE, NULL, err);
}

static int set_paused(const struct call *call, bool paused, json_t *json, struct pl_error *err)
{
    struct pause_change change = { .paused = paused,
                                   .who = call->who,
                                   .reason = arg_text(call, "reason"),
                                   .time_us = call->now_us };
    if (store_begin(call->store, err) < 0 ||
        store_end(call->store, apply(call, &change, err), err) < 0)
        return -1;
    if (call->terminal)
        pause_change_print(&change, call->terminal);
    else
        json_put_pause_change(json, &change);
    return 0;
}

static int run_pause(struct call *call, json_t *json, struct pl_error *err)
{
    return set_paused(call, true, json, err);
}

static int run_resume(struct call *call, json_t *json, struct pl_error *err)
{
    return set_paused(call, false, json, err);
}

static const struct param pause_params[] = {
    { "cancel", PARAM_FLAG, 0, NULL, "also cancel the jobs that are queued" },
    { "reason", PARAM_TEXT, 0, "TEXT", "for `status` to show" },
    { 0 },
};

const struct command command_pause = {
    .name = "pause",
    .summary = "Start no new jobs",
    .details = "`run`, `verify` and `doctor` still work. A pause outlasts a restart.",
    .params = pause_params,
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_pause,
};

const struct command command_resume = {
    .name = "resume",
    .summary = "End a pause",
    .flags = COMMAND_POST | COMMAND_WRITES,
    .answer = run_resume,
};
