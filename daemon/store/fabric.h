/* fabric.h - the fabric at any time. Dumps of its own tools come first, then the configured or the
 * scheduler's topology for the nodes that those lack, then the switch that each node names. */
#pragma once
#include "model/config.h"
#include "model/defect.h"
#include "model/subnet.h"
#include "store/store.h"

/* A time of 0 is the present. The fabric keeps the cluster's nodes. */
int store_fabric(struct store *store, const struct config *config, const struct cluster *cluster,
                 int64_t time_us, struct arena *arena, const struct fabric **fabric,
                 struct pl_error *err);

/* The versions that hold between two times; 0 is no limit. */
int store_fabric_history(struct store *store, const struct config *config,
                         const struct cluster *cluster, int64_t since_us, int64_t until_us,
                         struct arena *arena, struct fabric_history *history, struct pl_error *err);

/* With each link's rate and state. Unlike the above, it lacks what was only added later. */
int store_snapshot_at(struct store *store, const struct config *config,
                      const struct cluster *cluster, int64_t time_us, struct arena *arena,
                      struct snapshot *snapshot, struct pl_error *err);

/* Keeps the topology if it differs from the last. An empty one is ignored. */
int store_topology_add(struct store *store, const struct topology *topology, struct pl_error *err);

/* One differs whenever cables, routes or the topology do, and the other whenever a defect does. */
struct fabric_stamps {
    int64_t graph, defects;
};
int store_fabric_stamps(struct store *store, struct fabric_stamps *stamps, struct pl_error *err);

/* Each gives what bears on the time between two, both included; 0 is no limit. */
int store_defects(struct store *store, int64_t since_us, int64_t until_us, struct arena *arena,
                  struct defects *defects, struct pl_error *err);
int store_fabric_changes(struct store *store, int64_t since_us, int64_t until_us,
                         struct arena *arena, struct fabric_changes *changes, struct pl_error *err);
int store_link_errors(struct store *store, int64_t since_us, int64_t until_us, struct arena *arena,
                      struct link_errors *errors, struct pl_error *err);
