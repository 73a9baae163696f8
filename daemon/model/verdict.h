/* verdict.h - where each node stands in a `verify`, why, and what it still needs. */
#pragma once
#include "model/incident.h"
#include "model/sample.h"

enum verdict_state {
    VERDICT_NOT_ASKED,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_UNTESTED,
    NEEDS_VISIT, /* this and the rest are undecided, in the order in which they are seen to */
    NEEDS_PARTNERS,
    NEEDS_PAIR, /* a job of two nodes under PAIRING_ALL, which tries their route and not them */
    NEEDS_ALL_PAIRS,
    NEEDS_LOAD,
};

/* What a value is compared with. */
enum basis {
    BASIS_NONE,
    BASIS_PEERS,
    BASIS_PAST,
    BASIS_PORT_RATE,
    BASIS_FLOOR,
    BASIS_OTHER_SWITCHES, /* with all of them loaded */
};
enum { BASIS_COUNT = BASIS_OTHER_SWITCHES + 1 };

/* Which of a node's samples are bad. */
enum bad_samples {
    BAD_MOSTLY,
    BAD_NOW_AND_THEN,
    BAD_ACROSS_ONLY,
    BAD_AND_ALL_ACROSS, /* it had no partner on its own switch, so that may be at fault */
    BAD_WITH_ONE_PARTNER,
    BAD_FOR_THE_SWITCH,   /* those that leave a switch, for most of the nodes under it */
    BAD_WITHIN_THE_NOISE, /* few or none, but together they do not rule out a fault */
    BAD_AS_BEFORE,        /* likewise, and the fault is that of its open incident */
};

/* The worst that one measure has to say of a node. */
struct complaint {
    const struct measure *measure; /* NULL without a complaint */
    int against, in_favour;        /* votes */
    enum outcome outcome;          /* OUTCOME_OK if the samples were slow */
    enum basis basis;
    double value, expected;
    enum bad_samples where;
    const char *other; /* the name of that partner or switch */
};

/* A result that a node must have before it passes. */
struct demand {
    const char *check, *stack;
    const struct incident *incident; /* NULL if any result will do */
    const struct measure *measure;   /* of that incident, which must be well again */
};

/* Why a node has not passed. */
enum doubt {
    DOUBT_NONE,
    DOUBT_OBSTACLE,     /* `detail` says why no job can have it */
    DOUBT_TOO_FEW_JOBS, /* `detail`, if any, says what became of the last */
    DOUBT_COMPLAINT,
    DOUBT_DEMAND,
    DOUBT_HARDWARE, /* the demand's incident is about a part that is still as it was */
    DOUBT_NO_CHECK,
    DOUBT_NO_RESULT,
    DOUBT_NO_PARTNER,
    DOUBT_NO_SOUND_PARTNER,
    DOUBT_NO_THIRD_NODE,
    DOUBT_NO_PAST,
    DOUBT_ALL_PAIRS_UNFINISHED, /* with `detail`, if any */
    DOUBT_LOAD_UNFINISHED,      /* likewise */
    DOUBT_LOAD_TO_BE_REPEATED,
};

struct verdict {
    enum verdict_state state;
    enum doubt doubt; /* of an undecided node: why it is untested if time runs out now */
    const char *detail;
    struct complaint complaint;
    bool is_confirmed; /* the complaint */
    struct demand demand;

    bool has_run;      /* a job of this request has had it */
    bool is_sound;     /* it has measured well so far, and would make a good partner */
    bool is_shunned;   /* it would not */
    size_t most_nodes; /* in its next job, after one that sank; else 0 */
    size_t other;      /* under NEEDS_PAIR, the other end */
};

/* A version that a roll-out gave to other nodes of the group, and not to this one. */
struct missed_version {
    size_t node;
    const char *fact, *own, *theirs;
    size_t holders;
};

struct missed_versions {
    struct missed_version *items;
    size_t count;
};
