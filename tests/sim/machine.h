/* machine.h - a simulated cluster with known faults. The same options give the same samples.
 *
 * It has a tree of switches, two kinds of hardware, small fixed differences between nodes, load,
 * congestion, wild runs, and harmless changes and marks. Every figure in it is invented. Nodes are
 * known by their indices here, and a node's id is its index plus one. */
#pragma once
#include "base/clock.h"
#include "base/random.h"
#include "model/fabric.h"
#include "model/fact.h"
#include "model/job.h"

enum flaw_kind {
    FLAW_SLIGHT,    /* a node 8% slow */
    FLAW_GROSS,     /* a node 50% slow */
    FLAW_FROM_NEW,  /* a node slow from the first day */
    FLAW_ERRATIC,   /* a node slow with one partner out of three */
    FLAW_DRIFT,     /* a node that loses under 1% a day */
    FLAW_PASSING,   /* a node slow for some days */
    FLAW_RAIL,      /* one bad rail of a GPU node */
    FLAW_LEAF,      /* all that leaves a leaf switch is slow */
    FLAW_FIRMWARE,  /* rolled out to some nodes, and bad for latency */
    FLAW_UPGRADE,   /* an MPI upgrade that costs everyone 6% */
    FLAW_LAUNCHES,  /* a stack whose launches hang or crash */
    FLAW_POWER_CUT, /* two switches' nodes, for half a day */
    FLAW_POD,       /* all that leaves a pod is slow */
    FLAW_UPLINK,    /* one of a leaf's four uplinks carries half as much */
    FLAW_CRASHER,   /* a node that brings down most launches that it shares with others */
    FLAW_HOST,      /* a node slow by itself, and not with partners */
    FLAW_FASTER,    /* no fault: half the nodes get a better setting */
    FLAW_KINDS
};
extern const char *const flaw_names[FLAW_KINDS];

#define FLAW(name) (1U << FLAW_##name)
/* The twelve faults of a month in sweeps... */
#define ALL_FLAWS (FLAW(POD) - 1)
/* ...and those of a month on a busy cluster. */
#define BUSY_FLAWS ((FLAW(UPGRADE) - 1) | FLAW(POD) | FLAW(UPLINK) | FLAW(CRASHER) | FLAW(FASTER))

/* An injected fault. */
struct flaw {
    enum flaw_kind kind;
    int64_t from_us, until_us;
    double size;       /* 0.08 for 8% slower; each day under FLAW_DRIFT; a share of the launches */
    int first, last;   /* the nodes that have it, or that hang below it */
    int64_t *since_us; /* in a roll-out, when each of the machine's nodes gets it, or INT64_MAX */
    int uplink;        /* which of the leaf's */
    bool spares_latency;
    const char *cause; /* the fact that changes with it, or NULL */

    int job_count;     /* of those that it has touched so far */
    int64_t job_us;    /* the latest of them */
    int64_t second_us; /* the second, before which no judge can be sure */
};

/* How a healthy machine misbehaves. Sizes are in logarithms. */
struct weather {
    double noise;               /* of one sample; 0 gives each measure a shape from the field */
    double node_spread;         /* of the nodes' fixed differences */
    double load;                /* the swing to either side; twice that across switches */
    bool irregular_load;        /* else it follows the time of day */
    double job_spread;          /* of what all the samples of a job share */
    double disturbed_share;     /* of the jobs, all of whose samples lose up to... */
    double disturbance;         /* ...this */
    double wild_share;          /* of the runs, which are slower by a factor between... */
    double wild_min, wild_max;  /* ...these */
    double congested_share;     /* of the pairs across switches, which lose up to... */
    double congestion;          /* ...this */
    int64_t congestion_us;      /* how long it stays between two switches; 0 picks pairs afresh */
    double hump_share, hump;    /* a second hump */
    double memory;              /* how much of a node's noise carries over to its next visit */
    double failure_share;       /* of the runs */
    bool wild_nodes;            /* a wild run hits a node with all its partners, not one pair */
    bool slower_end_sets_speed; /* else the faults of a pair's ends add up */
};

enum weather_kind {
    WEATHER_USUAL,
    WEATHER_STORMY, /* wild runs hit a node with all its partners, and congestion lasts */
    WEATHER_MOODY,  /* two humps, noise that carries over, and a few failed launches */
    WEATHER_NOISY,  /* more noise, and much more load */
};

