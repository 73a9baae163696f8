/* maintenance.h - a `verify` of a simulated cluster: the real planner and gate, the modelled batch
 * system, and links with known faults. Every figure in it is invented.
 *
 * A job has 30 s of overhead and measures for 20 s, or hangs for two minutes. Samples have 2% of
 * noise and nodes differ by 1%. One sample in fifty is wild, and one in twenty across switches is
 * congested. */
#pragma once
#include "gate/gate.h"
#include "model/verify_result.h"
#include "sim/queue_guest.h"

enum { MAINTENANCE_MEASURES = 3 }; /* latency and bandwidth of pairs, and a node's own memory */
extern const struct measure maintenance_measures[MAINTENANCE_MEASURES];

/* Costs are factors; 0 is none. */
struct ailment {
    double link, memory;
    double uplink, loaded_uplink; /* across switches: always, and with all switches loaded */
    double pod_uplink;            /* across pods */
    double route;                 /* to `route_to` alone; INFINITY hangs */
    size_t route_to;
    bool sinks_jobs;                 /* no launch that includes it gets anywhere */
    bool is_erratic;                 /* `link` strikes one sample in three */
    const struct incident *incident; /* that is open on it, or NULL */
};

struct maintenance {
    struct guest *site;
    struct request request;
    struct ailment *ailments; /* for each node */
    double noise;             /* of one sample */
    double port_rate;         /* MB/s; healthy links reach 11,900 */

    /* Set by maintenance_verify. */
    struct verdict *verdicts;
    struct verify_result result;
    int64_t duration_us;
    size_t job_count;

    struct random random;
    double *offsets;
    struct gate_samples *now, *past, *loaded; /* by measure */
};

/* Healthy, and with a request for every node. */
struct maintenance *maintenance_create(size_t node_count, uint64_t seed);
void maintenance_destroy(struct maintenance *maintenance);

/* In place of leaves of NODES_ON_A_SWITCH nodes. With `pod_leaves`, there are three levels. */
void maintenance_wire(struct maintenance *maintenance, size_t leaf_nodes, size_t pod_leaves);

/* Measures every node, as it is now, so many times for the past. */
void maintenance_remember(struct maintenance *maintenance, int sweeps);
void maintenance_verify(struct maintenance *maintenance);
