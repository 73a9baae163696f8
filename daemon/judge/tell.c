/* Step 5: each fault's findings become one incident, with the narrowest culprit that has them all.
 */
#include "judge/tell.h"

#include "base/hostlist.h"
#include "base/memory.h"

#include <assert.h>
#include <math.h>

enum { LONGEST_CULPRIT = 200 };
/* Getting worse is news from a tenth on top, and a third of what it was. */
static const double MUCH_WORSE = 0.1;

static const struct measure no_measure = {
    .check = "", .stack = "", .variant = "", .metric = "", .rail = "", .bytes = NO_BYTES, .unit = ""
};

/* ---- Which findings speak for it */

static bool is_followed(const struct findings *all, const struct finding *finding)
{
    for (size_t i = 0; i < all->count && finding->closed_us; i++) {
        const struct finding *other = all->items[i];
        if (other->measure == finding->measure && other->began_us >= finding->ended_us &&
            other->began_us > finding->began_us && same(other->subject, finding->subject) &&
            (other->former_size > 0 || culprits_match(&other->culprit, &finding->culprit)))
            return true;
    }
    return false;
}

static void pick_standing(struct telling *telling)
{
    for (int ended = 0; ended < 2 && telling->standing.count == 0; ended++)
        for (size_t i = 0; i < telling->all.count; i++) {
            struct finding *finding = telling->all.items[i];
            if (ended ? !is_followed(&telling->all, finding) : !finding->closed_us)
                findings_add(&telling->standing, telling->arena, finding);
        }
    assert(telling->standing.count > 0); /* nothing follows the last to have begun */
}

/* What the fabric's tools show is surer than what the samples allow, and a stack is widest. */
static double width_of(const struct finding *finding)
{
    enum culprit_kind kind = finding->culprit.kind;
    if (kind == CULPRIT_STACK)
        return INFINITY;
    if (finding->kind == KIND_HARDWARE && kind != CULPRIT_NODE)
        return HOSTLIST_MAX_NODES + 1;
    return (double)finding->culprit.member_count +
           (kind == CULPRIT_GROUP || kind == CULPRIT_LINK ? 0.5 : 0);
}

static double gravity(const struct finding *finding)
{
    if (finding->kind == KIND_HARDWARE)
        return -3.0 + finding->severity;
    return finding->size + (finding->kind == KIND_CONTRAST ? 200
                            : finding_is_failing(finding)  ? 100
                                                           : 0);
}

static int compare_gravity(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    if (a->measure != b->measure)
        return COMPARE(a->measure, b->measure);
    if (a->culprit.member_count != b->culprit.member_count)
        return COMPARE(b->culprit.member_count, a->culprit.member_count);
    return gravity(a) != gravity(b) ? COMPARE(gravity(b), gravity(a))
                                    : COMPARE(a->began_us, b->began_us);
}

/* The end of the run of standing findings, from `first` on, that are of one measure. */
static size_t end_of_measure(const struct findings *standing, size_t first, size_t *members)
{
    size_t end = first;
    for (*members = 0;
         end < standing->count && standing->items[end]->measure == standing->items[first]->measure;
         end++)
        *members += standing->items[end]->culprit.member_count;
    return end;
}

/* Of one measure's findings the widest speaks, or the middle one of several nodes'. */
static const struct finding *speaker_of(struct finding *const *items, size_t count)
{
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i]->kind == KIND_CONTRAST)
            return items[i];
        alike += items[i]->culprit.member_count == 1 && items[i]->kind == items[0]->kind;
    }
    return items[alike > 2 && items[0]->culprit.member_count == 1 ? (alike - 1) / 2 : 0];
}

/* The gravest measure gives the figures, unless they would be true of few of the nodes. */
static void pick_worst(struct telling *telling)
{
    const struct findings *standing = &telling->standing;
    struct finding **items = standing->items;
    array_sort(items, standing->count, sizeof(void *), compare_gravity);
    telling->worst = telling->widest = items[0];
    for (size_t i = 0; i < standing->count; i++)
        if (width_of(items[i]) > width_of(telling->widest))
            telling->widest = items[i];

    size_t members, most = 0;
    for (size_t first = 0, end; first < standing->count; first = end) {
        end = end_of_measure(standing, first, &members);
        most = items[first]->measure ? MAX(most, members) : most;
    }
    double worst = -INFINITY;
    for (size_t first = 0, end; first < standing->count; first = end) {
        end = end_of_measure(standing, first, &members);
        const struct finding *speaker = speaker_of(items + first, end - first);
        bool is_of_few = members > 0 && 2 * members < most && speaker->kind != KIND_CONTRAST;
        if (!is_of_few && gravity(speaker) > worst) {
            telling->worst = speaker;
            worst = gravity(speaker);
        }
    }
}

