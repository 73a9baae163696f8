/* verify_evidence.h - gives the gate what the store holds about a `verify`. */
#pragma once
#include "cycle/request_samples.h"
#include "gate/gate.h"

/* Also gives the facts that hold now of the nodes that were measured. */
int verify_weigh(const struct round *round, const struct request_samples *samples,
                 struct gate *gate, struct facts *facts, struct pl_error *err);
