#include "cycle/verify_resume.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/map.h"
#include "base/memory.h"
#include "launch/scheduler.h"
#include "render/node_reasons.h"
#include "store/resumed_nodes.h"
#include <inttypes.h>
#include <string.h>

/* Follows the drain's own reason, which says whose it is. */
#define FAILED_NOTE "; failed verify "

/* The time tells it from that of another installation on the same cluster. */
static const char *reservation_name(const struct request *request, struct arena *arena)
{
    return arena_printf(arena, "plumbline-verify-%" PRId64 "-%" PRId64, request->id,
                        request->time_us / SECOND_US);
}

static struct strings names_of(const struct settings *nodes, struct arena *arena)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < nodes->count; i++)
        strings_add(&names, arena, nodes->items[i].name);
    hostnames_sort(&names);
    return names;
}

/* A repair usually takes a reboot, after which Slurm holds a node down. */
static bool awaits_resume(const struct node *node)
{
    return node->state == NODE_DRAINED ||
           (node->state == NODE_DOWN && starts_with(node->reason, "Node unexpectedly rebooted"));
}

/* Those of `names` that are drained, and ready for a job, each with the reason. */
static int find_drained(const struct turn *turn, const struct strings *names,
                        struct settings *drained, struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(turn->config);
    struct node *nodes;
    size_t count;
    struct strings unready;
    if (scheduler->list_nodes(turn->config, turn->arena, &nodes, &count, err) < 0 ||
        scheduler->resumer->list_unready(turn->arena, &unready, err) < 0)
        return -1;
    hostnames_sort(&unready);
    struct map *asked = map_of_names(names);
    *drained = (struct settings){ 0 };
    for (const struct node *node = nodes; node < nodes + count; node++)
        if (awaits_resume(node) && map_find_name(asked, node->name) &&
            !hostnames_contain(&unready, node->name))
            *arena_push(turn->arena, drained->items, drained->count) =
                (struct setting){ node->name, node->reason };
    map_destroy(asked);
    return 0;
}

int resume_begin(const struct turn *turn, const struct request *request, struct pl_error *err)
{
    const struct resumer *resumer = scheduler_of(turn->config)->resumer;
    struct store *store = turn->store;
    struct settings stored, drained;
    if (!resumer)
        return pl_refuse(err, "--resume needs Slurm");
    if (store_resumed_nodes(store, request->id, turn->arena, &stored, err) < 0)
        return -1;
    /* If this is a repeat, the reservation may exist, and has only the stored nodes. */
    struct strings names = stored.count ? names_of(&stored, turn->arena) : request->nodes;
    if (find_drained(turn, &names, &drained, err) < 0)
        return -1;
    if (drained.count == 0)
        return 0;
    if (stored.count == 0 &&
        STORE_TRANSACTION(store, store_resumed_nodes_set(store, request->id, &drained, err), err) <
            0)
        return -1;
    names = names_of(&drained, turn->arena);
    if (resumer->reserve(reservation_name(request, turn->arena), &names, turn->arena, err) < 0)
        return -1;
    return resumer->resume(&names, turn->arena, err);
}

int resume_recall(const struct turn *turn, struct request *request, struct pl_error *err)
{
    struct settings stored;
    if (store_resumed_nodes(turn->store, request->id, turn->arena, &stored, err) < 0)
        return -1;
    request->resumed = names_of(&stored, turn->arena);
    request->own_reservation = stored.count ? reservation_name(request, turn->arena) : NULL;
    return 0;
}

static const char *note_failure(const char *reason, const struct request *request,
                                const char *failure, struct arena *arena)
{
    const char *earlier_note = strstr(reason, FAILED_NOTE);
    int length = (int)(earlier_note ? (size_t)(earlier_note - reason) : strlen(reason));
    return arena_printf(arena, "%.*s" FAILED_NOTE "%" PRId64 ": %s", length, reason, request->id,
                        failure);
}

/* From each failed node's name to its sentence. */
static struct map *index_failures(const struct verify_result *result, struct arena *arena)
{
    struct map *failures = map_create(sizeof(const char *));
    for (size_t i = 0; i < result->fail.reasons.count; i++) {
        const struct setting *line = &result->fail.reasons.items[i];
        struct strings names = { 0 };
        struct pl_error ignored;
        hostlist_expand(line->name, arena, &names, &ignored);
        for (size_t n = 0; n < names.count; n++)
            *(const char **)map_slot_name(failures, names.items[n]) = line->value;
    }
    return failures;
}

int resume_settle(const struct turn *turn, const struct request *request,
                  const struct verify_result *result, struct pl_error *err)
{
    struct arena *arena = turn->arena;
    struct settings stored, unfit = { 0 };
    struct strings passed = { 0 };
    if (store_resumed_nodes(turn->store, request->id, arena, &stored, err) < 0 ||
        (!is_empty(result->resumed) && hostlist_expand(result->resumed, arena, &passed, err) < 0))
        return -1;
    hostnames_sort(&passed);
    struct map *failures = index_failures(result, arena);
    for (size_t i = 0; i < stored.count; i++) {
        struct setting node = stored.items[i];
        const char **failure = map_find_name(failures, node.name);
        if (is_empty(node.value))
            node.value = "drained";
        if (failure)
            node.value = note_failure(node.value, request, *failure, arena);
        if (!hostnames_contain(&passed, node.name))
            *arena_push(arena, unfit.items, unfit.count) = node;
    }
    map_destroy(failures);
    return store_resumed_nodes_set(turn->store, request->id, &unfit, err);
}

/* A node that somebody has drained meanwhile keeps their reason. */
static int drain_again(const struct turn *turn, const struct settings *unfit, struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(turn->config);
    struct node *nodes;
    size_t count;
    if (scheduler->list_nodes(turn->config, turn->arena, &nodes, &count, err) < 0)
        return -1;
    struct map *reasons = map_create(sizeof(const char *));
    for (size_t i = 0; i < unfit->count; i++)
        *(const char **)map_slot_name(reasons, unfit->items[i].name) = unfit->items[i].value;
    struct node_reasons drains = { 0 };
    for (const struct node *node = nodes; node < nodes + count; node++) {
        const char **reason = map_find_name(reasons, node->name);
        if (reason && !awaits_resume(node))
            node_reasons_add(&drains, turn->arena, node->name, *reason);
    }
    map_destroy(reasons);
    struct settings lines = node_reasons_group(&drains, turn->arena);
    for (size_t i = 0; i < lines.count; i++)
        if (scheduler->drain(lines.items[i].name, lines.items[i].value, turn->arena, err) < 0)
            return -1;
    return 0;
}

int resume_end(const struct turn *turn, const struct request *request, struct pl_error *err)
{
    const struct resumer *resumer = scheduler_of(turn->config)->resumer;
    const char *name = reservation_name(request, turn->arena);
    struct settings unfit;
    if (!resumer)
        return pl_fail(err, "the reservation %s is Slurm's, which is no longer the scheduler",
                       name);
    if (store_resumed_nodes(turn->store, request->id, turn->arena, &unfit, err) < 0 ||
        drain_again(turn, &unfit, err) < 0 || resumer->unreserve(name, turn->arena, err) < 0)
        return pl_context(err, "cannot hand back the nodes of the reservation %s", name);
    return 0;
}
