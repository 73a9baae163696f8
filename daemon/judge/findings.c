/* The findings that stand, from one pass to the next. One that is found again keeps its row and
 * its incident. */
#include "judge/pass.h"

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

void judge_return_findings(struct judge *judge, struct findings taken)
{
    for (size_t i = 0; i < taken.count; i++)
        findings_add(&judge->findings, judge->arena, taken.items[i]);
}

/* A group or a change may have been narrowed to a switch since. */
static bool was_narrowed(const struct finding *found, const struct finding *old)
{
    return (old->culprit.kind == CULPRIT_GROUP || old->culprit.kind == CULPRIT_CHANGE) &&
           kind_is_switch(found->culprit.kind) && found->began_us == old->began_us &&
           found->confirmed_us == old->confirmed_us;
}

static bool continues(const struct finding *found, const struct finding *old)
{
    return found->confirmed_us && old->confirmed_us &&
           finding_is_failing(found) == finding_is_failing(old) &&
           same(found->subject, old->subject) &&
           (!found->closed_us || old->began_us < found->ended_us) &&
           (!old->closed_us || found->began_us <= old->closed_us) &&
           (culprits_match(&found->culprit, &old->culprit) || was_narrowed(found, old));
}

/* One that was updated in place cannot be compared with what it was. */
static bool is_unchanged(const struct finding *found, const struct finding *old)
{
    return found != old && found->began_us == old->began_us &&
           found->confirmed_us == old->confirmed_us && found->judged_us == old->judged_us &&
           found->closed_us == old->closed_us && found->size == old->size &&
           found->launches.total == old->launches.total &&
           found->culprit.member_count == old->culprit.member_count &&
           found->culprit.kind != CULPRIT_CHANGE && found->severity == old->severity &&
           same(found->found, old->found) && same(found->expected, old->expected);
}

/* If an open finding is found again as two, its incident goes with the one that lasts. */
static bool lasts_in_another(const struct finding *old, struct findings found)
{
    for (size_t i = 0; i < found.count && !old->closed_us; i++) {
        const struct finding *other = found.items[i];
        if (!other->closed_us && !other->former_size && other->began_us <= old->judged_us &&
            continues(other, old))
            return true;
    }
    return false;
}

/* The very same, else one that began with it, else any. NULL if there is none. */
static struct finding **find_continued(struct findings taken, const struct finding *found,
                                       struct findings all_found)
{
    struct finding **best = NULL;
    for (size_t i = 0; i < taken.count; i++) {
        const struct finding *old = taken.items[i];
        if (old == found)
            return &taken.items[i];
        if (continues(found, old) && (!best || old->began_us == found->began_us) &&
            !(found->closed_us && lasts_in_another(old, all_found)))
            best = &taken.items[i];
    }
    return best;
}

void judge_replace_findings(struct judge *judge, struct findings taken, struct findings found)
{
    for (size_t i = 0; i < found.count; i++) {
        struct finding *finding = found.items[i], *old = NULL;
        struct finding **place = find_continued(taken, finding, found);
        if (place) {
            old = *place;
            *place = taken.items[--taken.count];
            finding->id = old->id;
            finding->incident = old->incident;
        }
        judge->judgment.has_turned |=
            finding->confirmed_us && (!old || old->closed_us != finding->closed_us);
        if (old && is_unchanged(finding, old))
            finding = old;
        else
            map_slot(judge->touched, &finding, sizeof(void *));
        findings_add(&judge->findings, judge->arena, finding);
    }
    for (size_t i = 0; i < taken.count; i++)
        if (taken.items[i]->id)
            findings_add(&judge->dropped, judge->arena, taken.items[i]);
}
