/* fabric.h - the network as a graph of components, and the way that a sample takes through it.
 *
 * A fabric never changes, lives in an arena, and may be read by many threads. Components have dense
 * indexes, which hold within one fabric; their names hold from one version to the next. The first
 * components are the cluster's nodes, so a node's index is the same in both. */
#pragma once
#include "model/sample.h"
#include "model/wiring.h"

/* Stored by name. */
enum component_kind { COMPONENT_NODE, COMPONENT_RAIL, COMPONENT_SWITCH, COMPONENT_LINK };
extern const char *const component_kind_names[4];

enum { NO_COMPONENT = -1, FABRIC_MAX_LEVEL = 6 };

/* Indexes of components, in rising order. */
struct components {
    const int32_t *items;
    size_t count;
};

/* Parallel switches that serve the same leaves, such as a pod's spines, are each a component, and
 * together one more: a set, of kind switch, named by their hostlist. */
struct component {
    const char *name; /* "n1", "n1/mlx5_0", "leaf1", "spine[1-4]", "leaf1:33--spine2:17" */
    enum component_kind kind;
    int level; /* leaves are 1, nodes and rails 0; a link has that of its lower end */
    /* For a rail its leaf, for a node that of its default rail, for a switch the switch or set
     * above it, for a link its lower end. NO_COMPONENT if there is none. */
    int32_t parent;
    int32_t set;               /* the set that a switch is in, or NO_COMPONENT */
    struct components members; /* a set's switches, or a node's named rails */
    int32_t ends[2];           /* a link's, the lower first */
    int ports[2];              /* likewise */
    struct components nodes;   /* those under it; for a link, those under its lower end */
    int32_t origin; /* its index among the wiring's cables (a link) or devices, or NO_COMPONENT */
    uint64_t guid;  /* a switch's, or 0 */
};

struct fabric;

/* Keeps the wiring's and the cluster's strings and routes, and the cluster's nodes. An empty wiring
 * gives a fabric of nodes alone, in which the way between any two is unknown. */
const struct fabric *fabric_build(const struct wiring *wiring, const struct cluster *cluster,
                                  struct arena *arena) __attribute__((returns_nonnull));

/* The same components, at the same indexes, with the routes that these devices have: they are
 * those that the fabric was built from. Cheap. */
const struct fabric *fabric_reroute(const struct fabric *fabric, const struct device *devices,
                                    struct arena *arena);

size_t fabric_size(const struct fabric *fabric); /* the number of components */
int fabric_levels(const struct fabric *fabric);  /* 0 with no switches */
bool fabric_has_routes(const struct fabric *fabric);
const struct component *fabric_component(const struct fabric *fabric, int32_t index);

struct strings fabric_names(const struct fabric *fabric, struct components components,
                            struct arena *arena);

/* Each gives NO_COMPONENT if there is none. */
int32_t fabric_find(const struct fabric *fabric, enum component_kind kind, const char *name);
int32_t fabric_node(const struct fabric *fabric, int64_t node_id);
/* `node` is an index. A rail of "" is the default one: the first by name. */
int32_t fabric_leaf(const struct fabric *fabric, int32_t node, const char *rail);

enum direction { ONE_WAY, BOTH_WAYS }; /* one-way bandwidth; latency and all else */

enum { CROSSING_MAX = 64 };

/* What a sample surely crossed, besides its two nodes. */
struct crossing {
    enum path path;
    int32_t rails[2]; /* NO_COMPONENT where the fabric has no names for rails */
    bool routed;      /* the links are known, and among the components */
    size_t count;
    /* Switches, sets and links between switches, each once. One way and routed, the switches and
     * links come first, in the order of travel. */
    int32_t components[CROSSING_MAX];
};

/* From one node to another, by index. Either may be NO_COMPONENT. Allocates nothing. */
void fabric_path(const struct fabric *fabric, int32_t node, int32_t peer, const char *rail,
                 enum direction direction, struct crossing *crossing);
/* The class alone, which is quicker. */
enum path fabric_path_class(const struct fabric *fabric, int32_t node, int32_t peer,
                            const char *rail);

struct fabric_version {
    int64_t since_us;
    const struct fabric *fabric;
};

/* At least one version, oldest first, all built on one cluster. A version begins when cables or
 * routes change; a link's rate and state make none. */
struct fabric_history {
    struct fabric_version *versions;
    size_t count;
};

/* The earliest version also covers earlier times. */
const struct fabric *fabric_at(const struct fabric_history *history, int64_t time_us);
/* A history in which nothing changes. */
struct fabric_history fabric_history_of(const struct fabric *fabric, struct arena *arena);
