#include "plan/situation.h"
#include "base/map.h"
#include <math.h>

bool node_is_watched(const struct node *node)
{
    return node->state != NODE_UNLISTED && !node->retired;
}

bool node_is_free(const struct node *node)
{
    return node->state == NODE_IDLE || node->state == NODE_PLANNED;
}

bool node_is_in_service(const struct node *node)
{
    return node_is_free(node) || node->state == NODE_BUSY;
}

const char *node_condition(const struct node *node, struct arena *arena)
{
    const char *state = node->state == NODE_POWERED_OFF ? "powered off" //
                                                        : node_state_names[node->state];
    return is_empty(node->reason) ? state : arena_printf(arena, "%s (%s)", state, node->reason);
}

static void add_duties(struct situation *situation)
{
    const struct config *config = situation->config;
    for (size_t c = 0; c < config->check_count; c++) {
        for (size_t s = 0; s < config->stack_count; s++) {
            if (!check_runs_on_stack(&config->checks[c], config->stacks[s].name))
                continue;
            *arena_push(situation->arena, situation->duties, situation->duty_count) = (struct duty){
                .check = &config->checks[c],
                .stack = config->stacks[s].name,
                .visits = arena_new(situation->arena, struct visit, situation->cluster->count),
            };
        }
    }
}

/* All of the nodes' time is no limit, though overhead could be counted to more than that. */
static struct purse *add_purse(struct situation *situation, double budget)
{
    struct purse *purse = &situation->purses[situation->purse_count++];
    purse->budget = budget >= 1 ? INFINITY : budget;
    return purse;
}

static struct fleet *situation_fleet(const struct situation *situation, const char *group)
{
    for (size_t f = 0; f < situation->fleet_count; f++)
        if (same(situation->fleets[f].name, group))
            return &situation->fleets[f];
    return NULL;
}

static void add_fleet(struct situation *situation, const char *name, const char *island)
{
    const struct fleet *sibling = situation_fleet(situation, name);
    struct purse *purse = sibling ? sibling->purse : NULL;
    const struct group *group = config_group(situation->config, name);
    struct fleet *fleet = arena_push(situation->arena, situation->fleets, situation->fleet_count);
    if (!purse)
        purse = group && !isnan(group->budget) ? add_purse(situation, group->budget)
                                               : situation->purses;
    *fleet = (struct fleet){ .name = name, .island = island, .purse = purse };
    fleet->duties = arena_new(situation->arena, const struct duty *, situation->duty_count);
    for (size_t d = 0; d < situation->duty_count; d++)
        if (check_runs_on_group(situation->duties[d].check, name))
            fleet->duties[fleet->duty_count++] = &situation->duties[d];
}

static void add_fleets(struct situation *situation)
{
    struct map *numbers = map_create(sizeof(size_t)); /* from 1 */
    for (size_t i = 0; i < situation->cluster->count; i++) {
        const struct node *node = &situation->cluster->nodes[i];
        if (!node_is_watched(node))
            continue;
        size_t *number = map_slot_name(
            numbers, is_empty(node->island)
                         ? node->group
                         : arena_printf(situation->arena, "%s\n%s", node->group, node->island));
        if (*number == 0 || !situation->fleets) {
            add_fleet(situation, node->group, node->island);
            *number = situation->fleet_count;
        }
        struct fleet *fleet = &situation->fleets[*number - 1];
        *arena_push(situation->arena, fleet->members, fleet->count) = i;
        fleet->purse->node_count++;
    }
    map_destroy(numbers);
}

struct situation *situation_create(const struct config *config, const struct cluster *cluster,
                                   int64_t now_us, struct arena *arena)
{
    struct situation *situation = arena_new(arena, struct situation, 1);
    *situation = (struct situation){
        .arena = arena,
        .config = config,
        .cluster = cluster,
        .now_us = now_us,
        .purses = arena_new(arena, struct purse, config->group_count + 1),
        .arrived_us = arena_new(arena, int64_t, cluster->count),
        .formerly_us = arena_new(arena, int64_t, cluster->count),
    };
    add_purse(situation, config->cluster.budget);
    add_duties(situation);
    add_fleets(situation);
    return situation;
}

struct duty *situation_duty(const struct situation *situation, const char *check, const char *stack)
{
    for (size_t d = 0; d < situation->duty_count; d++) {
        struct duty *duty = &situation->duties[d];
        if (same(duty->check->name, check) && same(duty->stack, stack))
            return duty;
    }
    return NULL;
}

struct purse *situation_purse(const struct situation *situation, const char *group)
{
    const struct fleet *fleet = situation_fleet(situation, group);
    return fleet ? fleet->purse : situation->purses;
}

struct visit fleet_visit(const struct fleet *fleet, const struct duty *duty)
{
    struct visit latest = { 0 };
    int64_t measured_us = 0;
    int count = 0, nodes_of_latest = 0;
    for (size_t m = 0; m < fleet->count; m++) {
        const struct visit *visit = &duty->visits[fleet->members[m]];
        if (visit->tried_us > latest.tried_us) {
            latest = *visit;
            nodes_of_latest = 0;
        }
        nodes_of_latest += visit->tried_us == latest.tried_us;
        count += visit->count;
        if (visit->measured_us > measured_us)
            measured_us = visit->measured_us;
    }
    latest.measured_us = measured_us;
    latest.count = nodes_of_latest ? count / nodes_of_latest : 0;
    return latest;
}
