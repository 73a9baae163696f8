/* expectations.h - the judge's yardstick, for those who show samples: what one should have been. */
#pragma once
#include "model/finding.h"
#include "model/level.h"
#include "query/points.h"

/* Starts as { 0 }. */
struct expectations {
    struct survey *survey;
    struct fabric_history fabrics;
    bool is_undirected; /* pairs read by node have lost their direction, so both routes count */

    const struct measure *measure; /* this and the next are set by expectations_choose */
    struct yardstick *yardstick;
    struct findings findings; /* set by expectations_find_faults */
    double lull;              /* set by expectations_find_lull, else 0 */
};

/* For samples between two times. Reads the cluster and its fabric, which serve every measure. */
int expectations_open(struct survey *survey, int64_t since_us, int64_t until_us,
                      struct expectations *expectations, struct pl_error *err);
void expectations_close(struct expectations *expectations);

/* Takes up what the judge has learned of the measure. If it has never judged it, or the time is
 * long past, the measure is learned as the judge would have, from the samples before that time. */
int expectations_choose(struct expectations *expectations, const struct measure *measure,
                        int64_t time_us, struct pl_error *err);

/* Gives a yardstick these stored levels of its measure, and the judge's offsets for the nodes. */
int yardstick_recall(struct yardstick *yardstick, struct store *store, const struct levels *levels,
                     struct arena *arena, struct pl_error *err);

/* Reads what the judge has confirmed from the measure's samples between two times. */
int expectations_find_faults(struct expectations *expectations, int64_t since_us, int64_t until_us,
                             struct pl_error *err);
/* How much better than expected the samples that met no fault were. Each fault's size lacks as
 * much, which would count twice in a sample that met two. */
void expectations_find_lull(struct expectations *expectations, const struct points *points);
bool finding_lasted(const struct finding *finding, int64_t time_us);
bool finding_explains(const struct finding *finding, const struct sample_place *place,
                      int64_t time_us);
bool findings_explain(const struct findings *findings, const struct sample_place *place,
                      int64_t time_us);
/* Whether it shows in only some of its culprit's samples. */
bool finding_comes_and_goes(const struct finding *finding);

/* Where a sample of one node or a pair was taken, in the fabric of its time. */
void expectations_place(const struct expectations *expectations, const struct point *point,
                        struct sample_place *place);
/* The same for a sample that may be of these nodes as a set. */
void expectations_place_set(const struct expectations *expectations, const struct point *point,
                            const struct node *const *nodes, size_t count,
                            struct sample_place *place);
/* NAN if there is no level for such a place. */
double expected_value(const struct expectations *expectations, const struct point *point,
                      const struct sample_place *place);
/* The same, made worse by the faults of every culprit but one. NAN if one of those has no steady
 * size. */
double expected_but_for(const struct expectations *expectations, const struct culprit *culprit,
                        const struct point *point, const struct sample_place *place);
