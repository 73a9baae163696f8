#include "bundle/reproduce.h"
#include "base/memory.h"
#include "launch/script.h"
#include "model/secrets.h"
#include <inttypes.h>
#include <string.h>

static const struct setting osu_of_pattern[] = {
    { "latency", "osu_latency" },     { "bandwidth", "osu_bw" },
    { "bibandwidth", "osu_bibw" },    { "message-rate", "osu_mbw_mr" },
    { "allgather", "osu_allgather" }, { "allreduce", "osu_allreduce" },
    { "alltoall", "osu_alltoall" },   { "bcast", "osu_bcast" },
    { "barrier", "osu_barrier" },
};

/* A check of several collectives names each metric after its pattern. A site's own program has no
 * pattern, and imported samples have only their names to go by. */
static bool comes_from(const struct config *config, const struct measure *measure,
                       const char *pattern)
{
    const struct check *check = config_check(config, measure->check);
    if (!check)
        return same(measure->metric, pattern) && measure->node_count <= 2;
    for (size_t i = 0; i < check->pattern_count; i++)
        if (same(check->patterns[i].name, pattern))
            return check->pattern_count == 1 || starts_with(measure->metric, pattern);
    return false;
}

static const char *osu_benchmark(const struct config *config, const struct measure *measure)
{
    if (starts_with(measure->check, "osu_"))
        return measure->check;
    for (size_t i = 0; i < COUNT_OF(osu_of_pattern); i++)
        if (comes_from(config, measure, osu_of_pattern[i].name))
            return osu_of_pattern[i].value;
    return NULL;
}

/* The last of the hosts is the healthy partner, where there is one. */
static const char *host_list(const struct strings *hosts, int node_count, struct arena *arena)
{
    struct strings chosen = { 0 };
    size_t count = MIN(hosts->count, (size_t)(node_count ? node_count : 2));
    for (size_t i = 0; i < count; i++)
        strings_add(&chosen, arena, hosts->items[i > 0 && i + 1 == count ? hosts->count - 1 : i]);
    return strings_join(&chosen, ",", arena);
}

const char *osu_command(const struct config *config, const struct measure *measure,
                        const struct strings *hosts, struct arena *arena)
{
    const char *benchmark = osu_benchmark(config, measure);
    if (!benchmark)
        return NULL;
    struct text line = { 0 };
    text_printf(&line, "mpirun -n %d ", MAX(measure->ranks, 2));
    if (hosts->count > 1)
        text_printf(&line, "-host %s ",
                    shell_word(host_list(hosts, measure->node_count, arena), arena));
    text_add_shell_word(&line, benchmark);
    if (measure->bytes > 0)
        text_printf(&line, " -m %" PRId64 ":%" PRId64, measure->bytes, measure->bytes);
    return text_finish(&line, arena);
}

/* A copy of the configuration with one stack and one check, and nothing secret in them. */
struct extract {
    struct config config;
    struct stack stack;
    struct check check;
    struct strings left_out;
};

static struct settings tuning_only(struct settings env, struct extract *extract,
                                   struct arena *arena)
{
    struct settings kept = { 0 };
    for (const struct setting *setting = env.items; setting < env.items + env.count; setting++) {
        if (variable_is_tuning(setting->name))
            *arena_push(arena, kept.items, kept.count) = *setting;
        else if (!strings_contain(&extract->left_out, setting->name))
            strings_add(&extract->left_out, arena, setting->name);
    }
    return kept;
}

static void extract_fill(struct extract *extract, const struct config *config,
                         const struct stack *stack, const struct check *check, struct arena *arena)
{
    struct strings secrets = config_secrets(config, arena);
    *extract = (struct extract){ *config, *stack, *check, .left_out = { 0 } };
    extract->config.stacks = &extract->stack;
    extract->config.checks = &extract->check;
    extract->config.stack_count = extract->config.check_count = 1;

    struct mpi_recipe *own = &extract->stack.own;
    if (!is_empty(stack->setup))
        strings_add(&extract->left_out, arena, "the lines that load its MPI");
    extract->stack.setup = NULL;
    own->launch = secrets_hide(&secrets, own->launch, arena);
    own->env = tuning_only(own->env, extract, arena);
    own->features = arena_copy(arena, own->features, own->feature_count, sizeof *own->features);
    for (size_t i = 0; i < own->feature_count; i++)
        own->features[i].env = tuning_only(own->features[i].env, extract, arena);

    struct variant *variants = extract->check.variants =
        arena_copy(arena, check->variants, check->variant_count, sizeof *variants);
    extract->check.command = secrets_hide(&secrets, check->command, arena);
    for (size_t i = 0; i < check->variant_count; i++)
        variants[i].env = tuning_only(variants[i].env, extract, arena);
}

static const char *with_needs(const char *script, const struct extract *extract, const char *osu,
                              struct arena *arena)
{
    const char *body = strchr(script, '\n') + 1;
    struct text text = { 0 };
    text_append(&text, script, (size_t)(body - script));
    text_printf(&text, "# Needs %s, but no daemon or database.\n",
                extract->check.command ? "the site's program" : "an MPI and plumbline-probe");
    if (extract->left_out.count)
        text_printf(&text, "# Left out, as the site's own: %s.\n",
                    printable(strings_join(&extract->left_out, ", ", arena), false, arena));
    if (osu)
        text_printf(&text, "# Without the probe, the nearest OSU micro-benchmark is:\n#   %s\n",
                    printable(osu, false, arena));
    text_add(&text, body);
    return text_finish(&text, arena);
}

static const char *script_of_check(const struct config *config, const struct check *check,
                                   const struct stack *stack, const struct strings *hosts,
                                   const char *osu, struct arena *arena)
{
    struct extract extract;
    extract_fill(&extract, config, stack, check, arena);
    struct task task = { check->name, stack->name };
    struct job_order order = { .purpose = PURPOSE_RUN,
                               .group = "",
                               .nodes = *hosts,
                               .node_count = (int)hosts->count,
                               .tasks = &task,
                               .task_count = 1 };
    struct pl_error no_hosts;
    const char *script = script_standalone(&extract.config, &order, arena, &no_hosts);
    return script ? with_needs(script, &extract, osu, arena) : NULL;
}

const char *reproduce_script(const struct config *config, const struct measure *measure,
                             const struct strings *hosts, struct arena *arena)
{
    const struct check *check = config_check(config, measure->check);
    const struct stack *stack = config_stack(config, measure->stack);
    const char *osu = osu_command(config, measure, hosts, arena);
    const char *script =
        check ? script_of_check(config, check, stack ? stack : config->stacks, hosts, osu, arena)
              : NULL;
    if (script)
        return script;
    if (!osu)
        return NULL;
    return arena_printf(arena,
                        "#!/bin/sh\n"
                        "# Repeats the measurement with the OSU micro-benchmarks, which must be in "
                        "PATH.\nexec %s\n",
                        osu);
}
