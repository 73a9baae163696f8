#include "sim/queue_guest.h"
#include "base/clock.h"
#include "base/memory.h"
#include "config/load.h"
#include "plan/pace.h"
#include "plan/wishes.h"
#include <stdio.h>
#include <stdlib.h>

#define SWEEP_US (20 * SECOND_US)
#define STACK_CHECK_US (30 * SECOND_US)
/* What the real time limit adds for set-up and for launches that hang. */
#define SLACK_US (5 * MINUTE_US)

static size_t index_of(const struct guest *guest, const char *name)
{
    return (size_t)(cluster_node_named(&guest->cluster, name) - guest->cluster.nodes);
}

static void add_nodes(struct guest *guest, size_t count)
{
    guest->cluster.nodes = arena_new(guest->arena, struct node, count);
    guest->cluster.count = count;
    for (size_t i = 0; i < count; i++)
        guest->cluster.nodes[i] = (struct node){
            .id = (int64_t)i + 1,
            .name = arena_printf(guest->arena, "n%zu", i + 1),
            .group = "default",
            .switch_name = arena_printf(guest->arena, "s%zu", i / NODES_ON_A_SWITCH + 1),
            .state = queue_node_state(guest->queue, i),
            .reason = "",
        };
    cluster_index(&guest->cluster, guest->arena);
    for (const struct group *group = guest->config->groups;
         group < guest->config->groups + guest->config->group_count; group++)
        for (size_t i = 0; i < group->nodes.count; i++)
            guest->cluster.nodes[index_of(guest, group->nodes.items[i])].group = group->name;
}

static void copy_nodes(struct guest *guest, const struct cluster *cluster)
{
    guest->cluster.nodes =
        arena_copy(guest->arena, cluster->nodes, cluster->count, sizeof *cluster->nodes);
    guest->cluster.count = cluster->count;
    for (size_t i = 0; i < cluster->count; i++)
        guest->cluster.nodes[i].state = queue_node_state(guest->queue, i);
    cluster_index(&guest->cluster, guest->arena);
}

struct guest *guest_create(const struct queue_model *model, const char *yaml)
{
    return guest_create_on(model, yaml, NULL, NULL);
}

struct guest *guest_create_on(const struct queue_model *model, const char *yaml,
                              const struct cluster *cluster, const struct fabric *fabric)
{
    struct pl_error err;
    struct guest *guest = xcalloc(1, sizeof *guest);
    guest->arena = arena_create();
    guest->now_us = GUEST_START_US;
    guest->queue = queue_create(model, guest->now_us);
    guest->config = config_parse(yaml, "/nonexistent", &err);
    if (!guest->config) {
        fprintf(stderr, "%s\n", err.text);
        abort();
    }
    if (cluster)
        copy_nodes(guest, cluster);
    else
        add_nodes(guest, model->node_count);
    guest->fabric = fabric;
    guest->crossings =
        arena_new(guest->arena, struct last_crossing, fabric ? fabric_size(fabric) : 0);
    guest->kept = situation_create(guest->config, &guest->cluster, guest->now_us, guest->arena);
    for (size_t i = 0; i < model->node_count; i++)
        guest->kept->arrived_us[i] = guest->now_us;
    return guest;
}

void guest_destroy(struct guest *guest)
{
    queue_destroy(guest->queue);
    config_destroy(guest->config);
    arena_destroy(guest->arena);
    free(guest->jobs);
    free(guest->wishes);
    free(guest);
}

static int64_t true_cost(const struct guest *guest, const struct task *task)
{
    int64_t node_duties = 0;
    for (size_t d = 0; d < guest->kept->duty_count; d++)
        node_duties += guest->kept->duties[d].check->scope == CHECK_OF_NODES;
    return config_check(guest->config, task->check)->scope == CHECK_OF_STACKS
               ? STACK_CHECK_US
               : SWEEP_US / MAX(node_duties, 1);
}

static void record_visits(struct guest *guest, const struct job *job,
                          const struct queued_job *queued)
{
    for (size_t t = 0; t < job->order.task_count; t++) {
        const struct task *task = &job->order.tasks[t];
        struct duty *duty = situation_duty(guest->kept, task->check, task->stack);
        for (size_t i = 0; i < queued->node_count; i++) {
            struct visit *visit = &duty->visits[queued->nodes[i]];
            *visit = (struct visit){ .tried_us = job->started_us,
                                     .measured_us = job->started_us,
                                     .busy_us = true_cost(guest, task),
                                     .count = visit->count + 1 };
        }
    }
}

