/* probe_facts.c - the probe's facts, each tied to just what it depends on. Tied to less, it would
 * flap as stacks, variants and nodes take turns, and be offered as the cause of every incident. */
#include "base/map.h"
#include "base/memory.h"
#include "ingest/probe_transcript.h"
#include <string.h>

/* Only a change can explain an incident, so these are facts even while they are unset. All other
 * variables share the one fact env.other. */
static const char *const decisive_variables[] = {
    "env.FI_PROVIDER",  "env.I_MPI_FABRICS", "env.MPIR_CVAR_NOLOCAL", "env.OMPI_MCA_btl",
    "env.OMPI_MCA_mtl", "env.OMPI_MCA_pml",  "env.UCX_NET_DEVICES",   "env.UCX_TLS",
};

/* They differ with the number of nodes, which is steady only in some checks. */
static const char *const facts_of_shape[] = { "mpi.components", "rank.affinity" };

enum tie { TO_NOTHING, TO_STACK, TO_VARIANT };

static int give_fact(const struct transcript *transcript, const char *node, enum tie tie,
                     const char *name, const char *value, struct pl_error *err)
{
    const struct run *run = transcript->run;
    if (is_empty(name) || is_empty(value))
        return 0;
    struct fact fact = { .time_us = run->started_us,
                         .node = node,
                         .stack = tie >= TO_STACK ? run->stack : "",
                         .check = tie == TO_VARIANT ? run->check : "",
                         .variant = tie == TO_VARIANT ? run->variant : "",
                         .name = printable(name, false, transcript->arena),
                         .value = printable(value, false, transcript->arena) };
    return transcript->sink->fact(transcript->sink->context, &fact, err);
}

static int give_launch_fact(const struct transcript *transcript, const char *name,
                            const char *value, struct pl_error *err)
{
    const struct check *check = transcript->check;
    if (starts_with(name, "env."))
        return 0;
    if (check->scope == CHECK_OF_STACKS ||
        word_index(facts_of_shape, COUNT_OF(facts_of_shape), name) < 0)
        return give_fact(transcript, "", TO_VARIANT, name, value, err);
    if (check->layout == LAYOUT_EACH && transcript->nodes.count == 1)
        return give_fact(transcript, transcript->nodes.items[0], TO_VARIANT, name, value, err);
    return 0;
}

static int give_fact_line(struct transcript *transcript, const json_t *line, struct pl_error *err)
{
    const char *scope = json_get_text(line, "scope"), *name = json_get_text(line, "fact");
    const char *value = json_get_text(line, "value");
    if (same(scope, "stack"))
        return give_fact(transcript, "", TO_STACK, name, value, err);
    if (same(scope, "launch"))
        return give_launch_fact(transcript, name, value, err);

    const char *node = transcript_node(transcript, json_object_get(line, "node"));
    if (!same(scope, "node") || !node || same(name, "boot_id"))
        return 0;
    /* A rank inherits its limits from the stack's launcher. */
    return give_fact(transcript, node, starts_with(name, "rank.") ? TO_STACK : TO_NOTHING, name,
                     value, err);
}

