#include "launch/placement.h"

/* The nodes that the job may get besides those that it must have. */
static struct cluster spare_nodes(const struct job_order *order, const struct cluster *cluster,
                                  struct arena *arena)
{
    struct cluster spare = { 0 };
    if (order->nodes.count >= (size_t)order->node_count)
        return spare;
    struct map *ruled_out = map_create(1);
    for (size_t i = 0; i < order->nodes.count; i++)
        map_slot_name(ruled_out, order->nodes.items[i]);
    for (size_t i = 0; i < order->exclude.count; i++)
        map_slot_name(ruled_out, order->exclude.items[i]);
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        if (node->state != NODE_UNLISTED && !node->retired && same(node->group, order->group) &&
            !map_find_name(ruled_out, node->name))
            *arena_push(arena, spare.nodes, spare.count) = *node;
    }
    map_destroy(ruled_out);
    return spare;
}

static void add_spares(struct strings *nodes, size_t wanted, const struct cluster *spare,
                       const struct map *taken, bool are_taken, struct arena *arena)
{
    for (enum node_state state = NODE_IDLE; state <= NODE_BUSY; state++)
        for (size_t i = 0; i < spare->count && nodes->count < wanted; i++) {
            const struct node *node = &spare->nodes[i];
            if (node->state == state && (map_find_name(taken, node->name) != NULL) == are_taken)
                strings_add(nodes, arena, node->name);
        }
}

bool placement_pick(struct job *job, const struct cluster *cluster, const struct map *taken,
                    bool can_queue, struct arena *arena)
{
    struct strings nodes = { 0 };
    for (size_t i = 0; i < job->order.nodes.count; i++) {
        if (!can_queue && map_find_name(taken, job->order.nodes.items[i]))
            return false;
        strings_add(&nodes, arena, job->order.nodes.items[i]);
    }
    size_t wanted = (size_t)job->order.node_count;
    struct cluster spare = spare_nodes(&job->order, cluster, arena);
    add_spares(&nodes, wanted, &spare, taken, false, arena);
    if (can_queue)
        add_spares(&nodes, wanted, &spare, taken, true, arena);
    if (nodes.count < wanted)
        return false;
    struct node *placed = arena_new(arena, struct node, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, nodes.items[i]);
        placed[i] = node ? *node : (struct node){ .name = nodes.items[i] };
    }
    job->nodes = nodes;
    job->placed = placed;
    return true;
}

static void add_switch(struct text *lines, const struct node *node)
{
    if (node && !is_empty(node->switch_name))
        text_printf(lines, "%s %s\n", node->name, node->switch_name);
}

const char *placement_switches(const struct job *job, const struct cluster *cluster,
                               struct arena *arena)
{
    struct text lines = { 0 };
    for (size_t i = 0; i < job->order.nodes.count; i++)
        add_switch(&lines, cluster_node_named(cluster, job->order.nodes.items[i]));
    struct cluster spare = spare_nodes(&job->order, cluster, arena);
    for (size_t i = 0; i < spare.count; i++)
        add_switch(&lines, &spare.nodes[i]);
    return text_finish(&lines, arena);
}
