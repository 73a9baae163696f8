/* trial.h - the real judge on a simulated machine, with its memory kept in memory, and its score.
 */
#pragma once
#include "judge/judge.h"
#include "sim/machine.h"

enum trial_feed {
    FEED_IMPORT, /* all at once */
    FEED_SPLIT,  /* a pass for each sweep, with nothing run again */
    FEED_LIVE,   /* likewise, and each wish gets a re-run some minutes later */
};

struct trial {
    struct machine *machine;
    struct arena *arena;
    struct config config;
    struct map *pages;
    struct incident *incidents; /* all that were ever given, so also those merged or dismissed */
    size_t incident_count;
    struct samples samples;  /* those that the judge may still need */
    struct strings reopened; /* summaries */
    size_t sample_total, rerun_count;
    size_t suspected; /* passes that ended with a suspect */
    int64_t last_run;
};

/* Takes over the machine, and opens it. */
struct trial *trial_create(struct machine *machine);
void trial_destroy(struct trial *trial);

/* Measures and judges the sweeps from one time up to another. */
void trial_run(struct trial *trial, enum trial_feed feed, int64_t from_us, int64_t until_us);
/* The machine's whole life. */
struct trial *trial_of(struct machine *machine, enum trial_feed feed);

size_t trial_memory_bytes(const struct trial *trial);

struct score {
    bool right;                /* each fault has exactly one incident, and there is no other */
    bool found[FLAW_KINDS];    /* with the right scope, nodes, end and first cause */
    double sweeps[FLAW_KINDS]; /* from the fault to its confirmation, the first bad one included */
    size_t strays;             /* incidents that are no fault's */
};

struct score trial_score(const struct trial *trial);
/* The faults and the incidents, for a person. */
void trial_print(const struct trial *trial);
