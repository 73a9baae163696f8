/* resumed_nodes.h - the drained nodes that a `verify --resume` has taken into its reservation. Each
 * is a node's name and the reason with which to drain it again; one that passes is removed. */
#pragma once
#include "model/stack.h"
#include "store/store.h"

int store_resumed_nodes(struct store *store, int64_t request, struct arena *arena,
                        struct settings *nodes, struct pl_error *err);

/* Replaces the request's list. */
int store_resumed_nodes_set(struct store *store, int64_t request, const struct settings *nodes,
                            struct pl_error *err);
