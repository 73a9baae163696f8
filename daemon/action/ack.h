/* ack.h - an admin's word on an open incident. */
#pragma once
#include "action/actor.h"

/* Notes that it has been seen. If `accepts`, also closes it, and its level becomes the normal one.
 * On a retry, *id becomes the incident of the first try. */
int incident_ack(const struct actor *actor, int64_t *id, bool accepts, const char *reason,
                 struct pl_error *err);
