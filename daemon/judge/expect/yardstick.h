/* yardstick.h - the product's one yardstick: what a sample should have been.
 *
 * Like samples are a series, with a level and a noise density. A node's own past allows for its
 * small fixed difference, and for having got faster. What is left is the residual. */
#pragma once
#include "model/finding.h"
#include "model/judging.h"
#include "stats/blocks.h"
#include "stats/shifts.h"

/* A launch that takes eight times as long is as good as failed, and is never learned as normal. */
#define CRAWL_SIZE 2.08

/* The logarithm of a value, turned so that more is worse; and back. */
double slowness_of(const struct measure *measure, double value);
double value_of(const struct measure *measure, double slowness);

/* An order in which every n'th value is a fair pick, and the same whatever ids the nodes got. */
int compare_at_random(double a, double b);

/* A sample as the judge keeps it. */
struct observation {
    int64_t time_us, run;
    int32_t subject, peer;
    uint32_t job; /* counts the measure's jobs */
    uint16_t series;
    bool live : 1;
    bool launch_lost : 1;     /* every sample of its launch failed or crawled */
    bool met_traffic : 1;     /* other nodes were slow between the same two leaves in its job */
    bool in_crowd : 1;        /* one node alone cannot have set `job_residual` */
    bool in_block : 1;        /* with no topology, its ends seem to share a leaf */
    float slowness, residual; /* INFINITY if it failed */
    float job_residual;       /* what three in four of its job's samples have at least */
    float load;               /* the usual residual of the measure at its time */
};

/* An import knows of no launches, so there it goes by the time. */
bool are_of_one_launch(const struct observation *a, const struct observation *b);
bool takes_part(int32_t node, const struct observation *observation);

struct series_key {
    uint32_t group, peer_group, path;
};

enum { REMEMBERED = 1024 };

struct remembered {
    int32_t minute; /* since 1970 */
    int32_t subject, peer;
    float slowness; /* less its nodes' small differences, and the step between their blocks */
    float gain;
};

/* Load changes within hours, and from day to day. */
enum { LOADS = 2 };
extern const int64_t load_lasts_us[LOADS];

struct series {
    struct series_key key;
    uint32_t jobs;
    int64_t first_us, learned_us; /* its first sample; and up to when it has learned */
    double level;                 /* NAN until it has learned a value */
    double anchor;                /* the level that it settled at, which it never strays far from */
    int64_t improved_us;          /* since when it has had a better anchor than at first, or 0 */
    double spread;
    bool is_redrawn; /* its last lesson set a new anchor, so what it expected before was a guess */
    double swings[LOADS]; /* how far load moves all of its samples at once */

    struct blocks blocks; /* of pairs whose path is not known */
    struct blocks guide;  /* those of a latency, for a rate to start from; or none */
    struct density noise;
    struct density noises[2]; /* by `in_block`; of too few samples, the same as `noise` */
    size_t count;
    struct remembered past[REMEMBERED]; /* a fair pick of its latest days, oldest first */
};

struct node_offset {
    float offset, gain;
    uint8_t learned, times_faster;
    bool seen;
};

struct yardstick {
    const struct measure *measure;
    double least_size; /* that is worth telling */
    struct series **series;
    size_t series_count;
    struct node_offset *offsets; /* by node id */
    struct seat *seats;          /* likewise */
    size_t offset_count;
    int32_t first_number; /* 0 or 1: what the nodes' names count from */
    double launches, failures,
        losses; /* of late: all, those in which a sample failed, and in which all did */
};

struct yardstick *yardstick_create(const struct measure *measure, const struct judging *judging,
                                   const struct cluster *cluster) __attribute__((returns_nonnull));
void yardstick_destroy(struct yardstick *yardstick); /* accepts NULL */

/* The groups of a place's series, in order by name. */
void place_groups(const struct sample_place *place, const char **group, const char **peer_group);
/* The index of the place's series, which is added if it is new. */
size_t yardstick_series(struct yardstick *yardstick, const struct sample_place *place);
size_t yardstick_series_keyed(struct yardstick *yardstick, struct series_key key);
size_t yardstick_series_named(struct yardstick *yardstick, const char *group,
                              const char *peer_group, enum path path);

/* Fills in all but the job. False for a sample that says nothing: a value of 0 where nothing
 * better was ever seen. The residual is NAN while the series has no level. */
bool yardstick_observe(struct yardstick *yardstick, const struct sample *sample,
                       const struct sample_place *place, struct observation *observation);
/* The slowness that it should have had, or NAN. */
double yardstick_expected(const struct yardstick *yardstick, const struct observation *observation);

/* Sets its residual, by what the yardstick knows now. */
void yardstick_hold(const struct yardstick *yardstick, struct observation *observation);

/* What its nodes' own pasts, and the step between their blocks, add to the level. */
struct allowance {
    float offset, gain, step;
};
struct allowance yardstick_allowance(const struct yardstick *yardstick,
                                     const struct observation *observation);

/* Whether it still follows its latest samples wherever they go. */
bool series_is_young(const struct series *series);
/* A small cluster takes weeks to show its blocks. */
bool series_learns_blocks(const struct series *series);
/* Whether it rests on so few samples that one slow node or one long path may have set its level. */
static inline bool series_is_thin(const struct series *series)
{
    return series->count < 32;
}

/* Copies what a series remembers, less the slow samples of nodes that stand out. Returns how many
 * are left, which is never none of some. */
size_t without_odd_nodes(const struct series *series, double least_size, struct remembered *usual);

/* What the open findings have done to a lesson. */
struct known_faults {
    const bool *nodes;  /* by id: those whose samples it lacks. NULL if none */
    bool is_everywhere; /* so a guess at that fault was taken out of every sample */
};

/* Learns from observations in order of time, which no fault should be known to have touched. A
 * series' first lesson leaves out the nodes that stand out from the rest. Returns whether an
 * improvement has become the level. */
bool yardstick_learn(struct yardstick *yardstick, struct observation *observations, size_t count,
                     struct known_faults faults);
