/* Ordering the test jobs, and waiting for them. */
#include "base/clock.h"
#include "base/memory.h"
#include "cycle/wait.h"
#include "doctor/parts.h"
#include "launch/trial.h"
#include "store/jobs.h"
#include <inttypes.h>

struct trials {
    const struct doctor *doctor;
    struct job_order *orders;
    int64_t *ids;
    size_t count;
};

static bool may_use(const struct node *node, const struct strings *asked)
{
    bool in_service = node->state >= NODE_IDLE && node->state <= NODE_BUSY;
    if (asked->count)
        return node->state != NODE_UNLISTED && strings_contain(asked, node->name);
    return in_service && !node->retired;
}

static void add_tasks(const struct config *config, struct job_order *order, struct arena *arena)
{
    for (size_t i = 0; i < config->stack_count; i++) {
        const struct stack *stack = &config->stacks[i];
        for (enum trial_kind trial = 0; trial < TRIAL_COUNT; trial++)
            if (stack_needs_trial(config, stack->name, trial))
                *arena_push(arena, order->tasks, order->task_count) =
                    (struct task){ trial_checks[trial].name, stack->name };
    }
}

/* Any two of the group's nodes, so that the job need not wait for particular ones. */
static struct job_order order_for(const struct doctor *doctor, const char *group,
                                  const struct strings *asked)
{
    struct job_order order = { .purpose = PURPOSE_DOCTOR, .group = group };
    order.reservation = doctor->request->reservation;
    order.expected_us = 10 * SECOND_US;
    struct strings usable = { 0 };
    for (size_t i = 0; i < doctor->listed.count; i++) {
        const char *name = doctor->listed.items[i];
        const struct node *node = cluster_node_named(&doctor->cluster, name);
        bool fits = node && same(node->group, group) && may_use(node, asked);
        strings_add(fits ? &usable : &order.exclude, doctor->arena, name);
    }
    if (usable.count == 2 && !same(cluster_node_named(&doctor->cluster, usable.items[0])->island,
                                   cluster_node_named(&doctor->cluster, usable.items[1])->island))
        usable.count = 1;
    order.node_count = (int)MIN(usable.count, 2);
    if (usable.count <= 2)
        order.nodes = usable;
    add_tasks(doctor->config, &order, doctor->arena);
    return order;
}

static int add_jobs(struct trials *trials, struct pl_error *err)
{
    const struct doctor *doctor = trials->doctor;
    trials->ids = arena_new(doctor->arena, int64_t, trials->count);
    for (size_t i = 0; i < trials->count; i++)
        if (store_job_add(doctor->store, &trials->orders[i], doctor->request->now_us,
                          &trials->ids[i], err) < 0)
            return -1;
    return 0;
}

static int look(void *context, struct text *progress, struct pl_error *err)
{
    const struct trials *trials = context;
    struct arena *arena = arena_create();
    int over = 1;
    for (size_t i = 0; i < trials->count && over > 0; i++) {
        struct job job;
        over = store_job(trials->doctor->store, trials->ids[i], arena, &job, err) < 0
                   ? -1
                   : job_is_final(&job);
        if (over == 0)
            text_printf(progress, "test job %" PRId64 " is %s%s%s", job.id,
                        job_state_names[job.state], *job.reason ? ": " : "", job.reason);
    }
    arena_destroy(arena);
    return over;
}

static int give_up(void *context, const char *why, struct pl_error *err)
{
    const struct trials *trials = context;
    struct store *store = trials->doctor->store;
    if (store_begin(store, err) < 0)
        return -1;
    int result = 0;
    for (size_t i = 0; i < trials->count && result == 0; i++)
        result = store_job_cancel(store, trials->ids[i], why, clock_unix_us(), err);
    return store_end(store, result, err);
}

int doctor_run_trials(struct doctor *doctor, struct pl_error *err)
{
    struct trials trials = { .doctor = doctor };
    struct strings asked = doctor->request->nodes, groups = { 0 };
    for (size_t i = 0; i < doctor->cluster.count; i++) {
        const struct node *node = &doctor->cluster.nodes[i];
        if (!may_use(node, &asked) || strings_contain(&groups, node->group))
            continue;
        strings_add(&groups, doctor->arena, node->group);
        *arena_push(doctor->arena, trials.orders, trials.count) =
            order_for(doctor, node->group, &asked);
    }
    if (trials.count == 0) {
        doctor_note(doctor, GRADE_FAILED, "test job", "See `plumbline nodes`.", "%s",
                    asked.count ? "the scheduler lists none of those nodes"
                                : "no node is in service");
        return 0;
    }

    struct waiter waiter = { &trials, look, give_up, doctor->request->timeout_us };
    if (STORE_TRANSACTION(doctor->store, add_jobs(&trials, err), err) < 0 ||
        cycle_wait(doctor->store, doctor->config, &waiter, err) < 0)
        return -1;
    for (size_t i = 0; i < trials.count; i++) {
        struct job job;
        if (store_job(doctor->store, trials.ids[i], doctor->arena, &job, err) < 0 ||
            doctor_read_trial(doctor, &job, err) < 0)
            return -1;
    }
    return 0;
}
