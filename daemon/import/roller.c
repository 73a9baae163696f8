#include "import/roller.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "store/rollups.h"
#include <signal.h>
#include <stdlib.h>

struct roller {
    const struct config *config;
    struct store *store;
    struct thread *thread;
    sigset_t signals_before;
};

/* Seldom enough that its commits do not hold the import up. */
static int64_t roll(void *context)
{
    const struct roller *roller = context;
    struct pl_error ignored;
    store_rollups_refresh(roller->store, roller->config, clock_mono_us() + SECOND_US, &ignored);
    return 100 * MILLISECOND_US;
}

struct roller *roller_start(const struct config *config)
{
    struct pl_error ignored;
    struct roller *roller = xcalloc(1, sizeof *roller);
    roller->config = config;

    /* Ctrl-Z would stop both threads, whichever of them held the write lock. */
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &stop, &roller->signals_before);
    if ((roller->store = store_open(config->state_dir, STORE_WRITE, &ignored)))
        roller->thread = thread_start("roller", roll, roller, &ignored);
    return roller;
}

void roller_stop(struct roller *roller)
{
    if (!roller)
        return;
    while (!thread_stop(roller->thread, clock_mono_us() + MINUTE_US))
        continue;
    store_close(roller->store);
    pthread_sigmask(SIG_SETMASK, &roller->signals_before, NULL);
    free(roller);
}
