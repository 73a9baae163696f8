/* One fault's findings become an incident: which of them speak for it, its nodes and its times. */
#include "judge/tell/tell.h"

#include "base/hostlist.h"
#include "base/memory.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Getting worse is news if it adds a tenth, and a third of what the fault was. Less is drift. */
static const double MUCH_WORSE = 0.1;

static const struct measure no_measure = {
    .check = "", .stack = "", .variant = "", .metric = "", .rail = "", .bytes = NO_BYTES, .unit = ""
};

/* ---- Which findings speak for it */

/* Whether it ended only for a later one to take its place. */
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

/* Whether it is of a pair, and some measure has told which of the two is at fault. */
static bool is_parted(const struct findings *all, const struct finding *finding)
{
    for (size_t i = 0; i < all->count && finding->culprit.kind == CULPRIT_PAIR; i++)
        if (all->items[i]->culprit.kind == CULPRIT_NODE && all->items[i]->measure &&
            culprits_share_node(&all->items[i]->culprit, &finding->culprit))
            return true;
    return false;
}

static void pick_standing(struct telling *telling)
{
    const struct findings *all = &telling->all;
    struct findings latest = { 0 };
    bool lasts = false;
    for (size_t i = 0; i < all->count; i++)
        lasts |= !all->items[i]->closed_us;
    for (size_t i = 0; i < all->count; i++)
        if (lasts ? !all->items[i]->closed_us : !is_followed(all, all->items[i]))
            findings_add(&latest, telling->arena, all->items[i]);
    for (size_t i = 0; i < latest.count; i++)
        if (!is_parted(&latest, latest.items[i]))
            findings_add(&telling->standing, telling->arena, latest.items[i]);
    assert(telling->standing.count > 0); /* nothing follows the last to have begun */
}

/* For ranking: contrasts, then failures, then slowness by its size, then hardware. */
static double gravity(const struct finding *finding)
{
    if (finding->kind == KIND_HARDWARE)
        return -3.0 + finding->severity;
    return finding->size + (finding->kind == KIND_CONTRAST ? 200
                            : finding_is_failing(finding)  ? 100
                                                           : 0);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    if (a->measure != b->measure)
        return COMPARE(a->measure, b->measure);
    if (a->culprit.member_count != b->culprit.member_count)
        return COMPARE(b->culprit.member_count, a->culprit.member_count);
    return gravity(a) != gravity(b) ? COMPARE(gravity(b), gravity(a))
                                    : COMPARE(a->began_us, b->began_us);
}

static void sort_by_measure(struct telling *telling)
{
    struct finding **items = telling->standing.items;
    array_sort(items, telling->standing.count, sizeof(void *), compare_findings);
    for (size_t i = 0; i < telling->standing.count; i++) {
        if (i == 0 || items[i]->measure != items[i - 1]->measure)
            arena_push(telling->arena, telling->by_measure, telling->measure_count)->items =
                items + i;
        telling->by_measure[telling->measure_count - 1].count++;
    }
}

static bool is_defect(const struct finding *finding)
{
    return finding->kind == KIND_HARDWARE && finding->culprit.kind != CULPRIT_NODE;
}

/* For ranking: a stack, then what the fabric's own tools show, then by the number of nodes. Of
 * equals, a group or link is the better name, then what is always slow, then a set of spines. */
static double width_of(const struct finding *finding)
{
    enum culprit_kind kind = finding->culprit.kind;
    if (kind == CULPRIT_STACK)
        return INFINITY;
    if (is_defect(finding))
        return HOSTLIST_MAX_NODES + 1;
    double nodes = (double)finding->culprit.member_count;
    if (kind == CULPRIT_SWITCH)
        return nodes + 0.2 * finding->share + (strchr(finding->culprit.name, '[') ? 0.05 : 0);
    return nodes + (kind == CULPRIT_GROUP || kind == CULPRIT_LINK ? 0.5 : 0);
}

