#include "cycle/cycle.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/holds.h"
#include "cycle/steps.h"
#include "launch/direct.h"
#include "launch/scheduler.h"
#include "store/health.h"
#include "store/jobs.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The longest wait between turns, which is how soon a request from the command line is seen. */
#define IDLE_WAIT_US (250 * MILLISECOND_US)
#define CHORE_PERIOD_US (5 * SECOND_US)

enum pace {
    EVERY_TURN,
    WITH_NODES,   /* as often as the scheduler may be asked for its nodes */
    WITH_QUEUE,   /* as often as it may be asked for its jobs, while some are in flight */
    WITH_SPOOL,   /* likewise, but every second while somebody waits for a job */
    WITH_PLANNED, /* every second while some are planned, and at once when one is added or ends */
    AS_CHORE,     /* every few seconds, and at once when a job ends */
};

static const struct cycle_step {
    const char *name;
    int (*run)(const struct turn *turn, struct pl_error *err);
    enum pace pace;
} steps[] = {
    { "inventory", cycle_inventory, WITH_NODES }, { "poll", cycle_poll, WITH_QUEUE },
    { "collect", cycle_collect, WITH_SPOOL },     { "inbox", cycle_inbox, AS_CHORE },
    { "judge", cycle_judge, AS_CHORE },           { "watch", cycle_watch, AS_CHORE },
    { "drain", cycle_drain, AS_CHORE },           { "plan", cycle_plan, EVERY_TURN },
    { "submit", cycle_submit, WITH_PLANNED },     { "upkeep", cycle_upkeep, AS_CHORE },
    { "prune", cycle_prune, AS_CHORE },
};

struct step_state {
    int64_t ran_mono_us;     /* when it last ended; 0 to have it run in the next turn */
    struct pl_error failure; /* of its last run; empty if that worked */
};

struct cycle {
    char *state_dir;
    enum cycle_mode mode;
    int lock;
    const struct config *config; /* only compared, to notice a reload */
    bool is_local;
    struct cycle_clock clock;
    struct job_counts jobs;
    struct plan_timer plan_timer;
    struct kept_fabric kept_fabric;
    struct map *holds, *unlisted;
    struct step_state steps[COUNT_OF(steps)];
};

int cycle_open(const char *state_dir, enum cycle_mode mode, struct cycle **cycle,
               struct pl_error *err)
{
    int lock, taken = store_try_lock(state_dir, "cycle", &lock, err);
    if (taken <= 0)
        return taken;
    *cycle = xcalloc(1, sizeof **cycle);
    **cycle = (struct cycle){
        .state_dir = xstrdup(state_dir), .mode = mode, .lock = lock, .holds = holds_create()
    };
    return 1;
}

static int cancel_routine_jobs(struct store *store, struct arena *arena, struct strings *tokens,
                               struct pl_error *err)
{
    struct jobs jobs;
    if (store_jobs_active(store, arena, &jobs, err) < 0)
        return -1;
    for (const struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (job_is_by_hand(job) || job->state == JOB_PLANNED)
            continue;
        strings_add(tokens, arena, job->token);
        if (store_job_cancel(store, job->id, "plumbline was stopped", clock_unix_us(), err) < 0)
            return -1;
    }
    return 0;
}

/* Whoever stops the daemon expects this host to fall quiet. A job that was asked for by hand runs
 * on, since the command that waits for it takes over the cycle. */
static void stop_local_jobs(const char *state_dir)
{
    struct arena *arena = arena_create();
    struct strings tokens = { 0 };
    struct pl_error err;
    struct store *store = store_open(state_dir, STORE_WRITE, &err);
    if (!store ||
        STORE_TRANSACTION(store, cancel_routine_jobs(store, arena, &tokens, &err), &err) < 0)
        log_warning("cannot cancel the running jobs: %s", err.text);
    direct_stop(state_dir, &tokens, arena);
    store_close(store);
    arena_destroy(arena);
}

void cycle_close(struct cycle *cycle)
{
    if (!cycle)
        return;
    if (cycle->mode == CYCLE_DAEMON && cycle->is_local && cycle->jobs.in_flight)
        stop_local_jobs(cycle->state_dir);
    close(cycle->lock);
    map_destroy(cycle->holds);
    map_destroy(cycle->unlisted);
    free(cycle->state_dir);
    arena_destroy(cycle->kept_fabric.arena);
    free(cycle);
}

static void hurry(struct cycle *cycle, enum pace pace)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i].pace == pace)
            cycle->steps[i].ran_mono_us = 0;
}

