#include "base/clock.h"
#include "base/log.h"
#include "cycle/holds.h"
#include "cycle/steps.h"
#include "launch/placement.h"
#include "launch/scheduler.h"
#include "launch/script.h"
#include "launch/spool.h"
#include "store/coverage.h"
#include "store/health.h"
#include "store/jobs.h"
#include "store/nodes.h"
#include "store/planning.h"
#include <inttypes.h>

struct submitter {
    const struct turn *turn;
    const struct scheduler *scheduler;
    struct cluster cluster; /* read when the first job needs it */
    struct map *taken;      /* where we pick nodes: those of jobs that come first */
    bool answered;          /* the scheduler has said yes or no to a job */
};

static int store_failure(const struct turn *turn, const struct job *job, struct pl_error *err)
{
    int stored = store_job_update(turn->store, job, 0, turn->now_us, err);
    return stored <= 0 ? stored : store_coverage_end_job(turn->store, job, turn->now_us, err);
}

/* `why` is NULL if the job was accepted. A refused `run` or `verify` is shown to whoever asked for
 * it, and is not recorded as the daemon's trouble. */
static int note_answer(struct submitter *submitter, const struct job *job, const char *why,
                       struct pl_error *err)
{
    const struct turn *turn = submitter->turn;
    const char *part = arena_printf(turn->arena, SUBMIT_FOR_GROUP "%s", job->order.group);
    submitter->answered = true;
    if (why && job_is_by_hand(job))
        return 0;
    if (why)
        log_warning("%s: %s", part, why);
    return store_trouble_report(turn->store, part, why, turn->now_us, err);
}

static int refuse(const struct turn *turn, struct job *job, struct pl_error *err)
{
    job->state = JOB_FAILED;
    job->ended_us = turn->now_us;
    job->nodes = (struct strings){ 0 };
    return STORE_TRANSACTION(turn->store, store_failure(turn, job, err), err);
}

static int cancel(const struct turn *turn, const struct job *job, const char *why,
                  struct pl_error *err)
{
    return STORE_TRANSACTION(turn->store,
                             store_job_cancel(turn->store, job->id, why, turn->now_us, err), err);
}

static int store_intent(const struct turn *turn, const struct job *job, const char *script,
                        struct pl_error *err)
{
    int stored = store_job_update(turn->store, job, 0, turn->now_us, err);
    struct job_texts texts = { .script = script };
    return stored > 0 && store_job_texts_set(turn->store, job->id, &texts, err) < 0 ? -1 : stored;
}

static void take_back(struct job *job)
{
    job->state = JOB_PLANNED;
    job->attempts--;
    job->submitted_us = 0;
}

static int offer(struct submitter *submitter, struct job *job, struct pl_error *err)
{
    const struct turn *turn = submitter->turn;
    struct hold *hold = hold_on(turn->holds, job, turn->arena);
    struct pl_error why = { 0 };
    enum submit_result result =
        submitter->scheduler->submit(turn->config, job, turn->arena, &job->scheduler_id, &why);
    job->reason = result == SUBMIT_ACCEPTED ? "" : arena_strdup(turn->arena, why.text);
    switch (result) {
    case SUBMIT_ACCEPTED:
        log_debug("job %" PRId64 " submitted as %s", job->id, job->scheduler_id);
        job->state = JOB_QUEUED;
        *hold = (struct hold){ 0 };
        return store_job_save(turn->store, job, err) < 0 ? -1
                                                         : note_answer(submitter, job, NULL, err);
    case SUBMIT_REFUSED:
        return refuse(turn, job, err) < 0 ? -1 : note_answer(submitter, job, why.text, err);
    case SUBMIT_LIMITED:
        take_back(job);
        hold_extend(hold, turn->config->cluster.poll_every_us, clock_mono_us());
        return store_job_save(turn->store, job, err) < 0
                   ? -1
                   : note_answer(submitter, job, why.text, err);
    case SUBMIT_LATER:
        take_back(job);
        break;
    case SUBMIT_UNKNOWN:
        break;
    }
    /* The other jobs would fare no better, so this ends the step. */
    if (store_job_save(turn->store, job, err) >= 0)
        *err = why;
    return -1;
}