static int give_counter_line(struct transcript *transcript, const json_t *line,
                             struct pl_error *err)
{
    struct counter counter = {
        .time_us = transcript->run->started_us,
        .node = transcript_node(transcript, json_object_get(line, "node")),
        .name = printable(json_get_text(line, "counter"), false, transcript->arena),
        .delta = json_integer_value(json_object_get(line, "delta")),
        .saturated = json_is_true(json_object_get(line, "saturated")),
    };
    if (!counter.node || is_empty(counter.name) || !same(json_get_text(line, "kind"), "error") ||
        counter.delta < 0 || (counter.delta == 0 && !counter.saturated))
        return 0;
    return transcript->sink->counter(transcript->sink->context, &counter, err);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int give_environment(const struct transcript *transcript, struct pl_error *err)
{
    struct arena *arena = transcript->arena;
    const char *values[COUNT_OF(decisive_variables)] = { 0 };
    struct strings others = { 0 };
    size_t i;
    const json_t *line;
    json_array_foreach (transcript->lines, i, line) {
        const char *name = json_get_text(line, "fact"), *value = json_get_text(line, "value");
        int index = word_index(decisive_variables, COUNT_OF(decisive_variables), name);
        if (index >= 0)
            values[index] = value;
        else if (starts_with(name, "env."))
            strings_add(&others, arena, arena_printf(arena, "%s=%s", name + strlen("env."), value));
    }
    for (i = 0; i < COUNT_OF(decisive_variables); i++)
        if (give_fact(transcript, "", TO_VARIANT, decisive_variables[i],
                      values[i] ? values[i] : "unset", err) < 0)
            return -1;
    array_sort(others.items, others.count, sizeof *others.items, compare_strings);
    return give_fact(transcript, "", TO_VARIANT, "env.other",
                     others.count ? strings_join(&others, " ", arena) : "none", err);
}

/* How a node's messages went, or under the name "" those of a stack check. */
struct transport_use {
    const char *provider, *within_node, *between_nodes;
};

static void note_route(struct map *routes, const char *node, const json_t *result, bool within_node)
{
    struct transport_use *route = map_slot_name(routes, node);
    const char **path = within_node ? &route->within_node : &route->between_nodes;
    const char *seen = json_get_text(result, "path");
    if (is_empty(route->provider))
        route->provider = json_get_text(result, "provider");
    /* A node that falls back to TCP takes each of its partners with it, for one round. */
    if (is_empty(*path) || (same(*path, "tcp") && !is_empty(seen)))
        *path = seen;
}

static void note_routes(struct transcript *transcript, struct map *routes, const json_t *result)
{
    const char *node = transcript_node(transcript, json_object_get(result, "node"));
    const char *peer = transcript_node(transcript, json_object_get(result, "peer"));
    bool within_node = peer ? same(node, peer) : transcript->nodes.count == 1;
    if (transcript->check->scope == CHECK_OF_STACKS) {
        note_route(routes, "", result, within_node);
    } else if (node && peer) {
        note_route(routes, node, result, within_node);
        note_route(routes, peer, result, within_node);
    } else if (within_node && transcript->nodes.count == 1) {
        note_route(routes, transcript->nodes.items[0], result, true);
    }
}

static int give_routes(const struct transcript *transcript, const struct map *routes,
                       struct pl_error *err)
{
    for (size_t i = 0; i < map_count(routes); i++) {
        const char *node = map_key_at(routes, i);
        const struct transport_use *route = map_value_at(routes, i);
        if (give_fact(transcript, node, TO_VARIANT, "provider", route->provider, err) < 0 ||
            give_fact(transcript, node, TO_VARIANT, "path.within_node", route->within_node, err) <
                0 ||
            give_fact(transcript, node, TO_VARIANT, "path.between_nodes", route->between_nodes,
                      err) < 0)
            return -1;
    }
    return 0;
}

static int give_effect(const struct transcript *transcript, struct pl_error *err)
{
    bool of_node = transcript->check->scope == CHECK_OF_NODES && transcript->nodes.count == 1;
    return give_fact(transcript, of_node ? transcript->nodes.items[0] : "", TO_VARIANT, FACT_EFFECT,
                     transcript_effect(transcript), err);
}

int transcript_give_facts(struct transcript *transcript, struct pl_error *err)
{
    struct map *routes = map_create(sizeof(struct transport_use));
    bool surveyed = false, environment_complete = false;
    int status = 0;
    for (size_t i = 0; i < json_array_size(transcript->lines) && status == 0; i++) {
        const json_t *line = json_array_get(transcript->lines, i);
        surveyed |= line_is(line, "fact");
        environment_complete |= surveyed && line_is(line, "phase") && !transcript->damage;
        if (line_is(line, "start"))
            status = give_launch_fact(transcript, "thread_level",
                                      json_get_text(line, "thread_level"), err);
        else if (line_is(line, "fact"))
            status = give_fact_line(transcript, line, err);
        else if (line_is(line, "counter"))
            status = give_counter_line(transcript, line, err);
        else if (line_is(line, "result"))
            note_routes(transcript, routes, line);
    }
    if (status == 0 && environment_complete)
        status = give_environment(transcript, err);
    if (status == 0)
        status = give_routes(transcript, routes, err);
    map_destroy(routes);
    return status == 0 ? give_effect(transcript, err) : status;
}