/* ---- Nodes and times */

static void list_nodes(struct telling *telling)
{
    const struct cluster *cluster = telling->judge->setting->cluster;
    telling->blamed = arena_alloc(telling->arena, cluster->count, sizeof(void *));
    bool is_part =
        telling->widest->kind == KIND_HARDWARE && telling->widest->culprit.kind != CULPRIT_NODE;
    bool is_over = telling->standing.items[0]->closed_us != 0;
    for (size_t i = 0; i < telling->standing.count; i++) {
        const struct finding *finding = is_part ? telling->widest : telling->standing.items[i];
        for (size_t j = 0; j < finding->culprit.member_count; j++) {
            const struct member *member = &finding->culprit.members[j];
            const struct node *node = cluster_node(cluster, member->node);
            if (!node || (!is_over && (node->retired || member->until_us)) ||
                telling->blamed[node - cluster->nodes])
                continue;
            telling->blamed[node - cluster->nodes] = finding;
            telling->blamed_count++;
            strings_add(&telling->incident->nodes, telling->arena, node->name);
        }
    }
    /* A node's onset is that of the first finding to name it, in samples if there is one. */
    for (size_t i = telling->all.count; i-- > 0;) {
        const struct finding *finding = telling->all.items[i];
        for (size_t j = 0; j < finding->culprit.member_count && finding->kind != KIND_HARDWARE;
             j++) {
            const struct node *node = cluster_node(cluster, finding->culprit.members[j].node);
            const struct finding **blamed = node ? &telling->blamed[node - cluster->nodes] : NULL;
            if (blamed && *blamed &&
                (finding->culprit.kind == CULPRIT_CHANGE
                     ? (*blamed)->culprit.kind != CULPRIT_CHANGE || !finding->former_size
                     : (*blamed)->culprit.kind != CULPRIT_CHANGE))
                *blamed = finding;
        }
    }
    hostnames_sort(&telling->incident->nodes);

    const struct culprit *widest = &telling->widest->culprit;
    size_t in_group = 0;
    for (size_t i = 0; i < cluster->count && widest->kind == CULPRIT_CHANGE; i++)
        in_group += same(cluster->nodes[i].group, widest->group);
    telling->is_wide =
        widest->kind >= CULPRIT_GROUP || (in_group > 0 && 2 * widest->member_count > in_group);
}

/* It began with the first of its findings, whether or not that still stands. */
static void set_times(struct telling *telling)
{
    struct incident *incident = telling->incident;
    const struct finding *first = telling->all.items[0], *worst = telling->worst, *lesser = NULL;
    incident->confirmed_us = first->confirmed_us;
    for (size_t i = 0; i < telling->all.count; i++) {
        const struct finding *finding = telling->all.items[i];
        first = finding->began_us < first->began_us ? finding : first;
        incident->judged_us = MAX(incident->judged_us, finding->judged_us);
        incident->resolved_us = MAX(incident->resolved_us, finding->ended_us);
        if (finding->measure == worst->measure && finding->ended_us == worst->began_us &&
            finding != worst)
            lesser = finding;
    }
    if (!telling->standing.items[0]->closed_us)
        incident->resolved_us = 0;
    incident->state = incident->resolved_us ? INCIDENT_RESOLVED : INCIDENT_OPEN;
    incident->began_us = first->began_us;
    incident->last_good_us = first->last_good_us;
    if (first->kind == KIND_HARDWARE && worst->kind != KIND_HARDWARE)
        incident->last_good_us = MIN(first->last_good_us, worst->last_good_us);

    /* With no lesser finding in this incident, the one that it followed was accepted. */
    telling->size = lesser ? worst->size : worst->size - worst->former_size;
    bool has_grown = lesser && worst->first_size - worst->former_size >=
                                   fmax(MUCH_WORSE, worst->former_size / 3);
    bool has_spread = !worst->former_size && worst->kind != KIND_HARDWARE &&
                      first->measure != worst->measure &&
                      onset_of(worst).from_us > first->confirmed_us &&
                      gravity(worst) >= gravity(first) + MUCH_WORSE;
    incident->worsened_us = has_grown || has_spread ? worst->began_us : 0;
}

/* ---- The culprit */

void name_nodes(struct incident *incident, struct arena *arena)
{
    incident->scope = incident->nodes.count == 1 ? SCOPE_NODE : SCOPE_GROUP;
    incident->culprit = hostlist_fold(&incident->nodes, LONGEST_CULPRIT, arena);
}

static bool has_one_stack(const struct evidence *evidence)
{
    for (size_t i = 1; i < evidence->measure_count; i++)
        if (!same(evidence->measures[i].measure->stack, evidence->measures[0].measure->stack))
            return false;
    return evidence->measure_count > 0 && !is_empty(evidence->measures[0].measure->stack);
}

