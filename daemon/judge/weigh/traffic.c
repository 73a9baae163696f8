/* Users' traffic between two leaves slows all of a job's pairs between them, whichever the nodes.
 */
#include "base/memory.h"
#include "judge/weigh/weigh.h"

#include <stdlib.h>

/* A job's samples between two leaves. */
struct route {
    size_t count, slow;
    const struct observation *first_slow;
    bool is_shared; /* another slow one has neither of that one's nodes */
};

static struct route *route_of(const struct detector *detector, struct map *routes,
                              const struct observation *seen)
{
    const struct judge_setting *setting = detector->judge->setting;
    const struct fabric *fabric = fabric_at(setting->fabrics, seen->time_us);
    const struct node *ends[] = { cluster_node(setting->cluster, seen->subject),
                                  cluster_node(setting->cluster, seen->peer) };
    int32_t leaves[2];
    for (size_t i = 0; i < 2; i++)
        leaves[i] = ends[i] ? fabric_leaf(fabric, (int32_t)(ends[i] - setting->cluster->nodes),
                                          detector->measure->rail)
                            : NO_COMPONENT;
    if (leaves[0] == NO_COMPONENT || leaves[1] == NO_COMPONENT || leaves[0] == leaves[1])
        return NULL;
    int32_t key[] = { MIN(leaves[0], leaves[1]), MAX(leaves[0], leaves[1]) };
    return map_slot(routes, key, sizeof key);
}

void mark_traffic(const struct detector *detector, struct kept *kept, size_t count)
{
    struct map *routes = map_create(sizeof(struct route));
    struct route **taken = xcalloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        struct route *route = taken[i] = route_of(detector, routes, &kept[i].seen);
        double residual;
        if (!route || !residual_left(&kept[i], &(struct view){ 0 }, &residual))
            continue;
        route->count++;
        if (residual < detector->yardstick->least_size)
            continue;
        if (route->slow++ == 0)
            route->first_slow = &kept[i].seen;
        route->is_shared |= !takes_part(kept[i].seen.subject, route->first_slow) &&
                            !takes_part(kept[i].seen.peer, route->first_slow);
    }
    for (size_t i = 0; i < count; i++)
        kept[i].seen.met_traffic = taken[i] && taken[i]->is_shared && taken[i]->slow >= 3 &&
                                   4 * taken[i]->slow >= 3 * taken[i]->count &&
                                   kept[i].seen.residual < MOST_OF_TRAFFIC;
    free(taken);
    map_destroy(routes);
}
