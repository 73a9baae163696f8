/* steps.h - the steps of a turn, in their order. Each opens its own short transactions. */
#pragma once
#include "cycle/clock.h"
#include "cycle/cycle.h"

/* What cycle_plan keeps between turns. It starts as zeros, and again with a new configuration. */
struct plan_timer {
    int64_t planned_us, next_us;
    uint64_t stamp;
};

/* The fabric that cycle_plan last built, with the stamp and the nodes of that time. */
struct kept_fabric {
    struct arena *arena;
    const struct fabric *fabric;
    int64_t stamp;
    size_t node_count;
};

struct turn {
    struct store *store;
    const struct config *config;
    enum cycle_mode mode;
    int64_t now_us;
    struct arena *arena; /* lasts for the turn */
    const struct cycle_clock *clock;
    struct plan_timer *plan_timer;
    struct kept_fabric *kept_fabric;
    struct map *holds;     /* see holds.h */
    struct map **unlisted; /* cycle_poll's, from one poll to the next; NULL at first */
};

/* With a group's name after it, the part (see store/health.h) that fails while the scheduler turns
 * that group's jobs away. Other groups' jobs say nothing of that. */
#define SUBMIT_FOR_GROUP "submit for the group "

/* Asks the scheduler for its nodes, their states and their switches. */
int cycle_inventory(const struct turn *turn, struct pl_error *err);
/* Asks the scheduler what became of the jobs in flight. */
int cycle_poll(const struct turn *turn, struct pl_error *err);
/* Stores the results of jobs that have ended. */
int cycle_collect(const struct turn *turn, struct pl_error *err);
/* Stores what is new in the reports that plumbline-facts has left. */
int cycle_inbox(const struct turn *turn, struct pl_error *err);
/* Judges the samples that are new, unless another process is at it. */
int cycle_judge(const struct turn *turn, struct pl_error *err);
/* Raises and resolves plumbline's own incidents. */
int cycle_watch(const struct turn *turn, struct pl_error *err);
/* Drains nodes with a confirmed fault, where that is turned on. */
int cycle_drain(const struct turn *turn, struct pl_error *err);
/* Stores jobs for requests, for wishes and for what is due. */
int cycle_plan(const struct turn *turn, struct pl_error *err);
/* Hands planned jobs to the scheduler. Returns 1 if it had none to hand over, which says nothing
 * of whether the scheduler works. */
int cycle_submit(const struct turn *turn, struct pl_error *err);
/* Brings roll-ups up to date, and prunes a few samples that are past their retention. */
int cycle_upkeep(const struct turn *turn, struct pl_error *err);
/* Removes old jobs from the spool. */
int cycle_prune(const struct turn *turn, struct pl_error *err);
