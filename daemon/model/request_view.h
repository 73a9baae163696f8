/* request_view.h - what has become of a `run` or a `verify`. */
#pragma once
#include "model/request.h"
#include "model/run_result.h"
#include "model/verify_result.h"

struct request_view {
    struct request request;
    struct jobs jobs;

    /* The rest is empty until it has ended. */
    struct run_result ran;         /* of a `run` */
    struct verify_result verified; /* of a `verify` */
    bool has_finding;
    const char *trouble; /* why nothing was measured, or NULL */
};

struct request_views {
    struct request_view *items;
    size_t count;
};

/* What `run --dry-run` would submit. */
struct job_preview {
    const struct job_order *order;
    const char *script;
};

struct job_previews {
    struct job_preview *items;
    size_t count;
};
