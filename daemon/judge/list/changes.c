/* New values of facts, and marks, by the node that got them. */
#include "base/memory.h"
#include "judge/list/list.h"
#include "judge/pass.h"

uint64_t change_id(const char *fact, const char *value, int64_t mark)
{
    return mark ? (uint64_t)mark : hash_name(name_id(fact), value);
}

bool change_concerns(const struct node_change *change, const struct measure *measure)
{
    return !change->fact ||
           fact_concerns(change->fact, measure->stack, measure->check, measure->variant);
}

static int compare_changes(const void *left, const void *right)
{
    const struct node_change *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us) : COMPARE(a->id, b->id);
}

static void add_change(struct judge *judge, const char *name, struct node_change change)
{
    const struct node *node = cluster_node_named(judge->setting->cluster, name);
    if (!node)
        return;
    change.node = node->id;
    change.until_us = INT64_MAX;
    *arena_push(judge->change_arena, judge->changes, judge->change_count) = change;
}

static bool is_same_fact(const struct fact *a, const struct fact *b)
{
    return a && b && same(a->name, b->name) && same(a->stack, b->stack) &&
           same(a->check, b->check) && same(a->variant, b->variant);
}

void load_changes(struct judge *judge, int64_t since_us)
{
    const struct judge_setting *setting = judge->setting;
    if (judge->change_arena && judge->changes_since_us <= since_us)
        return;
    arena_destroy(judge->change_arena);
    judge->change_arena = arena_create();
    judge->changes_since_us = since_us;
    judge->changes = NULL;
    judge->change_count = 0;

    struct facts facts = { 0 };
    setting->archive.changes(setting->archive.context, MAX(since_us, 1), INT64_MAX,
                             judge->change_arena, &facts);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
        add_change(judge, fact->node,
                   (struct node_change){ .time_us = fact->time_us,
                                         .id = change_id(fact->name, fact->value, 0),
                                         .fact = fact });
    for (const struct mark *mark = setting->marks; mark < setting->marks + setting->mark_count;
         mark++)
        for (size_t i = 0; i < mark->nodes.count && mark->time_us >= since_us; i++)
            add_change(judge, mark->nodes.items[i],
                       (struct node_change){ .time_us = mark->time_us,
                                             .id = change_id("", "", mark->id),
                                             .mark = mark });
    array_sort(judge->changes, judge->change_count, sizeof *judge->changes, compare_changes);

    const struct cluster *cluster = setting->cluster;
    judge->first_change = arena_new(judge->change_arena, size_t, cluster->count + 1);
    for (size_t node = 0, next = 0; node < cluster->count; node++) {
        size_t first = next;
        for (; next < judge->change_count && judge->changes[next].node == cluster->nodes[node].id;
             next++)
            for (size_t i = next; i-- > first;)
                if (is_same_fact(judge->changes[i].fact, judge->changes[next].fact)) {
                    judge->changes[i].until_us = judge->changes[next].time_us;
                    break;
                }
        judge->first_change[node + 1] = next;
    }
}

uint64_t change_in_group(uint64_t change, const char *group)
{
    return hash_name(change, group);
}

static size_t index_of(const struct judge *judge, const struct node *node)
{
    return (size_t)(node - judge->setting->cluster->nodes);
}

const struct node_change *next_change(const struct detector *detector, const struct node *node,
                                      int64_t time_us, const struct node_change *change)
{
    const struct judge *judge = detector->judge;
    size_t index = index_of(judge, node);
    for (size_t i = change ? (size_t)(change - judge->changes) + 1 : judge->first_change[index];
         i < judge->first_change[index + 1] && judge->changes[i].time_us <= time_us; i++) {
        change = &judge->changes[i];
        if (time_us < change->until_us && time_us - change->time_us < WINDOW_US &&
            change_concerns(change, detector->measure))
            return change;
    }
    return NULL;
}

const struct node_change *change_of_candidate(const struct detector *detector,
                                              const struct node *node, int64_t time_us, uint64_t id)
{
    const struct node_change *change = NULL;
    while ((change = next_change(detector, node, time_us, change)) &&
           change_in_group(change->id, node->group) != id)
        ;
    return change;
}

void add_recipients(const struct detector *detector, struct culprit *culprit, int64_t until_us,
                    struct arena *arena)
{
    const struct judge *judge = detector->judge;
    uint64_t id = change_id(culprit->name, culprit->value, culprit->mark);
    for (size_t i = 0; i < judge->change_count; i++) {
        const struct node_change *change = &judge->changes[i];
        if (change->id == id && change->time_us <= until_us && change->until_us > until_us &&
            change_concerns(change, detector->measure) &&
            (is_empty(culprit->group) ||
             same(cluster_node(judge->setting->cluster, change->node)->group, culprit->group)))
            culprit_add_member(
                culprit, arena,
                (struct member){ .node = change->node, .since_us = change->time_us });
    }
}

/* A value that a node had before any other got it did no harm that could be seen. */
static int64_t came_with_at(const struct detector *detector, const struct culprit *change,
                            const struct node *node, int64_t time_us)
{
    const struct measure *measure = detector->measure;
    int64_t first_us = INT64_MAX;
    for (size_t i = 0; i < change->member_count; i++)
        first_us = MIN(first_us, change->members[i].since_us);
    struct facts facts = facts_at(detector->judge, node->name, time_us);
    for (const struct fact *fact = facts.items; fact < facts.items + facts.count; fact++)
        if (same(fact->name, change->name) && same(fact->value, change->value) &&
            fact->time_us >= first_us &&
            fact_concerns(fact, measure->stack, measure->check, measure->variant))
            return fact->time_us;
    return 0;
}

bool add_newcomers(const struct detector *detector, struct culprit *culprit,
                   const struct sample *samples, size_t count)
{
    size_t before = culprit->member_count;
    struct map *asked = map_create(sizeof(bool));
    for (size_t i = 0; i < 2 * count && !culprit->mark; i++) {
        int64_t id = i % 2 ? samples[i / 2].peer : samples[i / 2].subject;
        const struct node *node = cluster_node(detector->judge->setting->cluster, id);
        if (!node || detector->yardstick->offsets[id].learned || culprit_member(culprit, id) ||
            !(is_empty(culprit->group) || same(node->group, culprit->group)) ||
            map_find(asked, &id, sizeof id))
            continue;
        map_slot(asked, &id, sizeof id);
        int64_t since_us = came_with_at(detector, culprit, node, detector->cursor_us);
        if (since_us)
            culprit_add_member(culprit, detector->judge->arena,
                               (struct member){ .node = id, .since_us = since_us });
    }
    map_destroy(asked);
    return culprit->member_count > before;
}
