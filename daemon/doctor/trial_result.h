/* trial_result.h - what the probe saw in one of the trials. */
#pragma once
#include "launch/trial.h"

/* What it did not see is NULL, or NAN. */
struct trial_result {
    double latency_us, fastest_us;
    const char *path, *library, *affinity;
    const char *effect; /* of its variant: see model/fact.h */
    const char *port;   /* the fastest of the fabric's, as mlx5_0.p1 */
    double port_mb_per_s;
};

struct trial_result trial_result_read(struct run run, enum trial_kind trial, struct arena *arena);
