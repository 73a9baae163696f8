#include "plan/pairs.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 63, NO_ROUND = -1 };
/* Of those at the wanted level. More would find little staler. */
enum { PARTNERS_TRIED = 32 };

struct pairer pairer_start(const struct situation *situation, const struct fleet *fleet, int rounds)
{
    const struct fabric *fabric = situation->fabric;
    struct pairer pairer = { .situation = situation,
                             .rounds = MIN(MAX(rounds, 1), MOST_ROUNDS),
                             .taken = arena_new(situation->arena, uint64_t, fabric_size(fabric)) };
    const struct group *group = config_group(situation->config, fleet->name);
    struct components rails = fabric_component(fabric, (int32_t)fleet->members[0])->members;
    strings_add(&pairer.rails, situation->arena, "");
    for (size_t i = 0; group && i < rails.count; i++) {
        const char *rail = strrchr(fabric_component(fabric, rails.items[i])->name, '/') + 1;
        if (strings_contain(&group->rails, "all") || strings_contain(&group->rails, rail))
            strings_add(&pairer.rails, situation->arena, rail);
    }
    return pairer;
}

static struct pair in_order(const struct pairer *pairer, size_t *a, size_t *b)
{
    const struct node *nodes = pairer->situation->cluster->nodes;
    if (hostname_compare(nodes[*a].name, nodes[*b].name) > 0) {
        size_t first = *b;
        *b = *a;
        *a = first;
    }
    return (struct pair){ nodes[*a].name, nodes[*b].name };
}

bool pairer_crosses(const struct pairer *pairer, size_t a, size_t b, int32_t component,
                    enum direction direction)
{
    in_order(pairer, &a, &b);
    for (size_t r = 0; r < pairer->rails.count; r++) {
        struct crossing crossing;
        fabric_path(pairer->situation->fabric, (int32_t)a, (int32_t)b, pairer->rails.items[r],
                    direction, &crossing);
        for (size_t i = 0; i < crossing.count && crossing.path > PATH_SAME_SWITCH; i++)
            if (crossing.components[i] == component)
                return true;
    }
    return false;
}

/* The links that a pair's data takes, on all its rails. */
struct pair_links {
    int32_t links[CROSSING_MAX];
    size_t count;
};

static void find_route(const struct pairer *pairer, size_t a, size_t b, struct pair_links *route)
{
    const struct fabric *fabric = pairer->situation->fabric;
    route->count = 0;
    for (size_t r = 0; r < pairer->rails.count && fabric_has_routes(fabric); r++) {
        struct crossing crossing;
        in_order(pairer, &a, &b);
        fabric_path(fabric, (int32_t)a, (int32_t)b, pairer->rails.items[r], ONE_WAY, &crossing);
        for (size_t i = 0; i < crossing.count && route->count < CROSSING_MAX; i++)
            if (fabric_component(fabric, crossing.components[i])->kind == COMPONENT_LINK)
                route->links[route->count++] = crossing.components[i];
    }
}

static int find_round(const struct pairer *pairer, size_t a, size_t b,
                      const struct pair_links *route)
{
    int round = __builtin_ctzll(~(pairer->taken[a] | pairer->taken[b]));
    for (size_t i = 0; i < route->count; i++)
        if (pairer->taken[route->links[i]] >> round & 1)
            return NO_ROUND;
    struct pair pair = in_order(pairer, &a, &b);
    for (size_t i = 0; i < pairer->pair_count; i++)
        if (pairer->pairs[i].node == pair.node && pairer->pairs[i].peer == pair.peer)
            return NO_ROUND;
    return a != b && round < pairer->rounds ? round : NO_ROUND;
}

static void take(struct pairer *pairer, struct picks *list, size_t component, int round)
{
    if (!pairer->taken[component])
        picks_add(list, pairer->situation, component);
    pairer->taken[component] |= UINT64_C(1) << round;
}

bool pairer_add(struct pairer *pairer, size_t a, size_t b)
{
    struct pair_links route;
    find_route(pairer, a, b, &route);
    int round = find_round(pairer, a, b, &route);
    if (round == NO_ROUND)
        return false;
    *arena_push(pairer->situation->arena, pairer->pairs, pairer->pair_count) =
        in_order(pairer, &a, &b);
    take(pairer, &pairer->nodes, a, round);
    take(pairer, &pairer->nodes, b, round);
    for (size_t i = 0; i < route.count; i++)
        take(pairer, &pairer->links, (size_t)route.links[i], round);
    return true;
}

/* When the route's stalest link was last measured. */
static int64_t last_crossed(const struct pairer *pairer, const struct pair_links *route)
{
    int64_t time_us = pairer->situation->now_us;
    for (size_t i = 0; i < route->count; i++)
        if (!pairer->taken[route->links[i]])
            time_us = MIN(time_us, pairer->situation->crossings[route->links[i]].crossed_us);
    return time_us;
}

static void pair_off(struct pairer *pairer, const struct picks *nodes, size_t at, int round,
                     enum path wanted)
{
    size_t a = nodes->items[at], best = a, tried = 0;
    int least_miss = PATH_COUNT;
    int64_t stalest_us = 0;
    for (size_t step = 1; step < nodes->count && tried < PARTNERS_TRIED; step++) {
        size_t b = nodes->items[(at + step) % nodes->count];
        if (pairer->taken[b] >> round & 1)
            continue;
        int miss =
            abs((int)fabric_path_class(pairer->situation->fabric, (int32_t)a, (int32_t)b, "") -
                (int)wanted);
        if (miss > least_miss)
            continue;
        struct pair_links route;
        find_route(pairer, a, b, &route);
        int64_t crossed_us = last_crossed(pairer, &route);
        tried += miss == 0;
        if ((miss < least_miss || crossed_us < stalest_us) &&
            find_round(pairer, a, b, &route) != NO_ROUND) {
            best = b;
            least_miss = miss;
            stalest_us = crossed_us;
        }
    }
    pairer_add(pairer, a, best);
}

void pairer_cover(struct pairer *pairer, struct picks nodes, struct random *random)
{
    int top = MIN(fabric_levels(pairer->situation->fabric), PATH_COUNT - PATH_SAME_SWITCH);
    size_t upper_levels = (size_t)MAX(top - 1, 1), turn = random_below(random, upper_levels);
    nodes.items =
        arena_copy(pairer->situation->arena, nodes.items, nodes.count, sizeof *nodes.items);
    for (int round = 0; round < pairer->rounds; round++) {
        enum path wanted = round % 3 == 0 ? PATH_SAME_SWITCH : PATH_ACROSS + turn++ % upper_levels;
        random_shuffle(random, nodes.items, nodes.count, sizeof *nodes.items);
        /* Those that have sat out a round choose first. */
        for (int met = 0; met <= round; met++)
            for (size_t i = 0; i < nodes.count; i++)
                if (!(pairer->taken[nodes.items[i]] >> round & 1) &&
                    __builtin_popcountll(pairer->taken[nodes.items[i]]) == met)
                    pair_off(pairer, &nodes, i, round, wanted);
    }
}
