/* Where the fabric's graph bears on an incident: what a defect explains, where a switch or link is
 * to be found, and which changes were made close to it. */
#include "base/memory.h"
#include "judge/tell.h"

#include <string.h>

/* A fault that spoils a quarter of the samples can be found, and none that spoils fewer. */
enum { LEAST_SHARE_IN = 4 };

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

/* ---- What a defect explains */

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
    bool is_loss = defect->culprit.kind == CULPRIT_SWITCH;
    if (other->kind == KIND_HARDWARE)
        return is_loss && is_port_of_leaf(judge, defect, other);
    struct window own = onset_of(defect), others = onset_of(other);
    if (own.from_us > others.until_us || others.from_us > own.until_us)
        return false;
    size_t shared = culprits_shared_nodes(&defect->culprit, &other->culprit);
    bool is_of_group = other->culprit.kind == CULPRIT_GROUP;
    if (finding_is_failing(other))
        return is_loss && is_of_group && shared > 0;
    return (is_loss || is_of_group) && shared > 0 &&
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
    if (!defect && part->kind == COMPONENT_SWITCH)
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
