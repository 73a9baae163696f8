/* With no topology, a pod is first found by the paths that leave it. Its fault may also be on those
 * between its leaves, which would else be found again leaf by leaf. */
#include "judge/follow/follow.h"
#include "judge/weigh/weigh.h"

#include <math.h>

static bool is_between_leaves(const struct detector *detector, const struct culprit *run,
                              const struct observation *seen)
{
    return blocks_are_even(&detector->yardstick->series[seen->series]->blocks) && !seen->in_block &&
           culprit_member(run, seen->subject) && culprit_member(run, seen->peer);
}

bool widen_run(struct detector *detector, struct watch *watch)
{
    struct finding *finding = watch->finding;
    struct culprit *run = &finding->culprit;
    if (run->kind != CULPRIT_NEIGHBOURS || run->from_path == PATH_UNKNOWN ||
        run->member_count == 0 || run->members->leaf)
        return false;
    struct view view = view_of_watch(watch);
    const struct observation *inside = NULL;
    double sum = 0;
    for (size_t i = detector->kept_count; i-- > 0 && detector->kept[i].seen.job == detector->job;)
        if (is_between_leaves(detector, run, &detector->kept[i].seen)) {
            inside = &detector->kept[i].seen;
            sum +=
                sample_ratio(detector, (struct entry){ .index = (uint32_t)i }, &view, watch->cell);
        }
    finding->inner_evidence += fmin(sum, LEAD);
    if (!inside || finding->inner_evidence < threshold_of(detector))
        return false;
    struct cut leaves = detector->yardstick->series[inside->series]->blocks.cuts[0];
    for (struct member *member = run->members; member < run->members + run->member_count; member++)
        member->leaf = cut_start(leaves, detector->yardstick->seats[member->node]) + WIDEST_BLOCK;
    return true;
}
