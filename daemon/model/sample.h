/* sample.h - one run's result for one measure, on a node, a pair or a set of nodes. */
#pragma once
#include "base/arena.h"
#include "base/text.h"
#include "model/measure.h"

/* These numbers are stored: add to them, never reorder them. */
enum outcome {
    OUTCOME_OK,
    OUTCOME_TIMED_OUT,
    OUTCOME_CRASHED,
    OUTCOME_CORRUPT,
    OUTCOME_NOT_STARTED
};
extern const char *const outcome_names[5];

/* How far apart a pair's ends are. Every class from PATH_ACROSS on leaves its leaf switch. */
enum path {
    PATH_UNKNOWN,
    PATH_SAME_NODE,
    PATH_SAME_SWITCH,
    PATH_ACROSS,   /* the paths meet at level 2, or the levels above the leaves are not known */
    PATH_ACROSS_3, /* at level 3 */
    PATH_ACROSS_4, /* at level 4 or above */
};
enum { PATH_COUNT = PATH_ACROSS_4 + 1 };
extern const char *const path_names[PATH_COUNT];

/* Whom a failed run's messages point to. */
enum fault { FAULT_UNKNOWN, FAULT_NODE, FAULT_SETUP };
extern const char *const fault_names[3];

/* A missing value is NAN here and NULL in the database, never 0. */
struct values {
    double median, min, p99, max;
};

/* A sample by name, as parsers give it and export shows it. Strings are borrowed, and NULL or ""
 * where they do not apply. It has a node, a node and a peer, a set of nodes, or no place at all. */
struct reading {
    int64_t time_us; /* 0 if the text gives none */
    struct measure measure;
    const char *node, *peer;
    const char *nodes; /* a hostlist */
    const char *run;   /* the name that imported data gives the launch */
    enum outcome outcome;
    struct values values;
    long line; /* where it was read, for messages */
};

/* With strings of its own. */
struct reading reading_copy(struct reading reading, struct arena *arena);

/* A sample by id, as the store gives it. */
struct sample {
    int64_t time_us;
    int64_t measure;
    int64_t subject; /* a node's id, minus a node set's id, or 0 where no place is known */
    int64_t peer;    /* a node's id, or 0 */
    int64_t run;
    int64_t job; /* for the judge: that of a live run, or 0 */
    enum path path;
    enum outcome outcome;
    struct values values;
    bool imported;
};

/* Which samples a question is about. NULL, an empty list, 0 and NO_BYTES mean "any". */
struct filter {
    int64_t measure; /* its id */
    const char *check, *metric, *stack, *variant, *rail;
    int64_t bytes;
    struct strings nodes;       /* any of these took part */
    const char *switch_name;    /* a node under it took part */
    const char *group;          /* all that took part are in it */
    unsigned paths;             /* a bit for each class */
    int64_t since_us, until_us; /* both included */
};

bool filter_matches(const struct filter *filter, const struct measure *measure);
