/* judge.h - from samples and facts to incidents. No I/O and no clock.
 *
 * One question: which few culprits best explain the samples that are worse than expected? Each
 * measure is judged by itself, a job at a time, in five steps that have a file each: expect,
 * candidates, weigh, choose and tell. Limits, hardware and defects add findings of their own.
 *
 * The judge remembers only what it made of jobs that are settled. Later ones are judged again by
 * the next pass, so it makes no difference how samples are spread over passes. */
#pragma once
#include "base/clock.h"
#include "model/config.h"
#include "model/defect.h"
#include "model/evidence.h"
#include "model/fact.h"
#include "model/finding.h"
#include "model/job.h"
#include "model/level.h"
#include "model/subnet.h"

/* A piece of what the judge remembers. */
struct page {
    const char *key;
    void *bytes;
    size_t size;
};

/* Pages of another version cannot be read: drop them all, and take up from the findings. */
enum { JUDGE_VERSION = 8 };

/* The page that has a measure's node offsets, and how a yardstick takes them from it. */
struct yardstick;
const char *offsets_key(int64_t measure, struct arena *arena);
void yardstick_take_offsets(struct yardstick *yardstick, const struct page *page);

/* On the heap, grown by array_push. */
struct sample_list {
    struct sample *items;
    size_t count;
};

struct counters {
    struct counter *items;
    size_t count;
};

/* The past, for the judge to look up. Times are inclusive. Answers go in the arena and start out
 * empty. A lookup that fails leaves its answer so; the caller notes that, and drops the pass. */
struct archive {
    void *context;
    void (*page)(void *context, struct arena *arena, struct page *page); /* by its key */
    /* Appends a measure's samples in any order: all, or those that one node took part in. */
    void (*samples)(void *context, int64_t measure, int64_t node, int64_t since_us,
                    int64_t until_us, struct sample_list *samples);
    /* The time of the measure's first sample after a time, or 0. */
    int64_t (*next_time)(void *context, int64_t measure, int64_t after_us);
    /* Facts that had another value before, oldest first. */
    void (*changes)(void *context, int64_t since_us, int64_t until_us, struct arena *arena,
                    struct facts *changes);
    /* What was true of one node, or ("") of none, at a time. */
    void (*facts)(void *context, const char *node, int64_t time_us, struct arena *arena,
                  struct facts *facts);
    /* Every value of every hardware fact, and the counters' rises since a time. Oldest first. */
    void (*hardware)(void *context, int64_t counted_since_us, struct arena *arena,
                     struct facts *facts, struct counters *counters);
    void (*run)(void *context, int64_t id, struct arena *arena, struct run *run);
    void (*set)(void *context, int64_t subject, struct arena *arena, struct strings *names);
};

/* Whether the fact tells how well a node's port or PCIe link is. */
bool is_hardware_fact(const char *name);

/* `verify` found a node well. */
struct clearance {
    int64_t node, time_us;
};

/* All of it is borrowed, and may be brought up to date between passes. */
struct judge_setting {
    const struct config *config;
    const struct cluster *cluster;
    const struct fabric_history *fabrics;
    const struct measures *measures;
    const struct mark *marks;
    size_t mark_count;
    const struct clearance *clearances;
    size_t clearance_count;
    struct defects defects;
    struct fabric_changes fabric_changes; /* oldest first */
    struct archive archive;

    /* What earlier passes gave: the levels, every finding that lasted until `recall_us`, and the
     * incidents of that time. The judge takes over the findings. */
    struct levels levels;
    struct findings findings;
    const struct incident *incidents;
    size_t incident_count;
    int64_t recall_us;
};

enum judge_start {
    START_FROM_MEMORY,
    START_FROM_FINDINGS, /* the pages are gone: keep what was found, and learn the levels again */
    START_AFRESH,        /* what is not found again is overturned */
};

/* When a measure's first sample, pruned or not, and its last were taken. */
struct measure_period {
    int64_t measure, first_us, last_us;
};

struct judge_pass {
    enum judge_start start;
    int64_t since_us; /* unless it starts from memory: what ended before this is left alone */
    int64_t now_us;
    int64_t settled_us; /* no sample up to this time can still arrive from a live job */
    const struct measure_period *periods;
    size_t period_count;
    int64_t news_us; /* no measure has a new sample before this time */
    /* Earlier passes have made their wishes for runs up to this one, and jobs before this time. */
    int64_t wished_run, wished_us;
    size_t most_samples; /* it stops at the first job after so many */
    bool new_facts;
    bool new_hardware; /* hardware facts, counters or defects */
    bool new_notes;    /* a mark, a rename, a retired node, a clearance or another configuration */
    bool owns_checks;  /* the configuration is the daemon's, so a check that it lacks is gone */
    bool stays; /* for simulators: detectors stay in memory between passes, and save nothing */
};

/* An incident as it now stands. */
struct ruling {
    struct incident incident; /* without its sentences; its id is 0 if it is new */
    struct evidence evidence;
    struct findings findings;       /* to be stored with the incident's id */
    const struct incident *earlier; /* what was last said of it, or NULL */
    bool live;                      /* its latest samples were measured here */
    bool is_shown_live;             /* and they were bad */
};

/* An incident that has no findings left. */
struct withdrawal {
    const struct incident *incident;
    const struct ruling *merged_into; /* NULL if the samples no longer bear it out */
};

/* To be stored in one transaction. */
struct judgment {
    bool whole;      /* every sample has been judged */
    bool has_turned; /* a finding was confirmed or closed */
    struct wish *wishes;
    size_t wish_count;
    struct page *pages;
    size_t page_count;
    struct levels levels; /* all that there are, of each measure that has one here */

    /* From judge_tell. */
    struct findings dropped; /* stored ones that are no more */
    struct ruling *rulings;  /* oldest first; none for an incident that nothing has touched */
    size_t ruling_count;
    struct withdrawal *withdrawals;
    size_t withdrawal_count;
};

struct judge;

struct judge *judge_create(const struct judge_setting *setting);
void judge_destroy(struct judge *judge); /* accepts NULL */

/* Steps 1 to 4. The judgment lasts until the next pass. */
const struct judgment *judge_weigh(struct judge *judge, const struct judge_pass *pass);
/* Step 5, for all that has been found since it was last called. Completes the same judgment. */
const struct judgment *judge_tell(struct judge *judge);
