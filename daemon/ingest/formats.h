/* formats.h - files of results, recognised by what they hold: CSV of samples or facts, and the
 * output of the usual benchmarks, alone or amid a job's log. */
#pragma once
#include "ingest/csv.h"
#include "ingest/ingest.h"
#include "ingest/origin.h"

enum remark {
    REMARK_NOTE,    /* something was assumed or left out */
    REMARK_DAMAGE,  /* a run failed or its output is garbled; what could be read was given */
    REMARK_PROBLEM, /* a row is wrong, and was not given to the sink */
};

/* A fact without a time is a version that a benchmark printed, and goes with the reading before. */
struct input {
    FILE *file; /* it must be able to seek */
    struct csv_style style;
    const char *unnamed_check; /* for output that names no benchmark; or NULL */
    const struct sink *sink;   /* readings come in stored units */
    /* With the sink's context. The text starts with "line N: " where there is one. */
    void (*remark)(void *context, enum remark kind, const char *text);

    /* Kept up to date for the sink. */
    const char *format; /* "CSV", "OSU"... */
    long line;
    bool is_distinctive; /* no other launch is likely to have the same `run` */
    bool has_time_from_log, has_place_from_log; /* and not from the benchmark's own output */
    bool lacks_ranks;                           /* a collective, whose time depends on them */
    struct origin origin;
};

/* Fails with PL_NOT_FOUND if the file is of no known format, and with PL_BAD_INPUT if none of it
 * can be read. */
int ingest_file(struct input *input, struct pl_error *err);

/* Its two halves, which fail in the same way. */
int ingest_csv(struct input *input, struct pl_error *err);
int ingest_benchmarks(struct input *input, struct pl_error *err);

void input_remark(const struct input *input, enum remark kind, const char *format, ...)
    PL_PRINTF(3);

/* Puts the values in the stored unit, names that unit, and guesses from it which way is better. */
void reading_set_unit(struct reading *reading, const char *unit);

/* Puts the reading on one node, on a pair (which may be a node and itself), or on a set. */
void reading_place(struct reading *reading, const struct strings *nodes, bool as_pair,
                   struct arena *arena);
