/* stacks.c - stack checks, which run on any few nodes of each fleet. */
#include "base/clock.h"
#include "base/memory.h"
#include "plan/pace.h"
#include "plan/planner.h"

/* Longer jobs find few gaps to backfill. */
#define JOB_LENGTH_US (5 * MINUTE_US)

static bool is_under_way(const struct situation *situation, const struct fleet *fleet)
{
    for (size_t j = 0; j < situation->active.count; j++) {
        const struct job *job = &situation->active.items[j];
        if (job_is_by_hand(job) || !same(job->order.group, fleet->name) || !job->order.task_count)
            continue;
        const struct check *check = config_check(situation->config, job->order.tasks[0].check);
        if (check && check->scope == CHECK_OF_STACKS && !check->loads_uplinks)
            return true;
    }
    return false;
}

struct due_duty {
    const struct duty *duty;
    enum recall recall;
    int64_t due_us;
};

static int most_urgent_first(const void *left, const void *right)
{
    const struct due_duty *a = left, *b = right;
    if (a->recall != b->recall)
        return COMPARE(b->recall, a->recall);
    return a->due_us != b->due_us ? COMPARE(a->due_us, b->due_us) : COMPARE(a->duty, b->duty);
}

/* Returns how many are ripe, or 0 if none of them is due yet. */
static size_t find_ripe(struct planner *planner, const struct fleet *fleet, struct due_duty *ripe)
{
    size_t count = 0;
    bool any_due = false;
    for (size_t d = 0; d < fleet->duty_count; d++) {
        const struct duty *duty = fleet->duties[d];
        if (duty->check->scope != CHECK_OF_STACKS || duty->check->loads_uplinks)
            continue;
        struct visit visit = fleet_visit(fleet, duty);
        int64_t due_us = planner_due(planner, fleet, duty, &visit);
        any_due |= due_us <= planner->situation->now_us;
        if (planner_is_ripe(planner, fleet, duty, &visit))
            ripe[count++] = (struct due_duty){ duty, visit.recall, due_us };
    }
    array_sort(ripe, count, sizeof *ripe, most_urgent_first);
    return any_due ? count : 0;
}

/* Free nodes if there are enough, else whichever come free. */
static void place(struct planner *planner, const struct fleet *fleet, struct job_order order,
                  size_t width)
{
    struct situation *situation = planner->situation;
    struct picks in_service = { 0 }, free_nodes = { 0 };
    for (size_t m = 0; m < fleet->count; m++) {
        size_t index = fleet->members[m];
        const struct node *node = &situation->cluster->nodes[index];
        if (node_is_in_service(node))
            picks_add(&in_service, situation, index);
        if (node_is_free(node) && !planner->taken[index])
            picks_add(&free_nodes, situation, index);
    }
    width = MIN(width, MIN(in_service.count, (size_t)situation->config->cluster.max_job_nodes));
    if (width == 0)
        return;
    if (free_nodes.count >= width) {
        random_shuffle(&planner->random, free_nodes.items, free_nodes.count, sizeof(size_t));
        free_nodes.count = width;
        order.nodes = picks_names(&free_nodes, situation);
        order.node_count = (int)width;
        order.patience_us = BRIEF_PATIENCE_US;
    } else if (planner_may_wait(planner)) {
        order_widen(&order, situation, &in_service, width);
        order.patience_us = LONG_PATIENCE_US;
    } else {
        return;
    }
    planner_place(planner, fleet, order);
}

void plan_stack_checks(struct planner *planner, const struct fleet *fleet)
{
    struct situation *situation = planner->situation;
    if (is_under_way(situation, fleet) || !planner_may_order(planner, fleet))
        return;
    struct due_duty *ripe = arena_new(situation->arena, struct due_duty, fleet->duty_count);
    size_t count = find_ripe(planner, fleet, ripe);
    if (count == 0)
        return;

    enum job_purpose purpose = ripe[0].recall == RECALL_SUSPECT ? PURPOSE_CONFIRM : PURPOSE_STACK;
    struct job_order order =
        order_on(situation, fleet, purpose, &(struct picks){ 0 }, &planner->random);
    size_t width = 0;
    for (size_t i = 0; i < count; i++) {
        size_t wider = MAX(width, duty_width(ripe[i].duty, fleet));
        int64_t longer_us = order.expected_us + ripe[i].duty->cost_us;
        if (i > 0 && (longer_us > JOB_LENGTH_US ||
                      purse_affords(situation, fleet->purse, purpose, longer_us) < wider))
            continue;
        order_add_task(&order, situation, ripe[i].duty);
        width = wider;
    }
    place(planner, fleet, order,
          MIN(width, MAX(purse_affords(situation, fleet->purse, purpose, order.expected_us), 2U)));
}
