/* rulings.h - storing what the judge found, and deciding what of it is news. */
#pragma once
#include "judge/judge.h"
#include "store/store.h"

/* Within a transaction. With `is_past`, the past was judged again, so channels hear only of faults
 * that last and of the end of those that they know. */
int rulings_store(struct store *store, const struct config *config, const struct judgment *judgment,
                  int64_t now_us, bool is_past, struct arena *arena, struct pl_error *err);
