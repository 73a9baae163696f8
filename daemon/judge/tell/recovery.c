/* An incident ends with the last of its findings. Once its nodes are well in one measure, it should
 * wait neither a week for the next run of another, nor for ever for the next import. */
#include "base/memory.h"
#include "judge/tell/tell.h"

static bool awaits_good_samples(const struct finding *finding)
{
    return !finding->closed_us && finding->kind != KIND_HARDWARE && finding->kind != KIND_CONTRAST;
}

static int64_t last_bad_us(const struct finding *finding)
{
    size_t count = finding->job_count;
    while (count > 0 && !finding->jobs[count - 1].bad)
        count--;
    return count ? finding->jobs[count - 1].time_us : finding->confirmed_us;
}

/* One of mostly the same nodes that good live samples ended after a time, or NULL. */
static const struct finding *find_mended(struct findings fault, const struct finding *standing,
                                         int64_t after_us)
{
    for (size_t i = 0; i < fault.count; i++) {
        const struct finding *other = fault.items[i];
        if (other->live && other->ended_us > after_us && other->judged_us >= other->ended_us &&
            2 * culprits_shared_nodes(&other->culprit, &standing->culprit) >
                standing->culprit.member_count)
            return other;
    }
    return NULL;
}

static bool is_worth_a_job(const struct judge *judge, const struct finding *standing,
                           const struct finding *mended)
{
    size_t jobs = 0;
    for (size_t i = 0; i < standing->job_count; i++)
        jobs += standing->jobs[i].time_us >= mended->ended_us;
    return jobs < MOST_WISHED_JOBS &&
           MAX(standing->judged_us, mended->closed_us) >= judge->pass.wished_us;
}

void follow_recovery(struct judge *judge, struct findings fault)
{
    int64_t bad_us = 0;
    for (size_t i = 0; i < fault.count; i++)
        if (awaits_good_samples(fault.items[i]))
            bad_us = MAX(bad_us, last_bad_us(fault.items[i]));
    for (size_t i = 0; i < fault.count; i++) {
        struct finding *finding = fault.items[i];
        const struct finding *mended =
            awaits_good_samples(finding) ? find_mended(fault, finding, bad_us) : NULL;
        if (mended && !finding->live) {
            finding->ended_us = mended->ended_us;
            finding->closed_us = mended->closed_us;
        } else if (mended && is_worth_a_job(judge, finding, mended)) {
            judge_wish_for(judge, measure_of(judge, finding), &finding->culprit,
                           "it may have recovered");
        }
    }
}
