/* nodes.h - nodes and sets of nodes by id, so that history follows a node that is renamed. */
#pragma once
#include "model/cluster.h"
#include "model/config.h"
#include "store/store.h"

/* Every known node. The configuration comes before what is stored, but a dump's leaf before both.
 */
int store_cluster(struct store *store, const struct config *config, struct arena *arena,
                  struct cluster *cluster, struct pl_error *err);

/* Sets `*id` to 0 if there is no such node. */
int store_node_find(struct store *store, const char *name, int64_t *id, struct pl_error *err);

/* Finds the node, or adds it as unlisted. */
int store_node_intern(struct store *store, const char *name, int64_t *id, struct pl_error *err);

/* Stores the state, reason and switch of `node`, by its id. */
int store_node_update(struct store *store, const struct node *node, struct pl_error *err);

/* A sample's subject for these names: 0 for none, the node's id for one, else minus the id of
 * their set. Adds the nodes and the set if they are new. */
int store_subject_intern(struct store *store, const struct strings *names, int64_t *subject,
                         struct pl_error *err);

/* Today's names of a subject's nodes. */
int store_subject_names(struct store *store, int64_t subject, struct arena *arena,
                        struct strings *names, struct pl_error *err);
