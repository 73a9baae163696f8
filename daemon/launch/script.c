/* A script has two halves: what this job measures, written here, and job.sh, which does it. */
#include "launch/script.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "base/memory.h"
#include "launch/launches.h"
#include "launch/placement.h"
#include "launch/scheduler.h"
#include "launch/trial.h"
#include <inttypes.h>

#define SETUP_ALLOWANCE_US (30 * SECOND_US)

/* The features that job.sh turns on by itself. */
static const char *const automatic_features[] = { "crowded", "lone-host", "no-ssh" };

static void add_recipe_case(struct text *text, const char *owner, const char *what,
                            struct arena *arena)
{
    text_add(text, "    ");
    text_add_shell_word(text, arena_printf(arena, "%s: %s", owner, what));
    text_add(text, ") ");
}

static void add_recipe_settings(struct text *text, const char *owner, const char *what,
                                const struct settings *settings, struct arena *arena)
{
    add_recipe_case(text, owner, what, arena);
    text_add(text, settings->count ? "$2" : ":");
    text_add_settings(text, settings);
    text_add(text, " ;;\n");
}

static const char *launch_line(const struct mpi_recipe *recipe, const char *scheduler)
{
    for (size_t i = 0; i < recipe->launch_under.count; i++)
        if (same(recipe->launch_under.items[i].name, scheduler))
            return recipe->launch_under.items[i].value;
    return recipe->launch;
}

static void add_recipe(struct text *text, const char *owner, const struct mpi_recipe *recipe,
                       const char *scheduler, const struct strings *features, struct arena *arena)
{
    const char *launch = launch_line(recipe, scheduler);
    if (launch) {
        add_recipe_case(text, owner, "launch", arena);
        text_add(text, "stack_launcher=");
        text_add_shell_word(text, trim(arena_strdup(arena, launch)));
        text_add(text, " ;;\n");
    }
    if (recipe->env.count)
        add_recipe_settings(text, owner, "env", &recipe->env, arena);
    for (size_t i = 0; i < recipe->feature_count; i++) {
        const struct feature *feature = &recipe->features[i];
        if (strings_contain(features, feature->name) ||
            word_index(automatic_features, COUNT_OF(automatic_features), feature->name) >= 0)
            add_recipe_settings(text, owner, feature->name, &feature->env, arena);
    }
}

/* A stack's family shows only on the nodes, once its modules are loaded, so all are listed. */
static void add_recipes(struct text *text, const struct config *config,
                        const struct strings *stacks, const struct strings *features,
                        struct arena *arena)
{
    const char *scheduler = config->cluster.scheduler;
    text_add(text, "# How each MPI is launched, and how it spells each feature.\n"
                   "recipe() {\n    case $1 in\n");
    for (size_t i = 0; i < stacks->count; i++)
        add_recipe(text, arena_printf(arena, "stack %s", stacks->items[i]),
                   &config_stack(config, stacks->items[i])->own, scheduler, features, arena);
    for (size_t i = 0; i < config->family_count; i++)
        add_recipe(text, config->families[i].name, &config->families[i], scheduler, features,
                   arena);
    text_add(text, "    *) return 1 ;;\n    esac\n}\n\n");
}

static int list_stacks(const struct config *config, const struct job *job, struct arena *arena,
                       struct strings *stacks, struct pl_error *err)
{
    for (size_t i = 0; i < job->order.task_count; i++) {
        const struct task *task = &job->order.tasks[i];
        if (!job_check(config, job, task->check))
            return pl_missing(err, "the configuration has no check %s", task->check);
        if (!config_stack(config, task->stack))
            return pl_missing(err, "the configuration has no stack %s", task->stack);
        if (!strings_contain(stacks, task->stack))
            strings_add(stacks, arena, task->stack);
    }
    return stacks->count && job->order.node_count > 0 ? 0 : pl_refuse(err, "the job is empty");
}

static void add_measuring(struct launches *launches, const struct strings *stacks)
{
    struct text *text = &launches->text;
    text_add(text, "measure() {\n");
    for (size_t i = 0; i < stacks->count; i++) {
        const struct stack *stack = config_stack(launches->config, stacks->items[i]);
        const char *words[] = { stack->name, stack->probe, stack->family, stack->setup };
        text_add(text, "    with_stack ");
        for (size_t k = 0; k < COUNT_OF(words); k++) {
            text_add_shell_word(text, words[k] ? words[k] : "");
            text_add(text, " ");
        }
        text_printf(text, "launches_%zu\n", i + 1);
    }
    text_add(text, "}\n\n");

    const struct job_order *order = &launches->job->order;
    for (size_t i = 0; i < stacks->count; i++) {
        text_printf(text, "launches_%zu() {\n", i + 1);
        for (size_t k = 0; k < order->task_count; k++)
            if (same(order->tasks[k].stack, stacks->items[i]))
                launches_add(launches,
                             job_check(launches->config, launches->job, order->tasks[k].check));
        text_add(text, "}\n\n");
    }
}

