/* The findings that stand, from one pass to the next. One that is found again keeps its row and
 * its incident. */
#include "judge/state.h"

void judge_touch(struct judge *judge, struct finding *finding)
{
    map_slot(judge->touched, &finding, sizeof(void *));
}

struct findings judge_take_findings(struct judge *judge, finding_filter *filter,
                                    const void *context)
{
    struct findings taken = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < judge->findings.count; i++) {
        struct finding *finding = judge->findings.items[i];
        if (filter(finding, context))
            findings_add(&taken, judge->pass_arena, finding);
        else
            judge->findings.items[kept++] = finding;
    }
    judge->findings.count = kept;
    return taken;
}

static bool continues(const struct finding *new, const struct finding *old)
{
    return new->confirmed_us &&
           old->confirmed_us &&finding_is_failing(new) == finding_is_failing(old) &&
           same(new->subject, old->subject) && (!new->closed_us || old->began_us < new->ended_us) &&
           (!old->closed_us || new->began_us <= old->closed_us) &&
           culprits_match(&new->culprit, &old->culprit);
}

static bool is_unchanged(const struct finding *new, const struct finding *old)
{
    return new != old &&new->began_us == old->began_us &&new->confirmed_us ==
               old->confirmed_us &&new->judged_us == old->judged_us &&new->closed_us ==
               old->closed_us &&new->size == old->size &&new->launches.total ==
               old->launches.total &&new->culprit.member_count ==
               old->culprit.member_count &&new->culprit.kind != CULPRIT_CHANGE &&new->severity ==
               old->severity &&same(new->found, old->found) &&
           same(new->expected, old->expected);
}

/* The very same, else one that began with it, else any. Returns its index, or the count. */
static size_t find_continued(const struct findings *taken, const struct finding *new)
{
    size_t best = taken->count;
    for (size_t i = 0; i < taken->count; i++) {
        const struct finding *old = taken->items[i];
        if (old == new)
            return i;
        if (continues(new, old) && (best == taken->count || old->began_us == new->began_us))
            best = i;
    }
    return best;
}

void judge_replace_findings(struct judge *judge, struct findings taken, struct findings found)
{
    for (size_t i = 0; i < found.count; i++) {
        struct finding *new = found.items[i];
        size_t index = find_continued(&taken, new);
        struct finding *old = index < taken.count ? taken.items[index] : NULL;
        if (old) {
            taken.items[index] = taken.items[--taken.count];
            new->id = old->id;
            new->incident = old->incident;
        }
        bool is_kept = old && is_unchanged(new, old);
        findings_add(&judge->findings, judge->arena, is_kept ? old : new);
        if (!is_kept)
            judge_touch(judge, new);
    }
    for (size_t i = 0; i < taken.count; i++)
        if (taken.items[i]->id)
            findings_add(&judge->dropped, judge->arena, taken.items[i]);
}
