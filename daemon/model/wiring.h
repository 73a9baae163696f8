/* wiring.h - devices and the cables between them: the plain description that a fabric is built
 * from, whether it comes from a dump, the scheduler, the store or a simulator. */
#pragma once
#include "model/cluster.h"
#include "model/topology.h"

enum { PORT_MAX = 254 }; /* InfiniBand's; ports count from 1, and 0 means "not known" */

/* A switch, or one port of an adapter. */
struct device {
    uint64_t guid;    /* 0 where the source has none */
    const char *name; /* unique; "" for the adapter of a known node, which is named after that */
    bool is_switch;
    bool is_in_switch; /* an adapter that is part of one, and no host */
    int level;         /* a switch's, where the source says; 0 has it worked out */
    int64_t node;      /* an adapter's node, by id, or 0 */
    const char *rail;  /* what that node calls it: "mlx5_0"; "" if not known */
    uint8_t *routes;   /* a switch's way out to each device, by index; or NULL */
    size_t route_count;
};

struct cable_end {
    int32_t device; /* an index into the devices */
    int port;
};

/* One with no ports says only that its devices are joined somehow, and is no link. */
struct cable {
    struct cable_end ends[2];
    const char *rate; /* "4xEDR", or "" */
    bool down;        /* it still gives the fabric its shape */
    int64_t id;       /* in the store, or 0 */
};

/* Starts as { 0 }, and grows in one arena. Strings are kept, not copied. */
struct wiring {
    struct device *devices;
    size_t device_count;
    struct cable *cables;
    size_t cable_count;
};

/* Each returns the device's index. */
int32_t wiring_add_switch(struct wiring *wiring, const char *name, struct arena *arena);
int32_t wiring_add_adapter(struct wiring *wiring, int64_t node, const char *rail,
                           struct arena *arena);

void wiring_add_cable(struct wiring *wiring, struct cable_end a, struct cable_end b,
                      const char *rate, struct arena *arena);

/* The switch sends what is for the adapter out of this port. Add all devices first. */
void wiring_set_route(struct wiring *wiring, int32_t at_switch, int32_t to_adapter, int port,
                      struct arena *arena);

/* Places the nodes that have no adapter yet as the topology says, and adds the switches above them.
 * Nodes that the cluster does not have are left out. */
void wiring_add_topology(struct wiring *wiring, const struct topology *topology,
                         const struct cluster *cluster, struct arena *arena);
struct wiring wiring_of_topology(const struct topology *topology, const struct cluster *cluster,
                                 struct arena *arena);

/* The leaves that the cluster's nodes name, and nothing above them. */
struct topology topology_of_cluster(const struct cluster *cluster, struct arena *arena);
