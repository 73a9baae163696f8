/* switches.c - jobs whose pairs are chosen for the switches and links that they cross. */
#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include "plan/pairs.h"
#include "plan/planner.h"
#include "plan/wishes.h"

/* With three, one slow node among them leaves a majority. */
enum { CROSSING_PAIRS = 3 };
/* Of the free nodes, on either side of a suspect. Routes repeat long before that. */
enum { NODES_TRIED = 48 };
/* Congestion that made a switch a suspect may take a while to pass. */
#define SUSPECT_REST_US (20 * MINUTE_US)
/* By then routine jobs have been there, and a judge that is still in doubt has wished again. */
#define WISH_LIFE_US (2 * DAY_US)

static void note_crossing(struct planner *planner, size_t component, bool loaded)
{
    struct situation *situation = planner->situation;
    struct last_crossing *last = &situation->crossings[component];
    *(loaded ? &last->loaded_us : &last->crossed_us) = situation->now_us;
    *arena_push(situation->arena, planner->plan.crossings, planner->plan.crossing_count) =
        (struct planned_crossing){ planner->plan.orders.count - 1, (int32_t)component, loaded };
}

static bool place_pairs(struct planner *planner, const struct fleet *fleet, struct job_order order,
                        const struct pairer *pairer)
{
    order.pairs = pairer->pairs;
    order.pair_count = pairer->pair_count;
    order.patience_us = BRIEF_PATIENCE_US;
    if (!planner_place(planner, fleet, order))
        return false;
    for (size_t i = 0; i < pairer->links.count; i++)
        note_crossing(planner, pairer->links.items[i], false);
    return true;
}

/* The rounds of the order's pair checks; 0 if it has none, or they differ. */
static int common_rounds(const struct config *config, const struct job_order *order)
{
    int rounds = 0;
    for (size_t t = 0; t < order->task_count; t++) {
        const struct check *check = config_check(config, order->tasks[t].check);
        if (check->layout != LAYOUT_PAIRS || check->command)
            continue;
        if (rounds && rounds != MAX(check->rounds, 1))
            return 0;
        rounds = MAX(check->rounds, 1);
    }
    return rounds;
}

bool planner_place_paired(struct planner *planner, const struct fleet *fleet,
                          struct job_order order, const struct picks *nodes)
{
    const struct fabric *fabric = planner->situation->fabric;
    int rounds = common_rounds(planner->situation->config, &order);
    /* Leaves alone, the probe knows as well. */
    if (!fabric || !rounds || nodes->count < 2 ||
        (fabric_levels(fabric) < 3 && !fabric_has_routes(fabric)))
        return planner_place(planner, fleet, order);
    struct pairer pairer = pairer_start(planner->situation, fleet, rounds);
    pairer_cover(&pairer, *nodes, &planner->random);
    if (pairer.nodes.count < nodes->count)
        return planner_place(planner, fleet, order);
    return place_pairs(planner, fleet, order, &pairer);
}

/* A fleet's free nodes, shuffled: those under a switch or link, and the others. */
struct split_picks {
    struct picks under, beyond;
};

static bool is_available(const struct planner *planner, size_t node)
{
    const struct node *entry = &planner->situation->cluster->nodes[node];
    return node_is_free(entry) && !entry->retired && !planner->taken[node];
}

static struct split_picks find_sides(struct planner *planner, const struct fleet *fleet,
                                     int32_t component)
{
    const struct situation *situation = planner->situation;
    struct components under = fabric_component(situation->fabric, component)->nodes;
    struct split_picks sides = { 0 };
    for (size_t m = 0, u = 0; m < fleet->count; m++) {
        size_t node = fleet->members[m];
        while (u < under.count && (size_t)under.items[u] < node)
            u++;
        if (is_available(planner, node))
            picks_add(u < under.count && (size_t)under.items[u] == node ? &sides.under
                                                                        : &sides.beyond,
                      situation, node);
    }
    random_shuffle(&planner->random, sides.under.items, sides.under.count, sizeof(size_t));
    random_shuffle(&planner->random, sides.beyond.items, sides.beyond.count, sizeof(size_t));
    return sides;
}

/* ---- Loading a leaf's uplinks */

/* For each component, how many links lead up from it. */
static int *count_uplinks(const struct situation *situation)
{
    const struct fabric *fabric = situation->fabric;
    int *counts = arena_new(situation->arena, int, fabric_size(fabric));
    for (size_t i = situation->cluster->count; i < fabric_size(fabric); i++) {
        const struct component *link = fabric_component(fabric, (int32_t)i);
        if (link->kind == COMPONENT_LINK && link->level == 1 && link->ends[1] != NO_COMPONENT &&
            fabric_component(fabric, link->ends[1])->level > 1)
            counts[link->ends[0]]++;
    }
    return counts;
}

