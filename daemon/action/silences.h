/* silences.h - no alerts about some nodes, for a while. */
#pragma once
#include "action/actor.h"
#include "model/silence.h"

/* No nodes stand for everything. Sets the list's `added` and `unknown_nodes`. */
int silence_add(const struct actor *actor, const struct strings *nodes, int64_t duration_us,
                const char *reason, struct silence_list *list, struct pl_error *err);

int silence_clear(const struct actor *actor, int64_t id, struct pl_error *err);
