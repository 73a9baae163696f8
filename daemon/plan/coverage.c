#include "plan/coverage.h"
#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include <math.h>

/* Under a batch system a node may belong to one user's job for days, and that is no fault. */
static int64_t stale_after(const struct config *config, int64_t interval_us)
{
    int64_t grace_us = config->cluster.has_queue ? 3 * DAY_US : 10 * MINUTE_US;
    return MAX(3 * interval_us, grace_us);
}

/* What the duties that are taken in turn say about one node. */
struct standing {
    int64_t measured_us;
    bool fresh;
    bool new_for_long;
    const struct duty *lapsed; /* one that was tried here, and has no recent value to show */
    bool is_overdue;           /* ...and has had time for one */
};

static void weigh(const struct situation *situation, const struct fleet *fleet, size_t node,
                  const struct duty *duty, const struct visit *visit, struct standing *standing)
{
    int64_t limit_us = stale_after(situation->config, duty_interval(duty, fleet->purse));
    int64_t oldest_us = situation->now_us - limit_us;
    bool had_time = MAX(situation->arrived_us[node], situation->formerly_us[node]) < oldest_us;
    standing->measured_us = MAX(standing->measured_us, visit->measured_us);
    standing->new_for_long |= had_time;
    if (visit->measured_us && visit->measured_us >= oldest_us) {
        standing->fresh = true;
    } else if (visit->measured_us || visit->misses) {
        standing->lapsed = duty;
        standing->is_overdue |= visit->measured_us || had_time;
    }
}

static const char *explain(const struct situation *situation, const struct fleet *fleet,
                           size_t index, const struct standing *standing)
{
    const struct node *node = &situation->cluster->nodes[index];
    const struct duty *duty = standing->lapsed;
    if (!node_is_in_service(node))
        return node_condition(node, situation->arena);
    if (situation->paused)
        return "plumbline is paused";
    if (fleet->failures)
        return "jobs are failing";
    if (duty && duty->check->layout == LAYOUT_PAIRS && fleet->count == 1 &&
        situation->fleet_count > 1)
        return "it has no partner; put it in a group with other nodes";
    if (duty && duty->visits[index].misses)
        return arena_printf(situation->arena, "%s gives no value", duty->check->name);
    if (node->state == NODE_BUSY)
        return "busy with other jobs";
    if (purse_affords(situation, fleet->purse, PURPOSE_SWEEP, MINUTE_US) < MIN(fleet->count, 2U))
        return "the budget is spent";
    return "waiting for a job";
}

static struct node_coverage conclude(const struct situation *situation, const struct fleet *fleet,
                                     size_t node, const struct standing *standing)
{
    struct node_coverage result = { .measured_us = standing->measured_us };
    if (standing->is_overdue || (!standing->fresh && standing->new_for_long))
        result.freshness = FRESHNESS_STALE;
    else if (!standing->fresh || standing->lapsed)
        result.freshness = FRESHNESS_PENDING;
    if (result.freshness != FRESHNESS_FRESH)
        result.why = explain(situation, fleet, node, standing);
    return result;
}

static int64_t sweep_cost(const struct fleet *fleet)
{
    int64_t cost_us = 0;
    for (size_t d = 0; d < fleet->duty_count; d++)
        if (fleet->duties[d]->check->scope == CHECK_OF_NODES)
            cost_us += MAX(fleet->duties[d]->cost_us, 1);
    return cost_us;
}

/* A fleet that only stack checks run on is as fresh as they are. */
static void cover_fleet(const struct situation *situation, const struct fleet *fleet,
                        struct node_coverage *nodes)
{
    bool swept = sweep_cost(fleet) > 0;
    struct standing *standings = arena_new(situation->arena, struct standing, fleet->count);
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        if (swept && duty->check->scope == CHECK_OF_STACKS)
            continue;
        struct visit shared = swept ? (struct visit){ 0 } : fleet_visit(fleet, duty);
        for (size_t m = 0; m < fleet->count; m++) {
            size_t node = fleet->members[m];
            weigh(situation, fleet, node, duty, swept ? &duty->visits[node] : &shared,
                  &standings[m]);
        }
    }
    for (size_t m = 0; m < fleet->count && fleet->duty_count; m++)
        nodes[fleet->members[m]] = conclude(situation, fleet, fleet->members[m], &standings[m]);
}

static void count_nodes(const struct cluster *cluster, const struct node_coverage *nodes,
                        struct coverage *coverage)
{
    for (size_t i = 0; i < cluster->count; i++) {
        bool stale = nodes[i].freshness == FRESHNESS_STALE;
        coverage->nodes += nodes[i].freshness != FRESHNESS_UNWATCHED;
        coverage->fresh += nodes[i].freshness == FRESHNESS_FRESH;
        coverage->pending += nodes[i].freshness == FRESHNESS_PENDING;
        coverage->stale += stale;
        coverage->stale_in_service += stale && node_is_in_service(&cluster->nodes[i]);
        coverage->retired += cluster->nodes[i].retired;
        coverage->latest_us = MAX(coverage->latest_us, nodes[i].measured_us);
    }
}

static void count_costs(const struct situation *situation, struct coverage *coverage)
{
    double nodes = 0, affordable_nodes = 0;
    for (size_t f = 0; f < situation->fleet_count; f++) {
        const struct fleet *fleet = &situation->fleets[f];
        int64_t cost_us = sweep_cost(fleet);
        if (cost_us)
            coverage->sweep_node_us +=
                (int64_t)fleet->count * (cost_us + situation->config->cluster.job_overhead_us);
        for (size_t d = 0; d < fleet->duty_count; d++) {
            int64_t interval_us = duty_interval(fleet->duties[d], fleet->purse);
            if (!coverage->interval_us || interval_us < coverage->interval_us)
                coverage->interval_us = interval_us;
        }
        nodes += (double)fleet->count;
        affordable_nodes += (double)fleet->count * fleet->purse->budget;
        coverage->budget_interval_us =
            MAX(coverage->budget_interval_us, fleet->purse->learning_floor_us);
    }
    for (size_t p = 0; p < situation->purse_count; p++) {
        coverage->spent_node_us += situation->purses[p].spent_node_us;
        coverage->reserved_node_us += situation->purses[p].reserved_node_us;
    }
    coverage->stale_after_us = stale_after(situation->config, coverage->interval_us);
    coverage->budget = nodes > 0 ? affordable_nodes / nodes : situation->purses[0].budget;
    coverage->used = nodes > 0 ? (double)coverage->spent_node_us / (nodes * DAY_US) : 0;
}

struct node_coverage *plan_coverage(const struct situation *situation, struct coverage *coverage)
{
    const struct cluster *cluster = situation->cluster;
    struct node_coverage *nodes = arena_new(situation->arena, struct node_coverage, cluster->count);
    for (size_t i = 0; i < cluster->count; i++)
        nodes[i].freshness = FRESHNESS_UNWATCHED;
    for (size_t f = 0; f < situation->fleet_count; f++)
        cover_fleet(situation, &situation->fleets[f], nodes);
    *coverage = (struct coverage){ 0 };
    count_nodes(cluster, nodes, coverage);
    for (size_t d = 0; d < situation->duty_count; d++) /* stack checks too */
        for (size_t i = 0; i < cluster->count; i++)
            coverage->latest_us =
                MAX(coverage->latest_us, situation->duties[d].visits[i].measured_us);
    count_costs(situation, coverage);
    return nodes;
}
