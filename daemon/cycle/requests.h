/* requests.h - carrying out `run` and `verify`, a round of jobs at a time. */
#pragma once
#include "cycle/steps.h"
#include "model/fabric.h"
#include "model/request.h"
#include "model/run_result.h"
#include "model/verify_result.h"
#include "plan/orders.h"

/* Moves each open request on, and lowers `*next_us` to the earliest of their deadlines. */
int cycle_requests(const struct turn *turn, int64_t *next_us, struct pl_error *err);

/* A request whose jobs are all final, and what becomes of it: more orders, or else a result. */
struct round {
    const struct turn *turn;
    const struct situation *situation;
    struct request *request;
    const struct fabric *fabric; /* of a `verify` */
    struct jobs jobs;
    const char *trouble; /* why the request could not begin, or NULL */

    struct orders orders;
    struct run_result ran;
    struct verify_result verified;
};

int cycle_run_round(struct round *round, struct pl_error *err);
int cycle_verify_round(struct round *round, struct pl_error *err);

/* Fills in `reserved_nodes`. May run the scheduler's commands, so hold no lock. */
int request_find_reserved(const struct config *config, struct request *request, struct arena *arena,
                          struct pl_error *err);