/* Partners are spread over the other leaves, so that only this one is loaded. */
static void add_loading_pair(struct pairer *pairer, size_t node, const struct picks *beyond,
                             int *loads)
{
    const struct fabric *fabric = pairer->situation->fabric;
    for (int load = 0; load <= (int)pairer->pair_count; load++) {
        for (size_t i = 0; i < beyond->count; i++) {
            int32_t leaf = fabric_leaf(fabric, (int32_t)beyond->items[i], "");
            if (leaf != NO_COMPONENT && loads[leaf] == load &&
                pairer_add(pairer, node, beyond->items[i])) {
                loads[leaf]++;
                return;
            }
        }
    }
}

/* One pair for each uplink, all at once. With fewer, adaptive routing hides a bad one. */
static bool load_leaf(struct planner *planner, const struct fleet *fleet, enum job_purpose purpose,
                      int32_t leaf, int uplinks)
{
    const struct situation *situation = planner->situation;
    if (uplinks < 2 || 2 * uplinks > situation->config->cluster.max_job_nodes)
        return false;
    struct split_picks sides = find_sides(planner, fleet, leaf);
    if (MIN(sides.under.count, sides.beyond.count) < (size_t)uplinks)
        return false;
    struct pairer pairer = pairer_start(situation, fleet, 1);
    int *loads = arena_new(situation->arena, int, fabric_size(situation->fabric));
    for (size_t i = 0; i < sides.under.count && pairer.pair_count < (size_t)uplinks; i++)
        if (fabric_leaf(situation->fabric, (int32_t)sides.under.items[i], "") == leaf)
            add_loading_pair(&pairer, sides.under.items[i], &sides.beyond, loads);
    struct job_order order = order_on(situation, fleet, purpose, &pairer.nodes, &planner->random);
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (fleet->duties[d]->check->loads_uplinks)
            order_add_task(&order, situation, fleet->duties[d]);
    if (pairer.pair_count < (size_t)uplinks || !place_pairs(planner, fleet, order, &pairer))
        return false;
    note_crossing(planner, (size_t)leaf, true);
    return true;
}

/* Two such jobs would load each other's leaves. */
static bool is_loading(const struct planner *planner)
{
    const struct jobs *active = &planner->situation->active;
    const struct orders *orders = &planner->plan.orders;
    for (size_t i = 0; i < active->count + orders->count; i++) {
        const struct job_order *order =
            i < active->count ? &active->items[i].order : &orders->items[i - active->count];
        const struct check *check =
            order->task_count ? config_check(planner->situation->config, order->tasks[0].check)
                              : NULL;
        if (check && check->loads_uplinks)
            return true;
    }
    return false;
}

void plan_uplink_checks(struct planner *planner, const struct fleet *fleet)
{
    const struct situation *situation = planner->situation;
    int64_t interval_us = INT64_MAX;
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (fleet->duties[d]->check->loads_uplinks)
            interval_us = MIN(interval_us, duty_interval(fleet->duties[d], fleet->purse));
    if (!situation->fabric || interval_us == INT64_MAX || is_loading(planner) ||
        !planner_may_order(planner, fleet))
        return;
    const int *uplinks = count_uplinks(situation);
    int *free_nodes = arena_new(situation->arena, int, fabric_size(situation->fabric));
    for (size_t m = 0; m < fleet->count; m++) {
        int32_t leaf = is_available(planner, fleet->members[m])
                           ? fabric_leaf(situation->fabric, (int32_t)fleet->members[m], "")
                           : NO_COMPONENT;
        if (leaf != NO_COMPONENT && ++free_nodes[leaf] == uplinks[leaf] &&
            wait_is_over(situation->crossings[leaf].loaded_us, interval_us, situation->now_us) &&
            load_leaf(planner, fleet, PURPOSE_STACK, leaf, uplinks[leaf]))
            return;
    }
}

/* ---- Suspects */

/* Each has nodes of its own, so that only the suspect is common to all. The first are those that
 * leave the nodes under it, and the rest those that turn at it. */
static void add_crossing_pairs(struct pairer *pairer, const struct split_picks *sides,
                               const struct picks *partners, int32_t suspect, size_t most)
{
    for (size_t u = 0; u < MIN(sides->under.count, (size_t)NODES_TRIED); u++) {
        size_t a = sides->under.items[u];
        for (size_t p = 0; p < partners->count && !pairer->taken[a] && pairer->pair_count < most;
             p++)
            if (!pairer->taken[partners->items[p]] &&
                pairer_crosses(pairer, a, partners->items[p], suspect, ONE_WAY))
                pairer_add(pairer, a, partners->items[p]);
    }
}

