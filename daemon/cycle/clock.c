#include "cycle/clock.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/judge.h"
#include "store/health.h"
#include "store/jobs.h"
#include "store/redate.h"
#include <stdlib.h>

#define LEAST_STEP_US (2 * SECOND_US)
#define NOTE_EVERY_US MINUTE_US
/* Dates that are off by less than this do no harm. */
#define LEAST_JUMP_US HOUR_US
/* What is dated less than this ahead is soon overtaken. */
#define LONG_STEP_US DAY_US
#define JUMP_DOUBTED_US (30 * DAY_US)
#define STEP_BACK_DOUBTED_US (7 * DAY_US)

struct clock_step {
    int64_t from_us, to_us; /* our time, and the host's */
    bool is_observed;       /* by this process, rather than inferred at its start */
    bool is_beyond_doubt;
};

/* The jump that a step back undoes: as long, or longer by a time that plumbline was down. */
static int find_undone(struct store *store, const struct clock_step *step, struct jump *undone,
                       struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct jump *jumps;
    size_t count;
    int64_t back_us = step->from_us - step->to_us, least_miss_us = back_us;
    int64_t since_us = step->is_beyond_doubt ? 0 : step->from_us - JUMP_DOUBTED_US;
    int result = store_jumps(store, since_us, arena, &jumps, &count, err);
    *undone = (struct jump){ 0 };
    for (size_t i = 0; i < count; i++) {
        int64_t miss_us = jumps[i].to_us - jumps[i].from_us - back_us;
        if (miss_us > -LEAST_JUMP_US && llabs(miss_us) < least_miss_us) {
            least_miss_us = llabs(miss_us);
            *undone = jumps[i];
        }
    }
    arena_destroy(arena);
    return result;
}

/* Returns 1 if the step is believed, 0 if not, or -1. */
static int step_back(struct store *store, const struct clock_step *step, struct pl_error *err)
{
    int64_t back_us = step->from_us - step->to_us;
    struct jump undone;
    if (find_undone(store, step, &undone, err) < 0)
        return -1;
    if (!undone.to_us && !step->is_beyond_doubt)
        return back_us < LONG_STEP_US;
    /* Redate what is later than the middle of the forward jump. Commands may have used the wrong
     * clock before a cycle saw it, and what was dated truly lies before the middle. With no jump,
     * the clock was ahead from the start. */
    int64_t since_us = undone.to_us ? (undone.from_us + undone.to_us) / 2 : back_us + 1;
    if (undone.to_us)
        back_us = MIN(back_us, undone.to_us - undone.from_us);
    log_warning("the clock had been ahead, so what it dated is moved back by %s",
                duration_label(back_us).text);
    if (store_redate(store, since_us, back_us, step->to_us, err) < 0)
        return -1;
    return judge_forget(store, err) < 0 ? -1 : 1;
}

/* Returns as step_back does. */
static int take_step(struct store *store, const struct clock_step *step, struct pl_error *err)
{
    int64_t size_us = step->to_us - step->from_us;
    int believed = size_us <= -LEAST_JUMP_US ? step_back(store, step, err) : 1;
    if (believed <= 0)
        return believed;
    if (size_us >= LEAST_JUMP_US &&
        store_jump_add(store, &(struct jump){ step->from_us, step->to_us }, err) < 0)
        return -1;
    /* Without this, a step forward would make every job overdue, and a step back none. */
    if ((step->is_observed || size_us < 0) && store_jobs_shift(store, size_us, err) < 0)
        return -1;
    return store_cycle_seen_set(store, step->to_us, err) < 0 ? -1 : 1;
}

/* Returns whether the step is believed. */
static bool weigh_step(struct cycle_clock *clock, struct store *store, struct clock_step step,
                       int64_t mono_us)
{
    int64_t size_us = step.to_us - step.from_us;
    bool is_news = llabs(size_us + clock->behind_us) >= LEAST_STEP_US;
    step.is_beyond_doubt = !is_news && mono_us - clock->behind_mono_us > STEP_BACK_DOUBTED_US;
    if (!is_news && !step.is_beyond_doubt)
        return false;
    struct pl_error err;
    int believed = STORE_TRANSACTION(store, take_step(store, &step, &err), &err);
    if (believed < 0) {
        log_debug("cannot follow the clock: %s", err.text); /* the steps fail too, and say so */
        return false;
    }
    if (step.is_observed && is_news)
        log_warning("the clock was stepped %s by %s", size_us > 0 ? "forward" : "back",
                    duration_label(llabs(size_us)).text);
    clock->behind_us = believed ? 0 : -size_us;
    clock->behind_mono_us = mono_us;
    return believed;
}

static void note_time(struct cycle_clock *clock, struct store *store, int64_t mono_us)
{
    struct pl_error ignored;
    if (clock->noted_mono_us && mono_us - clock->noted_mono_us < NOTE_EVERY_US)
        return;
    clock->noted_mono_us = mono_us;
    STORE_TRANSACTION(store, store_cycle_seen_set(store, clock->offset_us + mono_us, &ignored),
                      &ignored);
}

bool cycle_clock_follow(struct cycle_clock *clock, struct store *store, int64_t host_us)
{
    int64_t mono_us = clock_mono_us();
    struct clock_step step = { clock->offset_us + mono_us, host_us,
                               .is_observed = clock->offset_us };
    struct pl_error ignored;
    if (!step.is_observed && (store_cycle_seen(store, &step.from_us, &ignored) < 0 ||
                              !step.from_us || llabs(host_us - step.from_us) < LEAST_JUMP_US))
        step.from_us = host_us;
    bool is_steady = llabs(host_us - step.from_us) < LEAST_STEP_US;
    bool is_believed = is_steady || weigh_step(clock, store, step, mono_us);
    if (is_believed)
        clock->behind_us = 0;
    clock->offset_us = (is_believed ? host_us : step.from_us) - mono_us;
    note_time(clock, store, mono_us);
    return is_believed && !is_steady;
}

int cycle_clock_certain(struct store *store, int64_t now_us, struct arena *arena,
                        int64_t *certain_us, struct pl_error *err)
{
    struct jump *jumps;
    size_t count;
    if (store_jumps(store, 0, arena, &jumps, &count, err) < 0)
        return -1;
    *certain_us = now_us;
    for (size_t i = count; i-- > 0 && now_us - jumps[i].to_us < JUMP_DOUBTED_US;) {
        int64_t size_us = jumps[i].to_us - jumps[i].from_us;
        *certain_us -= size_us;
        /* Short gaps add up, or a site that runs by hand would never prune. */
        if (size_us > STEP_BACK_DOUBTED_US)
            now_us -= size_us;
    }
    return 0;
}
