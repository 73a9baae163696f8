#include "support/toy_cluster.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "launch/scheduler.h"
#include "launch/spool.h"
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define START_US (1800000000 * SECOND_US)
enum { ROUNDS = 3 };

struct toy_cluster toy;

void toy_reset(uint64_t seed)
{
    free(toy.samples);
    toy = (struct toy_cluster){ .seed = seed, .random = { seed } };
    toy.true_us = START_US + (int64_t)random_below(&toy.random, DAY_US);
    for (int i = 0; i < TOY_NODES; i++) {
        snprintf(toy.nodes[i].name, sizeof toy.nodes[i].name, "cn%d", i + 1);
        toy.nodes[i].slowdown = 1;
    }
}

double toy_latency(double slowdown)
{
    double noise = 1 + 0.03 * (random_uniform(&toy.random) - random_uniform(&toy.random));
    return round(TOY_LATENCY_US * slowdown * noise * 1e9) / 1e9;
}

/* ---- The scheduler */

static int list_nodes(const struct config *config, struct arena *arena, struct node **nodes,
                      size_t *count, struct pl_error *err)
{
    (void)config, (void)err;
    *nodes = NULL;
    *count = 0;
    for (const struct toy_node *node = toy.nodes; node < toy.nodes + TOY_NODES; node++)
        if (!node->is_unlisted)
            *arena_push(arena, *nodes, *count) = (struct node){
                .name = arena_strdup(arena, node->name),
                .state = toy.is_full ? NODE_BUSY : NODE_IDLE,
                .reason = "",
            };
    return 0;
}

static enum submit_result submit(const struct config *config, const struct job *job,
                                 struct arena *arena, const char **id, struct pl_error *err)
{
    (void)config, (void)err;
    assert(toy.queued < TOY_MAX_JOBS);
    struct toy_job *queued = &toy.queue[toy.queued++];
    *queued = (struct toy_job){ .node_count = job->order.node_count };
    snprintf(queued->id, sizeof queued->id, "%d", (int)job->id);
    snprintf(queued->token, sizeof queued->token, "%s", job->token);
    snprintf(queued->folder, sizeof queued->folder, "%s", job->folder);
    assert(job->order.task_count <= TOY_MAX_TASKS);
    for (size_t i = 0; i < job->order.task_count; i++, queued->task_count++) {
        const struct task *task = &job->order.tasks[i];
        snprintf(queued->tasks[i].check, sizeof queued->tasks[i].check, "%s", task->check);
        snprintf(queued->tasks[i].stack, sizeof queued->tasks[i].stack, "%s", task->stack);
    }
    for (int i = 0; i < TOY_NODES; i++) {
        queued->wanted[i] = strings_contain(&job->order.nodes, toy.nodes[i].name);
        queued->excluded[i] = strings_contain(&job->order.exclude, toy.nodes[i].name);
    }
    *id = arena_strdup(arena, queued->id);
    return SUBMIT_ACCEPTED;
}

static int list_jobs(const struct config *config, struct arena *arena, struct queue *queue,
                     struct pl_error *err)
{
    (void)config, (void)err;
    *queue = (struct queue){ 0 };
    for (const struct toy_job *job = toy.queue; job < toy.queue + toy.queued; job++)
        *arena_push(arena, queue->entries, queue->count) =
            (struct queue_entry){ .id = arena_strdup(arena, job->id),
                                  .token = arena_strdup(arena, job->token),
                                  .detail = "" };
    return 0;
}

