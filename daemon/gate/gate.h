/* gate.h - the verdicts of a `verify`. Values in, values out, and afresh after each round of jobs.
 *
 * Tell the gate which nodes are in question and what they must show, what became of each job, and
 * what was measured; then ask for the verdicts. Nodes are indexes into the cluster, and all lives
 * in the arena. */
#pragma once
#include "judge/expect/yardstick.h"
#include "model/cluster.h"
#include "model/config.h"
#include "model/fabric.h"
#include "model/fact.h"
#include "model/request.h"
#include "model/verdict.h"

struct gate;

struct gate *gate_create(const struct request *request, const struct config *config,
                         const struct cluster *cluster, const struct fabric *fabric,
                         struct arena *arena);

/* `obstacle` is why no job can have the node now, or NULL. */
void gate_admit(struct gate *gate, size_t node, const char *obstacle);

/* Before any sample is weighed. */
void gate_demand(struct gate *gate, size_t node, struct demand demand);
/* The node has an open incident about a part of it, which no measurement can mend. */
void gate_condemn(struct gate *gate, size_t node, const struct incident *incident);

/* One job on one node. Give them in the order of the jobs. */
struct gate_job {
    enum pairing pairing;
    size_t width;     /* the job's nodes */
    const char *miss; /* why it says nothing about this node, or NULL */
    bool is_set_up;   /* the miss is the fault of no node, so a smaller job would not help */
};

void gate_note_job(struct gate *gate, size_t node, const struct gate_job *job);

struct gate_sample {
    uint32_t node, peer; /* the same, for a node by itself */
    enum path path;
    enum outcome outcome;
    int64_t time_us;
    int64_t batch; /* what was measured together: the job, or in the past the hour */
    double value;
    bool tries_route; /* see NEEDS_PAIR */
    /* What accepted faults add to its slowness. At both ends of a pair, one may count twice. */
    float accepted, accepted_at_most;
};

bool job_tries_route(enum pairing pairing, size_t width);

struct gate_samples {
    struct gate_sample *items;
    size_t count;
};

/* False for a sample that speaks of no single node or pair within a group. */
bool gate_sample_of(const struct sample *sample, const struct sample_place *place,
                    const struct cluster *cluster, int64_t batch, struct gate_sample *converted);

/* From samples that no fault is known to have touched. The caller destroys it. */
struct yardstick *gate_learn(const struct gate *gate, const struct measure *measure,
                             struct gate_samples samples) __attribute__((returns_nonnull));

/* One measure's samples. The gate reorders them, and keeps only the measure. */
struct gate_measure {
    const struct measure *measure;
    bool under_load;
    struct gate_samples now;
    struct yardstick *past;   /* or NULL */
    const double *port_rates; /* for each node, in MB/s, or 0; NULL for none */
};

void gate_weigh(struct gate *gate, const struct gate_measure *measured);

/* One for each of the cluster's nodes. */
struct verdict *gate_verdicts(struct gate *gate);

/* `facts` are those that hold now, of the nodes to compare; a change counts from `since_us` on. */
struct missed_versions gate_missed_rollout(const struct cluster *cluster, const struct fact *facts,
                                           size_t count, int64_t since_us, struct arena *arena);
