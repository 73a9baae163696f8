/* stack.h - one MPI installation, and what plumbline knows about each family of them. */
#pragma once
#include "base/text.h"

/* A name and its text: an environment variable, or a fact and the pattern that finds it. */
struct setting {
    const char *name, *value;
};

struct settings {
    struct setting *items;
    size_t count;
};

/* The environment that turns on something which each MPI spells its own way: "shm-off". */
struct feature {
    const char *name;
    struct settings env;
};

/* A family's way of doing things (config/builtin_mpi.yaml), or a stack's departures from it. */
struct mpi_recipe {
    const char *name;
    const char *launch;           /* the launch line, or NULL */
    struct settings launch_under; /* by scheduler, in its place */
    struct settings env;
    struct feature *features;
    size_t feature_count;
};

struct stack {
    const char *name;
    const char *setup;  /* shell lines, such as `module load`, or NULL */
    const char *probe;  /* a full path */
    const char *family; /* NULL: ask the probe */
    struct mpi_recipe own;
};
