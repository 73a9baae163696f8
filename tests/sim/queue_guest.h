/* queue_guest.h - the real planner as a guest of the modelled batch system, on a simulated clock.
 * It stands in for the store and the cycle: it keeps the visits, the jobs and what they cost. */
#pragma once
#include "base/clock.h"
#include "model/fabric.h"
#include "model/incident.h"
#include "plan/plan.h"
#include "sim/queue.h"

#define GUEST_START_US INT64_C(1772323200000000) /* midnight on 1 March 2026 */
#define GUEST_STEP_US (10 * SECOND_US)
enum { NODES_ON_A_SWITCH = 32 };

struct guest {
    struct arena *arena;
    struct config *config;
    struct cluster cluster;
    const struct fabric *fabric; /* or NULL */
    struct last_crossing *crossings;
    struct batch_queue *queue;
    int64_t now_us, replan_us;
    bool paused;

    struct situation *kept; /* only its visits and arrivals are current */
    struct job *jobs;       /* all so far; ids count from 1 */
    size_t job_count, first_recent, first_active;
    int most_queued;
    struct wish *wishes; /* for switches and links, until they are granted */
    size_t wish_count;
    int64_t last_wish;

    /* If set, it is told of each job that has run, with the indices of its nodes. */
    void (*job_ended)(void *context, const struct job *job, const size_t *nodes);
    void *context;
};

/* Nodes n1 and up. `yaml` is a configuration; node checks take 20 s together, and each stack
 * check 30 s. */
struct guest *guest_create(const struct queue_model *model, const char *yaml);
/* On a copy of these nodes. The fabric is borrowed. */
struct guest *guest_create_on(const struct queue_model *model, const char *yaml,
                              const struct cluster *cluster, const struct fabric *fabric);
void guest_destroy(struct guest *guest);

/* What the planner would be told now, paced, in `arena`. */
struct situation *guest_situation(struct guest *guest, struct arena *arena);

/* The order as the batch system takes it. Its run time is as yet the overhead alone. */
struct queued_job guest_queued_job(const struct guest *guest, const struct job_order *order,
                                   int64_t id);

/* Lets time pass, in steps of the daemon's ten seconds between looks at the nodes. */
void guest_run(struct guest *guest, int64_t duration_us);
void guest_step(struct guest *guest, int64_t step_us);

/* As when the judge wishes for something, whose strings are kept; and when a node's fact changes.
 */
void guest_wish(struct guest *guest, struct wish wish);
void guest_note_change(struct guest *guest, const char *node);

double guest_measured_share(const struct guest *guest, int64_t within_us);
/* What its jobs have cost, as a share of all the nodes' time since the start. */
double guest_cost_share(const struct guest *guest);
