#include "launch/trial.h"
#include "base/clock.h"

/* Each variant is tried on the pattern that the built-in checks judge it by. */
static struct pattern ping_pong = { "latency", { (int64_t[]){ 8 }, 1 } };
static struct pattern allgather = { "allgather", { (int64_t[]){ 8 }, 1 } };
static struct pattern iallreduce = { "iallreduce", { (int64_t[]){ 256 << 10 }, 1 } };

static struct variant plain = { .name = "" };
static struct variant multiple = {
    .name = "thread-multiple", .args = { (const char *[]){ "--thread-level", "multiple" }, 2 }
};
static struct variant progress = { .name = "async-progress",
                                   .args = { (const char *[]){ "--time-cap", "0.1" }, 2 },
                                   .features = { (const char *[]){ "async-progress" }, 1 } };
static struct variant on_and_off[] = {
    { .name = "shm-on" },
    { .name = "shm-off", .features = { (const char *[]){ "shm-off" }, 1 } },
};

#define TRIAL_OF(nodes, ranks)                                                         \
    .scope = CHECK_OF_STACKS, .layout = LAYOUT_TOGETHER, .timeout_us = 30 * SECOND_US, \
    .launches = 1, .node_count = (nodes), .ranks_per_node = (ranks)

const struct check trial_checks[TRIAL_COUNT] = {
    [TRIAL_MEMLOCK] = { "doctor-memlock", TRIAL_OF(1, 1), .command = "ulimit -l",
                        .variants = &plain, .variant_count = 1 },
    [TRIAL_PAIR] = { "doctor-pair", TRIAL_OF(2, 1), .patterns = &ping_pong, .pattern_count = 1,
                     .variants = &plain, .variant_count = 1 },
    [TRIAL_SHARED_MEMORY] = { "doctor-shm", TRIAL_OF(1, 2), .patterns = &allgather,
                              .pattern_count = 1, .variants = on_and_off, .variant_count = 2 },
    [TRIAL_THREADS] = { "doctor-threads", TRIAL_OF(2, 1), .patterns = &ping_pong,
                        .pattern_count = 1, .variants = &multiple, .variant_count = 1 },
    [TRIAL_PROGRESS] = { "doctor-progress", TRIAL_OF(2, 1), .patterns = &iallreduce,
                         .pattern_count = 1, .variants = &progress, .variant_count = 1 },
};

const struct check *job_check(const struct config *config, const struct job *job, const char *name)
{
    if (job->order.purpose != PURPOSE_DOCTOR)
        return config_check(config, name);
    for (size_t i = 0; i < TRIAL_COUNT; i++)
        if (same(trial_checks[i].name, name))
            return &trial_checks[i];
    return NULL;
}

bool stack_runs_probe(const struct config *config, const char *stack)
{
    for (size_t i = 0; i < config->check_count; i++)
        if (!config->checks[i].command && check_runs_on_stack(&config->checks[i], stack))
            return true;
    return false;
}

static bool stack_uses_feature(const struct config *config, const char *stack, const char *feature)
{
    for (const struct check *check = config->checks;
         check && check < config->checks + config->check_count; check++)
        for (size_t i = 0; check_runs_on_stack(check, stack) && i < check->variant_count; i++)
            if (strings_contain(&check->variants[i].features, feature))
                return true;
    return false;
}

bool stack_needs_trial(const struct config *config, const char *stack, enum trial_kind trial)
{
    if (trial == TRIAL_PROGRESS)
        return stack_uses_feature(config, stack, progress.features.items[0]);
    return trial_checks[trial].command || !config->check_count || stack_runs_probe(config, stack);
}
