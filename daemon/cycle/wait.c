#include "cycle/wait.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cycle/cycle.h"
#include "render/table.h"
#include <signal.h>

#define LOOK_EVERY_US (100 * MILLISECOND_US)
/* For the cancelling to be done, after which the next to turn the cycle sees to it. */
#define GRACE_US (20 * SECOND_US)

struct wait {
    struct store *store;
    const struct config *config;
    const struct waiter *waiter;
    struct cycle *cycle; /* NULL while another process turns it */
    sigset_t signals;
    struct text line;
    struct progress progress;
};

/* A daemon may stop while we wait, so the lock is tried each time. */
static int turn_if_free(struct wait *wait, int64_t *pause_us, struct pl_error *err)
{
    *pause_us = LOOK_EVERY_US;
    if (!wait->cycle && cycle_open(wait->config->state_dir, CYCLE_BY_HAND, &wait->cycle, err) < 0)
        return -1;
    if (wait->cycle) {
        int64_t next_us = cycle_turn(wait->cycle, wait->store, wait->config, clock_unix_us());
        *pause_us = MIN(next_us, LOOK_EVERY_US);
    }
    return 0;
}

static bool pause_until_signal(const struct wait *wait, int64_t pause_us)
{
    struct timespec pause = { .tv_nsec = MAX(pause_us, 0) * 1000 };
    return sigtimedwait(&wait->signals, NULL, &pause) > 0;
}

static int keep_waiting(struct wait *wait, struct pl_error *err)
{
    const struct waiter *waiter = wait->waiter;
    int64_t deadline_mono_us =
        waiter->timeout_us ? clock_mono_us() + waiter->timeout_us : INT64_MAX;
    bool has_given_up = false;
    for (;;) {
        int64_t pause_us = 0;
        if (turn_if_free(wait, &pause_us, err) < 0)
            return -1;
        text_clear(&wait->line);
        int over = waiter->look(waiter->context, &wait->line, err);
        if (over)
            return MIN(over, 0);
        progress_show(&wait->progress, "%s",
                      has_given_up ? "cancelling the jobs" : text_string(&wait->line));

        bool interrupted = pause_until_signal(wait, pause_us);
        if (!interrupted && clock_mono_us() < deadline_mono_us)
            continue;
        if (has_given_up)
            return 0;
        has_given_up = true;
        deadline_mono_us = clock_mono_us() + GRACE_US;
        if (waiter->give_up(waiter->context, interrupted ? "interrupted" : "timed out", err) < 0)
            return -1;
    }
}

/* A signal that is ignored, as SIGHUP is under nohup, stays so. */
static void watch_signal(sigset_t *signals, int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(signals, number);
}

int cycle_wait(struct store *store, const struct config *config, const struct waiter *waiter,
               struct pl_error *err)
{
    struct wait wait = { .store = store, .config = config, .waiter = waiter };
    sigset_t before;
    sigemptyset(&wait.signals);
    watch_signal(&wait.signals, SIGINT);
    watch_signal(&wait.signals, SIGTERM);
    watch_signal(&wait.signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &wait.signals, &before);

    int result = keep_waiting(&wait, err);

    progress_end(&wait.progress);
    text_free(&wait.line);
    cycle_close(wait.cycle);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}
