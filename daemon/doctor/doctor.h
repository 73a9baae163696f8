/* doctor.h - tries the whole set-up, from this host to each stack on real nodes. */
#pragma once
#include "model/config.h"
#include "model/diagnosis.h"
#include "store/store.h"

struct doctor_request {
    struct strings nodes;    /* for the test jobs; empty for any */
    const char *reservation; /* or NULL */
    int64_t now_us, timeout_us;
};

/* Waits for its jobs as cycle_wait does, so it is for the command line. What is wrong with the
 * set-up is in the diagnosis; it fails only if the store does. */
int doctor_examine(struct store *store, const struct config *config,
                   const struct doctor_request *request, struct arena *arena,
                   struct diagnosis *diagnosis, struct pl_error *err);
