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
const struct incident *stored_incident(const struct judge *judge, int64_t id); /* or NULL */
const struct measure *measure_of(const struct judge *judge, const struct finding *finding);

/* One incident in the making. */
struct telling {
    struct judge *judge;
    struct arena *arena;
    struct findings all;
    struct findings standing;      /* those that last, or the last to have ended */
    const struct finding *worst;   /* whose figures it gives */
    const struct finding *widest;  /* whose culprit it names */
    const struct finding **blamed; /* for each of the cluster's nodes, the first that names it */
    size_t blamed_count;
    double size;          /* of the worst, beyond what was accepted of it before */
    bool is_wide;         /* it has most of a group, so a change to none in particular may fit */
    bool cause_is_stacks; /* the likeliest is a fact of one stack */
    struct incident *incident;
    struct evidence *evidence;
};

/* cabling_tell.c */
struct part_place {
    const struct fabric *fabric;
    const struct component *component; /* both NULL if there is none */
};
/* The switch or link of a finding, or one of its twins. */
struct part_place culprit_place(const struct judge *judge, const struct finding *finding,
                                const char *name);
enum nearness { ELSEWHERE, ADJOINING, ITSELF };
enum nearness nearness_of(struct part_place culprit, enum component_kind kind, const char *name);
/* `defect` is one of the setting's. */
struct culprit defect_culprit(const struct judge *judge, const struct defect *defect);
/* Whether a finding that names something else follows from what the fabric's own tools show. */
bool defect_explains(const struct judge *judge, const struct finding *defect,
                     const struct finding *other);
void locate_culprit(const struct telling *telling);

/* causes.c */
void find_causes(struct telling *telling);
/* evidence.c */
void gather_evidence(struct telling *telling);
/* recovery.c. Ends the findings that the end of others has overtaken, or wishes for jobs. */
void follow_recovery(struct judge *judge, struct findings fault);
/* suspects.c. Adds a ruling for the suspects of each check, and for each switch or link. */
void tell_suspects(struct judge *judge, const bool *is_at_fault);

/* tell.c */
struct ruling *add_ruling(struct judge *judge, struct findings findings);
void name_nodes(struct incident *incident, struct arena *arena);
