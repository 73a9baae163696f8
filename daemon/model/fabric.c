#include "base/memory.h"
#include "model/fabric_graph.h"
#include <stdlib.h>
#include <string.h>

const char *const component_kind_names[] = { "node", "rail", "switch", "link" };

/* A route that is longer runs in a circle, as tables read during a change may. */
enum { MAX_HOPS = 2 * FABRIC_MAX_LEVEL };

size_t fabric_size(const struct fabric *fabric)
{
    return fabric->count;
}

int fabric_levels(const struct fabric *fabric)
{
    return fabric->levels;
}

bool fabric_has_routes(const struct fabric *fabric)
{
    return fabric->forwarding != NULL;
}

const struct component *fabric_component(const struct fabric *fabric, int32_t index)
{
    return &fabric->components[index];
}

int fabric_compare_names(const void *a, const void *b)
{
    const struct component *x = *(const struct component *const *)a;
    const struct component *y = *(const struct component *const *)b;
    return x->kind != y->kind ? COMPARE(x->kind, y->kind) : strcmp(x->name, y->name);
}

int32_t fabric_find(const struct fabric *fabric, enum component_kind kind, const char *name)
{
    const struct component *wanted = &(struct component){ .kind = kind, .name = name };
    const struct component **found = bsearch(&wanted, fabric->by_name, fabric->count,
                                             sizeof *fabric->by_name, fabric_compare_names);
    return found ? (int32_t)(*found - fabric->components) : NO_COMPONENT;
}

int32_t fabric_node(const struct fabric *fabric, int64_t node_id)
{
    const struct node *node = cluster_node(&fabric->cluster, node_id);
    return node ? (int32_t)(node - fabric->cluster.nodes) : NO_COMPONENT;
}

/* "mlx5_0" and "mlx5_0:1" are one rail. */
static bool is_same_rail(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b || (!*a && strcmp(b, ":1") == 0) || (!*b && strcmp(a, ":1") == 0);
}

static const struct attachment *attachment_of(const struct fabric *fabric, int32_t node,
                                              const char *rail)
{
    if (node < 0 || (size_t)node >= fabric->cluster.count)
        return NULL;
    size_t first = fabric->first_attachment[node], end = fabric->first_attachment[node + 1];
    if (first == end)
        return NULL;
    /* A scheduler's topology has no rails, and its one leaf stands for them all. */
    if (!rail || !*rail || !*fabric->attachments[first].rail)
        return &fabric->attachments[first];
    for (size_t i = first; i < end; i++)
        if (is_same_rail(fabric->attachments[i].rail, rail))
            return &fabric->attachments[i];
    return NULL;
}

int32_t fabric_leaf(const struct fabric *fabric, int32_t node, const char *rail)
{
    const struct attachment *attachment = attachment_of(fabric, node, rail);
    return attachment ? attachment->leaf->component : NO_COMPONENT;
}

/* Where nothing is known to join two switches, they meet above all that is known. */
static int meeting_level(const struct fabric *fabric, const struct vertex *a,
                         const struct vertex *b)
{
    int level = 1;
    while (level <= fabric->levels && a->domains[level] != b->domains[level])
        level++;
    return level;
}

static enum path class_of_level(int level)
{
    return (enum path)MIN(PATH_SAME_NODE + level, PATH_COUNT - 1);
}

enum path fabric_path_class(const struct fabric *fabric, int32_t node, int32_t peer,
                            const char *rail)
{
    if (node == peer)
        return node == NO_COMPONENT ? PATH_UNKNOWN : PATH_SAME_NODE;
    const struct attachment *a = attachment_of(fabric, node, rail);
    const struct attachment *b = attachment_of(fabric, peer, rail);
    return a && b ? class_of_level(meeting_level(fabric, a->leaf, b->leaf)) : PATH_UNKNOWN;
}

static void cross(struct crossing *crossing, int32_t component)
{
    for (size_t i = 0; i < crossing->count; i++)
        if (crossing->components[i] == component)
            return;
    if (component != NO_COMPONENT && crossing->count < CROSSING_MAX)
        crossing->components[crossing->count++] = component;
}

static bool follow_route(const struct fabric *fabric, const struct attachment *from,
                         const struct attachment *to, struct crossing *crossing)
{
    const struct vertex *at = from->leaf;
    for (int hops = 0; at && hops < MAX_HOPS; hops++) {
        cross(crossing, at->component);
        if (at == to->leaf)
            return true;
        const struct forwarding *table =
            &fabric->forwarding[fabric->components[at->component].origin];
        int port = (size_t)to->adapter < table->count ? table->ports[to->adapter] : 0;
        if (port >= at->port_count || at->hops[port].link == NO_COMPONENT)
            return false;
        cross(crossing, at->hops[port].link);
        at = fabric->vertices[at->hops[port].device];
    }
    return false;
}

void fabric_path(const struct fabric *fabric, int32_t node, int32_t peer, const char *rail,
                 enum direction direction, struct crossing *crossing)
{
    const struct attachment *a = attachment_of(fabric, node, rail);
    const struct attachment *b = attachment_of(fabric, peer, rail);
    crossing->path = node == peer && node != NO_COMPONENT ? PATH_SAME_NODE : PATH_UNKNOWN;
    crossing->rails[0] = crossing->rails[1] = NO_COMPONENT;
    crossing->routed = false;
    crossing->count = 0;
    if (!a || !b || node == peer)
        return;

    int top = meeting_level(fabric, a->leaf, b->leaf);
    crossing->path = class_of_level(top);
    crossing->rails[0] = a->component;
    crossing->rails[1] = b->component;
    crossing->routed = fabric->forwarding && follow_route(fabric, a, b, crossing) &&
                       (direction == ONE_WAY || follow_route(fabric, b, a, crossing));
    if (!crossing->routed)
        crossing->count = 0;
    cross(crossing, a->leaf->component);
    cross(crossing, b->leaf->component);
    for (int level = 2; level <= MIN(top, fabric->levels); level++) {
        cross(crossing, a->leaf->tops[level]);
        cross(crossing, b->leaf->tops[level]);
    }
}

const struct fabric *fabric_at(const struct fabric_history *history, int64_t time_us)
{
    size_t low = 0, high = history->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(history->versions[middle].since_us <= time_us ? &low : &high) = middle;
    }
    return history->versions[low].fabric;
}

struct fabric_history fabric_history_of(const struct fabric *fabric, struct arena *arena)
{
    struct fabric_version version = { .fabric = fabric };
    return (struct fabric_history){ arena_copy(arena, &version, 1, sizeof version), 1 };
}

struct strings fabric_names(const struct fabric *fabric, struct components components,
                            struct arena *arena)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < components.count; i++)
        strings_add(&names, arena, fabric_component(fabric, components.items[i])->name);
    return names;
}
