/* pause.h - no new jobs, and back again. */
#pragma once
#include "action/actor.h"
#include "model/silence.h"

/* Drops the jobs that are only planned, and with `cancels` also those in the scheduler's queue.
 * Jobs that were asked for by hand go on.  */
int pause_begin(const struct actor *actor, const char *reason, bool cancels,
                struct pause_change *change, struct pl_error *err);

int pause_end(const struct actor *actor, struct pause_change *change, struct pl_error *err);
