/* drain.c - the step that takes a faulty node out of service, and puts it back.
 *
 * The scheduler's reason for a drain says whose it is, so an admin takes one over by draining the
 * node again with another reason. The timeline says whether an incident has had its one drain. */
#include "base/log.h"
#include "base/units.h"
#include "cycle/steps.h"
#include "launch/scheduler.h"
#include "plan/situation.h"
#include "render/summary.h"
#include "store/incidents.h"
#include "store/nodes.h"
#include "store/silences.h"
#include <inttypes.h>
#include <string.h>

#define REASON_PREFIX "plumbline incident "

/* The incident for which plumbline drained the node, or 0. */
static int64_t drained_for(const struct node *node, struct arena *arena)
{
    if (!node->reason || !starts_with(node->reason, REASON_PREFIX))
        return 0;
    const char *number = node->reason + strlen(REASON_PREFIX);
    int64_t id;
    return parse_integer(arena_strndup(arena, number, strcspn(number, ":")), &id) ? id : 0;
}

/* Whether plumbline has drained a node for the incident, and whether channels were told of it. */
struct drain_record {
    bool was_drained, was_told;
};

static int read_record(const struct turn *turn, int64_t incident, struct drain_record *record,
                       struct pl_error *err)
{
    struct timeline timeline;
    if (store_timeline(turn->store, incident, turn->arena, &timeline, err) < 0)
        return -1;
    *record = (struct drain_record){ 0 };
    for (size_t i = 0; i < timeline.count; i++) {
        record->was_drained |= same(timeline.entries[i].event, "drained");
        record->was_told |= timeline.entries[i].is_told;
    }
    return 0;
}

/* Channels hear of it in an update, which takes the place of an alert that has not left yet. */
static int tell_of_drain(const struct turn *turn, int64_t id, struct pl_error *err)
{
    struct incident incident;
    if (store_incident(turn->store, id, turn->arena, &incident, err) < 0)
        return -1;
    if (!incident.drained) /* it has ended meanwhile */
        return 0;
    incident_word_drain(&incident, scheduler_of(turn->config)->undrain_by_hand, turn->arena);
    return store_incident_save(turn->store, &incident, EVENT_UPDATED, true, turn->now_us, err);
}

static int note_action(const struct turn *turn, int64_t incident, const char *action,
                       const char *node, struct pl_error *err)
{
    struct timeline_entry entry = { .time_us = turn->now_us, .event = action, .text = node };
    log_info("%s %s for incident %" PRId64, action, node, incident);
    if (store_begin(turn->store, err) < 0)
        return -1;
    int result = store_timeline_add(turn->store, incident, &entry, err);
    if (result == 0 && same(action, "drained"))
        result = tell_of_drain(turn, incident, err);
    return store_end(turn->store, result, err);
}

/* An incident that a wider one took over is not mended until that one is. An incident that is not
 * in this database is another installation's. */
static int is_over(const struct turn *turn, int64_t id, bool *over, struct pl_error *err)
{
    struct incident incident = { .merged_into = id };
    *over = false;
    while (incident.merged_into)
        if (store_incident(turn->store, incident.merged_into, turn->arena, &incident, err) < 0)
            return err->kind == PL_NOT_FOUND ? 0 : -1;
    struct drain_record record = { 0 };
    int result = incident.state == INCIDENT_OPEN ? 0 : read_record(turn, id, &record, err);
    *over = record.was_drained;
    return result;
}

struct drain_change {
    const char *node;
    int64_t incident;
    const char *reason; /* NULL to undrain */
};

struct drain_changes {
    struct drain_change *items;
    size_t count;
    int drained_count; /* of nodes that are plumbline's once the changes are made */
};

