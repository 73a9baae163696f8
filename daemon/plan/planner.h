/* planner.h - what the parts of one plan share. For the files of plan/ alone. */
#pragma once
#include "plan/plan.h"

struct planner {
    struct situation *situation;
    struct random random;
    struct plan plan;
    bool *taken;         /* for each node, whether a job of ours has it or waits for it */
    int free_slots;      /* under the cap on queued jobs */
    int64_t quiet_in_us; /* until quiet hours begin; INT64_MAX without any */
};

/* When the duty is next due after this visit; 0 if it has never been tried. Notes a time that is
 * still to come in the plan. */
int64_t planner_due(struct planner *planner, const struct fleet *fleet, const struct duty *duty,
                    const struct visit *visit);

/* Whether it is due, or so nearly that it should share a job's overhead. */
bool planner_is_ripe(struct planner *planner, const struct fleet *fleet, const struct duty *duty,
                     const struct visit *visit);

/* Whether the fleet may have another job. After failures it waits, and then tries a single one. */
bool planner_may_order(struct planner *planner, const struct fleet *fleet);

/* Adds the order to the plan, unless its purse cannot pay. */
bool planner_place(struct planner *planner, const struct fleet *fleet, struct job_order order);
/* Likewise for an order that names all its nodes, with pairs chosen by the fabric if that helps. */
bool planner_place_paired(struct planner *planner, const struct fleet *fleet,
                          struct job_order order, const struct picks *nodes);

/* A job that names free nodes starts at once, unless a user was quicker. */
#define BRIEF_PATIENCE_US (5 * MINUTE_US)
/* Longer than users' jobs last at most sites. */
#define LONG_PATIENCE_US (3 * DAY_US)

/* Whether one more job may wait for busy nodes. Those that start at once keep a slot. */
bool planner_may_wait(const struct planner *planner);

void plan_suspect_switches(struct planner *planner);
void plan_uplink_checks(struct planner *planner, const struct fleet *fleet);
void plan_lone_host(struct planner *planner);
void plan_stack_checks(struct planner *planner, const struct fleet *fleet);

/* A fleet's nodes in the order in which they need node checks. */
struct sweep;
struct sweep *sweep_create(struct planner *planner, const struct fleet *fleet);
/* Whether a free node still waits for its first visit. */
bool sweep_is_first(const struct sweep *sweep);
/* In order of urgency. Each of the last two adds one job at most, and says whether it did. */
void sweep_suspects(struct sweep *sweep);
void sweep_free_nodes(struct sweep *sweep);
bool sweep_busy_nodes(struct sweep *sweep);
