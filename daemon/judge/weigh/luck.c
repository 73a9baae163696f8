/* How much one job can prove. It is learned from the jobs in which a candidate looked bad, and was
 * well again in its next: wild runs, congestion, a busy neighbour. */
#include "base/memory.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>

/* With no past, it takes three jobs to confirm a fault. However good the past, it takes two. */
static const double FIRST_CAP = 6.5, MOST_OF_ONE_JOB = 0.7;

enum breadth breadth_of(enum culprit_kind kind)
{
    return kind == CULPRIT_NODE || kind == CULPRIT_PAIR ? OF_NODE
           : kind == CULPRIT_GROUP                      ? OF_GROUP
                                                        : OF_PART;
}

int first_cell_alone(const struct observation *seen)
{
    return shift_cell(2 * seen->job_residual);
}

/* A change is followed only until it is seen to do no harm, so its jobs are no fair pick. */
static struct luck *luck_of(struct detector *detector, struct candidate_key key)
{
    return key.kind == CULPRIT_CHANGE ? NULL : &detector->luck[breadth_of(key.kind)];
}

void count_job(struct detector *detector, struct candidate_key key)
{
    struct luck *luck = luck_of(detector, key);
    if (luck)
        luck->jobs++;
}

void learn_luck(struct detector *detector, const struct candidate *candidate)
{
    struct luck *luck = luck_of(detector, candidate->key);
    size_t latest = start_of_job(detector, candidate, candidate->entries.count - 1);
    if (!luck || latest == 0)
        return;
    size_t earlier = start_of_job(detector, candidate, latest - 1);
    struct view view = view_of(candidate);
    float then[CELLS], now[CELLS];
    weigh_job(detector, &candidate->entries, earlier, &view, then);
    weigh_job(detector, &candidate->entries, latest, &view, now);
    int alone = first_cell_alone(seen_at(detector, candidate, earlier));
    for (int cell = 0; cell < CELLS; cell++)
        if (then[cell] > 1 && now[cell] < 0)
            flukes_add(&luck->flukes[cell >= alone][cell], then[cell]);
}

void fade_luck(struct detector *detector)
{
    float factor = 1 - (float)DAY_US / (float)WINDOW_US;
    for (struct luck *luck = detector->luck; luck < detector->luck + BREADTHS; luck++) {
        luck->jobs *= factor;
        for (int i = 0; i < 2 * CELLS; i++)
            flukes_fade(&luck->flukes[i / CELLS][i % CELLS], factor);
    }
}

/* The next fluke need not be of the same size as the last. */
static void spread_over_sizes(float *caps)
{
    const float slope = 0.5F; /* nats from one size to the next */
    for (int cell = SHIFT_SHARES; cell < SHIFT_CELLS; cell++)
        caps[cell] = fminf(caps[cell], caps[cell - SHIFT_SHARES] + slope);
    for (int cell = SHIFT_CELLS - SHIFT_SHARES; cell-- > 0;)
        caps[cell] = fminf(caps[cell], caps[cell + SHIFT_SHARES] + slope);
}

/* A fluke that was not seen in n jobs may yet come in one of n. What a whole job has is seen only
 * once a job, and a node's own luck only from its second job on. */
static float cap_by_experience(const struct detector *detector, bool alone)
{
    const struct luck *luck = detector->luck;
    double jobs = alone ? luck[OF_NODE].jobs + luck[OF_GROUP].jobs - (double)detector->nodes_seen
                        : MIN(detector->job, 1000U);
    return (float)fmin(MOST_OF_ONE_JOB * threshold_of(detector),
                       FIRST_CAP + log1p(fmax(jobs, 0) / 55));
}

/* What can befall a node can befall what it is in, which has fewer jobs to learn that from. And a
 * job that passes for a steady fault passes for one that comes and goes. */
void set_caps(struct detector *detector)
{
    for (int alone = 0; alone < 2; alone++) {
        float most = cap_by_experience(detector, alone);
        for (struct luck *luck = detector->luck; luck < detector->luck + BREADTHS; luck++) {
            float *caps = luck->caps[alone];
            for (int cell = 0; cell < CELLS; cell++)
                caps[cell] = fminf(luck == detector->luck ? most : luck[-1].caps[alone][cell],
                                   flukes_cap(&luck->flukes[alone][cell], luck->jobs));
            for (int cell = 0; cell < SHIFT_CELLS; cell++)
                caps[cell] = fminf(caps[cell], caps[cell - cell % SHIFT_SHARES]);
            spread_over_sizes(caps);
        }
    }
}
