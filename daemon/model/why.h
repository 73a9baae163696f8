/* why.h - whether the fabric was at fault for a job, and which jobs a fault has cost. */
#pragma once
#include "model/change.h"
#include "model/incident.h"
#include "model/user_job.h"

enum why_verdict { WHY_AT_FAULT, WHY_CLEARED, WHY_NOT_MEASURED };

/* What an incident on the job's nodes says about the job, the strongest first. */
enum bearing {
    BEARING_AT_FAULT,
    BEARING_MAY_HAVE_BEGUN, /* the job ran between its last good sample and its first bad one */
    BEARING_SUSPECT,        /* it has yet to be confirmed */
    BEARING_IF_USED,        /* it is of a stack or a variant, which the job may not have used */
    BEARING_MINOR,          /* its severity is info */
};

struct job_fault {
    const struct incident *incident;
    enum bearing bearing;
    struct strings nodes; /* the job's that it affects */
};

/* The node that stood furthest on the bad side of what is expected of it. */
struct slowest_node {
    const char *name; /* NULL if none can be told */
    const struct measure *measure;
    double value, expected, distance;
};

struct why {
    const struct user_job *job; /* NULL if nodes were asked about; else the first of its parts */
    size_t part_count;          /* the tasks of an array, or the parts of a heterogeneous job */
    struct strings nodes;
    int64_t since_us, until_us;
    bool is_running;
    bool judge_is_behind; /* so that a fault may have no incident yet */

    enum why_verdict verdict;
    struct job_fault *faults; /* in the order of their bearings */
    size_t fault_count;
    struct slowest_node slowest;
    struct change_log changes; /* on its nodes, shortly before it or while it ran */

    /* Each node is in one of these. In doubt are those that were measured, and may be bad. */
    struct strings at_fault, in_doubt, cleared, unmeasured;
    /* Of the cleared nodes' samples nearest to the job's end, the earliest and the latest. */
    int64_t measured_from_us, measured_to_us;
    struct strings unknown; /* those of the unmeasured of which nothing at all is known */
    const char *dashboard_url;
};

/* A job that ran on an incident's culprit. All its nodes waited for the slowest. */
struct affected_job {
    const struct user_job *job;
    struct strings nodes; /* the job's that were at fault */
    double node_hours;    /* of all its nodes, while the fault lasted */
};

struct affected_user {
    const char *name;
    size_t job_count;
    double node_hours;
};

/* Both lists have the most node-hours first. */
struct affected_jobs {
    struct affected_job *jobs;
    size_t job_count;
    struct affected_user *users;
    size_t user_count;
    double node_hours;
    int64_t since_us, until_us;
};