/* Its partner is as far away as can be without crossing the suspect, which clears most rivals. */
static void add_avoiding_pair(struct pairer *pairer, size_t node, const struct picks *partners,
                              int32_t suspect)
{
    size_t room = (size_t)pairer->situation->config->cluster.max_job_nodes - pairer->nodes.count;
    for (int path = PATH_COUNT - 1; path >= PATH_SAME_SWITCH; path--) {
        for (size_t p = 0; p < pairer->nodes.count + (room ? partners->count : 0); p++) {
            size_t peer = p < pairer->nodes.count ? pairer->nodes.items[p]
                                                  : partners->items[p - pairer->nodes.count];
            if ((int)fabric_path_class(pairer->situation->fabric, (int32_t)node, (int32_t)peer,
                                       "") == path &&
                !pairer_crosses(pairer, node, peer, suspect, BOTH_WAYS) &&
                pairer_add(pairer, node, peer))
                return;
        }
    }
}

static bool cross_suspect(struct planner *planner, const struct fleet *fleet,
                          const struct duty *duty, int32_t suspect)
{
    const struct situation *situation = planner->situation;
    struct split_picks sides = find_sides(planner, fleet, suspect);
    if (!sides.under.count)
        return false;
    struct picks partners = { 0 };
    for (size_t i = 0; i < MIN(sides.beyond.count, (size_t)NODES_TRIED); i++)
        picks_add(&partners, situation, sides.beyond.items[i]);
    for (size_t i = 0; i < MIN(sides.under.count, (size_t)NODES_TRIED); i++)
        picks_add(&partners, situation, sides.under.items[i]);

    struct pairer pairer = pairer_start(situation, fleet, MAX(duty->check->rounds, 2));
    size_t most = (size_t)MAX(situation->config->cluster.max_job_nodes / 4, 1);
    add_crossing_pairs(&pairer, &sides, &partners, suspect, MIN(most, (size_t)CROSSING_PAIRS));
    for (size_t i = 0, ends = pairer.nodes.count; i < ends; i++)
        add_avoiding_pair(&pairer, pairer.nodes.items[i], &partners, suspect);
    struct job_order order =
        order_on(situation, fleet, PURPOSE_CONFIRM, &pairer.nodes, &planner->random);
    order_add_task(&order, situation, duty);
    if (!pairer.pair_count || order.node_count > situation->config->cluster.max_job_nodes ||
        !place_pairs(planner, fleet, order, &pairer))
        return false;
    note_crossing(planner, (size_t)suspect, false);
    return true;
}

static bool grant(struct planner *planner, const struct fleet *fleet, const struct duty *duty,
                  int32_t suspect)
{
    const struct situation *situation = planner->situation;
    const struct last_crossing *last = &situation->crossings[suspect];
    int64_t rest_us = MIN(SUSPECT_REST_US, duty->check->every_us);
    if (duty->check->loads_uplinks && !is_loading(planner) &&
        wait_is_over(last->loaded_us, rest_us, situation->now_us) &&
        fabric_component(situation->fabric, suspect)->kind == COMPONENT_SWITCH)
        return load_leaf(planner, fleet, PURPOSE_CONFIRM, suspect,
                         count_uplinks(situation)[suspect]);
    return duty->check->scope == CHECK_OF_NODES && duty->check->layout == LAYOUT_PAIRS &&
           wait_is_over(last->crossed_us, rest_us, situation->now_us) &&
           cross_suspect(planner, fleet, duty, suspect);
}

/* Returns whether the wish is done with. */
static bool consider(struct planner *planner, const struct wish *wish)
{
    const struct situation *situation = planner->situation;
    if (!situation->fabric || situation->now_us - wish->time_us > WISH_LIFE_US)
        return true;
    int32_t suspect = fabric_find(situation->fabric, COMPONENT_SWITCH, wish->component);
    if (suspect == NO_COMPONENT)
        suspect = fabric_find(situation->fabric, COMPONENT_LINK, wish->component);
    size_t first = random_below(&planner->random, situation->fleet_count);
    for (size_t f = 0; f < situation->fleet_count && suspect != NO_COMPONENT; f++) {
        const struct fleet *fleet = &situation->fleets[(first + f) % situation->fleet_count];
        for (size_t d = 0; d < fleet->duty_count && planner_may_order(planner, fleet); d++)
            if (wish_is_for(wish, fleet->duties[d]) &&
                grant(planner, fleet, fleet->duties[d], suspect))
                return true;
    }
    return suspect == NO_COMPONENT;
}

void plan_suspect_switches(struct planner *planner)
{
    const struct situation *situation = planner->situation;
    struct plan *plan = &planner->plan;
    for (size_t i = 0; i < situation->wish_count; i++)
        if (consider(planner, &situation->wishes[i]))
            *arena_push(situation->arena, plan->spent_wishes, plan->spent_wish_count) =
                situation->wishes[i].id;
}
