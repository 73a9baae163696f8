/* plan.h - what to run next, and where. Values in, values out: no clock, store or scheduler. */
#pragma once
#include "plan/orders.h"

/* A queued job that is to be cancelled. */
struct withdrawn_job {
    int64_t job;
    const char *reason;
};

/* A switch or link that an order's pairs cross, or a leaf whose uplinks they load. */
struct planned_crossing {
    size_t order;
    int32_t component;
    bool loaded;
};

struct plan {
    struct orders orders;
    struct withdrawn_job *withdrawals;
    size_t withdrawal_count;
    struct planned_crossing *crossings;
    size_t crossing_count;
    int64_t *spent_wishes; /* the ids of those granted, out of date or impossible */
    size_t spent_wish_count;
    int64_t next_us; /* when more falls due, unless something happens first; INT64_MAX for never */
};

/* The jobs to add now. The situation must have been paced, and its purses are charged. */
struct plan plan_jobs(struct situation *situation, uint64_t seed);
