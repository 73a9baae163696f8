/* Where the fabric's graph bears on an incident: whom a defect blames and what it explains, where a
 * switch or link is to be found, and which changes were made close to it. */
#include "base/memory.h"
#include "judge/tell.h"

#include <string.h>

/* A fault that spoils a quarter of the samples can be found, and none that spoils fewer. */
enum { LEAST_SHARE_IN = 4 };
/* So many links of one switch do not go wrong in the same minutes by chance. */
enum { LINKS_AT_ONCE = 4 };

static bool is_part(const struct culprit *culprit)
{
    return culprit->kind == CULPRIT_LINK || culprit->kind == CULPRIT_SWITCH;
}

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
    if (!is_part(&finding->culprit))
        return (struct part_place){ 0 };
    return find_part(judge, finding,
                     finding->culprit.kind == CULPRIT_LINK ? COMPONENT_LINK : COMPONENT_SWITCH,
                     name);
}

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

/* Those that began with it. */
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

/* The end at which enough links went wrong with this one, or NULL. */
static const struct defect_end *common_switch(struct defects together, const struct defect *link)
{
    size_t counts[2] = { 0 };
    for (size_t i = 0; i < 2 * together.count && link->component == COMPONENT_LINK; i++)
        counts[i % 2] += is_link_at(&together.items[i / 2], &link->ends[i % 2]);
    int end = link->node || counts[1] >= counts[0];
    return counts[end] >= LINKS_AT_ONCE ? &link->ends[end] : NULL;
}

struct culprit defect_culprit(const struct judge *judge, const struct defect *defect)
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

/* ---- What a defect explains */

static bool is_nodes_own_cable(const struct judge *judge, const struct finding *defect,
                               const struct finding *other)
{
    const struct node *node =
        other->culprit.kind == CULPRIT_NODE
            ? cluster_node(judge->setting->cluster, other->culprit.members[0].node)
            : NULL;
    return node && starts_with(defect->subject, node->name) &&
           strcspn(defect->subject, "/:") == strlen(node->name) &&
           (!defect->ended_us || other->began_us < defect->ended_us) &&
           (!other->ended_us || defect->began_us < other->ended_us);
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
    if (defect->kind != KIND_HARDWARE || !is_part(&defect->culprit))
        return false;
    if (is_nodes_own_cable(judge, defect, other))
        return true;
    bool is_switch = defect->culprit.kind == CULPRIT_SWITCH;
    if (other->kind == KIND_HARDWARE)
        return is_switch && is_port_of_leaf(judge, defect, other);
    struct window own = onset_of(defect), others = onset_of(other);
    if (own.from_us > others.until_us || others.from_us > own.until_us)
        return false;
    size_t shared = culprits_shared_nodes(&defect->culprit, &other->culprit);
    bool is_of_group = other->culprit.kind == CULPRIT_GROUP;
    if (finding_is_failing(other))
        return is_switch && is_of_group && shared > 0;
    return (is_switch || is_of_group) && shared > 0 &&
           LEAST_SHARE_IN * shared >= other->culprit.member_count &&
           is_between_switches(judge, other);
}

/* ---- Where the culprit is */

void locate_culprit(const struct telling *telling)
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

/* ---- Changes close to it */

/* Whether the first is the second, or one of its switches. */
static bool is_within(const struct fabric *fabric, const struct component *part,
                      const struct component *whole)
{
    return part == whole ||
           (part->set != NO_COMPONENT && fabric_component(fabric, part->set) == whole);
}

static bool ends_at(const struct fabric *fabric, const struct component *link,
                    const struct component *device)
{
    return link->kind == COMPONENT_LINK && link->level > 0 &&
           (is_within(fabric, fabric_component(fabric, link->ends[0]), device) ||
            is_within(fabric, fabric_component(fabric, link->ends[1]), device));
}

enum nearness nearness_of(struct part_place culprit, enum component_kind kind, const char *name)
{
    const struct fabric *fabric = culprit.fabric;
    int32_t index = fabric ? fabric_find(fabric, kind, name) : NO_COMPONENT;
    if (index == NO_COMPONENT)
        return ELSEWHERE;
    const struct component *changed = fabric_component(fabric, index);
    if (is_within(fabric, changed, culprit.component))
        return ITSELF;
    return ends_at(fabric, changed, culprit.component) ||
                   ends_at(fabric, culprit.component, changed) ||
                   is_within(fabric, culprit.component, changed)
               ? ADJOINING
               : ELSEWHERE;
}
