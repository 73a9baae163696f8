/* A job that the scheduler is through with gets its `ended_us` here, and collect makes it final. */
#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "cycle/steps.h"
#include "launch/journal.h"
#include "launch/scheduler.h"
#include "store/jobs.h"
#include <inttypes.h>
#include <stdlib.h>

/* A submission in doubt may still arrive. Four polls are by default twice the wait that Slurm's
 * clients allow; one that arrives even later is harmless, since a job's script runs only once. */
#define DOUBT_POLLS 4
#define LOCAL_DOUBT_US SECOND_US
/* A controller that is starting up, or a wrapper that has lost it, may list nothing and report no
 * error. So a job that is not listed is given this many polls to show again; fewer if somebody is
 * waiting for it. */
enum { UNLISTED_POLLS = 60, UNLISTED_POLLS_BY_HAND = 12 };
#define OVERDUE_GRACE_US (2 * MINUTE_US)
enum { MAX_ATTEMPTS = 3 };

struct poller {
    const struct turn *turn;
    const struct scheduler *scheduler;
    struct strings unwanted; /* ids to cancel */
    struct map *unlisted;    /* by token: since when, on the monotonic clock */
};

static int liveliness(const struct queue_entry *entry)
{
    return entry->state == QUEUE_RUNNING ? 2 : entry->state == QUEUE_WAITING;
}

/* A job that we had given up would run for nothing. Tokens that are not ours are never touched. */
static int cancel_if_given_up(struct poller *poller, const struct queue_entry *entry,
                              struct pl_error *err)
{
    int is_over = entry->state == QUEUE_WAITING
                      ? store_job_is_over(poller->turn->store, entry->token, err)
                      : 0;
    if (is_over > 0)
        strings_add(&poller->unwanted, poller->turn->arena, entry->id);
    return is_over < 0 ? -1 : 0;
}

/* Gives each job's token its liveliest entry. */
static int match_entries(struct poller *poller, const struct queue *queue, struct map *by_token,
                         struct pl_error *err)
{
    for (size_t i = 0; i < queue->count; i++) {
        const struct queue_entry *entry = &queue->entries[i], *twin = entry;
        const struct queue_entry **best = map_find_name(by_token, entry->token);
        if (!best && cancel_if_given_up(poller, entry, err) < 0)
            return -1;
        if (!best)
            continue;
        if (!*best || liveliness(entry) > liveliness(*best)) {
            twin = *best;
            *best = entry;
        }
        if (twin && twin->state == QUEUE_WAITING)
            strings_add(&poller->unwanted, poller->turn->arena, twin->id);
    }
    return 0;
}

static bool may_show_again(const struct poller *poller, const struct job *job)
{
    const struct turn *turn = poller->turn;
    if (poller->scheduler->is_local || job->cancelling)
        return false;
    const int64_t *known = *turn->unlisted ? map_find_name(*turn->unlisted, job->token) : NULL;
    int64_t *since_mono_us = map_slot_name(poller->unlisted, job->token);
    *since_mono_us = known ? *known : clock_mono_us();
    int64_t polls = job_is_by_hand(job) ? UNLISTED_POLLS_BY_HAND : UNLISTED_POLLS;
    return clock_mono_us() - *since_mono_us < polls * turn->config->cluster.poll_every_us;
}

static void follow_unlisted(const struct poller *poller, struct job *job)
{
    const struct turn *turn = poller->turn;
    if (job->state != JOB_SUBMITTING) {
        if (may_show_again(poller, job))
            return;
        job->ended_us = turn->now_us;
        job->reason = "";
        return;
    }
    int64_t doubt_us = poller->scheduler->is_local
                           ? LOCAL_DOUBT_US
                           : DOUBT_POLLS * turn->config->cluster.poll_every_us;
    if (llabs(turn->now_us - job->submitted_us) < doubt_us)
        return;
    struct journal journal;
    struct pl_error ignored; /* collect will meet it too */
    if (journal_read(job, turn->arena, &journal, &ignored) < 0 || journal.started_us ||
        job->cancelling || job->attempts >= MAX_ATTEMPTS) {
        job->ended_us = turn->now_us;
    } else {
        log_info("job %" PRId64 " never reached the scheduler, and will be submitted again",
                 job->id);
        job->state = JOB_PLANNED;
    }
}

