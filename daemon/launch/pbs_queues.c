#include "launch/pbs_queues.h"
#include "base/map.h"
#include <string.h>

#define DEFAULT_CHUNK "default_chunk."
#define AVAILABLE "resources_available."
enum { MAX_ROUTING_HOPS = 2 };

struct server {
    const struct pbs_records *queues;
    struct map *with_nodes; /* the queues that some node's `queue` names */
    struct arena *arena;
};

static bool lists_queues(const char *attribute)
{
    return strcasestr(attribute, "queue") || strcasestr(attribute, "qlist");
}

bool pbs_has_tied_nodes(const struct pbsnodes *listed)
{
    for (size_t i = 0; i < listed->count; i++)
        for (size_t k = 0; k < listed->records[i].attributes.count; k++)
            if (lists_queues(listed->records[i].attributes.items[k].name))
                return true;
    return false;
}

/* The last of -q NAME and -qNAME, without any @server. */
static const char *queue_in(const struct strings *args, const char *usual, struct arena *arena)
{
    const char *queue = option_value(args, NULL, "-q", usual);
    return arena_strndup(arena, queue, strcspn(queue, "@"));
}

static const struct pbs_record *find_queue(const struct server *server, const char *name)
{
    static const char heading[] = "Queue: ";
    for (size_t i = 0; i < server->queues->count; i++) {
        const struct pbs_record *queue = &server->queues->items[i];
        if (starts_with(queue->heading, heading) && same(queue->heading + strlen(heading), name))
            return queue;
    }
    return NULL;
}

static bool has_default_chunk(const struct pbs_record *node, const struct pbs_record *queue,
                              struct arena *arena)
{
    for (size_t i = 0; i < queue->attributes.count; i++) {
        const struct setting *wanted = &queue->attributes.items[i];
        if (!starts_with(wanted->name, DEFAULT_CHUNK) || !lists_queues(wanted->name))
            continue;
        const char *key = arena_printf(arena, AVAILABLE "%s", wanted->name + strlen(DEFAULT_CHUNK));
        struct strings offered = strings_split(pbs_attribute(node, key), ", ", arena);
        if (!strings_contain(&offered, wanted->value))
            return false;
    }
    return true;
}

static bool reaches(const struct server *server, const char *name, const struct pbs_record *node,
                    int hops)
{
    const struct pbs_record *queue = find_queue(server, name);
    struct strings onward =
        strings_split(queue ? pbs_attribute(queue, "route_destinations") : "", ", ", server->arena);
    for (size_t i = 0; i < onward.count; i++)
        if (hops == MAX_ROUTING_HOPS || reaches(server, onward.items[i], node, hops + 1))
            return true;
    if (onward.count)
        return false;
    /* A queue that has nodes of its own runs on no others. */
    const char *own = pbs_attribute(node, "queue");
    if (is_empty(own) ? map_find_name(server->with_nodes, name) != NULL : !same(own, name))
        return false;
    return !queue || has_default_chunk(node, queue, server->arena);
}

/* Whether the queue's nodes can be worked out. They cannot if PBS does not list the queue, or hides
 * its default while every node is tied to a queue. qsub then decides. */
static bool is_known(const struct server *server, const char *name, bool has_untied_nodes)
{
    if (server->queues->count && !is_empty(name))
        return find_queue(server, name);
    return has_untied_nodes || map_find_name(server->with_nodes, name);
}

void pbs_queues_leave_out(struct pbsnodes *listed, const struct pbs_records *queues,
                          const char *default_queue, const struct config *config,
                          struct arena *arena)
{
    struct server server = { queues, map_create(1), arena };
    bool has_untied_nodes = false;
    for (size_t i = 0; i < listed->count; i++) {
        const char *own = pbs_attribute(&listed->records[i], "queue");
        has_untied_nodes |= is_empty(own);
        if (!is_empty(own))
            map_slot_name(server.with_nodes, own);
    }

    const char *usual = queue_in(&config->cluster.submit_args, default_queue, arena);
    struct map *grouped = map_create(sizeof(const char *));
    for (size_t g = 0; g < config->group_count; g++) {
        const struct group *group = &config->groups[g];
        const char *queue = queue_in(&group->submit_args, usual, arena);
        for (size_t i = 0; i < group->nodes.count; i++)
            *(const char **)map_slot_name(grouped, group->nodes.items[i]) = queue;
    }
    for (size_t i = 0; i < listed->count; i++) {
        struct node *node = &listed->nodes[i];
        const char **own = map_find_name(grouped, node->name), *queue = own ? *own : usual;
        if (!is_known(&server, queue, has_untied_nodes) ||
            reaches(&server, queue, &listed->records[i], 0))
            continue;
        node->state = NODE_UNLISTED;
        node->reason = is_empty(queue) ? "outside the default queue"
                                       : arena_printf(arena, "outside the queue %s", queue);
    }
    map_destroy(grouped);
    map_destroy(server.with_nodes);
}
