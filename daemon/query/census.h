/* census.h - how common each value of each fact is among some nodes, stacks or variants. */
#pragma once
#include "model/fact.h"
#include "query/survey.h"

struct census;

struct census *census_create(void);
void census_destroy(struct census *census); /* accepts NULL */

void census_add(struct census *census, const struct fact *fact);
/* Adds the facts that held at that time on an even spread of at most 200 of the nodes, by their
 * scoped names: a node's path with shared memory off says nothing of its path with it on. */
int census_add_nodes(struct census *census, struct store *store, const struct node_choice *nodes,
                     int64_t time_us, struct pl_error *err);
/* As "path.within_node under openmpi, allgather, shm-off". Valid until the next call. */
const char *census_scoped_name(struct census *census, const struct fact *fact);

/* The facts' names, in the order first seen; NULL past the last. Strings last as long as the
 * census. */
const char *census_name_at(const struct census *census, size_t index);
/* The fact's commonest value, or NULL if it was never seen. */
const char *census_usual(const struct census *census, const char *name);
/* The part of the fact's sightings that had this value, or NAN if there were none. */
double census_share(const struct census *census, const char *name, const char *value);
