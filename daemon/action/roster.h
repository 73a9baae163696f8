/* roster.h - renaming and retiring nodes. Either all of them change, or none. */
#pragma once
#include "action/actor.h"

/* The lists go together by position. Each node's history follows it. */
int nodes_rename(const struct actor *actor, const struct strings *old_names,
                 const struct strings *new_names, struct pl_error *err);

int nodes_retire(const struct actor *actor, const struct strings *names, bool retired,
                 struct pl_error *err);
