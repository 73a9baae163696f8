/* redate.h - jumps of the clock, and putting right the dates of what was stored after a false one.
 */
#pragma once
#include "store/store.h"

/* Time that no cycle saw pass: the clock was stepped forward, or plumbline was not running. */
struct jump {
    int64_t from_us, to_us;
};

int store_jump_add(struct store *store, const struct jump *jump, struct pl_error *err);

/* Those that ended since a time, oldest first. */
int store_jumps(struct store *store, int64_t since_us, struct arena *arena, struct jump **jumps,
                size_t *count, struct pl_error *err);

/* Moves back by `shift_us` all that our own clock dated `since_us` or later, jumps included. Jobs
 * in flight are left to store_jobs_shift. Imported samples move only if they lie after `now_us`. */
int store_redate(struct store *store, int64_t since_us, int64_t shift_us, int64_t now_us,
                 struct pl_error *err);
