/* staged.h - what stage.c sets aside and stage_store.c stores. For the stage's own files. */
#pragma once
#include "base/map.h"
#include "base/sorter.h"
#include "import/lookalikes.h"
#include "import/stage.h"

/* Measures and places are numbered in the order met, until the store gives them ids. */
struct staged_sample {
    int64_t time_us;
    struct values values;
    int32_t measure, subject, peer;
    uint16_t sheet;
    uint8_t path : 4, outcome : 4; /* so that a sample without a name fits in 56 bytes */
    char run_name[];
};

struct staged_fact {
    int64_t time_us, position;
    char strings[]; /* node, stack, check, variant, name and value, each ended by a NUL */
};

struct staged_measure {
    struct measure measure;
    int32_t number;
    int64_t first_us, last_us;
    bool is_direction_stated;
};

/* A node, or a hostlist. Number 0 is no place. */
struct staged_place {
    int32_t number;
    int node_count;
    int64_t subject;
};

struct staged_crash {
    struct reading reading;
    struct origin origin;
};

struct stage {
    struct store *store;
    const struct config *config;
    const struct import_options *options;
    struct arena *arena;
    struct text key;
    struct map *measures;                /* of struct staged_measure */
    struct staged_measure *last_measure; /* rows often share one */
    struct map *places;                  /* by name or hostlist, of struct staged_place */
    struct map *metrics; /* by check and metric, of what stage.c knows of their past */
    struct map *undated; /* of times */
    struct map *former_names;
    struct map *nodes; /* the names in `places` */
    int64_t set_members;
    struct lookalikes *lookalikes;
    struct measures stored;
    struct measure_span *stored_spans;
    struct staged_crash *crashes;
    size_t stored_span_count, crash_count;
    struct sorter *samples, *facts;
    struct import_summary summary;
};

/* As stage_reading, for nodes by their present names. */
int stage_add(struct stage *stage, const struct reading *reading, const struct origin *origin,
              struct pl_error *err);

void stage_keep_crash(struct stage *stage, const struct reading *reading,
                      const struct origin *origin);
int stage_place_crashes(struct stage *stage, struct pl_error *err);

int staged_sample_compare(const void *a, const void *b);
int staged_fact_compare(const void *a, const void *b);
