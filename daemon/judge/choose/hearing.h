/* hearing.h - how one candidate is heard. For the files of choose/ alone. */
#pragma once
#include "judge/weigh/weigh.h"

/* Of a candidate's samples, so many are enough to tell it from other accounts. */
enum { MOST_LOOKED_AT = 64 };

/* How a chosen candidate stands beside all the others. */
struct hearing {
    struct candidate *candidate;
    struct view view;
    struct fit fit;
    double size;
    bool is_large, has_lasted;
    bool may_be_parts;
    bool is_some;              /* of a group, whose nodes are not all at fault */
    bool must_wait;            /* for other nodes to be measured, or for traffic to end */
    bool is_contested;         /* by a rival that more jobs may yet part from it */
    struct candidate **rivals; /* those that it does not lead */
    size_t rival_count;
    int32_t only_partner; /* of a node in all its bad samples, or 0 */
};

/* The weight, with the odds of its kind beforehand. */
double standing(const struct candidate *candidate, const struct fit *fit);
void find_rivals(struct detector *detector, struct hearing *hearing, struct arena *arena);

/* The best account of a broad candidate's samples by some of its nodes, or where only a share of
 * them is bad, by some switches. */
struct parts {
    double weight;
    struct candidate **items; /* best first */
    size_t count;
    bool are_many; /* so many nodes of a group that they are one culprit, and no rival */
};
struct parts parts_of(struct detector *detector, const struct candidate *broad,
                      const struct fit *fit, const struct view *view, struct arena *arena);

/* No distance makes all the pairs among a few neighbours slow. */
bool is_slow_within(const struct detector *detector, const struct candidate *run,
                    const struct fit *fit);
bool may_be_distance(struct detector *detector, const struct hearing *hearing,
                     const struct finding *finding);
