/* request.h - a `run` or a `verify`: stored by whoever asks, carried out by whoever turns the
 * cycle.
 */
#pragma once
#include "model/job.h"

struct request {
    int64_t id;
    enum job_purpose purpose; /* PURPOSE_RUN or PURPOSE_VERIFY */
    const char *who;
    int64_t time_us, deadline_us;

    struct strings checks;   /* empty for all */
    struct strings nodes;    /* empty for all that are in service */
    struct strings partners; /* healthy nodes to measure against; empty for the planner's choice */
    const char *stack;       /* or NULL for all */
    const char *reservation; /* or NULL */
    int64_t against_us;      /* the time of the mark to compare across, or 0 */
    bool all_pairs;
    bool resume; /* test its drained nodes, and return those that pass to service */

    /* Not stored, but asked of the scheduler: the reservation's nodes, in natural order. Empty
     * where it cannot tell. */
    struct strings reserved_nodes;
    /* Under `resume`: the nodes that were drained, in natural order, and the reservation that keeps
     * users off them meanwhile, or NULL if there are none. */
    struct strings resumed;
    const char *own_reservation;
    /* What a `verify` runs whatever was asked for, since its nodes' incidents are about it. */
    struct task *further;
    size_t further_count;

    int round;           /* how many batches of jobs it has had */
    const char *stopped; /* why it was cut short, or NULL */
    int64_t ended_us;
    const char *result; /* a JSON object, once it is decided */
};

struct requests {
    struct request *items;
    size_t count;
};
