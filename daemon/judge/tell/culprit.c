/* Whom an incident names: the narrowest culprit that has all of its nodes. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "judge/tell/tell.h"

#include <string.h>

/* A longer list of nodes is cut short, since it goes into subject lines and labels. */
enum { LONGEST_CULPRIT = 200 };

/* A switch or link may have lost its name since, to recabling. */
static struct part_place find_part(const struct judge *judge, const struct finding *finding,
                                   enum component_kind kind, const char *name)
{
    const int64_t times_us[] = { finding->judged_us, finding->began_us, finding->last_good_us };
    for (size_t i = 0; i < COUNT_OF(times_us); i++) {
        const struct fabric *fabric = fabric_at(judge->setting->fabrics, times_us[i]);
        int32_t index = fabric_find(fabric, kind, name);
        if (index != NO_COMPONENT)
            return (struct part_place){ fabric, fabric_component(fabric, index) };
    }
    return (struct part_place){ 0 };
}

struct part_place culprit_place(const struct judge *judge, const struct finding *finding,
                                const char *name)
{
    if (!culprit_is_part(&finding->culprit))
        return (struct part_place){ 0 };
    return find_part(judge, finding,
                     finding->culprit.kind == CULPRIT_LINK ? COMPONENT_LINK : COMPONENT_SWITCH,
                     name);
}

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

static bool is_measured(const struct judge *judge, const char *group)
{
    for (size_t i = 0; i < map_count(judge->levels); i++) {
        const struct levels *levels = map_value_at(judge->levels, i);
        for (size_t j = 0; j < levels->count; j++)
            if (same(levels->items[j].group, group))
                return true;
    }
    return false;
}

/* Whether "the whole cluster" would say too much. A group that is never measured, such as the head
 * node, does not count, and nor do a few nodes that the samples happened to miss. */
static bool spares_nodes(const struct telling *telling)
{
    const struct culprit *widest = &telling->widest->culprit;
    const char *asked = NULL;
    size_t spared = 0;
    for (size_t i = 0; i < telling->cluster->count; i++) {
        const struct node *node = &telling->cluster->nodes[i];
        if (telling->blamed[i] || node->retired || same(node->group, asked))
            continue;
        if (same(node->group, widest->group))
            spared++;
        else if (is_measured(telling->judge, asked = node->group))
            return true;
    }
    if (widest->kind == CULPRIT_CHANGE || telling->blamed_count <= 2)
        return spared > 0;
    return spared >= 2 && 10 * spared >= telling->blamed_count;
}

static bool is_of_stack(const struct telling *telling)
{
    const struct incident *incident = telling->incident;
    if (incident->kind == KIND_SETUP ||
        (incident->kind == KIND_CONTRAST && !is_floor_finding(telling->worst)))
        return true;
    if (!has_one_stack(telling->evidence))
        return false;
    /* Launches that go wrong now and then, on any nodes, point to the stack. If every one did, it
     * could as well be the machine. */
    bool is_flaky = telling->is_wide && telling->worst->share < 1 &&
                    !same(incident->measure.stack, DEFAULT_NAME);
    return telling->evidence->stack_is_alone || is_flaky ||
           (telling->cause_is_stacks &&
            (telling->is_wide || telling->widest->culprit.kind == CULPRIT_PAIR));
}

/* The leaf that has all of the nodes, if they are three or more and three quarters of its own. */
static const char *common_leaf(const struct telling *telling)
{
    const struct incident *incident = telling->incident;
    const struct fabric *fabric = fabric_at(telling->judge->setting->fabrics, incident->judged_us);
    const struct component *leaf = NULL;
    for (size_t i = 0; i < telling->cluster->count; i++) {
        if (!telling->blamed[i])
            continue;
        int32_t own = fabric_leaf(fabric, (int32_t)i, incident->measure.rail);
        if (own == NO_COMPONENT || (leaf && leaf != fabric_component(fabric, own)))
            return NULL;
        leaf = fabric_component(fabric, own);
    }
    return leaf && telling->blamed_count > 2 &&
                   4 * telling->blamed_count >= 3 * leaf->nodes.count &&
                   leaf->nodes.count < telling->cluster->count
               ? leaf->name
               : NULL;
}

static void set_scope(const struct telling *telling)
{
    struct incident *incident = telling->incident;
    const struct culprit *widest = &telling->widest->culprit;
    bool has_changed_fact = incident->cause_count && incident->causes[0].fact;
    const char *leaf = has_changed_fact || telling->is_wide ? NULL : common_leaf(telling);
    if (is_of_stack(telling)) {
        incident->scope = SCOPE_STACK;
        incident->culprit =
            is_empty(incident->measure.stack) ? DEFAULT_NAME : incident->measure.stack;
        /* A stack that is slow is slow on every node, but one that is broken blames none. */
        if (incident->kind != KIND_SLOW)
            incident->nodes = (struct strings){ 0 };
    } else if (telling->is_wide && incident->nodes.count != 1 && !spares_nodes(telling)) {
        incident->scope = SCOPE_CLUSTER;
        incident->culprit = "cluster";
    } else if (culprit_is_part(widest) && telling->blamed_count <= widest->member_count) {
        incident->scope = widest->kind == CULPRIT_LINK ? SCOPE_LINK : SCOPE_SWITCH;
        incident->culprit = widest->name;
    } else if (leaf) {
        incident->scope = SCOPE_SWITCH;
        incident->culprit = leaf;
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

/* Where to find the switch or link, or the node's own cable. */
static void locate(const struct telling *telling)
{
    const struct incident *incident = telling->incident;
    struct evidence *evidence = telling->evidence;
    const struct defect *defect = evidence->defect;
    struct part_place place = { 0 };
    if (incident->scope == SCOPE_LINK || incident->scope == SCOPE_SWITCH)
        place = find_part(telling->judge, telling->widest,
                          incident->scope == SCOPE_LINK ? COMPONENT_LINK : COMPONENT_SWITCH,
                          incident->culprit);
    evidence->part.is_routed = telling->worst->culprit.kind == CULPRIT_LINK;
    if (defect)
        memcpy(evidence->part.ends, defect->ends, sizeof defect->ends);
    const struct component *part = place.component;
    if (!part)
        return;
    evidence->part.level = part->level;
    evidence->part.is_set = part->kind == COMPONENT_SWITCH && part->members.count > 0;
    if (part->kind == COMPONENT_SWITCH)
        evidence->part.ends[0] = (struct defect_end){ part->name, part->guid, 0 };
    for (int i = 0; i < 2 && !defect && part->kind == COMPONENT_LINK; i++) {
        const struct component *end = fabric_component(place.fabric, part->ends[i]);
        evidence->part.ends[i] = (struct defect_end){ end->name, end->guid, part->ports[i] };
    }
}

void name_culprit(const struct telling *telling)
{
    set_scope(telling);
    locate(telling);
    telling->incident->severity = severity_of(telling);
}
