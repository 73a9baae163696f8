/* fact.h - what is true of a node or a stack from a time on, and what else may explain a change. */
#pragma once
#include "base/text.h"
#include <stdint.h>

/* Node, stack, check and variant say what the fact is about, and are "" for "all". Firmware has
 * only a node; an MPI's version only a stack; the provider that a variant got, a stack, a check
 * and a variant. Only changes are stored. */
struct fact {
    int64_t time_us;
    const char *node, *stack, *check, *variant;
    const char *name, *value;
    const char *previous; /* from the store: the value before, or NULL for a first sighting */
    bool imported;        /* from the store */
};

struct facts {
    struct fact *items;
    size_t count;
};

/* With strings of its own. */
struct fact fact_copy(const struct fact *fact, struct arena *arena);

/* What a port's `rate` or `speed` says that it carries, in MB/s; 0 for any other fact. */
double fact_port_rate(const struct fact *fact);

/* Whether a variant got what it asked for, where the probe can tell. All but the first value go on
 * to say why not. */
#define FACT_EFFECT "variant.effect"
#define EFFECT_TAKEN "taken"
#define EFFECT_NONE "none: "
#define EFFECT_UNSEEN "unseen: " /* only the timings can tell */

/* What a health fact reads while all is well, and what is expected of an error counter. */
#define HEALTH_IS_OK "ok"
#define NO_ERRORS "no errors"

/* Whether the fact is about these. On either side, an empty name stands for all. */
bool fact_concerns(const struct fact *fact, const char *stack, const char *check,
                   const char *variant);

/* How far an error counter rose during one run, or between two of a node's reports. */
struct counter {
    int64_t time_us;
    const char *node, *name;
    int64_t delta;
    bool saturated; /* stuck at its maximum, so the delta says nothing */
};

/* Whether each step of the counter is a link that went down, or as bad, and not a stray error. */
bool counter_counts_drops(const char *name);

/* An admin's note of a change that no fact shows. */
struct mark {
    int64_t id, time_us;
    const char *text, *who;
    struct strings nodes;    /* empty for the whole cluster */
    const char *switch_name; /* if it is about one; the nodes are then those under it */
};
