/* judge.h - running the judge on what is stored. See also cycle_judge in steps.h.
 * One process judges at a time, and the others wait for their turn. */
#pragma once
#include "model/config.h"
#include "store/store.h"

/* Judges all that is new. */
int judge_stored(struct store *store, const struct config *config, int64_t now_us,
                 struct pl_error *err);

/* Whether an import, or a long past, still waits to be judged. */
int judge_is_behind(struct store *store, bool *is_behind, struct pl_error *err);

/* Brings the open incidents up to date with the marks and the nodes, if that is quickly done: no
 * other process is judging, and no sample waits for it. */
int reword_stored(struct store *store, const struct config *config, int64_t now_us,
                  struct pl_error *err);

/* Forgets what the judge has learned, and judges again. Incidents that ended before `since_us`
 * stay as they are, and no channel hears of the past. */
int rejudge_stored(struct store *store, const struct config *config, int64_t since_us,
                   int64_t now_us, struct pl_error *err);

/* Has the next pass drop its pages and take up from its findings, as after samples were moved. */
int judge_forget(struct store *store, struct pl_error *err);
