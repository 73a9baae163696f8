#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include "plan/planner.h"

static void wake_at(struct planner *planner, int64_t time_us)
{
    if (time_us > planner->situation->now_us)
        planner->plan.next_us = MIN(planner->plan.next_us, time_us);
}

/* `wait_us` after `time_us`; but now, if the clock has been set back further than that. */
static int64_t after(const struct planner *planner, int64_t time_us, int64_t wait_us)
{
    int64_t now_us = planner->situation->now_us;
    return time_us - now_us > wait_us ? now_us : time_us + wait_us;
}

int64_t planner_due(struct planner *planner, const struct fleet *fleet, const struct duty *duty,
                    const struct visit *visit)
{
    if (!visit->tried_us)
        return 0;
    int64_t due_us = after(planner, visit->tried_us, visit_wait(duty, fleet->purse, visit));
    wake_at(planner, due_us);
    return due_us;
}

bool planner_is_ripe(struct planner *planner, const struct fleet *fleet, const struct duty *duty,
                     const struct visit *visit)
{
    int64_t early_us = visit_wait(duty, fleet->purse, visit) / 8;
    return planner_due(planner, fleet, duty, visit) - early_us <= planner->situation->now_us;
}

static bool is_queued(const struct job *job)
{
    return job->state < JOB_RUNNING && !job_is_by_hand(job);
}

/* Whether the scheduler has told one of the group's jobs to come back later. Until then the group
 * gets no more jobs, and those that the scheduler has not taken leave their slots to others. */
static bool is_turned_away(const struct situation *situation, const char *group)
{
    for (size_t j = 0; j < situation->active.count; j++) {
        const struct job *job = &situation->active.items[j];
        if (job->state == JOB_PLANNED && !job_is_by_hand(job) && !is_empty(job->reason) &&
            same(job->order.group, group))
            return true;
    }
    return false;
}

static bool has_brief_job(const struct planner *planner, const struct fleet *fleet)
{
    const struct jobs *active = &planner->situation->active;
    for (size_t j = 0; j < active->count; j++)
        if (same(active->items[j].order.group, fleet->name) &&
            active->items[j].order.patience_us <= BRIEF_PATIENCE_US)
            return true;
    for (size_t o = 0; o < planner->plan.orders.count; o++)
        if (same(planner->plan.orders.items[o].group, fleet->name))
            return true;
    return false;
}

bool planner_may_order(struct planner *planner, const struct fleet *fleet)
{
    if (planner->free_slots <= 0 || is_turned_away(planner->situation, fleet->name))
        return false;
    if (!fleet->failures)
        return true;
    int64_t backoff_us = MIN(SECOND_US << MIN(fleet->failures, 12), HOUR_US);
    int64_t retry_us = after(planner, fleet->failed_us, backoff_us);
    wake_at(planner, retry_us);
    return retry_us <= planner->situation->now_us && !has_brief_job(planner, fleet);
}

bool planner_may_wait(const struct planner *planner)
{
    return planner->free_slots > (planner->situation->config->cluster.max_queued_jobs > 1);
}

static void take(struct planner *planner, const struct strings *names)
{
    const struct cluster *cluster = planner->situation->cluster;
    for (size_t i = 0; i < names->count; i++) {
        const struct node *node = cluster_node_named(cluster, names->items[i]);
        if (node)
            planner->taken[node - cluster->nodes] = true;
    }
}

bool planner_place(struct planner *planner, const struct fleet *fleet, struct job_order order)
{
    struct situation *situation = planner->situation;
    size_t affordable = purse_affords(situation, fleet->purse, order.purpose, order.expected_us);
    if (!order.task_count || affordable < (size_t)order.node_count)
        return false;
    order.patience_us = MIN(order.patience_us, planner->quiet_in_us);
    fleet->purse->reserved_node_us += order_cost(situation->config, &order);
    planner->free_slots--;
    take(planner, &order.nodes);
    *arena_push(situation->arena, planner->plan.orders.items, planner->plan.orders.count) = order;
    return true;
}