static void hear(void *context, const struct queued_job *queued, bool ended)
{
    struct guest *guest = context;
    struct job *job = &guest->jobs[queued->guest - 1];
    job->state = ended ? JOB_DONE : JOB_RUNNING;
    job->started_us = queued->started_us;
    for (size_t i = 0; i < queued->node_count && !ended; i++)
        strings_add(&job->nodes, guest->arena, guest->cluster.nodes[queued->nodes[i]].name);
    if (ended) {
        job->ended_us = guest->now_us;
        job->cost_node_us = (int64_t)queued->node_count * queued->run_us;
        record_visits(guest, job, queued);
        if (guest->job_ended)
            guest->job_ended(guest->context, job, queued->nodes);
    }
}

struct queued_job guest_queued_job(const struct guest *guest, const struct job_order *order,
                                   int64_t id)
{
    struct queued_job queued = {
        .guest = id,
        .node_count = (size_t)order->node_count,
        .nodes = xcalloc((size_t)order->node_count, sizeof *queued.nodes),
        .pinned = order->nodes.count,
        .barred = xcalloc(guest->cluster.count, sizeof *queued.barred),
        .run_us = guest->config->cluster.job_overhead_us,
    };
    for (size_t i = 0; i < order->nodes.count; i++)
        queued.nodes[i] = index_of(guest, order->nodes.items[i]);
    for (size_t i = 0; i < order->exclude.count; i++)
        queued.barred[index_of(guest, order->exclude.items[i])] = true;
    return queued;
}

static void submit(struct guest *guest, const struct job_order *order)
{
    struct job *job = array_push(guest->jobs, guest->job_count);
    *job = (struct job){ .id = (int64_t)guest->job_count,
                         .order = *order,
                         .state = JOB_QUEUED,
                         .submitted_us = guest->now_us };
    /* The strings in these lists outlive the plan; the lists do not. */
    job->order.tasks =
        arena_copy(guest->arena, order->tasks, order->task_count, sizeof *order->tasks);
    job->order.pairs =
        arena_copy(guest->arena, order->pairs, order->pair_count, sizeof *order->pairs);
    job->order.nodes.items =
        arena_copy(guest->arena, order->nodes.items, order->nodes.count, sizeof(char *));
    job->order.exclude.items =
        arena_copy(guest->arena, order->exclude.items, order->exclude.count, sizeof(char *));

    struct queued_job queued = guest_queued_job(guest, order, job->id);
    for (size_t t = 0; t < order->task_count; t++)
        queued.run_us += true_cost(guest, &order->tasks[t]);
    queued.limit_us = 2 * queued.run_us + SLACK_US;
    queue_submit(guest->queue, queued);
}

static void cancel(struct guest *guest, struct job *job)
{
    queue_cancel(guest->queue, job->id);
    job->state = JOB_CANCELLED;
    job->ended_us = guest->now_us;
}

struct situation *guest_situation(struct guest *guest, struct arena *arena)
{
    struct situation *situation =
        situation_create(guest->config, &guest->cluster, guest->now_us, arena);
    for (size_t d = 0; d < situation->duty_count; d++)
        situation->duties[d].visits = guest->kept->duties[d].visits;
    situation->arrived_us = guest->kept->arrived_us;
    situation->minute_of_day = (int)(guest->now_us % DAY_US / MINUTE_US);
    situation->paused = guest->paused;
    situation->fabric = guest->fabric;
    situation->crossings = guest->crossings;
    situation->wishes = guest->wishes;
    situation->wish_count = guest->wish_count;
    for (size_t j = guest->first_recent; j < guest->job_count; j++) {
        const struct job *job = &guest->jobs[j];
        if (!job_is_final(job))
            *arena_push(arena, situation->active.items, situation->active.count) = *job;
        else if (job->ended_us > guest->now_us - DAY_US)
            situation_purse(situation, job->order.group)->spent_node_us += job->cost_node_us;
        else if (j == guest->first_recent)
            guest->first_recent++;
    }
    plan_pace(situation);
    return situation;
}

static void drop_wish(struct guest *guest, int64_t id)
{
    for (size_t i = 0; i < guest->wish_count; i++)
        if (guest->wishes[i].id == id)
            guest->wishes[i] = guest->wishes[--guest->wish_count];
}

