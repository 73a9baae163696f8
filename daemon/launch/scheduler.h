/* scheduler.h - the table of schedulers. A new one is a file here and a row in scheduler.c.
 *
 * Every call may run the scheduler's commands, with a deadline, so hold no lock. Results are in
 * the arena. A failed listing is an error, never an empty list. */
#pragma once
#include "launch/resumer.h"
#include "model/cluster.h"
#include "model/config.h"
#include "model/job.h"
#include "model/user_job.h"

enum queue_state { QUEUE_WAITING, QUEUE_RUNNING, QUEUE_ENDED };

/* One of plumbline's jobs, as the scheduler lists it. */
struct queue_entry {
    const char *id, *token;
    enum queue_state state;
    const char *detail; /* why it waits, or how it ended if not by itself; or "" */
    struct strings nodes;
    bool can_never_run; /* it would wait for ever, as `detail` says */
};

struct queue {
    struct queue_entry *entries;
    size_t count;
};

enum submit_result {
    SUBMIT_REFUSED = -1, /* for good; the error says why */
    SUBMIT_ACCEPTED,
    SUBMIT_LATER,   /* not queued, and worth another try; the error says why */
    SUBMIT_LIMITED, /* likewise, because too many jobs like it are queued; others may pass */
    SUBMIT_UNKNOWN, /* it may have been queued; the error says what happened */
};

struct scheduler {
    const char *name;
    const char *const *programs; /* what must be in PATH; NULL ends it */
    bool is_local;               /* has no queue, and asking it costs next to nothing */
    bool picks_nodes;            /* honours `exclude`; any other is given all of a job's nodes */
    /* A shell line that prints a running job's nodes, one on a line; NULL if they are as given. */
    const char *print_nodes;
    /* One that prints lines of "node host" for them; NULL if hosts are named like their nodes. */
    const char *print_hosts;
    bool launches_by_host; /* launchers know the nodes by those names alone */

    /* Why a word may not stand in `submit_args`, or NULL if it may. NULL where any may. */
    const char *(*objection)(const char *word);
    /* The command that submits a job whose script is in its folder; NULL where there is none. */
    struct strings (*submit_command)(const struct config *config, const struct job *job,
                                     struct arena *arena);
    enum submit_result (*submit)(const struct config *config, const struct job *job,
                                 struct arena *arena, const char **id, struct pl_error *err);
    int (*list_jobs)(const struct config *config, struct arena *arena, struct queue *queue,
                     struct pl_error *err);
    int (*cancel)(const struct config *config, const struct strings *ids, struct arena *arena,
                  struct pl_error *err);

    /* Every node that it has, once, whatever `cluster.nodes` says: name, state, reason and size.
     * One that our jobs cannot reach is NODE_UNLISTED, with a reason. */
    int (*list_nodes)(const struct config *config, struct arena *arena, struct node **nodes,
                      size_t *count, struct pl_error *err);
    /* NULL where it knows no switches. The answer may be empty, and rarely changes. */
    int (*topology)(struct arena *arena, struct topology *topology, struct pl_error *err);

    /* NULL where it cannot tell. Fails if there is no such reservation. */
    int (*reserved_nodes)(const char *reservation, struct arena *arena, struct strings *nodes,
                          struct pl_error *err);

    /* Leaves out plumbline's own. An unknown id gives no job. NULL where there are no others. */
    int (*find_user_jobs)(const struct user_job_search *search, struct arena *arena,
                          struct user_jobs *jobs, struct pl_error *err);

    /* NULL where it has no such thing. `undrain` clears the drain alone, whoever set it. */
    int (*drain)(const char *node, const char *reason, struct arena *arena, struct pl_error *err);
    int (*undrain)(const char *node, struct arena *arena, struct pl_error *err);
    const char *undrain_by_hand;   /* for an admin, before the node's name; NULL with a resumer */
    const struct resumer *resumer; /* or NULL. With one, `drain` takes a hostlist too */
};

extern const struct scheduler *const schedulers[]; /* ended by NULL */

/* The one that the configuration names. Never NULL. */
const struct scheduler *scheduler_of(const struct config *config);

extern const struct scheduler direct_scheduler, slurm_scheduler, pbs_scheduler, torque_scheduler;