static void count_jobs(struct cycle *cycle, struct store *store)
{
    struct job_counts before = cycle->jobs;
    struct pl_error ignored; /* the steps will fail too, and say why */
    if (store_job_counts(store, &cycle->jobs, &ignored) < 0)
        return;
    int64_t change =
        cycle->jobs.planned + cycle->jobs.in_flight - before.planned - before.in_flight;
    if (cycle->jobs.in_flight < before.in_flight)
        holds_lift(cycle->holds);
    if (change != 0)
        hurry(cycle, WITH_PLANNED);
    if (change < 0)
        hurry(cycle, AS_CHORE);
}

static int64_t period_us(const struct cycle *cycle, const struct config *config, enum pace pace)
{
    int64_t queue_us = cycle->is_local ? 50 * MILLISECOND_US : config->cluster.poll_every_us;
    switch (pace) {
    case WITH_NODES:
        return 2 * config->cluster.poll_every_us;
    case WITH_QUEUE:
        return cycle->jobs.abandoned ? MIN(queue_us, SECOND_US) : queue_us;
    case WITH_SPOOL:
        return cycle->jobs.by_hand ? MIN(queue_us, SECOND_US) : queue_us;
    case WITH_PLANNED:
        return SECOND_US;
    case AS_CHORE:
        return CHORE_PERIOD_US;
    case EVERY_TURN:
        break;
    }
    return 0;
}

/* A failure stands until its step works again, even if the job that met it is over, or it was an
 * earlier process that met it. */
static bool has_work(const struct cycle *cycle, enum pace pace, const struct step_state *state)
{
    if (pace == WITH_QUEUE || pace == WITH_SPOOL)
        return cycle->jobs.in_flight || *state->failure.text || !state->ran_mono_us;
    return pace != WITH_PLANNED || cycle->jobs.planned;
}

/* How long until the step is due. */
static int64_t wait_us(const struct cycle *cycle, const struct config *config, size_t step)
{
    const struct step_state *state = &cycle->steps[step];
    if (!has_work(cycle, steps[step].pace, state))
        return INT64_MAX;
    int64_t period = period_us(cycle, config, steps[step].pace);
    if (*state->failure.text)
        period = MAX(period, cycle->is_local ? SECOND_US : config->cluster.poll_every_us);
    return state->ran_mono_us ? MAX(state->ran_mono_us + period - clock_mono_us(), 0) : 0;
}

static void run_step(const struct cycle_step *step, struct step_state *state,
                     const struct turn *turn)
{
    struct pl_error err = { 0 }, ignored;
    int result = step->run(turn, &err);
    state->ran_mono_us = clock_mono_us();
    if (result > 0 && step->pace == WITH_PLANNED)
        return;
    if (result >= 0)
        err = (struct pl_error){ 0 };
    if (result < 0 && !same(err.text, state->failure.text))
        log_warning("%s: %s", step->name, err.text);
    else if (result >= 0 && *state->failure.text)
        log_info("%s works again", step->name);
    state->failure = err;
    store_trouble_report(turn->store, step->name, result < 0 ? err.text : NULL, turn->now_us,
                         &ignored);
}

int64_t cycle_turn(struct cycle *cycle, struct store *store, const struct config *config,
                   int64_t now_us)
{
    if (cycle_clock_follow(&cycle->clock, store, now_us))
        cycle->plan_timer = (struct plan_timer){ 0 };
    if (cycle->config != config) {
        cycle->config = config;
        cycle->is_local = scheduler_of(config)->is_local;
        cycle->plan_timer = (struct plan_timer){ 0 };
        cycle->kept_fabric.fabric = NULL;
        holds_lift(cycle->holds);
        hurry(cycle, WITH_NODES);
    }
    struct turn turn = {
        .store = store,
        .config = config,
        .mode = cycle->mode,
        .now_us = cycle->clock.offset_us + clock_mono_us(),
        .arena = arena_create(),
        .clock = &cycle->clock,
        .plan_timer = &cycle->plan_timer,
        .kept_fabric = &cycle->kept_fabric,
        .holds = cycle->holds,
        .unlisted = &cycle->unlisted,
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (wait_us(cycle, config, i) > 0)
            continue;
        turn.now_us = cycle->clock.offset_us + clock_mono_us();
        run_step(&steps[i], &cycle->steps[i], &turn);
        count_jobs(cycle, store);
    }
    arena_destroy(turn.arena);

    int64_t next_us = IDLE_WAIT_US;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i].pace != EVERY_TURN)
            next_us = MIN(next_us, wait_us(cycle, config, i));
    if (cycle->plan_timer.next_us > turn.now_us)
        next_us = MIN(next_us, cycle->plan_timer.next_us - turn.now_us);
    return next_us;
}
