/* action.h - what the commands that change something share. */
#pragma once
#include "action/actor.h"
#include "api/api.h"

#define RETRY_KEY_PARAM                                                                     \
    {                                                                                       \
        "retry_key", PARAM_TEXT, 0, "KEY", "if this key was given before, do nothing again" \
    }

struct actor call_actor(const struct call *call);

/* The call's `reason`, trimmed, or "". NULL if it is too long. */
const char *arg_reason(const struct call *call, struct pl_error *err);
