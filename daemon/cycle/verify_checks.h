/* verify_checks.h - what a `verify` must have measured before a node passes, and what it did. */
#pragma once
#include "cycle/request_samples.h"
#include "gate/gate.h"

/* Nodes that these incidents bear on must show their measures to be well again. Adds the checks to
 * the request's `further`. */
int verify_demand_recovery(const struct round *round, const struct incident *incidents,
                           size_t count, struct gate *gate, struct pl_error *err);

/* A check that gave a result for any node must give one for each node that it runs on. */
void verify_demand_results(const struct round *round, const struct request_samples *samples,
                           struct gate *gate);

/* Fills in the result's `checks` and `left_out`. */
void verify_account_for_checks(const struct round *round, const struct request_samples *samples,
                               const struct verdict *verdicts, struct verify_result *result);
