/* Which stored incident each fault is, so that ids, acks and accepts last. */
#include "judge/tell/tell.h"

static bool is_claimed(const struct judgment *judgment, const struct incident *incident)
{
    for (size_t i = 0; i < judgment->ruling_count; i++)
        if (judgment->rulings[i].earlier == incident)
            return true;
    return false;
}

/* Claims the oldest that one of the findings was in, unless an older fault has. NULL if none. */
static const struct incident *claim_incident(const struct judge *judge, struct findings findings,
                                             struct map *claimed)
{
    int64_t id = INT64_MAX;
    for (size_t i = 0; i < findings.count; i++) {
        int64_t own = findings.items[i]->incident;
        if (own && own < id && !map_find(claimed, &own, sizeof own) && stored_incident(judge, own))
            id = own;
    }
    map_slot(claimed, &id, sizeof id);
    return stored_incident(judge, id);
}

/* At the same time, with the same culprit or most of the old one's nodes. */
static bool tells_of_same(const struct incident *new, const struct incident *old)
{
    if ((new->resolved_us && old->began_us > new->resolved_us) ||
        (old->resolved_us &&
         new->began_us > (old->state == INCIDENT_ACCEPTED ? old->judged_us : old->resolved_us)))
        return false;
    if (new->scope == old->scope && same(new->culprit, old->culprit))
        return new->scope != SCOPE_STACK ||
               (new->kind == KIND_CONTRAST) == (old->kind == KIND_CONTRAST);
    struct map *names = map_of_names(&new->nodes);
    size_t shared = 0;
    for (size_t i = 0; i < old->nodes.count; i++)
        shared += map_find_name(names, old->nodes.items[i]) != NULL;
    map_destroy(names);
    return 2 * shared > old->nodes.count;
}

static bool has_finding_of(struct findings findings, const struct incident *incident)
{
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i]->incident == incident->id)
            return true;
    return false;
}

/* Whether it may read otherwise than when it was last told. */
static bool is_touched(const struct judge *judge, struct findings fault,
                       const struct incident *earlier)
{
    if (!earlier)
        return true;
    for (size_t i = 0; i < fault.count; i++)
        if (fault.items[i]->incident != earlier->id ||
            map_find(judge->touched, &fault.items[i], sizeof(void *)))
            return true;
    return has_finding_of(judge->dropped, earlier) ||
           ((judge->pass.new_notes || judge->pass.new_facts) && earlier->state == INCIDENT_OPEN);
}

/* One that has ended may stand without findings, but not lose those that it had. */
static bool must_withdraw(const struct judge *judge, const struct incident *unclaimed)
{
    return unclaimed->state != INCIDENT_ACCEPTED &&
           (unclaimed->state != INCIDENT_RESOLVED || has_finding_of(judge->findings, unclaimed) ||
            has_finding_of(judge->dropped, unclaimed));
}

/* Judged afresh on fewer samples, a fault that lasts may be a job short of proof. */
static bool is_still_suspected(const struct judgment *judgment, const struct incident *old)
{
    for (size_t i = 0; i < judgment->ruling_count && old->state == INCIDENT_OPEN; i++)
        if (judgment->rulings[i].incident.state == INCIDENT_SUSPECT &&
            tells_of_same(&judgment->rulings[i].incident, old))
            return true;
    return false;
}

/* An incident that no fault has kept goes to a new one that tells of the same, or is withdrawn. */
static void settle_unclaimed(struct judge *judge, const struct incident *old)
{
    struct judgment *judgment = &judge->judgment;
    const struct ruling *merged_into = NULL;
    if (old->state == INCIDENT_DISMISSED || old->merged_into || is_claimed(judgment, old))
        return;
    for (struct ruling *ruling = judgment->rulings;
         ruling < judgment->rulings + judgment->ruling_count; ruling++) {
        bool has_its_findings = has_finding_of(ruling->findings, old);
        if (ruling->incident.state == INCIDENT_SUSPECT ||
            !(has_its_findings || tells_of_same(&ruling->incident, old)))
            continue;
        /* An accept does not stretch to a fault of more than twice its nodes. */
        if (!ruling->earlier && (old->state != INCIDENT_ACCEPTED ||
                                 ruling->incident.nodes.count <= 2 * old->nodes.count)) {
            ruling->earlier = old;
            return;
        }
        merged_into = !merged_into || has_its_findings ? ruling : merged_into;
    }
    if (must_withdraw(judge, old) && (merged_into || !is_still_suspected(judgment, old)))
        *arena_push(judge->pass_arena, judgment->withdrawals, judgment->withdrawal_count) =
            (struct withdrawal){ old, merged_into };
}

static void mark_nodes(const struct cluster *cluster, struct findings fault, bool *is_at_fault)
{
    for (size_t i = 0; i < fault.count; i++) {
        const struct node *node = culprit_node(cluster, &fault.items[i]->culprit);
        if (node && !fault.items[i]->closed_us)
            is_at_fault[node - cluster->nodes] = true;
    }
}

const struct judgment *judge_tell(struct judge *judge)
{
    const struct judge_setting *setting = judge->setting;
    struct judgment *judgment = &judge->judgment;
    size_t count;
    struct findings *faults = gather_faults(judge, judge->pass_arena, &count);
    judgment->rulings = arena_new(judge->pass_arena, struct ruling, count + judge->findings.count);
    struct map *claimed = map_create(1);
    bool *is_at_fault = arena_new(judge->pass_arena, bool, setting->cluster->count);
    for (size_t i = 0; i < count; i++) {
        const struct incident *earlier = claim_incident(judge, faults[i], claimed);
        if (!earlier || earlier->state != INCIDENT_ACCEPTED)
            mark_nodes(setting->cluster, faults[i], is_at_fault);
        if (!is_touched(judge, faults[i], earlier))
            continue;
        follow_recovery(judge, faults[i]);
        struct ruling *ruling = &judgment->rulings[judgment->ruling_count++];
        *ruling = (struct ruling){ .findings = faults[i], .earlier = earlier };
        tell_fault(judge, ruling);
    }
    tell_suspects(judge, is_at_fault);
    for (size_t i = 0; i < setting->incident_count; i++)
        if (!map_find(claimed, &setting->incidents[i].id, sizeof(int64_t)))
            settle_unclaimed(judge, &setting->incidents[i]);
    for (size_t i = 0; i < judgment->ruling_count; i++)
        if (judgment->rulings[i].earlier)
            judgment->rulings[i].incident.id = judgment->rulings[i].earlier->id;

    judgment->dropped = judge->dropped;
    judge->dropped = (struct findings){ 0 };
    map_destroy(judge->touched);
    judge->touched = map_create(1);
    map_destroy(claimed);
    return judgment;
}
