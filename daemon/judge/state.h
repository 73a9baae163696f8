/* state.h - what the judge's steps share. For the files of judge/ alone. */
#pragma once
#include "base/map.h"
#include "judge/expect/yardstick.h"
#include "judge/judge.h"

/* Evidence that is older than this is forgotten. */
#define WINDOW_US (20 * DAY_US)
/* A launch is counted as slow from 1.7 times as long. */
#define SLOW_LAUNCH 0.55

/* A fault gets so many re-runs to show itself or its end, and more only while they bring it nearer.
 */
enum { MOST_WISHED_JOBS = 8 };

/* One node's getting a change: a fact's new value, or a mark. */
struct node_change {
    int64_t node, time_us;
    int64_t until_us; /* when the fact changed again, or INT64_MAX */
    uint64_t id;      /* the same on every node that got it */
    const struct fact *fact;
    const struct mark *mark;
};

struct judge {
    const struct judge_setting *setting;
    struct judge_pass pass;
    struct arena *arena;      /* for the judge's life */
    struct arena *pass_arena; /* until the next pass */
    struct judgment judgment;

    struct findings findings; /* all that stand, suspects and ended ones included */
    struct findings dropped;  /* since they were last told */
    struct map *touched;      /* likewise, findings by address */
    struct map *levels;       /* from a measure's id to its struct levels */
    struct map *detectors;    /* from a measure's id, while `pass.stays` */

    struct map *sets;
    struct arena *change_arena;
    struct node_change *changes; /* by node, then time */
    size_t change_count;
    size_t *first_change; /* by index in the cluster */
    int64_t changes_since_us;
};

struct levels *judge_levels(struct judge *judge, int64_t measure);
const struct judging *judging_of(const struct judge *judge, const struct measure *measure);
/* Whether the configuration no longer has the check, stack or variant of a live measure. */
bool is_given_up(const struct judge *judge, const struct measure *measure);
/* Asks for the measure again: on a node, over a component, or with neither anywhere. */
void judge_wish(struct judge *judge, const struct measure *measure, int64_t node,
                const char *component, const char *reason);
/* Likewise, over the culprit or on a few of its nodes. */
void judge_wish_for(struct judge *judge, const struct measure *measure,
                    const struct culprit *culprit, const char *reason);

uint64_t change_id(const char *fact, const char *value, int64_t mark);
