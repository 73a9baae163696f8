#include "model/config.h"
#include "base/hostlist.h"

/* Each kind of item starts with its name, so one search serves them all. */
static const void *find_named(const void *items, size_t count, size_t size, const char *name)
{
    for (const char *item = items; count--; item += size)
        if (same(*(const char *const *)item, name))
            return item;
    return NULL;
}

const struct check *config_check(const struct config *config, const char *name)
{
    return find_named(config->checks, config->check_count, sizeof *config->checks, name);
}

const char *config_check_names(const struct config *config, struct arena *arena)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < config->check_count; i++)
        strings_add(&names, arena, config->checks[i].name);
    return names.count ? strings_join(&names, ", ", arena) : "none";
}

const struct stack *config_stack(const struct config *config, const char *name)
{
    return find_named(config->stacks, config->stack_count, sizeof *config->stacks, name);
}

const struct group *config_group(const struct config *config, const char *name)
{
    return find_named(config->groups, config->group_count, sizeof *config->groups, name);
}

const struct channel *config_channel(const struct config *config, const char *name)
{
    return find_named(config->channels, config->channel_count, sizeof *config->channels, name);
}

const struct floor *config_floor(const struct config *config, const char *group,
                                 const struct measure *measure)
{
    const struct group *configured = config_group(config, group);
    return configured ? floors_find(&configured->floors, measure) : NULL;
}

bool config_is_lone_host(const struct config *config)
{
    const struct strings *nodes = &config->cluster.nodes;
    if (config->cluster.has_queue || nodes->count != 1)
        return !config->cluster.has_queue && nodes->count == 0;
    struct arena *arena = arena_create();
    bool is_local =
        same(nodes->items[0], "localhost") || same(nodes->items[0], local_hostname(arena));
    arena_destroy(arena);
    return is_local;
}

bool check_runs_on_stack(const struct check *check, const char *stack)
{
    return check->stacks.count == 0 || strings_contain(&check->stacks, stack);
}

bool check_runs_on_group(const struct check *check, const char *group)
{
    return check->groups.count == 0 || strings_contain(&check->groups, group);
}
