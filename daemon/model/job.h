/* job.h - one allocation, which holds many runs because queueing costs more than measuring. */
#pragma once
#include "model/cluster.h"
#include "model/sample.h"

/* All stored by name. */
enum job_purpose {
    PURPOSE_SWEEP,   /* node checks that are due */
    PURPOSE_STACK,   /* stack checks that are due */
    PURPOSE_CONFIRM, /* a suspect, or a node that changed */
    PURPOSE_RUN,     /* this and the rest are asked for by hand: exempt from budget and pause */
    PURPOSE_VERIFY,
    PURPOSE_DOCTOR,
};
extern const char *const job_purpose_names[6];

enum job_state {
    JOB_PLANNED,    /* stored, and not yet offered to the scheduler */
    JOB_SUBMITTING, /* the scheduler may have it: look for its token before trying again */
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,      /* this and the rest are final. It ran, whatever its runs' outcomes */
    JOB_FAILED,    /* refused, vanished, cut short or unreadable: `reason` says which */
    JOB_CANCELLED, /* by us */
};
extern const char *const job_state_names[7];

struct task {
    const char *check, *stack;
};

enum pairing {
    PAIRING_ROTATE, /* the check's rounds, within and across switches */
    PAIRING_ACROSS, /* every pair crosses switches, to load them all at once */
    PAIRING_ALL,    /* every pair once */
};
extern const char *const pairing_names[3];
/* Ends the variant of what is measured under PAIRING_ACROSS. */
#define LOADED_VARIANT "loaded"
/* Ends the variant of a launch that measures a group's rails apart. */
#define PER_RAIL_VARIANT "per-rail"
/* "shm-off-loaded", or "loaded" for a check without variants. */
const char *variant_extended(const char *variant, const char *ending, struct arena *arena);

struct pair {
    const char *node, *peer;
};

/* What the planner wants. The job learns its nodes only when it starts. */
struct job_order {
    enum job_purpose purpose;
    const char *group, *island;
    int node_count;
    struct strings nodes;   /* it must have these; the scheduler adds any up to `node_count`... */
    struct strings exclude; /* ...that are not among these */
    struct task *tasks;
    size_t task_count;
    enum pairing pairing;
    struct pair *pairs; /* if there are any, the probe measures these and draws none */
    size_t pair_count;
    uint64_t seed;           /* for partners and the order of variants */
    const char *reservation; /* or NULL */
    int64_t patience_us;     /* how long it may queue before it is cancelled; 0 for ever */
    int64_t expected_us;     /* how long it should run, which is what it reserves of the budget */
    int64_t request;         /* the `run` or `verify` that it serves, or 0 */
};

/* The order's pairs as the probe reads them: "n1:n2,n3:n4". */
const char *order_pair_list(const struct job_order *order, struct arena *arena);

struct job {
    int64_t id;
    const char *token; /* unique, and stored before submission */
    struct job_order order;
    enum job_state state;
    const char *scheduler_id, *reason;
    const char *cancelling; /* why it is to be cancelled, or NULL */
    int attempts;           /* at submitting it */
    const char *folder;     /* in the spool, from its submission on */
    int64_t time_limit_us;  /* likewise */
    struct strings nodes;   /* those that it got */
    const struct node
        *placed; /* the same in full, while we submit to nodes of our choice; or NULL */
    int64_t planned_us, submitted_us, started_us, ended_us;
    int64_t overdue_us;   /* when to give up on it, if it is still running then */
    int64_t cost_node_us; /* overhead included */
};

/* Those that it got, or else those that it asks for. */
#define job_nodes(job) ((job)->nodes.count ? &(job)->nodes : &(job)->order.nodes)
#define job_is_final(job) ((job)->state >= JOB_DONE)
#define job_is_by_hand(job) ((job)->order.purpose >= PURPOSE_RUN)

struct jobs {
    struct job *items;
    size_t count;
};

struct job_progress {
    size_t done, running, total;
    const struct job *next; /* one that is running, or else the first that is waiting */
};

struct job_progress jobs_progress(const struct jobs *jobs);

/* One launch. */
struct run {
    int64_t id, job;
    const char *check, *stack, *variant;
    const char *nodes; /* a hostlist */
    int ranks;
    int64_t started_us, duration_us;
    int exit_status;
    enum outcome outcome;
    enum fault fault;
    const char *reason;    /* a sentence, for a failed run or one that warns */
    const char *out, *err; /* the raw output, cut to a bounded size */
};

struct runs {
    struct run *items;
    size_t count;
};
