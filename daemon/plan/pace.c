#include "plan/pace.h"
#include "base/clock.h"
#include "base/memory.h"
#include "stats/robust.h"
#include <math.h>
#include <stdlib.h>

/* Intervals are set to spend this much of a budget, routine jobs stop at the next share, and the
 * rest is kept for confirming. The gap between the two absorbs partners and wrong estimates. */
#define PACED_SHARE 0.75
#define ROUTINE_SHARE 0.9

/* Guesses, which serve only until a check has run once. */
#define LAUNCH_US SECOND_US
#define SIZE_US (250 * MILLISECOND_US)
#define COMMAND_US (30 * SECOND_US)
enum { SIZES_OF_A_SWEEP = 8 };

static int64_t guess_launch(const struct check *check)
{
    if (check->command)
        return MIN(check->timeout_us, COMMAND_US);
    int64_t sizes = 0;
    for (size_t p = 0; p < check->pattern_count; p++)
        sizes += check->patterns[p].sizes.count ? (int64_t)check->patterns[p].sizes.count
                                                : SIZES_OF_A_SWEEP;
    int rounds = check->layout == LAYOUT_PAIRS ? MAX(check->rounds, 1) : 1;
    return MIN(check->timeout_us, LAUNCH_US + sizes * rounds * SIZE_US);
}

static int64_t guess_cost(const struct check *check)
{
    int64_t steps = 1;
    for (int nodes = 2; check->layout == LAYOUT_SCALING && nodes <= check->node_count; nodes *= 2)
        steps++;
    return guess_launch(check) * steps * check->launches * (int64_t)check->variant_count;
}

static int64_t learn_cost(const struct duty *duty, size_t node_count)
{
    double *busy_us = xcalloc(node_count + 1, sizeof *busy_us);
    size_t count = 0;
    for (size_t i = 0; i < node_count; i++)
        if (duty->visits[i].busy_us > 0)
            busy_us[count++] = (double)duty->visits[i].busy_us;
    int64_t cost_us = count ? (int64_t)robust_median(busy_us, count) : guess_cost(duty->check);
    free(busy_us);
    return cost_us;
}

size_t duty_width(const struct duty *duty, const struct fleet *fleet)
{
    int least = duty->check->layout == LAYOUT_PAIRS ? 2 : 1;
    return MIN(fleet->count, (size_t)MAX(duty->check->node_count, least));
}

/* How many nodes a fleet's checks keep busy on average, if none runs more often than `floor_us`;
 * or, if `all_alike`, if all run just that often. Checks that share a job share its overhead. */
static double fleet_demand(const struct fleet *fleet, int64_t overhead_us, double floor_us,
                           bool all_alike)
{
    double nodes = 0, sweep_jobs = 0, stack_jobs = 0;
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        if (duty->check->loads_uplinks) /* rare, and paid for from the gap below ROUTINE_SHARE */
            continue;
        double interval_us = all_alike ? floor_us : fmax((double)duty->check->every_us, floor_us);
        bool sweeps = duty->check->scope == CHECK_OF_NODES;
        double visit_rate = (double)(sweeps ? fleet->count : duty_width(duty, fleet)) / interval_us;
        double *jobs = sweeps ? &sweep_jobs : &stack_jobs;
        *jobs = fmax(*jobs, visit_rate);
        nodes += visit_rate * (double)duty->cost_us;
    }
    return nodes + (sweep_jobs + stack_jobs) * (double)overhead_us;
}

/* The shortest interval that the purse pays for. Frequent checks are held back first. */
static int64_t find_floor(const struct situation *situation, const struct purse *purse,
                          bool all_alike)
{
    double supply = PACED_SHARE * purse->budget * (double)purse->node_count;
    double short_us = 1, long_us = 10 * 365.0 * DAY_US;
    while (long_us > short_us * 1.001) {
        double middle_us = sqrt(short_us * long_us), demand = 0;
        for (size_t f = 0; f < situation->fleet_count; f++)
            if (situation->fleets[f].purse == purse)
                demand +=
                    fleet_demand(&situation->fleets[f], situation->config->cluster.job_overhead_us,
                                 middle_us, all_alike);
        *(demand > supply ? &short_us : &long_us) = middle_us;
    }
    return (int64_t)long_us;
}

