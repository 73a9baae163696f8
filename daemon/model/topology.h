/* topology.h - the switches as a scheduler describes them. */
#pragma once
#include "base/text.h"

struct topology_switch {
    const char *name;
    int level;               /* leaves are 1 */
    struct strings nodes;    /* a leaf's */
    struct strings children; /* the switches under any other */
};

struct topology {
    struct topology_switch *switches;
    size_t count;
};

/* Reads Slurm's topology.conf, or the output of `scontrol show topology`. Errors give the line. */
int topology_parse(const char *text, struct arena *arena, struct topology *topology,
                   struct pl_error *err);