/* The row says `submitting` before the scheduler hears of the job, so that a crash in between
 * leaves a token to look for. */
static int submit(struct submitter *submitter, struct job *job, struct pl_error *err)
{
    const struct turn *turn = submitter->turn;
    const struct config *config = turn->config;
    if (spool_prepare(config->cluster.spool, err) < 0 ||
        spool_check_room(config->cluster.spool, err) < 0 ||
        spool_check_room(config->state_dir, err) < 0)
        return -1;
    const char *switches = placement_switches(job, &submitter->cluster, turn->arena);
    struct pl_error why;
    const char *script = script_compose(config, job, *switches, turn->arena, &why);
    if (!script)
        return cancel(turn, job, why.text, err);

    job->state = JOB_SUBMITTING;
    job->submitted_us = turn->now_us;
    job->attempts++;
    if (spool_write_job(job, script, switches, turn->arena, err) < 0)
        return -1;
    int stored = STORE_TRANSACTION(turn->store, store_intent(turn, job, script, err), err);
    return stored <= 0 ? stored : offer(submitter, job, err);
}

static void take_nodes(struct submitter *submitter, const struct strings *nodes)
{
    for (size_t i = 0; !submitter->scheduler->picks_nodes && i < nodes->count; i++)
        map_slot_name(submitter->taken, nodes->items[i]);
}

static int place_and_submit(struct submitter *submitter, struct job *job, struct pl_error *err)
{
    const struct turn *turn = submitter->turn;
    if (job->cancelling)
        return cancel(turn, job, job->cancelling, err);
    if (clock_mono_us() < hold_on(turn->holds, job, turn->arena)->until_mono_us)
        return 0;
    if (!submitter->cluster.nodes &&
        store_cluster(turn->store, turn->config, turn->arena, &submitter->cluster, err) < 0)
        return -1;
    if (submitter->scheduler->picks_nodes)
        return submit(submitter, job, err);
    bool can_queue = !submitter->scheduler->is_local;
    if (placement_pick(job, &submitter->cluster, submitter->taken, can_queue, turn->arena)) {
        take_nodes(submitter, &job->nodes);
        return submit(submitter, job, err);
    }
    if (can_queue || map_count(submitter->taken) == 0)
        return cancel(turn, job, "too few of its nodes are in service", err);
    take_nodes(submitter, &job->order.nodes); /* or later jobs could keep it waiting for ever */
    return 0;
}

static bool is_waiting(const struct job *job)
{
    return job->state == JOB_SUBMITTING || job->state == JOB_QUEUED;
}

/* Routine jobs and those asked for by hand each have their own cap on waiting jobs. */
static int submit_class(struct submitter *submitter, struct jobs *jobs, bool by_hand,
                        struct pl_error *err)
{
    int room = submitter->turn->config->cluster.max_queued_jobs;
    for (const struct job *job = jobs->items; job < jobs->items + jobs->count; job++)
        room -= job_is_by_hand(job) == by_hand && is_waiting(job);
    for (struct job *job = jobs->items; job < jobs->items + jobs->count && room > 0; job++) {
        if (job_is_by_hand(job) != by_hand || job->state != JOB_PLANNED)
            continue;
        if (place_and_submit(submitter, job, err) < 0)
            return -1;
        room -= is_waiting(job);
    }
    return 0;
}

int cycle_submit(const struct turn *turn, struct pl_error *err)
{
    struct jobs jobs;
    const char *paused;
    if (store_jobs_active(turn->store, turn->arena, &jobs, err) < 0 ||
        store_note_get(turn->store, NOTE_PAUSE, turn->arena, &paused, err) < 0)
        return -1;
    struct submitter submitter = { turn, scheduler_of(turn->config), .taken = map_create(1) };
    for (size_t i = 0; i < jobs.count; i++)
        if (jobs.items[i].state != JOB_PLANNED)
            take_nodes(&submitter, &jobs.items[i].nodes);

    int result = submit_class(&submitter, &jobs, true, err);
    if (result == 0 && !paused && turn->mode == CYCLE_DAEMON)
        result = submit_class(&submitter, &jobs, false, err);
    map_destroy(submitter.taken);
    return result < 0 ? -1 : !submitter.answered;
}
