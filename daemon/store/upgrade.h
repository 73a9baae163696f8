/* upgrade.h - what it takes to bring an older database to the present format. Opening it with
 * STORE_WRITE does that. */
#pragma once
#include "store/store.h"
#include <stdbool.h>

struct upgrade_cost {
    bool is_due;
    int64_t samples;      /* an estimate */
    int64_t needed_bytes; /* free on the database's disk */
};

/* For a store that was opened with STORE_ANY_FORMAT. */
int store_upgrade_cost(struct store *store, struct upgrade_cost *cost, struct pl_error *err);