/* Whether nodes that it leaves out are measured too: a head node is no reason to say less. */
static bool spares_measured_nodes(const struct telling *telling)
{
    const struct cluster *cluster = telling->judge->setting->cluster;
    const char *asked = NULL;
    size_t spared = 0;
    for (size_t i = 0; i < cluster->count; i++)
        spared += !telling->blamed[i] && !cluster->nodes[i].retired &&
                  same(cluster->nodes[i].group, telling->widest->culprit.group);
    if (spared >= 2 && 10 * spared >= telling->blamed_count)
        return true;
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (telling->blamed[i] || node->retired || (asked && same(node->group, asked)))
            continue;
        asked = node->group;
        if (same(node->group, telling->widest->culprit.group)) {
            if (telling->widest->culprit.kind == CULPRIT_CHANGE || telling->blamed_count <= 2)
                return true;
            continue;
        }
        for (size_t j = 0; j < map_count(telling->judge->levels); j++) {
            const struct levels *levels = map_value_at(telling->judge->levels, j);
            for (size_t k = 0; k < levels->count; k++)
                if (same(levels->items[k].group, node->group))
                    return true;
        }
    }
    return false;
}

static bool is_of_stack(const struct telling *telling)
{
    const struct incident *incident = telling->incident;
    if (incident->kind == KIND_SETUP ||
        (incident->kind == KIND_CONTRAST && !is_floor_finding(telling->worst)))
        return true;
    if (!has_one_stack(telling->evidence))
        return false;
    /* Launches that go wrong now and then, on any nodes. If all did, it could be the machine. */
    bool is_flaky = telling->is_wide && telling->worst->share < 1 &&
                    !same(incident->measure.stack, DEFAULT_NAME);
    return telling->evidence->stack_is_alone || is_flaky ||
           (telling->cause_is_stacks &&
            (telling->is_wide || telling->widest->culprit.kind == CULPRIT_PAIR));
}

/* The leaf that has all of the nodes, if they are most of its own. */
static const char *common_leaf(const struct telling *telling)
{
    const struct judge_setting *setting = telling->judge->setting;
    const struct fabric *fabric = fabric_at(setting->fabrics, telling->incident->judged_us);
    int32_t leaf = NO_COMPONENT;
    for (size_t i = 0; i < setting->cluster->count; i++) {
        if (!telling->blamed[i])
            continue;
        int32_t own = fabric_leaf(fabric, (int32_t)i, telling->incident->measure.rail);
        if (own == NO_COMPONENT || (leaf != NO_COMPONENT && own != leaf))
            return NULL;
        leaf = own;
    }
    const struct component *component =
        leaf == NO_COMPONENT ? NULL : fabric_component(fabric, leaf);
    return component && telling->blamed_count > 2 &&
                   4 * telling->blamed_count >= 3 * component->nodes.count &&
                   component->nodes.count < setting->cluster->count
               ? component->name
               : NULL;
}

static void name_culprit(struct telling *telling)
{
    struct incident *incident = telling->incident;
    const struct culprit *widest = &telling->widest->culprit;
    bool is_part = (widest->kind == CULPRIT_LINK || widest->kind == CULPRIT_SWITCH) &&
                   telling->blamed_count <= widest->member_count;
    const char *leaf =
        incident->cause_count && incident->causes[0].fact ? NULL : common_leaf(telling);
    if (is_of_stack(telling)) {
        incident->scope = SCOPE_STACK;
        incident->culprit =
            is_empty(incident->measure.stack) ? DEFAULT_NAME : incident->measure.stack;
        /* A stack that is slow is slow on every node, but one that is broken blames none. */
        if (incident->kind != KIND_SLOW)
            incident->nodes = (struct strings){ 0 };
    } else if (telling->is_wide && incident->nodes.count != 1 && !spares_measured_nodes(telling)) {
        incident->scope = SCOPE_CLUSTER;
        incident->culprit = "cluster";
    } else if (is_part || (leaf && !telling->is_wide)) {
        incident->scope = is_part && widest->kind == CULPRIT_LINK ? SCOPE_LINK : SCOPE_SWITCH;
        incident->culprit = is_part ? widest->name : leaf;
    } else {
        name_nodes(incident, telling->arena);
    }
}

static enum severity severity_of(const struct telling *telling)
{
    const struct incident *incident = telling->incident;
    const struct finding *worst = telling->worst;
    if (worst->kind == KIND_CONTRAST ||
        (worst->kind == KIND_HARDWARE && worst->severity == SEVERITY_INFO))
        return worst->severity;
    bool is_narrow = incident->scope == SCOPE_NODE || incident->scope == SCOPE_LINK ||
                     telling->evidence->is_pair || telling->evidence->is_lone_host ||
                     incident->kind == KIND_SETUP;
    return is_narrow && telling->widest->severity != SEVERITY_CRITICAL ? SEVERITY_WARNING
                                                                       : SEVERITY_CRITICAL;
}

