/* subnet.h - what the dumps of the fabric's own tools have shown. Only changes are stored. */
#pragma once
#include "store/fabric.h"

enum { WITHOUT_STATES = -1 };

/* With the links' states as they were at a time, which is 0 for the present. */
int store_subnet(struct store *store, int64_t states_us, struct arena *arena, struct subnet *subnet,
                 struct pl_error *err);
/* Stores what is dirty, and when each kind of dump was last seen. */
int store_subnet_save(struct store *store, const struct subnet *subnet, struct pl_error *err);

/* Gives the wiring's switches the tables that they got after one time and up to another. */
int store_routes(struct store *store, int64_t after_us, int64_t until_us, struct arena *arena,
                 struct wiring *wiring, struct pl_error *err);
/* A switch without a table has none from then on. */
int store_routes_add(struct store *store, const struct wiring *wiring, struct components switches,
                     int64_t time_us, struct pl_error *err);

int store_port_counts(struct store *store, struct arena *arena, struct port_counts *counts,
                      struct pl_error *err);
int store_port_counts_set(struct store *store, const struct port_counts *counts,
                          struct pl_error *err);
int store_link_errors_add(struct store *store, const struct link_errors *errors,
                          struct pl_error *err);
int store_fabric_changes_add(struct store *store, const struct fabric_changes *changes,
                             struct pl_error *err);
/* Adds those without an id, and updates the others. */
int store_defects_save(struct store *store, const struct defects *defects, struct pl_error *err);

/* The adapters that probes have seen, the latest last. */
int store_guid_owners(struct store *store, struct arena *arena, struct guid_owner **owners,
                      size_t *count, struct pl_error *err);

/* Gives each node the leaf of its default rail in this fabric, or none. */
int store_leaves_set(struct store *store, const struct fabric *fabric,
                     const struct cluster *cluster, struct pl_error *err);

int store_fabric_touch(struct store *store, struct fabric_stamps rise, struct pl_error *err);

/* Records that an import (0 for the daemon) changed something with a dump of this time. */
int store_dump_add(struct store *store, enum dump_kind kind, int64_t time_us, int64_t import,
                   struct pl_error *err);
/* Takes an import's dumps out again. Returns how many there were. Refuses if others have built on
 * them since. */
int store_dumps_remove(struct store *store, int64_t import, bool dry_run, struct pl_error *err);
