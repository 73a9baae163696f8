/* limits.h - a level held against a limit, whatever its history: what contrasts and floors share.
 * For the files of judge/ alone. */
#pragma once
#include "judge/pass.h"

/* So many jobs in a row are no fluke, and one wild job does not move their median. */
enum { FEW_JOBS = 3 };

/* One measure's levels, one after the other. */
struct trial {
    struct judge *judge;
    const struct measure *measure;
    const struct level *level;
    const struct rule *rule;
    double limit;         /* in slowness; for the rule to set */
    struct findings open; /* copies of the open findings that no level has claimed yet */
    struct findings found;
};

struct rule {
    enum culprit_kind culprit; /* of its findings */
    void (*try_level)(struct trial *trial);
    /* Whether an open finding with this culprit belongs to the level that is being tried. */
    bool (*is_of_level)(const struct trial *trial, const struct culprit *culprit);
    /* Whether the configuration still has the limit that a finding missed. */
    bool (*is_configured)(const struct trial *trial, const struct finding *finding);
};

/* Tries each level that can be compared, and replaces the rule's open findings in the measure. */
void apply_rule(struct judge *judge, const struct measure *measure, const struct rule *rule);
/* Whether it is of one group, has jobs, and has not been given up. */
bool can_compare(const struct judge *judge, const struct measure *measure,
                 const struct level *level);

/* The first of the latest `count` jobs. */
const struct job_slowness *latest_jobs(const struct level *level, size_t count);
double latest_median(const struct level *level, size_t most);
/* How many of the latest jobs in a row miss a limit or, with `missing` false, meet it. */
size_t latest_run(const struct level *level, double limit, bool missing);

/* The level's open finding with that subject, now among those found; or NULL. */
struct finding *trial_claim(struct trial *trial, const char *subject);
/* Adds a finding that began `misses` jobs ago, and was confirmed by the first `needed` of them. */
struct finding *trial_open(struct trial *trial, const char *subject, size_t misses, size_t needed);
/* Gives it the level's latest jobs. */
void trial_update(const struct trial *trial, struct finding *finding);
/* Ends it with the first of so many good jobs. */
void trial_close(const struct trial *trial, struct finding *finding, size_t good);
/* Asks for one more job, once for each that was run. */
void trial_wish(const struct trial *trial, const char *reason);
