/* tell.h - step 5: findings become incidents. For the files of judge/ alone. */
#pragma once
#include "judge/pass.h"

/* From when to when something may have happened. */
struct window {
    int64_t from_us, until_us;
};

/* gather.c. Sorts the confirmed findings into those of one fault each, oldest first. */
struct findings *gather_faults(struct judge *judge, struct arena *arena, size_t *count);
struct window onset_of(const struct finding *finding);
bool began_together(const struct finding *a, const struct finding *b);
bool lasted_together(const struct finding *a, const struct finding *b);
const struct incident *stored_incident(const struct judge *judge, int64_t id); /* or NULL */
const struct measure *measure_of(const struct judge *judge, const struct finding *finding);

/* defects.c. What the fabric's own tools show, as a finding. `defect` is one of the setting's. */
struct finding *defect_finding(const struct judge *judge, const struct defect *defect);
/* Whether a finding that names something else follows from such a one. */
bool defect_explains(const struct judge *judge, const struct finding *defect,
                     const struct finding *other);

/* recovery.c. Ends the findings that the end of others has overtaken, or wishes for jobs. */
void follow_recovery(struct judge *judge, struct findings fault);
/* suspects.c. Adds a ruling for the suspects of each check, and for each switch or link. Nodes that
 * are at fault already, by their index in the cluster, are left out. */
void tell_suspects(struct judge *judge, const bool *is_at_fault);

/* One incident in the making. */
struct telling {
    struct judge *judge;
    const struct cluster *cluster;
    struct arena *arena;
    struct findings all;
    struct findings standing;    /* those that last, or else the last to have ended */
    struct findings *by_measure; /* the same, apart for each measure; the widest first */
    size_t measure_count;
    const struct finding *worst;  /* whose figures it gives */
    const struct finding *widest; /* whose culprit it names */
    const struct finding *
        *blamed; /* by index in the cluster: what dates the node's fault, or NULL */
    size_t blamed_count;
    double size;          /* of the worst, beyond what was accepted of it before */
    bool is_wide;         /* it has most of a group, so a change to no node in particular may fit */
    bool cause_is_stacks; /* the likeliest cause is a fact of one stack */
    struct incident *incident;
    struct evidence *evidence;
};

/* tell.c fills in a ruling from its findings, with evidence.c, causes.c and culprit.c in turn. */
void tell_fault(struct judge *judge, struct ruling *ruling);
void gather_evidence(struct telling *telling);
void find_causes(struct telling *telling);
void name_culprit(const struct telling *telling);

/* causes.c */
bool fact_bears_on(const struct telling *telling, const struct fact *fact);
void add_cause(const struct telling *telling, struct cause cause, struct evidence_change who);
/* differences.c */
void add_differences(const struct telling *telling);

/* culprit.c */
void name_nodes(struct incident *incident, struct arena *arena);
struct part_place {
    const struct fabric *fabric;
    const struct component *component; /* both NULL if there is none */
};
/* The switch or link of a finding or, by another name, one of its twins. */
struct part_place culprit_place(const struct judge *judge, const struct finding *finding,
                                const char *name);