static int find_undrains(const struct turn *turn, const struct node *nodes, size_t count,
                         struct drain_changes *changes, struct pl_error *err)
{
    for (size_t i = 0; i < count; i++) {
        int64_t incident = drained_for(&nodes[i], turn->arena);
        bool over = false;
        if (incident && is_over(turn, incident, &over, err) < 0)
            return -1;
        if (over && nodes[i].state == NODE_DRAINED)
            *arena_push(turn->arena, changes->items, changes->count) =
                (struct drain_change){ nodes[i].name, incident, NULL };
        else if (incident)
            changes->drained_count++;
    }
    return 0;
}

static bool is_node_fault(const struct incident *incident)
{
    return incident->scope == SCOPE_NODE && incident->nodes.count == 1 && !incident->silenced &&
           incident->severity >= SEVERITY_WARNING && incident->kind != KIND_SETUP &&
           incident->kind != KIND_STALE;
}

static bool may_drain(const char *name, const struct node *nodes, size_t count,
                      const struct drain_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        if (same(changes->items[i].node, name))
            return false;
    for (size_t i = 0; i < count; i++)
        if (same(nodes[i].name, name))
            return node_is_in_service(&nodes[i]) && is_empty(nodes[i].reason);
    return false;
}

static int find_drains(const struct turn *turn, const struct node *nodes, size_t count,
                       struct drain_changes *changes, struct pl_error *err)
{
    struct incident *open;
    size_t open_count;
    if (store_incidents(turn->store, 1U << INCIDENT_OPEN, turn->arena, &open, &open_count, err) <
            0 ||
        store_silences_apply(turn->store, turn->now_us, open, open_count, err) < 0)
        return -1;
    for (size_t i = 0; i < open_count && changes->drained_count < turn->config->drain.max_nodes;
         i++) {
        const struct incident *incident = &open[i];
        if (!is_node_fault(incident) || !may_drain(incident->nodes.items[0], nodes, count, changes))
            continue;
        /* Only for an incident that live samples confirmed, and only once: a node that an admin has
         * put back stays in service. */
        struct drain_record record;
        if (read_record(turn, incident->id, &record, err) < 0)
            return -1;
        if (!record.was_told || record.was_drained)
            continue;
        *arena_push(turn->arena, changes->items, changes->count) =
            (struct drain_change){ incident->nodes.items[0], incident->id,
                                   arena_printf(turn->arena, REASON_PREFIX "%" PRId64 ": %s",
                                                incident->id,
                                                incident_kind_names[incident->kind]) };
        changes->drained_count++;
    }
    return 0;
}

static int find_changes(const struct turn *turn, const struct node *nodes, size_t count,
                        struct drain_changes *changes, struct pl_error *err)
{
    *changes = (struct drain_changes){ 0 };
    if (find_undrains(turn, nodes, count, changes, err) < 0)
        return -1;
    return find_drains(turn, nodes, count, changes, err);
}

int cycle_drain(const struct turn *turn, struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(turn->config);
    if (!turn->config->drain.enabled || !scheduler->drain || turn->mode != CYCLE_DAEMON)
        return 0;

    /* The stored states are enough to tell that there is nothing to do, but not to act on: an admin
     * may have drained the node since. */
    struct cluster stored;
    struct drain_changes changes;
    if (store_cluster(turn->store, turn->config, turn->arena, &stored, err) < 0 ||
        find_changes(turn, stored.nodes, stored.count, &changes, err) < 0)
        return -1;
    if (changes.count == 0)
        return 0;
    struct node *nodes;
    size_t count;
    if (scheduler->list_nodes(turn->config, turn->arena, &nodes, &count, err) < 0 ||
        find_changes(turn, nodes, count, &changes, err) < 0)
        return -1;

    for (size_t i = 0; i < changes.count; i++) {
        const struct drain_change *change = &changes.items[i];
        int result = change->reason
                         ? scheduler->drain(change->node, change->reason, turn->arena, err)
                         : scheduler->undrain(change->node, turn->arena, err);
        if (result < 0 ||
            note_action(turn, change->incident, change->reason ? "drained" : "undrained",
                        change->node, err) < 0)
            return -1;
    }
    return 0;
}
