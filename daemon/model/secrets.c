#include "model/secrets.h"
#include "base/memory.h"
#include <string.h>

/* Shorter values, such as 1 and true, turn up everywhere by chance. */
enum { SHORTEST_SECRET = 6 };

bool variable_is_tuning(const char *name)
{
    static const char *const prefixes[] = { "FI_",   "HFI_",  "HYDRA_", "I_MPI_", "MPICH_",
                                            "MPIR_", "MV2_",  "MVP_",   "NCCL_",  "OMP_",
                                            "OMPI_", "PRTE_", "PSM",    "UCC_",   "UCX_" };
    static const char *const private[] = {
        "KEY", "TOKEN", "SECRET", "PASS", "LICEN", "AUTH", "UUID"
    };
    for (size_t i = 0; i < COUNT_OF(private); i++)
        if (strcasestr(name, private[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void add_secret(struct strings *secrets, const char *text, struct arena *arena)
{
    if (strlen(text) >= SHORTEST_SECRET)
        strings_add(secrets, arena, text);
}

static void add_settings(struct strings *secrets, const struct settings *env, struct arena *arena)
{
    for (size_t i = 0; i < env->count; i++)
        if (!variable_is_tuning(env->items[i].name))
            add_secret(secrets, env->items[i].value, arena);
}

/* The value of each NAME=VALUE, without its quotes. */
static void add_assigned(struct strings *secrets, const char *lines, struct arena *arena)
{
    for (const char *equals = lines; (equals = strchr(equals, '=')); equals++) {
        const char *name = equals, *value = equals + 1, *ends = " \t\n;&|";
        while (name > lines && !strchr(ends, name[-1]))
            name--;
        if (*value == '"' || *value == '\'')
            ends = *value++ == '"' ? "\"" : "'";
        if (!variable_is_tuning(arena_strndup(arena, name, (size_t)(equals - name))))
            add_secret(secrets, arena_strndup(arena, value, strcspn(value, ends)), arena);
    }
}

static void add_stack(struct strings *secrets, const struct stack *stack, struct arena *arena)
{
    const char *setup = stack->setup ? stack->setup : "";
    struct strings lines = strings_split(setup, "\n", arena);
    for (size_t i = 0; i < lines.count; i++)
        add_secret(secrets, trim(arena_strdup(arena, lines.items[i])), arena);
    add_assigned(secrets, setup, arena);
    add_settings(secrets, &stack->own.env, arena);
    for (size_t i = 0; i < stack->own.feature_count; i++)
        add_settings(secrets, &stack->own.features[i].env, arena);
}

/* Or the end of a long secret would show once a short one inside it was hidden. */
static int longest_first(const void *left, const void *right)
{
    return COMPARE(strlen(*(const char *const *)right), strlen(*(const char *const *)left));
}

struct strings config_secrets(const struct config *config, struct arena *arena)
{
    struct strings secrets = { 0 };
    for (size_t i = 0; i < config->stack_count; i++)
        add_stack(&secrets, &config->stacks[i], arena);
    for (size_t i = 0; i < config->check_count; i++)
        for (size_t k = 0; k < config->checks[i].variant_count; k++)
            add_settings(&secrets, &config->checks[i].variants[k].env, arena);
    array_sort(secrets.items, secrets.count, sizeof *secrets.items, longest_first);
    return secrets;
}

const char *secrets_hide(const struct strings *secrets, const char *text, struct arena *arena)
{
    for (size_t i = 0; text && i < secrets->count; i++) {
        struct text shown = { 0 };
        for (const char *at; (at = strstr(text, secrets->items[i]));) {
            text_append(&shown, text, (size_t)(at - text));
            text_add(&shown, "(hidden)");
            text = at + strlen(secrets->items[i]);
        }
        if (shown.length) {
            text_add(&shown, text);
            text = text_finish(&shown, arena);
        }
    }
    return text;
}