static int minutes_from(int from_minute, int to_minute)
{
    return (to_minute - from_minute + MINUTES_A_DAY) % MINUTES_A_DAY;
}

/* 0 during quiet hours. */
static int64_t time_until_quiet(const struct cluster_config *config, int minute)
{
    int64_t until_us = INT64_MAX;
    for (size_t q = 0; q < config->quiet_count; q++) {
        const struct quiet_period *period = &config->quiet_hours[q];
        int length = minutes_from(period->from_minute, period->to_minute);
        if (minutes_from(period->from_minute, minute) < (length ? length : MINUTES_A_DAY))
            return 0;
        until_us = MIN(until_us, minutes_from(minute, period->from_minute) * MINUTE_US);
    }
    return until_us;
}

static void plan_cluster(struct planner *planner)
{
    struct situation *situation = planner->situation;
    size_t count = situation->fleet_count;
    /* Fleets compete for slots in the queue, so none may always come first. */
    size_t first = random_below(&planner->random, count);
    struct sweep **sweeps = arena_new(situation->arena, struct sweep *, count);
    for (size_t f = 0; f < count; f++) {
        sweeps[f] = sweep_create(planner, &situation->fleets[(first + f) % count]);
        sweep_suspects(sweeps[f]);
    }
    plan_suspect_switches(planner);
    for (size_t f = 0; f < count; f++) {
        if (!sweep_is_first(sweeps[f])) {
            plan_stack_checks(planner, &situation->fleets[(first + f) % count]);
            plan_uplink_checks(planner, &situation->fleets[(first + f) % count]);
        }
        sweep_free_nodes(sweeps[f]);
    }
    for (bool added = true; added;) {
        added = false;
        for (size_t f = 0; f < count; f++)
            added |= sweep_busy_nodes(sweeps[f]);
    }
}

/* A job that names a node which has left service would wait for ever. */
static void withdraw_if_hopeless(struct planner *planner, const struct job *job)
{
    const struct situation *situation = planner->situation;
    if (job->state >= JOB_RUNNING || job->cancelling || job->order.purpose == PURPOSE_DOCTOR)
        return;
    for (size_t i = 0; i < job->order.nodes.count; i++) {
        const struct node *node = cluster_node_named(situation->cluster, job->order.nodes.items[i]);
        if (!node ||
            (node_is_watched(node) && node->state != NODE_DRAINED && node->state != NODE_DOWN))
            continue;
        const char *condition = node->retired ? "retired" : node_condition(node, situation->arena);
        *arena_push(situation->arena, planner->plan.withdrawals, planner->plan.withdrawal_count) =
            (struct withdrawn_job){ job->id, arena_printf(situation->arena, "%s is %s", node->name,
                                                          condition) };
        return;
    }
}

struct plan plan_jobs(struct situation *situation, uint64_t seed)
{
    const struct cluster_config *config = &situation->config->cluster;
    struct planner planner = {
        .situation = situation,
        .random = { seed },
        .plan.next_us = INT64_MAX,
        .taken = arena_new(situation->arena, bool, situation->cluster->count),
        .free_slots = config->max_queued_jobs,
        .quiet_in_us = time_until_quiet(config, situation->minute_of_day),
    };
    for (size_t j = 0; j < situation->active.count; j++) {
        const struct job *job = &situation->active.items[j];
        planner.free_slots -= is_queued(job) && !(job->state == JOB_PLANNED &&
                                                  is_turned_away(situation, job->order.group));
        take(&planner, &job->order.nodes);
        take(&planner, &job->nodes);
        withdraw_if_hopeless(&planner, job);
    }
    if (situation->paused || planner.quiet_in_us == 0 || situation->fleet_count == 0)
        return planner.plan;
    if (config_is_lone_host(situation->config))
        plan_lone_host(&planner);
    else
        plan_cluster(&planner);
    return planner.plan;
}