/* What plumbline is told of the switches. Pairs take the same routes whether or not it knows. */
enum topology_kind {
    TOPOLOGY_TREE, /* as Slurm has it: leaves, pods and a root */
    TOPOLOGY_NONE,
    TOPOLOGY_CABLES, /* every switch and link */
    TOPOLOGY_ROUTES, /* and the forwarding tables */
};

enum fact_delay {
    FACTS_AT_ONCE,
    FACTS_AT_VISITS, /* when a job next runs on the node */
    FACTS_BY_INBOX,  /* at the node's next health check */
};

struct machine_options {
    uint64_t seed;
    int node_count, switch_size;
    int levels;        /* of switches: 2 or 3 */
    double level_step; /* what each adds to latency; 0 draws 15 to 30% for each */
    enum topology_kind topology;
    enum fact_delay fact_delay;
    int partners;      /* for each node in a sweep or job */
    bool random_pairs; /* else rounds take turns within and across switches */
    int measure_count; /* the first 1 to MACHINE_MEASURES of them */
    int days;
    int64_t start_us, sweep_us;
    int64_t spread_us; /* a sweep's samples are spread over this long */
    int job_nodes;     /* a sweep is jobs on about so many neighbours, one after another; or 0 */
    /* Nodes are seen only in small jobs, at any time. Faults share nodes, begin at any moment and
     * roll out over days. */
    bool busy;
    struct weather weather;
};
enum { MACHINE_MEASURES = 10, UPLINKS = 4, NOBODY = -1 };

/* 256 idle nodes on two levels for 30 days, with a sweep of 6 measures every 4 hours. */
struct machine_options machine_defaults(uint64_t seed);
/* 1,024 busy nodes on three levels, where a sweep takes a day and a half. */
struct machine_options machine_busy(uint64_t seed);
void machine_set_weather(struct machine_options *options, enum weather_kind kind);

struct machine {
    struct machine_options options;
    struct arena *arena;
    struct cluster cluster;
    struct wiring wiring; /* as much as plumbline is told */
    const struct fabric *fabric;
    struct measures measures;
    struct flaw flaws[2 * FLAW_KINDS];
    size_t flaw_count;
    struct mark marks[2];
    size_t mark_count;
    struct facts facts;   /* those that plumbline has learned so far, in order of time */
    struct strings *sets; /* the nodes of failed launches: subject -1 is the first */
    size_t set_count;

    struct random random;
    int gpu_from;          /* the index of the first node of the second kind */
    int pod_size;          /* in nodes */
    double level_costs[4]; /* of latency, by the level at which a pair's paths meet */
    double *offsets, *moods;
    struct facts coming, *unseen; /* still to be learned: by the clock, and on each node */
    int64_t runs;
};

struct samples {
    struct sample *items; /* on the heap */
    size_t count;
};

/* A healthy machine. Add its faults, then open it. */
struct machine *machine_create(const struct machine_options *options);
void machine_destroy(struct machine *machine);
void machine_add_flaw(struct machine *machine, struct flaw flaw);
/* One fault of each kind in `kinds` (bits 1 << kind), at seeded times and places. It takes 64 nodes
 * to hold those of a month in sweeps, and 256 for the others; what does not fit is left out. */
void machine_add_flaws(struct machine *machine, unsigned kinds);
void machine_open(struct machine *machine);

int64_t machine_end_us(const struct machine *machine);
/* The level of the switch at which two nodes' paths meet: 1 for their leaf. */
int machine_level(const struct machine *machine, int node, int peer);
/* Which uplink of either leaf carries what goes to this node. */
int machine_uplink_to(int node);
int machine_uplink_port(const struct machine *machine, int uplink);
/* The switch or link to name for a fault above the nodes; NULL without a topology. */
const char *flaw_component(const struct machine *machine, const struct flaw *flaw);
/* When the node gets the fault; INT64_MAX for never. */
int64_t flaw_reaches(const struct flaw *flaw, int node);

/* Adds to `facts` what needs no visit, up to a time. */
void machine_learn(struct machine *machine, int64_t until_us);

/* These append to `samples`, in order of time. A re-run gives each of the nodes fresh partners. */
void machine_sweep(struct machine *machine, int64_t time_us, struct samples *samples);
void machine_rerun(struct machine *machine, int64_t time_us, const char *check,
                   const struct strings *nodes, struct samples *samples);
/* Runs an order's tasks on these nodes, or without an order every check. Jobs must come in order of
 * time. Each takes less than MACHINE_JOB_US. */
void machine_job(struct machine *machine, int64_t time_us, const struct job_order *order,
                 const size_t *nodes, size_t count, struct samples *samples);
#define MACHINE_JOB_US (30 * SECOND_US)
