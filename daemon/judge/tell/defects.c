/* What the fabric's own tools show (cabling.h) as findings, and which others those explain. */
#include "base/memory.h"
#include "judge/tell/tell.h"

#include <string.h>

/* So many links of one switch do not go wrong in the same minutes by chance. */
enum { LINKS_AT_ONCE = 4 };

/* ---- Whom a defect blames */

static void add_nodes_under(const struct judge *judge, const struct defect *defect,
                            struct culprit *culprit)
{
    const struct judge_setting *setting = judge->setting;
    if (defect->node) {
        culprit_add_member(culprit, judge->arena, (struct member){ .node = defect->node });
        return;
    }
    const struct fabric *fabric =
        fabric_at(setting->fabrics, defect->last_good_us ? defect->last_good_us : defect->since_us);
    int32_t index = fabric_find(fabric, defect->component, defect->name);
    struct components under =
        index == NO_COMPONENT ? (struct components){ 0 } : fabric_component(fabric, index)->nodes;
    for (size_t i = 0; i < under.count; i++)
        culprit_add_member(culprit, judge->arena,
                           (struct member){ .node = setting->cluster->nodes[under.items[i]].id });
}

/* Those that began at the same time. The list is in order of time. */
static struct defects defects_of_time(const struct defects *all, const struct defect *defect)
{
    size_t first = (size_t)(defect - all->items), end = first;
    while (first > 0 && all->items[first - 1].since_us == defect->since_us)
        first--;
    while (end < all->count && all->items[end].since_us == defect->since_us)
        end++;
    return (struct defects){ all->items + first, end - first };
}

static bool is_link_at(const struct defect *defect, const struct defect_end *end)
{
    return defect->component == COMPONENT_LINK && end->guid &&
           (defect->ends[0].guid == end->guid || defect->ends[1].guid == end->guid);
}

/* The switch at either end where many links went wrong with this one, or NULL. */
static const struct defect_end *common_switch(struct defects together, const struct defect *link)
{
    size_t lower = 0, upper = 0;
    for (size_t i = 0; i < together.count && link->component == COMPONENT_LINK; i++) {
        lower += !link->node && is_link_at(&together.items[i], &link->ends[0]);
        upper += is_link_at(&together.items[i], &link->ends[1]);
    }
    return MAX(lower, upper) >= LINKS_AT_ONCE ? &link->ends[upper >= lower] : NULL;
}

static struct culprit culprit_of(const struct judge *judge, const struct defect *defect)
{
    struct defects together = defects_of_time(&judge->setting->defects, defect);
    const struct defect_end *common = common_switch(together, defect);
    struct culprit culprit = { CULPRIT_NODE, .name = "", .value = "", .group = "" };
    if (common || !defect->node) {
        bool is_switch = common || defect->component == COMPONENT_SWITCH;
        culprit.kind = is_switch ? CULPRIT_SWITCH : CULPRIT_LINK;
        culprit.name = common ? common->device : defect->name;
    }
    add_nodes_under(judge, defect, &culprit);
    for (size_t i = 0; i < together.count && common; i++)
        if (is_link_at(&together.items[i], common))
            add_nodes_under(judge, &together.items[i], &culprit);
    return culprit;
}

struct finding *defect_finding(const struct judge *judge, const struct defect *defect)
{
    struct finding *finding = finding_create(judge->arena);
    finding->kind = KIND_HARDWARE;
    finding->severity = defect->severity;
    finding->subject = defect->name;
    finding->found = defect->value;
    finding->expected = defect->former;
    finding->last_good_us = defect->last_good_us;
    finding->began_us = finding->confirmed_us = defect->since_us;
    finding->ended_us = finding->closed_us = defect->until_us;
    finding->judged_us = MAX(defect->since_us, defect->until_us);
    finding->live = !defect->imported;
    finding->culprit = culprit_of(judge, defect);
    return finding;
}

/* ---- What a defect explains */

static bool is_nodes_own_cable(const struct judge *judge, const struct finding *defect,
                               const struct finding *other)
{
    const struct node *node = culprit_node(judge->setting->cluster, &other->culprit);
    return node && starts_with(defect->subject, node->name) &&
           strcspn(defect->subject, "/:") == strlen(node->name) && lasted_together(defect, other);
}

/* A node reports its port when it is next asked, which may be days after its leaf was lost. */
static bool is_port_of_leaf(const struct judge *judge, const struct finding *lost,
                            const struct finding *port)
{
    if (port->culprit.kind != CULPRIT_NODE || !ends_with(port->subject, ".state") ||
        port->began_us < lost->last_good_us || (lost->ended_us && port->began_us > lost->ended_us))
        return false;
    const struct fabric *fabric = fabric_at(judge->setting->fabrics, lost->last_good_us);
    const char *rail = arena_strndup(judge->pass_arena, port->subject, strcspn(port->subject, "."));
    int32_t node = fabric_node(fabric, port->culprit.members[0].node);
    int32_t leaf = node == NO_COMPONENT ? NO_COMPONENT : fabric_leaf(fabric, node, rail);
    return leaf != NO_COMPONENT && same(fabric_component(fabric, leaf)->name, lost->culprit.name);
}

static bool is_between_switches(const struct judge *judge, const struct finding *finding)
{
    if (finding->culprit.from_path != PATH_UNKNOWN)
        return true;
    const struct component *part = culprit_place(judge, finding, finding->culprit.name).component;
    return part && part->kind == COMPONENT_SWITCH && part->level > 1;
}

bool defect_explains(const struct judge *judge, const struct finding *defect,
                     const struct finding *other)
{
    if (defect->kind != KIND_HARDWARE || !culprit_is_part(&defect->culprit))
        return false;
    if (is_nodes_own_cable(judge, defect, other))
        return true;
    bool is_switch = defect->culprit.kind == CULPRIT_SWITCH;
    if (other->kind == KIND_HARDWARE)
        return is_switch && is_port_of_leaf(judge, defect, other);
    if (!began_together(defect, other))
        return false;
    size_t shared = culprits_shared_nodes(&defect->culprit, &other->culprit);
    bool is_of_group = other->culprit.kind == CULPRIT_GROUP;
    if (finding_is_failing(other))
        return is_switch && is_of_group && shared > 0;
    /* Under a quarter of the other's nodes, it would spoil too few of their samples to show. */
    return (is_switch || is_of_group) && shared > 0 && 4 * shared >= other->culprit.member_count &&
           is_between_switches(judge, other);
}
