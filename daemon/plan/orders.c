#include "plan/orders.h"
#include "base/memory.h"
#include <stdlib.h>
#include <string.h>

void picks_add(struct picks *picks, const struct situation *situation, size_t node)
{
    *arena_push(situation->arena, picks->items, picks->count) = node;
}

struct strings picks_names(const struct picks *picks, const struct situation *situation)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < picks->count; i++)
        strings_add(&names, situation->arena, situation->cluster->nodes[picks->items[i]].name);
    return names;
}

struct job_order order_on(const struct situation *situation, const struct fleet *fleet,
                          enum job_purpose purpose, const struct picks *nodes,
                          struct random *random)
{
    return (struct job_order){
        .purpose = purpose,
        .group = fleet->name,
        .island = fleet->island,
        .node_count = (int)nodes->count,
        .nodes = picks_names(nodes, situation),
        .seed = random_next(random) >> 33, /* short, because people read it in scripts */
    };
}

void order_add_task(struct job_order *order, const struct situation *situation,
                    const struct duty *duty)
{
    *arena_push(situation->arena, order->tasks, order->task_count) =
        (struct task){ duty->check->name, duty->stack };
    order->expected_us += duty->cost_us;
}

void order_widen(struct job_order *order, const struct situation *situation,
                 const struct picks *pool, size_t count)
{
    const struct cluster *cluster = situation->cluster;
    if (count <= order->nodes.count)
        return;
    bool *allowed = xcalloc(cluster->count, sizeof *allowed);
    for (size_t i = 0; i < pool->count; i++)
        allowed[pool->items[i]] = true;
    for (size_t i = 0; i < order->nodes.count; i++)
        allowed[cluster_node_named(cluster, order->nodes.items[i]) - cluster->nodes] = true;
    for (size_t i = 0; i < cluster->count; i++)
        if (!allowed[i] && cluster->nodes[i].state != NODE_UNLISTED)
            strings_add(&order->exclude, situation->arena, cluster->nodes[i].name);
    strings_add_all(&order->exclude, situation->arena, &situation->others);
    order->node_count = (int)count;
    free(allowed);
}

struct card {
    const char *switch_name;
    uint64_t luck;
    size_t node;
};

static int by_switch(const void *left, const void *right)
{
    const struct card *a = left, *b = right;
    int order = strcmp(a->switch_name, b->switch_name);
    return order ? order : COMPARE(a->luck, b->luck);
}

struct picks *deal_nodes(const struct situation *situation, const struct picks *nodes, size_t size,
                         struct random *random, size_t *hand_count)
{
    struct card *cards = xcalloc(nodes->count + 1, sizeof *cards);
    for (size_t i = 0; i < nodes->count; i++)
        cards[i] = (struct card){ situation->cluster->nodes[nodes->items[i]].switch_name,
                                  random_next(random), nodes->items[i] };
    array_sort(cards, nodes->count, sizeof *cards, by_switch);
    random_shuffle(random, cards, nodes->count / 2, 2 * sizeof *cards);

    size_t step = size < 2 ? 1 : 2;
    size_t steps = (nodes->count + step - 1) / step, steps_in_hand = MAX(size / step, 1U);
    *hand_count = (steps + steps_in_hand - 1) / steps_in_hand;
    struct picks *hands = arena_new(situation->arena, struct picks, *hand_count);
    for (size_t i = 0; i < nodes->count && *hand_count; i++)
        picks_add(&hands[i / step % *hand_count], situation, cards[i].node);
    free(cards);
    return hands;
}
