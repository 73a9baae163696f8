#include "action/pause.h"
#include "store/jobs.h"
#include "store/pause.h"

static int stop_jobs(const struct actor *actor, bool cancels, struct pause_change *change,
                     struct pl_error *err)
{
    struct jobs jobs;
    if (store_jobs_active(actor->store, actor->arena, &jobs, err) < 0)
        return -1;
    const char *reason = arena_printf(actor->arena, "paused by %s", actor->who);
    for (size_t j = 0; j < jobs.count; j++) {
        const struct job *job = &jobs.items[j];
        if (job_is_by_hand(job))
            continue;
        bool cancel = job->state == JOB_PLANNED || (job->state < JOB_RUNNING && cancels);
        if (cancel && store_job_cancel(actor->store, job->id, reason, actor->now_us, err) < 0)
            return -1;
        change->cancelled += cancel;
        change->running += job->state == JOB_RUNNING;
        change->queued += !cancel && job->state != JOB_RUNNING;
    }
    return 0;
}

static int record_pause(const struct actor *actor, struct pause_change *change,
                        struct pl_error *err)
{
    struct pause earlier;
    if (store_pause(actor->store, actor->arena, &earlier, err) < 0)
        return -1;
    change->was_paused = earlier.since_us != 0;
    if (change->was_paused) {
        change->time_us = earlier.since_us;
        /* The first reason still holds, so a second one only stands in for an empty one. */
        if (!is_empty(earlier.reason) || is_empty(change->reason)) {
            change->who = earlier.who;
            change->reason = earlier.reason;
        }
    }
    struct pause pause = { change->time_us, change->who, change->reason };
    return store_pause_set(actor->store, &pause, actor->arena, err);
}

int pause_begin(const struct actor *actor, const char *reason, bool cancels,
                struct pause_change *change, struct pl_error *err)
{
    *change = (struct pause_change){
        .paused = true, .who = actor->who, .reason = reason, .time_us = actor->now_us
    };
    if (store_begin(actor->store, err) < 0)
        return -1;
    bool failed =
        record_pause(actor, change, err) < 0 || stop_jobs(actor, cancels, change, err) < 0;
    return store_end(actor->store, failed ? -1 : 0, err);
}

int pause_end(const struct actor *actor, struct pause_change *change, struct pl_error *err)
{
    struct pause earlier;
    if (store_begin(actor->store, err) < 0)
        return -1;
    bool failed = store_pause(actor->store, actor->arena, &earlier, err) < 0 ||
                  store_pause_set(actor->store, NULL, actor->arena, err) < 0;
    *change = (struct pause_change){ .was_paused = earlier.since_us != 0,
                                     .who = actor->who,
                                     .time_us = actor->now_us };
    return store_end(actor->store, failed ? -1 : 0, err);
}
