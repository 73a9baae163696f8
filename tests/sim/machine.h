/* machine.h - a simulated cluster with known faults. The same options give the same samples.
 *
 * It has leaf switches, two kinds of hardware, rotating pairs, small fixed differences between
 * nodes, daily load, congestion between switches, wild runs, and harmless kernel and BIOS changes.
 * Every figure in it is invented. */
#pragma once
#include "base/clock.h"
#include "base/random.h"
#include "model/cluster.h"
#include "model/fact.h"
#include "model/sample.h"

enum flaw_kind {
    FLAW_SLIGHT,    /* a node 8% slow */
    FLAW_GROSS,     /* a node 50% slow */
    FLAW_FROM_NEW,  /* a node slow from the first day */
    FLAW_ERRATIC,   /* a node slow in one run out of three */
    FLAW_DRIFT,     /* a node that loses under 1% a day */
    FLAW_PASSING,   /* a node slow for three days */
    FLAW_RAIL,      /* one bad rail of a GPU node */
    FLAW_UPLINK,    /* a switch's uplink */
    FLAW_FIRMWARE,  /* rolled out to some nodes */
    FLAW_UPGRADE,   /* an MPI upgrade that costs everyone 6% */
    FLAW_LAUNCHES,  /* a stack whose launches hang or crash */
    FLAW_POWER_CUT, /* two switches' nodes, for half a day */
    FLAW_KINDS
};
extern const char *const flaw_names[FLAW_KINDS];

/* An injected fault. */
struct flaw {
    enum flaw_kind kind;
    int64_t from_us, until_us;
    double size;     /* 0.08 for 8% slower; each day under FLAW_DRIFT; a share of the launches */
    int first, last; /* indices of the nodes that have it */
};

/* How a healthy machine misbehaves. Sizes are in logarithms. */
struct weather {
    double noise;               /* of one sample */
    double node_spread;         /* of the nodes' fixed differences */
    double daily_load;          /* the swing to either side; twice that across switches */
    double wild_share;          /* of the runs, which are slower by a factor between... */
    double wild_min, wild_max;  /* ...these */
    double congested_share;     /* of the pairs across switches, which lose up to... */
    double congestion;          /* ...this */
    int congestion_sweeps;      /* how long it stays between two switches; 0 picks pairs afresh */
    double hump_share, hump;    /* a second hump */
    double memory;              /* how much of a node's noise carries over to its next sweep */
    double failure_share;       /* of the runs */
    bool wild_nodes;            /* a wild run hits a node with all its partners, not one pair */
    bool slower_end_sets_speed; /* else the faults of a pair's ends add up */
};

struct machine_options {
    uint64_t seed;
    int node_count, switch_size;
    int partners;      /* for each node in a sweep */
    bool random_pairs; /* else every third round stays within switches */
    int measure_count; /* the first 1 to MACHINE_MEASURES of them */
    int days;
    int64_t start_us, sweep_us;
    int64_t spread_us; /* a sweep's samples are spread over this long */
    int job_nodes;     /* a sweep is jobs on about so many neighbours, one after another; or 0 */
    struct weather weather;
};
enum { MACHINE_MEASURES = 10 };

/* 256 nodes for 30 days, with a sweep of 6 measures every 4 hours. */
struct machine_options machine_defaults(uint64_t seed);

enum weather_kind {
    WEATHER_USUAL,
    WEATHER_STORMY, /* wild runs hit a node with all its partners, and congestion lasts */
    WEATHER_MOODY,  /* two humps, noise that carries over, and a few failed launches */
    WEATHER_NOISY,  /* half as much noise again, and much more load */
};
void machine_set_weather(struct machine_options *options, enum weather_kind kind);

struct machine {
    struct machine_options options;
    struct arena *arena;
    struct cluster cluster;
    struct measures measures;
    struct flaw flaws[2 * FLAW_KINDS];
    size_t flaw_count;
    struct fact *facts; /* in order of time, once machine_open was called */
    size_t fact_count;

    struct random random;
    int gpu_from; /* the index of the first node of the second kind */
    double *offsets, *moods;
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
/* One fault of each kind in `kinds` (bits 1 << kind), at seeded times and on separate nodes. It
 * takes 64 nodes to hold them all; those that do not fit are left out. */
void machine_add_flaws(struct machine *machine, unsigned kinds);
#define ALL_FLAWS ((1U << FLAW_KINDS) - 1)
void machine_open(struct machine *machine);

int64_t machine_end_us(const struct machine *machine);

/* Both append to `samples`, in order of time. A re-run gives each of the nodes fresh partners. */
void machine_sweep(struct machine *machine, int64_t time_us, struct samples *samples);
void machine_rerun(struct machine *machine, int64_t time_us, const char *check,
                   const struct strings *nodes, struct samples *samples);
