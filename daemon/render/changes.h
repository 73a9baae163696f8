/* changes.h - marks and roll-outs. */
#pragma once
#include "model/rollout.h"
#include "render/json.h"

/* Each adds the fields of a row of `changes`. */
void json_put_rollout(json_t *object, const struct rollout *rollout, struct arena *arena);
void json_put_mark(json_t *object, const struct mark *mark, struct arena *arena);
