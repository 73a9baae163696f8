/* clock.h - the time by which the cycle dates what it stores, on a host whose clock may be wrong.
 *
 * A jump forward is believed, since it looks just like time in which plumbline did not run, but
 * nothing is deleted on its word. If the clock then comes back, what was stored meanwhile is
 * re-dated. A long step back that undoes no jump is not believed for a week. */
#pragma once
#include "store/store.h"
#include <stdbool.h>

/* Starts as { 0 }. */
struct cycle_clock {
    int64_t offset_us;      /* our time less the monotonic clock's */
    int64_t noted_mono_us;  /* when the time was last stored */
    int64_t behind_us;      /* how far the host's clock is behind ours, or 0... */
    int64_t behind_mono_us; /* ...and since when */
};

/* Sets `offset_us` by the host's clock, and opens its own transactions. Returns whether our time
 * has moved. Where the database fails, it stays as it was. */
bool cycle_clock_follow(struct cycle_clock *clock, struct store *store, int64_t host_us);

/* The time that it is at least, even if every recent jump was false: ages count up to this. */
int cycle_clock_certain(struct store *store, int64_t now_us, struct arena *arena,
                        int64_t *certain_us, struct pl_error *err);
