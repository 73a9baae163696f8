/* config.h - the configuration in force. Read-only once loaded, so threads may share it. */
#pragma once
#include "model/channel.h"
#include "model/check.h"
#include "model/dump.h"
#include "model/floor.h"
#include "model/topology.h"

struct group {
    const char *name;
    struct strings nodes;
    struct strings submit_args; /* after the cluster's */
    double budget;              /* a share of its node-hours; NAN to draw on the cluster's */
    struct strings rails;       /* empty: the MPI's choice; else "all", or adapters by name */
    struct floors floors;
};

/* Minutes after local midnight. The period wraps if it ends before it starts. */
struct quiet_period {
    int from_minute, to_minute;
};

struct cluster_config {
    const char *scheduler;    /* direct, slurm, pbs or torque */
    bool has_queue;           /* as that scheduler states: jobs wait their turn among users' */
    struct strings nodes;     /* empty: all that the scheduler lists, or this host */
    struct topology topology; /* empty: ask the scheduler */
    const char *spool;
    const char *inbox;                      /* where plumbline-facts writes, or NULL */
    int64_t spool_keep_us, spool_max_bytes; /* for the folders of jobs that are over */
    int64_t poll_every_us;
    struct strings submit_args;
    double budget; /* a share of the cluster's node-hours; INFINITY for no limit */
    int max_queued_jobs;
    int max_job_nodes;
    int64_t job_overhead_us; /* prolog and epilog, which the budget pays for too */
    struct quiet_period *quiet_hours;
    size_t quiet_count;
};

/* A shell line, or a file that something else keeps fresh, or neither. */
struct dump_source {
    const char *command, *file;
};

struct fabric_config {
    struct dump_source sources[DUMP_KINDS];
    const char *names; /* the path of a node name map, or NULL */
    int64_t every_us, timeout_us;
};

enum read_token { READ_TOKEN_BEYOND_LOOPBACK, READ_TOKEN_ALWAYS, READ_TOKEN_NEVER };

struct http_config {
    const char *listen;   /* HOST:PORT */
    const char *url;      /* the dashboard as users reach it, for links; NULL for http://LISTEN */
    struct strings hosts; /* further names that it answers to */
    enum read_token token_for_reads;
    const char *user_header;               /* in which a proxy names who is signed in; or NULL */
    const char *tls_certificate, *tls_key; /* files; both or neither */
    int64_t query_timeout_us;
};

struct drain_config {
    bool enabled;
    int max_nodes; /* that plumbline may hold drained at once */
};

struct config {
    struct arena *arena;
    const char *path;      /* NULL without a file */
    const char *folder;    /* where commands run and relative paths start */
    const char *state_dir; /* a full path */
    const char *label;     /* shown beside every verdict, as "Simulated cluster"; or NULL */

    struct cluster_config cluster;
    struct fabric_config fabric;
    struct http_config http;
    struct drain_config drain;
    int64_t watch_patience_us; /* 0 for the default: see cycle/own.h */
    int64_t retention_us;      /* of raw samples; 0 keeps them all */

    struct group *groups;
    size_t group_count;
    struct stack *stacks; /* at least one: "default" where none is configured */
    size_t stack_count;
    struct mpi_recipe *families;
    size_t family_count;
    struct check *checks; /* only the enabled ones */
    size_t check_count;
    struct channel *channels;
    size_t channel_count;

    struct strings warnings; /* of what is likely a slip, each with its line */
    struct json_t *shown;    /* the merged document with secrets hidden, for `plumbline config` */
};

/* NULL if there is none. */
const struct check *config_check(const struct config *config, const char *name);
const struct stack *config_stack(const struct config *config, const char *name);
const struct group *config_group(const struct config *config, const char *name);
const struct channel *config_channel(const struct config *config, const char *name);
const struct floor *config_floor(const struct config *config, const char *group,
                                 const struct measure *measure);

/* Whether all that is measured is the host that plumbline runs on. */
bool config_is_lone_host(const struct config *config);
bool check_runs_on_stack(const struct check *check, const char *stack);
bool check_runs_on_group(const struct check *check, const char *group);

/* For a message: "pairs, node", or "none". */
const char *config_check_names(const struct config *config, struct arena *arena);
