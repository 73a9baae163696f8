/* switch_map.h - the fabric above the nodes, small enough to be drawn at any size. */
#pragma once
#include "model/fabric.h"

struct mapped_switch {
    const struct component *component;
    struct strings rails; /* a leaf's: what its nodes call their adapters on it */
    size_t samples;       /* of pairs that crossed it, or the set that it is in */
};

/* All the cables between two switches, which are given by their places in the map. */
struct trunk {
    size_t lower, upper;
    size_t cables; /* 0 where only the scheduler says that they are joined */
};

struct switch_map {
    int64_t time_us;
    int64_t since_us; /* of the samples that were counted; 0 if there are none */
    struct mapped_switch *switches;
    size_t switch_count;
    struct trunk *trunks;
    size_t trunk_count;
};
