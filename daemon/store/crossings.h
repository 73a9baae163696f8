/* crossings.h - when the planner last sent pairs over each switch and link. */
#pragma once
#include "model/coverage.h"
#include "model/fabric.h"
#include "store/store.h"

/* In the caller's transaction. It is forgotten if the job is cancelled. */
int store_crossing_add(struct store *store, const char *component, bool loaded, int64_t job,
                       int64_t now_us, struct pl_error *err);

/* Fills in an entry for each of the fabric's components that has any. */
int store_crossings(struct store *store, const struct fabric *fabric,
                    struct last_crossing *crossings, struct pl_error *err);
