/* toy_cluster.h - a scheduler and a clock for the real cycle, without a process or a wait.
 *
 * A program that is linked with --wrap for scheduler_of, clock_unix_us and clock_mono_us gets
 * these. Jobs are not run: their journal and the probe's output are written into the spool. */
#pragma once
#include "base/random.h"
#include "model/job.h"

enum { TOY_NODES = 8, TOY_MAX_JOBS = 64, TOY_MAX_TASKS = 4 };

struct toy_node {
    char name[16];
    double slowdown; /* 1 for a healthy node */
    bool is_unlisted;
    int64_t measured_us; /* in true time */
};

/* A value is unlike any other, which is how it is found again. */
struct toy_sample {
    double value;
    int64_t time_us; /* in true time */
    bool may_be_gone;
};

struct toy_job {
    char id[16], token[32], folder[256];
    struct {
        char check[16], stack[16];
    } tasks[TOY_MAX_TASKS];
    size_t task_count;
    int node_count;
    bool wanted[TOY_NODES], excluded[TOY_NODES];
};

struct toy_cluster {
    uint64_t seed;
    struct random random;
    int64_t true_us, clock_error_us;
    bool is_full; /* no job starts */
    struct toy_node nodes[TOY_NODES];
    struct toy_job queue[TOY_MAX_JOBS];
    size_t queued;
    struct toy_sample *samples; /* on the heap */
    size_t sample_count;
};

/* The one that the wrapped calls mean. */
extern struct toy_cluster toy;

#define TOY_LATENCY_US 1.5

void toy_reset(uint64_t seed);

/* A latency as the probe would print it, with noise. */
double toy_latency(double slowdown);

/* Runs the queued jobs that can start. Returns how many. */
size_t toy_run_jobs(void);
