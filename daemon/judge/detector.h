/* detector.h - what steps 1 to 4 keep for one measure. For the files of judge/ alone. */
#pragma once
#include "judge/state.h"
#include "stats/caps.h"

/* A culprit must lead each rival for the same samples by this many nats: odds of 400 to 1. */
#define LEAD 6.0
/* From this many nats on it is a suspect, and worth a second job. */
#define SUSPICION 5.0
/* A fault's size varies, so what is within a fifth of it is all its own. */
#define SLACK 0.2
/* Users' traffic between two switches can cost this much, for as long as their jobs run. */
#define MOST_OF_TRAFFIC 0.55
#define TRAFFIC_LASTS_US (2 * DAY_US)

struct candidate_key {
    uint64_t id;
    uint32_t kind, from_path;
};

/* What a finding, or a candidate that is being tried, does to a sample that meets it. */
struct effect {
    struct candidate_key key; /* of the one that has the same samples */
    double size, upper_size;  /* the median, and the most that it explains */
    double upper_twice;       /* the most, where both ends of a pair meet it */
    struct toll toll;
    double told_size; /* no more than it was confirmed with: what its own candidate is held to */
    double weight;    /* of a candidate that is being tried; 0 for a finding */
    bool steady, failing;
    bool everywhere; /* it moves the level of a whole group */
};

enum { MOST_EFFECTS = 4 };

/* An observation that some candidate or finding still needs. */
struct kept {
    struct observation seen;
    uint8_t effect_count, meetings[MOST_EFFECTS];
    const struct effect *effects[MOST_EFFECTS];
};

struct entry {
    uint32_t index : 31; /* among the kept */
    uint32_t twice : 1;  /* both ends of its pair met the culprit */
};

/* Enough to prove anything, and a bound on memory. */
enum { MOST_ENTRIES = 1 << 16 };

/* Oldest first, on the heap. */
struct entries {
    struct entry *items;
    size_t count;
};

/* After the cells of stats/shifts.h come those of failure: of single samples, of whole launches. */
enum { FAILURE_SHARES = 4, CELLS = SHIFT_CELLS + 2 * FAILURE_SHARES };

/* The best account of a candidate's samples: from some job on, a share of them is worse. */
struct fit {
    int cell;
    size_t first;    /* entry */
    double weight;   /* the log-likelihood ratio, by which rivals are compared */
    double evidence; /* the same, with no job counted for more than one job can prove */
    size_t needed;   /* the first entry that may yet matter under any cell */
};

/* Every cell's CUSUM over the entries before `next`. */
struct cusum {
    float evidence[CELLS], weights[CELLS];
    float windfalls[CELLS]; /* the most that one job, slow as a whole, gave beyond its cap */
    uint32_t firsts[CELLS];
    size_t next;
};

struct candidate {
    struct candidate_key key;
    struct entries entries;
    int64_t since_us;   /* its onset, where its oldest entries were let go; else 0 */
    int64_t refuted_us; /* when a change was seen to do no harm, or 0 */
    struct fit fit;
    struct cusum *cusum; /* on the heap, where it has too many entries to go over after each job */
    uint32_t touched_job;
    bool is_listed;
    struct effect effect; /* while it is tried */
    bool of_many;         /* likewise: it stands for many of its nodes, whatever their share */
};

/* A finding, with the samples by which it is reviewed. */
struct watch {
    struct finding *finding;
    struct effect effect;
    struct entries entries;
    int cell;
    bool is_recovering;
    bool is_history; /* it was closed before this pass could have touched it */
};

/* How far the jobs of healthy candidates have strayed: of nodes, of parts of the fabric, or of
 * groups. It is kept apart for when all of the job was off, and when the rest of it was well. */
enum breadth { OF_NODE, OF_PART, OF_GROUP, BREADTHS };
struct luck {
    float jobs;
    struct flukes flukes[2][CELLS];
    float caps[2][CELLS];
};

struct detector {
    struct judge *judge;
    const struct measure *measure;
    struct yardstick *yardstick;
    struct shifts **shifts; /* for each noise of each series, made when first needed */
    size_t shifts_count;
    struct luck luck[BREADTHS];
    float load; /* follows the median of what no finding explains */
    size_t nodes_seen;
    bool has_learned; /* since it was last saved */

    int64_t cursor_us; /* samples up to this time have been judged */
    uint32_t job;
    struct kept *kept;
    size_t kept_count, kept_needed;
    struct map *candidates;
    struct candidate **listed; /* those that have entries */
    size_t listed_count;
    struct watch **watches; /* ended ones too, as long as their samples matter */
    size_t watch_count;
};

static inline const struct observation *seen_at(const struct detector *detector,
                                                const struct candidate *candidate, size_t entry)
{
    return &detector->kept[candidate->entries.items[entry].index].seen;
}

/* ---- detector.c */

struct detector *detector_create(struct judge *judge, const struct measure *measure);
void detector_destroy(struct detector *detector); /* accepts NULL */

void detector_judge_job(struct detector *detector, const struct sample *samples, size_t count);
void forget_shifts(struct detector *detector);    /* after the yardstick has learned */
void detector_refresh(struct detector *detector); /* sets the caps, and weighs all again */

/* ---- memory.c */

void detector_load(struct detector *detector);
void detector_save(struct detector *detector);
