/* wait.h - how a command waits for its jobs. While no daemon holds the cycle lock, it turns the
 * cycle itself. It handles SIGINT, SIGTERM and SIGHUP meanwhile, so it is for the command line. */
#pragma once
#include "base/text.h"
#include "model/config.h"
#include "store/store.h"

struct waiter {
    void *context;
    /* Returns 1 once all is over; or 0, with a line in `progress`; or -1. */
    int (*look)(void *context, struct text *progress, struct pl_error *err);
    /* Asks for the jobs to be cancelled, in a transaction of its own. `why` is "interrupted" or
     * "timed out". The wait then goes on for some seconds, so that the cancelling gets done. */
    int (*give_up)(void *context, const char *why, struct pl_error *err);
    int64_t timeout_us; /* 0 for none */
};

/* Returns 0 also if it gave up: the caller finds out from the store what became of the jobs. */
int cycle_wait(struct store *store, const struct config *config, const struct waiter *waiter,
               struct pl_error *err);