static void plan(struct guest *guest)
{
    struct arena *arena = arena_create();
    struct plan plan = plan_jobs(guest_situation(guest, arena), (uint64_t)guest->now_us);
    for (size_t i = 0; i < plan.withdrawal_count; i++)
        cancel(guest, &guest->jobs[plan.withdrawals[i].job - 1]);
    for (size_t i = 0; i < plan.orders.count; i++)
        submit(guest, &plan.orders.items[i]);
    for (size_t i = 0; i < plan.spent_wish_count; i++)
        drop_wish(guest, plan.spent_wishes[i]);
    guest->replan_us = MIN(plan.next_us, guest->now_us + 10 * MINUTE_US);
    arena_destroy(arena);
}

/* Cancels jobs that are out of patience. Returns how many are still queued. */
static int poll_jobs(struct guest *guest)
{
    int queued = 0;
    for (size_t j = guest->first_active; j < guest->job_count; j++) {
        struct job *job = &guest->jobs[j];
        if (job->state == JOB_QUEUED && job->order.patience_us &&
            guest->now_us - job->submitted_us >= job->order.patience_us) {
            cancel(guest, job);
            guest->replan_us = 0;
        }
        queued += job->state == JOB_QUEUED;
        guest->first_active += j == guest->first_active && job_is_final(job);
    }
    return queued;
}

void guest_step(struct guest *guest, int64_t step_us)
{
    guest->now_us += step_us;
    bool changed = queue_advance(guest->queue, guest->now_us, hear, guest);
    for (size_t i = 0; i < guest->cluster.count && changed; i++)
        if (node_is_in_service(&guest->cluster.nodes[i]))
            guest->cluster.nodes[i].state = queue_node_state(guest->queue, i);
    poll_jobs(guest);
    if (changed || guest->now_us >= guest->replan_us)
        plan(guest);
    int queued = poll_jobs(guest);
    guest->most_queued = MAX(guest->most_queued, queued);
}

void guest_run(struct guest *guest, int64_t duration_us)
{
    guest->replan_us = 0;
    for (int64_t end_us = guest->now_us + duration_us; guest->now_us < end_us;)
        guest_step(guest, GUEST_STEP_US);
}

void guest_wish(struct guest *guest, struct wish wish)
{
    for (size_t i = 0; i < guest->wish_count; i++)
        if (same(guest->wishes[i].component, wish.component) &&
            same(guest->wishes[i].check, wish.check))
            return;
    wish.id = ++guest->last_wish;
    wish.time_us = guest->now_us;
    if (!is_empty(wish.component))
        *array_push(guest->wishes, guest->wish_count) = wish;
    struct reruns reruns = wish_reruns(guest->kept, &wish);
    for (const struct rerun *rerun = reruns.items; rerun < reruns.items + reruns.count; rerun++)
        for (size_t i = 0; i < guest->cluster.count; i++)
            if (!rerun->node || rerun->node == &guest->cluster.nodes[i])
                rerun->duty->visits[i].recall = RECALL_SUSPECT;
    guest->replan_us = 0;
}

void guest_note_change(struct guest *guest, const char *node)
{
    for (size_t d = 0; d < guest->kept->duty_count; d++) {
        struct visit *visit = &guest->kept->duties[d].visits[index_of(guest, node)];
        if (guest->kept->duties[d].check->scope == CHECK_OF_NODES)
            visit->recall = MAX(visit->recall, RECALL_CHANGED);
    }
    guest->replan_us = 0;
}

double guest_measured_share(const struct guest *guest, int64_t within_us)
{
    size_t count = 0;
    for (size_t i = 0; i < guest->cluster.count; i++) {
        bool measured = true;
        for (size_t d = 0; d < guest->kept->duty_count; d++) {
            const struct duty *duty = &guest->kept->duties[d];
            measured &= duty->check->scope != CHECK_OF_NODES ||
                        duty->visits[i].measured_us >= guest->now_us - within_us;
        }
        count += measured;
    }
    return (double)count / (double)guest->cluster.count;
}

double guest_cost_share(const struct guest *guest)
{
    double cost_node_us = 0;
    for (size_t j = 0; j < guest->job_count; j++)
        cost_node_us += (double)guest->jobs[j].cost_node_us;
    return cost_node_us / (double)guest->cluster.count / (double)(guest->now_us - GUEST_START_US);
}
