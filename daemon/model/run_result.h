/* run_result.h - what a `run` found. */
#pragma once
#include "model/incident.h"
#include "model/job.h"
#include "model/stack.h"

struct run_figures {
    struct measure measure;
    double median, min, max; /* NAN if every sample failed */
    int64_t samples, failed;
};

struct run_result {
    struct run_figures *figures; /* in the order in which people read them */
    size_t figure_count;
    int64_t launches, failed_launches;
    struct runs failures;       /* the first so many, without their output */
    const char *measured;       /* a hostlist */
    struct settings unmeasured; /* hostlists, each with its reason */
    struct incident *incidents; /* on what was measured; only id, state, severity and summary */
    size_t incident_count;
    bool has_finding;
    const char *trouble; /* why nothing was launched, or NULL */
};
