/* parts.h - what the files of the gate share. A measure's samples are graded (grade.c), each job
 * votes on each node (votes.c), and the votes become complaints and those verdicts (verdicts.c). */
#pragma once
#include "gate/gate.h"

/* Noise seldom strikes two jobs in a row and a fault always does, so a node fails when the votes
 * against it lead by this much, and is cleared as soon as they trail. A failed launch counts
 * double.
 */
enum { DECISIVE_LEAD = 4, FAILURE_WEIGHT = 2 };

struct gate_demand {
    struct demand demand;
    bool is_met;
};

/* Whether the node was bad only now and then, so that a few good jobs prove little. */
bool demand_is_for_steadiness(const struct demand *demand);

struct gate_node {
    bool is_asked;
    const char *obstacle;
    const struct incident *condemned_by;
    struct gate_demand *demands;
    size_t demand_count;
    bool was_erratic;

    int jobs[3], misses[3]; /* by pairing */
    const char *last_miss[3];
    size_t sunk_width; /* of its latest rotating job, if that one said nothing; else 0 */
    int set_up_misses, route_jobs;

    bool has_result, has_past;
    bool has_pairs, has_compared_pairs;
    bool is_masked; /* on some measure, all of its partners were suspects */
    struct complaint own, uplink, pair, load;
    size_t other; /* the other end of `pair` */
};

struct gate {
    const struct request *request;
    const struct config *config;
    const struct cluster *cluster;
    const struct fabric *fabric;
    struct arena *arena;
    struct gate_node *nodes;
};

/* How one sample fared. */
struct grade {
    bool counts, is_bad;
    enum basis basis;
    double expected;
};

/* One measure within one group, with the samples in the order of their jobs. */
struct weighing {
    struct gate *gate;
    struct gate_measure measured;
    double least_change; /* in slowness; INFINITY where values are not judged */
    struct arena *scratch;
    struct grade *grades; /* for each sample */
};

/* Indexes of samples, in the scratch arena. */
struct sample_indexes {
    size_t *items, count;
};

void gate_grade(struct weighing *weighing);
void gate_weigh_nodes(const struct weighing *weighing);
void gate_weigh_pairs(const struct weighing *weighing);
void gate_weigh_load(const struct weighing *weighing);

/* What these bad samples have in common. The votes are left to the caller. */
struct complaint complaint_about(const struct weighing *weighing, struct sample_indexes bad);
/* Keeps the graver of the two. Returns whether that was the new one. */
bool complaint_keep(struct complaint *kept, const struct complaint *complaint);
bool complaint_is_decisive(const struct complaint *complaint);

/* The logarithm of a value, signed so that more is worse, and its inverse. */
double gate_slowness(const struct measure *measure, double value);
double gate_value(const struct measure *measure, double slowness);

/* What is usual among like samples, in slowness. */
struct norm {
    size_t nodes, count; /* that it rests on; without any, the rest is 0 */
    double centre, spread;
    double reach;      /* how far above the centre noise goes */
    double fast_reach; /* likewise, going by the fast side alone, which no fault touches */
    double drift;      /* the spread of the batches' medians; NAN with too few */
    double *levels;    /* each node's median, or NAN with too few samples; NULL without any */
};

/* Of the samples on one path. Nodes that are slower throughout by `least_change` are left out. */
struct norm gate_norm(const struct gate *gate, const struct measure *measure,
                      struct gate_samples points, enum path path, double least_change,
                      struct arena *scratch);