static void pick_widest(struct telling *telling)
{
    telling->widest = telling->standing.items[0];
    for (size_t i = 1; i < telling->standing.count; i++)
        if (width_of(telling->standing.items[i]) > width_of(telling->widest))
            telling->widest = telling->standing.items[i];
}

/* Of one measure's findings: a contrast, else the widest, or the middle one of several nodes'. */
static const struct finding *speaker_of(struct findings findings)
{
    struct finding *const *items = findings.items;
    size_t alike = 0;
    for (size_t i = 0; i < findings.count; i++) {
        if (items[i]->kind == KIND_CONTRAST)
            return items[i];
        alike += items[i]->culprit.member_count == 1 && items[i]->kind == items[0]->kind;
    }
    return items[items[0]->culprit.member_count == 1 ? (alike - 1) / 2 : 0];
}

static size_t count_members(struct findings findings)
{
    struct map *nodes = map_create(1);
    for (size_t i = 0; i < findings.count; i++)
        for (size_t j = 0; j < findings.items[i]->culprit.member_count; j++)
            map_slot(nodes, &findings.items[i]->culprit.members[j].node, sizeof(int64_t));
    size_t count = map_count(nodes);
    map_destroy(nodes);
    return count;
}

/* The gravest measure gives the figures, unless they would be true of few of the nodes. */
static void pick_worst(struct telling *telling)
{
    size_t most = 0;
    for (size_t i = 0; i < telling->measure_count; i++)
        if (telling->by_measure[i].items[0]->measure)
            most = MAX(most, count_members(telling->by_measure[i]));
    telling->worst = telling->standing.items[0];
    double gravest = -INFINITY;
    for (size_t i = 0; i < telling->measure_count; i++) {
        const struct finding *speaker = speaker_of(telling->by_measure[i]);
        size_t members = count_members(telling->by_measure[i]);
        bool is_of_few = members > 0 && 2 * members < most && speaker->kind != KIND_CONTRAST;
        if (!is_of_few && gravity(speaker) > gravest) {
            telling->worst = speaker;
            gravest = gravity(speaker);
        }
    }
}

/* ---- Nodes and times */

/* A defect has only the nodes under it, whatever else it slows. While the fault lasts, nodes that
 * are retired or well again are left out. */
static void list_nodes(struct telling *telling)
{
    const struct cluster *cluster = telling->cluster;
    telling->blamed = arena_alloc(telling->arena, cluster->count, sizeof(void *));
    for (size_t i = 0; i < telling->standing.count; i++) {
        const struct finding *finding =
            is_defect(telling->widest) ? telling->widest : telling->standing.items[i];
        for (size_t j = 0; j < finding->culprit.member_count; j++) {
            const struct member *member = &finding->culprit.members[j];
            const struct node *node = cluster_node(cluster, member->node);
            if (!node || (!finding->closed_us && (node->retired || member->until_us)) ||
                telling->blamed[node - cluster->nodes])
                continue;
            telling->blamed[node - cluster->nodes] = finding;
            telling->blamed_count++;
            strings_add(&telling->incident->nodes, telling->arena, node->name);
        }
    }
    hostnames_sort(&telling->incident->nodes);
}

/* A node's fault is dated by the first change to name it, else by the first finding in samples. */
static void date_nodes(struct telling *telling)
{
    for (size_t i = telling->all.count; i-- > 0;) {
        const struct finding *finding = telling->all.items[i];
        const struct culprit *culprit = &finding->culprit;
        bool is_first_change = culprit->kind == CULPRIT_CHANGE && !finding->former_size;
        for (size_t j = 0; j < culprit->member_count && finding->kind != KIND_HARDWARE; j++) {
            const struct node *node = cluster_node(telling->cluster, culprit->members[j].node);
            const struct finding **blamed =
                node ? &telling->blamed[node - telling->cluster->nodes] : NULL;
            if (blamed && *blamed && (is_first_change || (*blamed)->culprit.kind != CULPRIT_CHANGE))
                *blamed = finding;
        }
    }
}

