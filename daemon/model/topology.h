/* topology.h - the switches as a scheduler describes them. */
#pragma once
#include "base/text.h"
#include <stdint.h>

enum { TOPOLOGY_MAX_DEPTH = 16 };

struct topology_switch {
    const char *name;
    int level;               /* leaves are 1 */
    struct strings nodes;    /* a leaf's */
    struct strings children; /* the switches under any other */
    /* No job spans two islands. This names one of the top switches, or a block itself. */
    const char *island;
};

struct topology {
    struct topology_switch *switches;
    size_t count;
    int64_t since_us;     /* when its file was written, or the scheduler was asked */
    struct strings notes; /* of what was left out or assumed, as sentences */
};

/* Reads Slurm's topology.conf, or the output of `scontrol show topology`. Errors give the line. */
int topology_parse(const char *text, struct arena *arena, struct topology *topology,
                   struct pl_error *err);

/* For another reader: works out levels, islands and notes from the names, nodes and children. */
int topology_finish(struct topology *topology, struct arena *arena, struct pl_error *err);

/* As topology.conf. A name that Slurm would not take is spelt with underscores. */
const char *topology_print(const struct topology *topology, struct arena *arena);
