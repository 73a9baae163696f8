/* The jobs that the judge asks the planner for. */
#include "base/hostlist.h"
#include "judge/state.h"

/* So many of a culprit's nodes, from all over it, show how the rest are. */
enum { MOST_NODES = 4 };

/* One job serves the nodes of one group. */
static bool can_share_job(const struct cluster *cluster, const struct wish *wish,
                          const struct node *node)
{
    if (wish->nodes.count == 0 || !node)
        return wish->nodes.count == 0 && !node;
    return same(node->group, cluster_node_named(cluster, wish->nodes.items[0])->group);
}

void judge_wish(struct judge *judge, const struct measure *measure, int64_t node,
                const char *component, const char *reason)
{
    struct judgment *judgment = &judge->judgment;
    const struct cluster *cluster = judge->setting->cluster;
    const struct node *wanted = cluster_node(cluster, node);
    if (!config_check(judge->setting->config, measure->check))
        return;
    struct wish *wish = NULL;
    for (size_t i = 0; i < judgment->wish_count && !wish; i++) {
        struct wish *other = &judgment->wishes[i];
        if (same(other->check, measure->check) && same(other->stack, measure->stack) &&
            same(other->component, component) && can_share_job(cluster, other, wanted))
            wish = other;
    }
    if (!wish) {
        wish = arena_push(judge->pass_arena, judgment->wishes, judgment->wish_count);
        *wish = (struct wish){ .time_us = judge->pass.now_us,
                               .check = measure->check,
                               .stack = measure->stack,
                               .reason = reason,
                               .component = component };
    }
    if (wanted && !strings_contain(&wish->nodes, wanted->name)) {
        strings_add(&wish->nodes, judge->pass_arena, wanted->name);
        hostnames_sort(&wish->nodes);
    }
}

void judge_wish_for(struct judge *judge, const struct measure *measure,
                    const struct culprit *culprit, const char *reason)
{
    if (culprit_is_part(culprit) || culprit->kind == CULPRIT_GROUP) {
        judge_wish(judge, measure, 0, culprit->name, reason);
        return;
    }
    for (size_t i = 0; i < culprit->member_count; i += 1 + (culprit->member_count - 1) / MOST_NODES)
        judge_wish(judge, measure, culprit->members[i].node, "", reason);
}