static void follow_listed(struct poller *poller, struct job *job, const struct queue_entry *entry)
{
    const struct turn *turn = poller->turn;
    job->scheduler_id = entry->id;
    job->reason = entry->detail;
    if (job->state < JOB_QUEUED)
        job->state = JOB_QUEUED;
    if (entry->state == QUEUE_ENDED) {
        job->ended_us = turn->now_us;
        return;
    }
    if (entry->state == QUEUE_RUNNING && !job->overdue_us) {
        job->state = JOB_RUNNING;
        job->overdue_us = turn->now_us + job->time_limit_us + OVERDUE_GRACE_US;
        if (job->nodes.count == 0)
            job->nodes = entry->nodes;
    }
    /* A job on a node that is cut off can stay listed for as long as that lasts. */
    if (job->overdue_us && turn->now_us > job->overdue_us) {
        job->reason = "it outlasted its time limit, and the scheduler did not end it";
        job->ended_us = turn->now_us;
    }
    if (entry->can_never_run)
        job->ended_us = turn->now_us;
    if (job->cancelling || job->ended_us)
        strings_add(&poller->unwanted, turn->arena, entry->id);
}

static int give_up_waiting(const struct turn *turn, struct job *job, struct pl_error *err)
{
    int64_t patience_us = job->order.patience_us;
    if (job->cancelling || !patience_us || turn->now_us - job->submitted_us < patience_us)
        return 0;
    job->cancelling = arena_printf(turn->arena, "it did not start within %s%s%s",
                                   duration_label(patience_us).text,
                                   is_empty(job->reason) ? "" : ": ", job->reason);
    return STORE_TRANSACTION(
        turn->store, store_job_cancel(turn->store, job->id, job->cancelling, turn->now_us, err),
        err);
}

static int follow(struct poller *poller, struct job *job, const struct queue_entry *entry,
                  struct pl_error *err)
{
    if (entry && entry->state == QUEUE_WAITING && give_up_waiting(poller->turn, job, err) < 0)
        return -1;
    const struct job before = *job;
    if (entry)
        follow_listed(poller, job, entry);
    else
        follow_unlisted(poller, job);
    bool changed = job->state != before.state || job->ended_us != before.ended_us ||
                   job->overdue_us != before.overdue_us || !same(job->reason, before.reason) ||
                   !same(job->scheduler_id, before.scheduler_id);
    return changed ? store_job_save(poller->turn->store, job, err) : 0;
}

static bool is_with_scheduler(const struct job *job)
{
    return job->state != JOB_PLANNED && !job->ended_us;
}

int cycle_poll(const struct turn *turn, struct pl_error *err)
{
    struct poller poller = { turn, scheduler_of(turn->config), .unwanted = { 0 } };
    struct jobs jobs;
    struct queue queue;
    if (store_jobs_active(turn->store, turn->arena, &jobs, err) < 0 ||
        poller.scheduler->list_jobs(turn->config, turn->arena, &queue, err) < 0)
        return -1;

    struct map *by_token = map_create(sizeof(struct queue_entry *));
    for (size_t i = 0; i < jobs.count; i++)
        map_slot_name(by_token, jobs.items[i].token);
    poller.unlisted = map_create(sizeof(int64_t));
    int result = match_entries(&poller, &queue, by_token, err);
    for (struct job *job = jobs.items; job < jobs.items + jobs.count && result >= 0; job++) {
        const struct queue_entry **entry = map_slot_name(by_token, job->token);
        if (is_with_scheduler(job) || (job->state == JOB_PLANNED && *entry))
            result = follow(&poller, job, *entry, err);
    }
    map_destroy(by_token);
    map_destroy(*turn->unlisted);
    *turn->unlisted = poller.unlisted;
    if (result < 0)
        return -1;
    if (poller.unwanted.count == 0)
        return 0;
    return poller.scheduler->cancel(turn->config, &poller.unwanted, turn->arena, err);
}
