#include "model/finding.h"

#include "base/memory.h"
#include "model/fact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const culprit_kind_names[8] = { "change", "node",       "pair",  "link",
                                            "switch", "neighbours", "group", "stack" };

struct finding *finding_create(struct arena *arena)
{
    struct finding *finding = arena_new(arena, struct finding, 1);
    *finding = (struct finding){ .culprit = { .name = "", .value = "", .group = "" },
                                 .share = 1,
                                 .value = NAN,
                                 .yardstick = NAN,
                                 .subject = "",
                                 .found = "",
                                 .expected = "" };
    return finding;
}

void findings_add(struct findings *findings, struct arena *arena, struct finding *finding)
{
    *arena_push(arena, findings->items, findings->count) = finding;
}

bool finding_is_failing(const struct finding *finding)
{
    return finding->kind == KIND_FAILING;
}

const char *finding_set_up_fault(const struct finding *finding)
{
    return finding->kind == KIND_CONTRAST && starts_with(finding->found, EFFECT_NONE)
               ? finding->found + strlen(EFFECT_NONE)
               : NULL;
}

double change_of_size(const struct measure *measure, double size)
{
    return expm1(measure->better == BETTER_HIGHER ? -size : size);
}

double size_to_tell(double median, size_t count, double estimate)
{
    /* Two may be wild runs, so a median of three or four counts only near the estimate. */
    bool is_near = fabs(median - estimate) < 0.4 * fabs(estimate);
    return count >= (is_near ? 3 : 5) ? median : estimate;
}

void sample_place_find(struct sample_place *place, const struct cluster *cluster,
                       const struct fabric *fabric, const struct measure *measure, int64_t subject,
                       int64_t peer, const struct node *const *set, size_t set_count)
{
    const struct node *a = cluster_node(cluster, subject), *b = cluster_node(cluster, peer);
    place->ends[0] = a;
    place->ends[1] = b;
    place->is_pair = a && b && a != b;
    place->nodes = subject < 0 ? set : place->ends;
    place->node_count = subject < 0 ? set_count : (size_t)(a != NULL) + place->is_pair;
    place->fabric = fabric;

    int32_t from = a ? (int32_t)(a - cluster->nodes) : NO_COMPONENT;
    int32_t to = b ? (int32_t)(b - cluster->nodes) : NO_COMPONENT;
    fabric_path(fabric, from, to, measure->rail,
                measure->better == BETTER_HIGHER ? ONE_WAY : BOTH_WAYS, &place->crossing);
    int32_t leaf = a && !b ? fabric_leaf(fabric, from, measure->rail) : NO_COMPONENT;
    if (leaf != NO_COMPONENT)
        place->crossing.components[place->crossing.count++] = leaf;
}

static int compare_member(const void *node, const void *member)
{
    return COMPARE(*(const int64_t *)node, ((const struct member *)member)->node);
}

struct member *culprit_member(const struct culprit *culprit, int64_t node)
{
    if (culprit->member_count == 0)
        return NULL;
    return bsearch(&node, culprit->members, culprit->member_count, sizeof *culprit->members,
                   compare_member);
}

void culprit_add_member(struct culprit *culprit, struct arena *arena, struct member member)
{
    if (culprit_member(culprit, member.node))
        return;
    struct member *slot = arena_push(arena, culprit->members, culprit->member_count);
    for (; slot > culprit->members && slot[-1].node > member.node; slot--)
        *slot = slot[-1];
    *slot = member;
}

static bool crosses(const struct sample_place *place, const char *name)
{
    for (size_t i = 0; i < place->crossing.count; i++)
        if (!strcmp(fabric_component(place->fabric, place->crossing.components[i])->name, name))
            return true;
    return false;
}

/* A group's nodes are those that it had and those that it has, so that renaming it loses none. */
static size_t members_at(const struct culprit *culprit, const struct sample_place *place,
                         int64_t time_us)
{
    size_t count = 0;
    for (size_t i = 0; i < place->node_count; i++) {
        const struct member *member = culprit_member(culprit, place->nodes[i]->id);
        if (member)
            count +=
                time_us >= member->since_us && (!member->until_us || time_us < member->until_us);
        else
            count += culprit->kind == CULPRIT_GROUP && !culprit->is_some &&
                     same(place->nodes[i]->group, culprit->group);
    }
    return count;
}

static bool are_on_two_leaves(const struct culprit *culprit, const struct sample_place *pair)
{
    const struct member *a = culprit_member(culprit, pair->nodes[0]->id);
    const struct member *b = culprit_member(culprit, pair->nodes[1]->id);
    return a && b && a->leaf != b->leaf;
}

int culprit_meetings(const struct culprit *culprit, const struct sample_place *place,
                     int64_t time_us)
{
    bool is_far_enough = place->crossing.path >= culprit->from_path;
    if (culprit_is_part(culprit))
        return is_far_enough && crosses(place, culprit->name);
    size_t count = members_at(culprit, place, time_us);
    if (culprit->kind == CULPRIT_GROUP && !culprit->is_some)
        return is_far_enough && (count > 0 || (is_empty(culprit->group) &&
                                               (!place->node_count || !culprit->member_count)));
    if (culprit->kind == CULPRIT_PAIR)
        return count == culprit->member_count;
    if (culprit->from_path != PATH_UNKNOWN)
        return place->is_pair && (count == 1 || (count == 2 && are_on_two_leaves(culprit, place)));
    return place->is_pair ? (int)count : count > 0;
}

size_t culprits_shared_nodes(const struct culprit *a, const struct culprit *b)
{
    const struct culprit *fewer = a->member_count < b->member_count ? a : b;
    size_t count = 0;
    for (size_t i = 0; i < fewer->member_count; i++)
        count += culprit_member(fewer == a ? b : a, fewer->members[i].node) != NULL;
    return count;
}

bool culprits_share_node(const struct culprit *a, const struct culprit *b)
{
    return culprits_shared_nodes(a, b) > 0;
}

bool culprits_match(const struct culprit *a, const struct culprit *b)
{
    if (a->kind != b->kind || !same(a->name, b->name))
        return false;
    if (a->kind == CULPRIT_CHANGE)
        return a->mark == b->mark && same(a->value, b->value);
    if (a->kind == CULPRIT_GROUP)
        return same(a->group, b->group) || culprits_share_node(a, b);
    if (a->kind == CULPRIT_NEIGHBOURS)
        return 2 * culprits_shared_nodes(a, b) >= MAX(a->member_count, b->member_count);
    return !is_empty(a->name) || culprits_share_node(a, b);
}
