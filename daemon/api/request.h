/* request.h - what `run`, `verify` and `requests` share. */
#pragma once
#include "api/retry.h"
#include "model/request.h"
#include "plan/situation.h"

#define PARAMS_OF_A_REQUEST                                                                     \
    RETRY_KEY_PARAM, { "stack", PARAM_TEXT, 0, "S", "only on this stack" },                     \
        { "reservation", PARAM_TEXT, 0, "NAME", "run inside this reservation" },                \
    {                                                                                           \
        "timeout", PARAM_DURATION, 0, "TIME", "give up and cancel after this long (default 1h)" \
    }

/* Starts a request from the arguments that both commands have. */
struct request request_from_args(const struct call *call, enum job_purpose purpose);

/* Checks the request against the nodes, which on the command line are asked for afresh. */
const struct situation *request_prepare(const struct call *call, struct request *request,
                                        struct pl_error *err);

/* Stores it and, on the command line, waits for its end. Sets the call's exit status, and
 * describes the request in `answer`, unless that is NULL. */
int request_carry_out(struct call *call, struct request *request, json_t *answer,
                      struct pl_error *err);

/* Adds its state, its progress and, once it has ended, its result. */
int request_describe(const struct call *call, const struct request *request, json_t *object,
                     struct pl_error *err);

/* What the stored results of both commands have. */
struct request_ending {
    bool has_finding;
    const char *trouble; /* why nothing was measured, or "" */
};

struct request_ending request_ending(const struct request *request, struct arena *arena);

/* On the call's terminal. The request must have ended. */
int request_print_result(const struct call *call, const struct request *request,
                         struct pl_error *err);