/* A short limit is what lets a job backfill, so a routine one has time for only a few hangs. */
static int64_t time_limit_us(const struct launches *launches, size_t stack_count)
{
    const struct job *job = launches->job;
    int64_t limit_us = launches->worst_us;
    if (!job_is_by_hand(job) && !scheduler_of(launches->config)->is_local)
        limit_us = MIN(limit_us, 2 * MAX(job->order.expected_us, launches->count * 2 * SECOND_US) +
                                     2 * launches->longest_us);
    return limit_us + (int64_t)stack_count * SETUP_ALLOWANCE_US;
}

static void add_variable(struct text *text, const char *name, const char *value)
{
    text_printf(text, "%s=", name);
    text_add_shell_word(text, value);
    text_add(text, "\n");
}

static void add_header(struct text *text, const struct config *config, const struct job *job,
                       struct arena *arena)
{
    const struct scheduler *scheduler = scheduler_of(config);
    text_printf(text, "#!/bin/bash\n# A plumbline job (%s) on %d node%s, for at most %s.\n",
                job_purpose_names[job->order.purpose], job->order.node_count,
                plural((size_t)job->order.node_count), duration_label(job->time_limit_us).text);
    if (scheduler->submit_command) {
        struct strings command = scheduler->submit_command(config, job, arena);
        text_add(text, "#");
        for (size_t i = 0; i < command.count; i++) {
            text_add(text, " ");
            text_add_shell_word(text, printable(command.items[i], false, arena));
        }
        text_add(text, "\n");
    }
    text_add(text, "\n");
    add_variable(text, "job_token", job->token);
    if (config->cluster.spool)
        add_variable(text, "job_folder", job->folder);
    else
        text_add(text, "job_folder=$(mktemp -d \"$PWD/output.XXXXXX\") || exit\n");
    add_variable(text, "job_home", config->folder);
    add_variable(text, "job_system_mpi", SYSTEM_MPI_FOLDER);
    add_variable(text, "job_is_lone", config_is_lone_host(config) ? "yes" : "");
    add_variable(text, "job_is_local",
                 config_is_lone_host(config) || !scheduler->is_local ? "yes" : "");
    add_variable(text, "job_launches_by_host", scheduler->launches_by_host ? "yes" : "");

    text_add(text, "print_nodes() { ");
    text_add(text, scheduler->print_nodes ? scheduler->print_nodes : "printf '%s\\n'");
    for (size_t i = 0; !scheduler->print_nodes && i < job->nodes.count; i++) {
        text_add(text, " ");
        text_add_shell_word(text, job->nodes.items[i]);
    }
    text_printf(text, "; }\nprint_hosts() { %s; }\n\n",
                scheduler->print_hosts ? scheduler->print_hosts : ":");
}

const char *script_compose(const struct config *config, struct job *job, bool has_switches,
                           struct arena *arena, struct pl_error *err)
{
    struct strings stacks = { 0 };
    if (list_stacks(config, job, arena, &stacks, err) < 0)
        return NULL;
    struct launches launches = { config, job, has_switches, arena, .random = { job->order.seed } };
    add_measuring(&launches, &stacks);
    if (config->cluster.spool)
        job->folder =
            arena_printf(arena, "%s/%" PRId64 "-%s", config->cluster.spool, job->id, job->token);
    job->time_limit_us = time_limit_us(&launches, stacks.count);

    struct text script = { 0 };
    add_header(&script, config, job, arena);
    text_add(&script, text_finish(&launches.text, arena));
    add_recipes(&script, config, &stacks, &launches.features, arena);
    text_add(&script, embedded_find("daemon/launch/job.sh")->data);
    return text_finish(&script, arena);
}

const char *script_preview(const struct config *config, const struct cluster *cluster,
                           const struct job_order *order, struct arena *arena, struct pl_error *err)
{
    struct job job = { .token = "preview", .order = *order, .nodes = order->nodes };
    job.order.node_count = MAX(order->node_count, (int)order->nodes.count);
    struct map *none = map_create(1);
    placement_pick(&job, cluster, none, true, arena);
    map_destroy(none);
    return script_compose(config, &job, *placement_switches(&job, cluster, arena), arena, err);
}

const char *script_standalone(const struct config *config, const struct job_order *order,
                              struct arena *arena, struct pl_error *err)
{
    struct config by_hand = *config;
    if (!config_is_lone_host(config))
        by_hand.cluster =
            (struct cluster_config){ .scheduler = direct_scheduler.name, .nodes = order->nodes };
    by_hand.cluster.spool = NULL;
    by_hand.families =
        arena_copy(arena, config->families, config->family_count, sizeof *config->families);
    for (size_t i = 0; i < config->family_count; i++)
        by_hand.families[i].launch = launch_line(&config->families[i], config->cluster.scheduler);
    struct job job = { .token = "standalone", .order = *order, .nodes = order->nodes };
    const char *script = script_compose(&by_hand, &job, false, arena, err);
    return script ? arena_printf(arena, "%stail -n +1 \"$job_folder\"/*.{out,err}\n", script)
                  : NULL;
}
