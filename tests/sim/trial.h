/* trial.h - the real judge on a simulated machine, with its memory kept in memory. */
#pragma once
#include "model/config.h"
#include "model/incident.h"
#include "sim/machine.h"

enum trial_feed {
    FEED_IMPORT, /* all at once */
    FEED_SPLIT,  /* a pass for each sweep, with nothing run again */
    /* On an idle machine likewise, and each wish gets a re-run some minutes later. On a busy one,
     * the real planner orders every job from the modelled batch system. */
    FEED_LIVE,
};

struct trial {
    struct machine *machine;
    struct arena *arena;
    struct config *config;      /* the defaults for a Slurm cluster */
    int64_t pass_every_us;      /* under the planner, the least time between two passes */
    struct incident *incidents; /* all that were ever given, so also those merged or dismissed */
    int64_t *alerts_us;         /* when each was first told */
    const char **findings;      /* of each incident, a line each */
    size_t incident_count;
    struct samples samples;  /* those that the judge has yet to take */
    struct strings reopened; /* summaries */
    struct wish *wishes;     /* of the latest pass */
    size_t wish_count;

    size_t sample_total, rerun_count; /* samples: routine, and asked for by the judge */
    size_t suspected;                 /* passes that ended with a suspect */
    size_t pass_count;
    int64_t judge_cpu_us;
    struct judge_memory *memory; /* trial_judge.c's */
};

/* Takes over the machine, and opens it. */
struct trial *trial_create(struct machine *machine);
void trial_destroy(struct trial *trial);

/* Measures and judges from one time up to another. The planner runs only from the start. */
void trial_run(struct trial *trial, enum trial_feed feed, int64_t from_us, int64_t until_us);
/* The machine's whole life. */
struct trial *trial_of(struct machine *machine, enum trial_feed feed);

/* ---- All contact with the judge is in trial_judge.c */

/* Takes the samples out of `samples`, judges them, and leaves the pass's wishes. */
void trial_judge(struct trial *trial, int64_t now_us, bool is_last);
void trial_forget(struct trial *trial);
/* Whether the incident says that it cannot name a switch for want of a topology. */
bool incident_lacks_topology(const struct incident *incident);

/* For trial_judge.c. Both copy what they keep. An incident with an id replaces that one. */
void trial_keep_incident(struct trial *trial, struct incident incident);
void trial_keep_wish(struct trial *trial, struct wish wish);
