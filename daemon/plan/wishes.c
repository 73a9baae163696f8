#include "plan/wishes.h"

/* A wish for any nodes gets enough of each fleet to give a median, if they are free. Each busy one
 * takes a slot in the queue, so those only make up a pair. */
enum { ANY_NODES = 8, FEWEST_NODES = 2 };

static void add_rerun(struct reruns *reruns, const struct situation *situation,
                      const struct duty *duty, const struct node *node)
{
    *arena_push(situation->arena, reruns->items, reruns->count) = (struct rerun){ duty, node };
}

static void add_any_nodes(struct reruns *reruns, const struct situation *situation,
                          const struct duty *duty, const struct fleet *fleet)
{
    size_t count = 0;
    for (int busy = 0; busy <= 1; busy++) {
        for (size_t m = 0; m < fleet->count && count < (busy ? FEWEST_NODES : ANY_NODES); m++) {
            const struct node *node = &situation->cluster->nodes[fleet->members[m]];
            if (busy ? node->state != NODE_BUSY : !node_is_free(node))
                continue;
            count++;
            add_rerun(reruns, situation, duty, node);
        }
    }
}

static void add_nodes(struct reruns *reruns, const struct situation *situation,
                      const struct duty *duty, const struct strings *names)
{
    for (size_t f = 0; f < situation->fleet_count && names->count == 0; f++)
        add_any_nodes(reruns, situation, duty, &situation->fleets[f]);
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(situation->cluster, names->items[i]);
        if (node && node_is_watched(node))
            add_rerun(reruns, situation, duty, node);
    }
}

bool wish_is_for(const struct wish *wish, const struct duty *duty)
{
    return same(wish->check, duty->check->name) &&
           (is_empty(wish->stack) || same(wish->stack, duty->stack));
}

struct reruns wish_reruns(const struct situation *situation, const struct wish *wish)
{
    struct reruns reruns = { 0 };
    for (size_t d = 0; d < situation->duty_count && is_empty(wish->component); d++) {
        const struct duty *duty = &situation->duties[d];
        if (!wish_is_for(wish, duty))
            continue;
        if (duty->check->scope == CHECK_OF_STACKS)
            add_rerun(&reruns, situation, duty, NULL);
        else
            add_nodes(&reruns, situation, duty, &wish->nodes);
    }
    return reruns;
}
