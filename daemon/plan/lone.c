/* lone.c - one host, on which jobs cost nothing but their time, and take turns. So they are kept
 * short: results show as they come, and a long check holds up a frequent one only once. */
#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include "plan/planner.h"

#define JOB_LENGTH_US (2 * SECOND_US)
/* What a newcomer sees first on the dashboard. */
#define FIRST_CHECK "allgather"

struct turn_taker {
    const struct duty *duty;
    enum recall recall;
    double urgency;
};

static int most_urgent_first(const void *left, const void *right)
{
    const struct turn_taker *a = left, *b = right;
    int order = COMPARE(b->urgency, a->urgency);
    return order ? order : COMPARE(a->duty, b->duty);
}

/* How late it is, in units of its own rhythm, so that neither a frequent nor a rare check starves.
 */
static double urgency_of(const struct situation *situation, const struct fleet *fleet,
                         const struct duty *duty, int64_t due_us)
{
    size_t host = fleet->members[0];
    const struct visit *visit = &duty->visits[host];
    if (visit->tried_us)
        return (double)(situation->now_us - due_us) /
               (double)(visit_wait(duty, fleet->purse, visit) + duty->cost_us);
    double rank = 1 + (duty->check->scope == CHECK_OF_NODES) + same(duty->check->name, FIRST_CHECK);
    return rank + (double)MAX(situation->now_us - situation->arrived_us[host], 0) / MINUTE_US;
}

void plan_lone_host(struct planner *planner)
{
    struct situation *situation = planner->situation;
    const struct fleet *fleet = &situation->fleets[0];
    size_t host = fleet->members[0];
    if (situation->active.count || !planner_may_order(planner, fleet))
        return;

    struct turn_taker *due = arena_new(situation->arena, struct turn_taker, fleet->duty_count);
    size_t count = 0;
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        int64_t due_us = planner_due(planner, fleet, duty, &duty->visits[host]);
        if (due_us <= situation->now_us && !duty->check->loads_uplinks)
            due[count++] = (struct turn_taker){ duty, duty->visits[host].recall,
                                                urgency_of(situation, fleet, duty, due_us) };
    }
    array_sort(due, count, sizeof *due, most_urgent_first);

    for (size_t first = 0; first < count; first++) {
        enum job_purpose purpose = due[first].recall == RECALL_SUSPECT ? PURPOSE_CONFIRM
                                   : due[first].duty->check->scope == CHECK_OF_STACKS
                                       ? PURPOSE_STACK
                                       : PURPOSE_SWEEP;
        struct job_order order =
            order_on(situation, fleet, purpose, &(struct picks){ &host, 1 }, &planner->random);
        order_add_task(&order, situation, due[first].duty);
        for (size_t i = first + 1; i < count; i++)
            if (order.expected_us + due[i].duty->cost_us <= JOB_LENGTH_US)
                order_add_task(&order, situation, due[i].duty);
        if (planner_place(planner, fleet, order))
            return;
    }
}
