#include "api/action.h"
#include <string.h>

enum { MAX_REASON_BYTES = 1000 };

const char *arg_reason(const struct call *call, struct pl_error *err)
{
    const char *reason = arg_text(call, "reason");
    if (reason && strlen(reason) > MAX_REASON_BYTES) {
        pl_error_set(err, PL_BAD_INPUT, "a reason may have %d bytes, and this one has %zu",
                     MAX_REASON_BYTES, strlen(reason));
        return NULL;
    }
    return reason ? trim(arena_strdup(call->arena, reason)) : "";
}

struct actor call_actor(const struct call *call)
{
    return (struct actor){ .store = call->store,
                           .config = call->config,
                           .now_us = call->now_us,
                           .who = call->who,
                           .retry_key = arg_text(call, "retry_key"),
                           .can_wait = call->door == DOOR_CLI,
                           .arena = call->arena };
}
