/* user_job.h - somebody else's job, as the scheduler remembers it. */
#pragma once
#include "base/text.h"
#include <stdint.h>

struct user_job {
    const char *id, *user, *name;
    const char *state;        /* in the scheduler's words */
    struct strings nodes;     /* empty if it never started */
    int64_t start_us, end_us; /* the end is 0 while it runs */
};

struct user_jobs {
    struct user_job *items;
    size_t count;
};

/* One job by its id, or else at least those that ran on any of the nodes between the times. */
struct user_job_search {
    const char *id;
    struct strings nodes; /* empty for any */
    int64_t since_us, until_us;
};
