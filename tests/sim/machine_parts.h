/* machine_parts.h - what the files of the simulated cluster share. Costs are in logarithms. */
#pragma once
#include "sim/machine.h"

/* Measuring that shares its conditions: one job, or a sweep of an idle machine. */
struct sitting {
    struct machine *machine;
    int64_t time_us, spread_us;
    const char *check; /* or NULL for all */
    struct samples *samples;
    double cost; /* to all its samples */
};

/* A number between 0 and 1 that is the same whenever it is asked for with these keys. */
double machine_fate(const struct machine *machine, int64_t a, int64_t b, int64_t c);
void machine_wire(struct machine *machine);
/* A time between two shares of the machine's life. */
int64_t machine_pick_time(struct machine *machine, double from, double to);
/* Adds to `facts` what a job finds on the node. */
void machine_visit(struct machine *machine, int node, int64_t time_us);

/* Takes every measure that suits a node alone, or with a peer. */
void sitting_measure(const struct sitting *sitting, int node, int peer, int64_t run);
/* Whether a launch over all these nodes fails. If so, that is its sample of each pair measure. */
bool sitting_crashes(const struct sitting *sitting, const size_t *nodes, size_t count, int64_t run);

/* INFINITY if the run fails. */
double weather_cost(const struct sitting *sitting, const struct sample *sample, int level);
double weather_job_cost(struct machine *machine);
void weather_change_mood(struct machine *machine, int node);