static bool is_wide(const struct telling *telling)
{
    const struct culprit *widest = &telling->widest->culprit;
    size_t in_group = 0;
    for (size_t i = 0; i < telling->cluster->count && widest->kind == CULPRIT_CHANGE; i++)
        in_group += same(telling->cluster->nodes[i].group, widest->group);
    return widest->kind >= CULPRIT_GROUP || (in_group > 0 && 2 * widest->member_count > in_group);
}

/* The finding with which it began, whether or not that still stands. */
static const struct finding *first_of(const struct findings *all)
{
    const struct finding *first = all->items[0];
    for (size_t i = 1; i < all->count; i++)
        if (all->items[i]->began_us < first->began_us)
            first = all->items[i];
    return first;
}

static void set_times(const struct telling *telling)
{
    struct incident *incident = telling->incident;
    const struct finding *first = first_of(&telling->all), *worst = telling->worst;
    incident->began_us = first->began_us;
    incident->last_good_us = first->last_good_us;
    if (first->kind == KIND_HARDWARE && worst->kind != KIND_HARDWARE)
        incident->last_good_us = MIN(first->last_good_us, worst->last_good_us);
    incident->confirmed_us = telling->all.items[0]->confirmed_us;
    for (size_t i = 0; i < telling->all.count; i++) {
        incident->judged_us = MAX(incident->judged_us, telling->all.items[i]->judged_us);
        if (worst->closed_us)
            incident->resolved_us = MAX(incident->resolved_us, telling->all.items[i]->ended_us);
    }
    incident->state = incident->resolved_us ? INCIDENT_RESOLVED : INCIDENT_OPEN;
}

/* It has worsened if it grew much in its worst measure, or reached that only after it was told. */
static void note_worsening(struct telling *telling)
{
    const struct finding *first = first_of(&telling->all), *worst = telling->worst;
    bool has_lesser = false;
    for (size_t i = 0; i < telling->all.count; i++) {
        const struct finding *finding = telling->all.items[i];
        has_lesser |= finding != worst && finding->measure == worst->measure &&
                      finding->ended_us == worst->began_us;
    }
    /* If the lesser finding that it followed is not in this incident, that one was accepted. */
    telling->size = has_lesser ? worst->size : worst->size - worst->former_size;
    bool has_grown = has_lesser && worst->first_size - worst->former_size >=
                                       fmax(MUCH_WORSE, worst->former_size / 3);
    bool has_spread = !worst->former_size && worst->kind != KIND_HARDWARE &&
                      first->measure != worst->measure &&
                      onset_of(worst).from_us > first->confirmed_us &&
                      gravity(worst) >= gravity(first) + MUCH_WORSE;
    telling->incident->worsened_us = has_grown || has_spread ? worst->began_us : 0;
}

void tell_fault(struct judge *judge, struct ruling *ruling)
{
    struct incident *incident = &ruling->incident;
    struct telling telling = { .judge = judge,
                               .cluster = judge->setting->cluster,
                               .arena = judge->pass_arena,
                               .all = ruling->findings,
                               .incident = incident,
                               .evidence = &ruling->evidence };
    pick_standing(&telling);
    sort_by_measure(&telling);
    pick_widest(&telling);
    pick_worst(&telling);
    list_nodes(&telling);
    date_nodes(&telling);
    telling.is_wide = is_wide(&telling);
    set_times(&telling);
    note_worsening(&telling);
    const struct measure *measure = measure_of(judge, telling.worst);
    incident->kind = telling.worst->kind;
    incident->measure = measure ? *measure : no_measure;
    incident->change =
        measure && !finding_is_failing(telling.worst) ? change_of_size(measure, telling.size) : NAN;
    gather_evidence(&telling);
    find_causes(&telling);
    name_culprit(&telling);
    for (size_t i = 0; i < telling.standing.count; i++) {
        const struct finding *finding = telling.standing.items[i];
        ruling->live |= finding->live;
        ruling->is_shown_live |=
            finding->live && (!finding->job_count || finding->jobs[finding->job_count - 1].bad);
    }
}