int64_t order_cost(const struct config *config, const struct job_order *order)
{
    return order->node_count * (order->expected_us + config->cluster.job_overhead_us);
}

/* A node that is back from a drain or a reboot may have been repaired, or broken. */
static void recall_arrivals(const struct situation *situation, struct duty *duty)
{
    for (size_t i = 0; i < situation->cluster->count; i++) {
        struct visit *visit = &duty->visits[i];
        int64_t arrived_us = situation->arrived_us[i];
        if (visit->tried_us && visit->tried_us < arrived_us && arrived_us <= situation->now_us) {
            visit->recall = MAX(visit->recall, RECALL_CHANGED);
            visit->misses = 0;
        }
    }
}

void plan_pace(struct situation *situation)
{
    for (size_t d = 0; d < situation->duty_count; d++) {
        struct duty *duty = &situation->duties[d];
        duty->cost_us = learn_cost(duty, situation->cluster->count);
        if (duty->check->scope == CHECK_OF_NODES)
            recall_arrivals(situation, duty);
    }
    for (size_t j = 0; j < situation->active.count; j++) {
        const struct job *job = &situation->active.items[j];
        if (!job_is_by_hand(job))
            situation_purse(situation, job->order.group)->reserved_node_us +=
                order_cost(situation->config, &job->order);
    }
    for (size_t p = 0; p < situation->purse_count; p++) {
        struct purse *purse = &situation->purses[p];
        if (isinf(purse->budget))
            continue;
        purse->floor_us = find_floor(situation, purse, false);
        purse->learning_floor_us = find_floor(situation, purse, true);
    }
}

int64_t duty_interval(const struct duty *duty, const struct purse *purse)
{
    return MAX(duty->check->every_us, purse->floor_us);
}

/* Starts at a 64th of `every` and reaches it after 13 visits, which make a baseline. */
static int64_t learning_wait(const struct duty *duty, const struct purse *purse, int visit_count)
{
    /* Powers of 1.4. This runs for every node in every plan, where pow took a third of the time. */
    static const double growth[] = { 1,    1.4,  1.96, 2.74, 3.84, 5.38, 7.53,
                                     10.5, 14.8, 20.7, 28.9, 40.5, 56.7, 79.4 };
    double wait_us = (double)duty->check->every_us / 64 * growth[MIN(visit_count, 13)];
    return MAX((int64_t)wait_us, MAX(MINUTE_US, purse->learning_floor_us));
}

/* A mishap is made up for soon. A check that runs every second and never starts slows down, but not
 * before the judge has seen enough of it. */
static int64_t wait_after_misses(int64_t interval_us, int misses)
{
    int64_t retry_us = (30 * SECOND_US) << MIN(misses, 20);
    int64_t backoff_us = misses < 10 ? 0 : SECOND_US << MIN(misses - 10, 9);
    return MAX(MIN(interval_us, retry_us), backoff_us);
}

int64_t visit_wait(const struct duty *duty, const struct purse *purse, const struct visit *visit)
{
    int64_t interval_us = duty_interval(duty, purse);
    if (visit->misses)
        return wait_after_misses(interval_us, visit->misses);
    /* Not at once: what disturbed the last launch may still be there. */
    if (visit->recall)
        return MIN(interval_us, 30 * SECOND_US);
    return MIN(interval_us, learning_wait(duty, purse, visit->count));
}

size_t purse_affords(const struct situation *situation, const struct purse *purse,
                     enum job_purpose purpose, int64_t expected_us)
{
    double share = purpose == PURPOSE_CONFIRM ? 1 : ROUTINE_SHARE;
    double drawn_node_us = (double)(purse->spent_node_us + purse->reserved_node_us);
    double left_node_us =
        share * purse->budget * (double)purse->node_count * DAY_US - drawn_node_us;
    double each_us = (double)MAX(expected_us + situation->config->cluster.job_overhead_us, 1);
    double nodes = fmin(fmax(left_node_us / each_us, 0), (double)purse->node_count);
    /* A day's budget may be less than the smallest job. That job still runs, and the intervals
     * make up for it. */
    return (size_t)(drawn_node_us == 0 && purse->budget > 0 ? fmax(nodes, 2) : nodes);
}