static int cancel(const struct config *config, const struct strings *ids, struct arena *arena,
                  struct pl_error *err)
{
    (void)config, (void)arena, (void)err;
    for (size_t i = toy.queued; i-- > 0;)
        if (strings_contain(ids, toy.queue[i].id))
            toy.queue[i] = toy.queue[--toy.queued];
    return 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
const struct scheduler *__wrap_scheduler_of(const struct config *config);
int64_t __wrap_clock_unix_us(void);
int64_t __wrap_clock_mono_us(void);

const struct scheduler *__wrap_scheduler_of(const struct config *config)
{
    (void)config;
    static const struct scheduler scheduler = { .name = "toy",
                                                .picks_nodes = true,
                                                .submit = submit,
                                                .list_jobs = list_jobs,
                                                .cancel = cancel,
                                                .list_nodes = list_nodes };
    return &scheduler;
}

int64_t __wrap_clock_unix_us(void)
{
    return toy.true_us + toy.clock_error_us;
}

int64_t __wrap_clock_mono_us(void)
{
    return toy.true_us - START_US + SECOND_US;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- Jobs */

struct allocation {
    struct toy_node *nodes[TOY_NODES];
    size_t count;
};

static bool allocate(const struct toy_job *job, struct allocation *allocation)
{
    size_t first = random_below(&toy.random, TOY_NODES);
    allocation->count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t k = 0; k < TOY_NODES && (int)allocation->count < job->node_count; k++) {
            size_t i = (first + k) % TOY_NODES;
            if (job->wanted[i] && toy.nodes[i].is_unlisted)
                return false;
            if (pass == 0 ? job->wanted[i]
                          : !job->wanted[i] && !job->excluded[i] && !toy.nodes[i].is_unlisted)
                allocation->nodes[allocation->count++] = &toy.nodes[i];
        }
    }
    return (int)allocation->count == job->node_count;
}

static void print_results(struct allocation *allocation, struct text *out)
{
    bool met[TOY_NODES][TOY_NODES] = { 0 };
    int line = 0;
    for (int round = 0; round < ROUNDS; round++) {
        random_shuffle(&toy.random, allocation->nodes, allocation->count, sizeof(void *));
        for (size_t i = 0; i + 1 < allocation->count; i += 2) {
            struct toy_node *a = allocation->nodes[i], *b = allocation->nodes[i + 1];
            bool *have_met = &met[MIN(a, b) - toy.nodes][MAX(a, b) - toy.nodes];
            if (*have_met)
                continue;
            *have_met = true;
            double value = toy_latency(MAX(a->slowdown, b->slowdown));
            a->measured_us = b->measured_us = toy.true_us;
            *array_push(toy.samples, toy.sample_count) =
                (struct toy_sample){ value, .time_us = toy.true_us };
            text_printf(out,
                        "{\"plumbline\":1,\"seq\":%d,\"type\":\"result\",\"pattern\":\"latency\","
                        "\"metric\":\"latency\",\"bytes\":8,\"value\":%.9f,\"unit\":\"us\","
                        "\"outcome\":\"ok\",\"node\":\"%s\",\"peer\":\"%s\"}\n",
                        line++, value, a->name, b->name);
        }
    }
    text_printf(out, "{\"plumbline\":1,\"seq\":%d,\"type\":\"end\"}\n", line);
}

static void put_file(const struct toy_job *job, const char *name, struct text *text)
{
    char path[sizeof job->folder + 32];
    struct pl_error err;
    snprintf(path, sizeof path, "%s/%s", job->folder, name);
    if (file_write(path, text->data, text->length, 0600, &err) < 0)
        abort();
    text_free(text);
}

static void run_job(const struct toy_job *job, struct allocation *allocation)
{
    struct text names = { 0 }, journal = { 0 }, out = { 0 };
    int64_t now_us = __wrap_clock_unix_us();
    for (size_t i = 0; i < allocation->count; i++)
        text_printf(&names, "%s%s", i ? "," : "", allocation->nodes[i]->name);
    text_printf(&journal, "start\t%" PRId64 "\t%s\n", now_us, names.data);
    for (size_t i = 0; i < job->task_count; i++) {
        char name[32];
        text_printf(&journal, "run\t%zu.0\t%" PRId64 "\t%" PRId64 "\t120\t0\t%zu\t%s\t%s\t%s\t\n",
                    i + 1, now_us, now_us + SECOND_US, allocation->count, names.data,
                    job->tasks[i].check, job->tasks[i].stack);
        snprintf(name, sizeof name, "%zu.0.out", i + 1);
        print_results(allocation, &out);
        put_file(job, name, &out);
    }
    text_printf(&journal, "end\t%" PRId64 "\n", now_us + SECOND_US);
    text_free(&names);
    put_file(job, SPOOL_JOURNAL, &journal);
}

size_t toy_run_jobs(void)
{
    size_t count = 0;
    for (size_t i = toy.queued; !toy.is_full && i-- > 0;) {
        struct allocation allocation;
        if (!allocate(&toy.queue[i], &allocation))
            continue;
        run_job(&toy.queue[i], &allocation);
        toy.queue[i] = toy.queue[--toy.queued];
        count++;
    }
    return count;
}
