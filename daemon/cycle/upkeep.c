#include "base/clock.h"
#include "cycle/steps.h"
#include "store/imports.h"
#include "store/retention.h"
#include "store/rollups.h"
#include <unistd.h>

/* What is left over waits for the next turn, so that measuring is never held up for long. */
#define STEP_US (500 * MILLISECOND_US)

static int prune_samples(const struct turn *turn, struct pl_error *err)
{
    int64_t certain_us;
    if (cycle_clock_certain(turn->store, turn->now_us, turn->arena, &certain_us, err) < 0)
        return -1;
    return store_prune_samples(turn->store, certain_us - turn->config->retention_us,
                               clock_mono_us() + STEP_US, err);
}

int cycle_upkeep(const struct turn *turn, struct pl_error *err)
{
    /* An import makes its own roll-ups, and a day that it has half stored must not be pruned. */
    int lock;
    int result = store_try_lock(turn->config->state_dir, IMPORT_LOCK, &lock, err);
    if (result <= 0)
        return result;

    result = store_rollups_refresh(turn->store, turn->config, clock_mono_us() + STEP_US, err);
    if (result == 0 && turn->config->retention_us)
        result = prune_samples(turn, err);
    close(lock);
    return result;
}