struct ruling *add_ruling(struct judge *judge, struct findings findings)
{
    struct ruling *ruling = &judge->judgment.rulings[judge->judgment.ruling_count++];
    ruling->findings = findings;
    return ruling;
}

static void tell(struct judge *judge, struct ruling *ruling)
{
    struct incident *incident = &ruling->incident;
    struct telling telling = { .judge = judge,
                               .arena = judge->pass_arena,
                               .all = ruling->findings,
                               .incident = incident,
                               .evidence = &ruling->evidence };
    pick_standing(&telling);
    pick_worst(&telling);
    list_nodes(&telling);
    set_times(&telling);
    const struct measure *measure = measure_of(judge, telling.worst);
    incident->kind = telling.worst->kind;
    incident->measure = measure ? *measure : no_measure;
    incident->change =
        measure && !finding_is_failing(telling.worst) ? change_of_size(measure, telling.size) : NAN;
    gather_evidence(&telling);
    find_causes(&telling);
    name_culprit(&telling);
    locate_culprit(&telling);
    incident->severity = severity_of(&telling);
    for (size_t i = 0; i < telling.standing.count; i++) {
        const struct finding *finding = telling.standing.items[i];
        ruling->live |= finding->live;
        ruling->is_shown_live |=
            finding->live && (!finding->job_count || finding->jobs[finding->job_count - 1].bad);
    }
}

/* ---- Which incident it is */

static bool is_claimed(const struct judgment *judgment, const struct incident *incident)
{
    for (size_t i = 0; i < judgment->ruling_count; i++)
        if (judgment->rulings[i].earlier == incident)
            return true;
    return false;
}

/* The oldest that one of its findings was in, and that no older fault has kept. */
static const struct incident *earlier_by_findings(const struct judge *judge,
                                                  struct findings findings, struct map *claimed)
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

static bool is_touched(const struct judge *judge, struct findings findings,
                       const struct incident *earlier)
{
    for (size_t i = 0; i < findings.count; i++)
        if (!earlier || findings.items[i]->incident != earlier->id ||
            map_find(judge->touched, &findings.items[i], sizeof(void *)))
            return true;
    for (size_t i = 0; i < judge->dropped.count; i++)
        if (judge->dropped.items[i]->incident == earlier->id)
            return true;
    return (judge->pass.new_notes || judge->pass.new_facts) && earlier->state == INCIDENT_OPEN;
}

/* Whether its findings have gone elsewhere or been dropped, or it never had any and must. */
static bool has_lost_findings(const struct judge *judge, const struct incident *incident)
{
    const struct findings *lists[] = { &judge->findings, &judge->dropped };
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (lists[list]->items[i]->incident == incident->id)
                return true;
    return incident->state == INCIDENT_OPEN || incident->state == INCIDENT_SUSPECT;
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
        bool has_its_findings = false;
        for (size_t i = 0; i < ruling->findings.count; i++)
            has_its_findings |= ruling->findings.items[i]->incident == old->id;
        if (ruling->incident.state == INCIDENT_SUSPECT ||
            !(has_its_findings || tells_of_same(&ruling->incident, old)))
            continue;
        if (!ruling->earlier && (old->state != INCIDENT_ACCEPTED ||
                                 ruling->incident.nodes.count <= 2 * old->nodes.count)) {
            ruling->earlier = old;
            return;
        }
        merged_into = !merged_into || has_its_findings ? ruling : merged_into;
    }
    if (old->state != INCIDENT_ACCEPTED && has_lost_findings(judge, old))
        *arena_push(judge->pass_arena, judgment->withdrawals, judgment->withdrawal_count) =
            (struct withdrawal){ old, merged_into };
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
        const struct incident *earlier = earlier_by_findings(judge, faults[i], claimed);
        for (size_t j = 0; j < faults[i].count; j++) {
            const struct finding *finding = faults[i].items[j];
            const struct node *node =
                finding->culprit.kind == CULPRIT_NODE && !finding->closed_us
                    ? cluster_node(setting->cluster, finding->culprit.members[0].node)
                    : NULL;
            if (node && !(earlier && earlier->state == INCIDENT_ACCEPTED))
                is_at_fault[node - setting->cluster->nodes] = true;
        }
        if (!is_touched(judge, faults[i], earlier))
            continue;
        follow_recovery(judge, faults[i]);
        struct ruling *ruling = add_ruling(judge, faults[i]);
        ruling->earlier = earlier;
        tell(judge, ruling);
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
