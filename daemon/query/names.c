#include "query/names.h"

#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "store/nodes.h"

#include <inttypes.h>

enum { LONGEST_HOSTLIST = 80 };

int names_parse_nodes(const char *list, struct arena *arena, struct strings *names,
                      struct pl_error *err)
{
    if (hostlist_expand(list, arena, names, err) < 0)
        return -1;
    return names->count > 0 ? 0 : pl_refuse(err, "the list of nodes is empty");
}

int names_require_node(struct store *store, struct arena *arena, const struct strings *names,
                       struct pl_error *err)
{
    int64_t id = 0;
    for (size_t i = 0; i < names->count && id == 0; i++)
        if (store_node_find(store, names->items[i], &id, err) < 0)
            return -1;
    if (id == 0 && names->count > 0)
        return pl_missing(err, "no node is called %s; `plumbline nodes` lists them",
                          hostlist_fold(names, LONGEST_HOSTLIST, arena));
    return 0;
}

int names_unknown_nodes(struct store *store, struct arena *arena, const struct strings *names,
                        struct strings *unknown, struct pl_error *err)
{
    *unknown = (struct strings){ 0 };
    for (size_t i = 0; i < names->count; i++) {
        int64_t id;
        if (store_node_find(store, names->items[i], &id, err) < 0)
            return -1;
        if (id == 0)
            strings_add(unknown, arena, names->items[i]);
    }
    return 0;
}

/* The ways in which a filter narrows the measures, the widest first. */
enum facet { FACET_CHECK, FACET_STACK, FACET_VARIANT, FACET_METRIC, FACET_RAIL, FACET_SIZE };
static const char *const facet_names[] = { "check", "stack", "variant", "metric", "rail", "size" };

static const char *size_name(int64_t bytes, struct arena *arena)
{
    return bytes == NO_BYTES ? NULL : arena_strdup(arena, bytes_label(bytes).text);
}

static const char *name_in(const struct measure *measure, enum facet facet, struct arena *arena)
{
    const char *const names[] = { measure->check, measure->stack, measure->variant, measure->metric,
                                  measure->rail };
    return facet == FACET_SIZE ? size_name(measure->bytes, arena) : names[facet];
}

static int refuse_name(struct arena *arena, const struct measures *measures, enum facet facet,
                       const char *name, struct pl_error *err)
{
    struct strings known = { 0 };
    for (size_t i = 0; i < measures->count; i++) {
        const char *own = name_in(&measures->items[i], facet, arena);
        if (!is_empty(own) && !strings_contain(&known, own))
            strings_add(&known, arena, own);
    }
    if (measures->count == 0)
        return pl_missing(err, "there is no %s \"%.80s\", and nothing has been measured yet",
                          facet_names[facet], name);
    if (known.count == 0)
        return pl_missing(err, "there is no %s \"%.80s\"; these samples have none",
                          facet_names[facet], name);
    return pl_missing(err, "there is no %s \"%.80s\"; those with samples are %s",
                      facet_names[facet], name, strings_join(&known, ", ", arena));
}

static bool is_configured(const struct config *config, enum facet facet, const char *name)
{
    return (facet == FACET_CHECK && config_check(config, name)) ||
           (facet == FACET_STACK && config_stack(config, name));
}

int names_require_measure(const struct config *config, struct arena *arena,
                          const struct filter *filter, const struct measures *measures,
                          struct pl_error *err)
{
    if (filter->measure != 0 && !measures_find(measures, filter->measure))
        return pl_missing(err, "there is no measure %" PRId64, filter->measure);

    const struct measure asked = { .check = filter->check,
                                   .stack = filter->stack,
                                   .variant = filter->variant,
                                   .metric = filter->metric,
                                   .rail = filter->rail,
                                   .bytes = filter->bytes };
    struct measures left = *measures;
    for (enum facet facet = 0; facet < COUNT_OF(facet_names); facet++) {
        const char *name = name_in(&asked, facet, arena);
        if (!name)
            continue;
        struct measures kept = { 0 };
        for (size_t i = 0; i < left.count; i++)
            if (same(name_in(&left.items[i], facet, arena), name))
                *arena_push(arena, kept.items, kept.count) = left.items[i];
        if (kept.count == 0)
            return is_configured(config, facet, name) ? 0
                                                      : refuse_name(arena, &left, facet, name, err);
        left = kept;
    }
    return 0;
}
