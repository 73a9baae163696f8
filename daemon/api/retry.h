/* retry.h - a client that got no answer cannot know whether its action was carried out. If it asks
 * again with the same `retry_key`, it is told of the first one, and nothing is done twice. */
#pragma once
#include "api/api.h"

#define RETRY_KEY_PARAM                                                                     \
    {                                                                                       \
        "retry_key", PARAM_TEXT, 0, "KEY", "if this key was given before, do nothing again" \
    }

/* Writes something, and sets the id of what it made. */
typedef int action_writer(const struct call *call, void *context, int64_t *id,
                          struct pl_error *err);

/* Calls `write` in a transaction, unless the call's key has been used for `action`. Either way it
 * sets *id. */
int act_once(const struct call *call, const char *action, action_writer *write, void *context,
             int64_t *id, struct pl_error *err);
