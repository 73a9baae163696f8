/* parts.h - what the files of the gate share. A measure's samples are graded (grade.c), each job
 * votes on each node (votes.c), and the votes become complaints. Those, and whether the noise
 * allows a pass (noise.c), make the verdicts (verdicts.c). */
#pragma once
#include "gate/gate.h"

/* Noise seldom strikes two jobs in a row, and a fault always does. So a node fails once it has had
 * this many more bad jobs than good ones. A failed launch counts as two. */
enum { DECISIVE_LEAD = 4, FAILURE_WEIGHT = 2 };

struct gate_demand {
    struct demand demand;
    bool is_met;
};

/* Whether the node was bad only now and then, so that a few good jobs prove little. */
bool demand_is_for_steadiness(const struct demand *demand);
bool demand_is_about(const struct demand *demand, const struct measure *measure);

struct gate_node {
    bool is_asked;
    const char *obstacle;
    const struct incident *condemned_by;
    struct gate_demand *demands;
    size_t demand_count;
    bool has_incident, was_erratic;

    int jobs[3], misses[3]; /* by pairing */
    const char *last_miss[3];
    size_t sunk_width; /* of its latest rotating job, if that one said nothing; else 0 */
    int set_up_misses, route_jobs;

    bool has_result, has_past;
    bool has_pairs, has_compared_pairs;
    bool is_masked; /* on some measure, most of its partners were suspects */
    struct complaint own, uplink, pair, load;
    size_t other;              /* the other end of `pair` */
    struct complaint unproven; /* a measure that is too noisy to clear it yet */
};

static inline bool gate_node_is_suspect(const struct gate_node *node)
{
    return node->own.measure || node->uplink.measure;
}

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

    /* Its slowness beyond its past or, without one, its peers; and the noise of that. Or NAN. */
    double excess, spread;
    bool has_past;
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

/* Adds the samples on one kind of path that no slow node took part in. Returns how many nodes had
 * a say in that. */
size_t gate_add_peers(const struct weighing *weighing, enum path path, struct gate_samples *peers);

void gate_grade(struct weighing *weighing);
void gate_weigh_nodes(const struct weighing *weighing);
void gate_weigh_pairs(const struct weighing *weighing);
void gate_weigh_noise(const struct weighing *weighing);
void gate_weigh_load(const struct weighing *weighing);

/* What these bad samples have in common. The votes are left to the caller. */
struct complaint complaint_about(const struct weighing *weighing, struct sample_indexes bad);
/* Keeps the graver of the two. Returns whether that was the new one. */
bool complaint_keep(struct complaint *kept, const struct complaint *complaint);
bool complaint_is_decisive(const struct complaint *complaint);

/* As the yardstick takes a sample that has a value. */
struct observation gate_observe(const struct gate *gate, struct yardstick *yardstick,
                                const struct gate_sample *sample);
