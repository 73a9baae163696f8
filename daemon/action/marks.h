/* marks.h - an admin's note of a change that no fact shows. */
#pragma once
#include "action/actor.h"
#include "model/fact.h"

/* Takes the mark's text, its time, and its nodes or switch. Leaves it as it is stored,
 * and names those of its nodes that are not known yet. */
int mark_add(const struct actor *actor, struct mark *mark, struct strings *unknown_nodes,
             struct pl_error *err);

int mark_delete(const struct actor *actor, int64_t id, struct mark *deleted, struct pl_error *err);
