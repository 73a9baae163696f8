/* pbs_queues.h - the nodes that jobs cannot reach. For pbs.c alone.
 *
 * PBS accepts a job that names a node of another queue, and never runs it. A site ties nodes to a
 * queue with their attribute `queue`, or with a resource, mostly called Qlist, that the queue adds
 * to each request as a `default_chunk`. */
#pragma once
#include "launch/listings.h"

/* Whether the queues are worth asking for. */
bool pbs_has_tied_nodes(const struct pbsnodes *listed);

/* Makes each node NODE_UNLISTED, with a reason, that is outside the queue to which `submit_args`,
 * or else the default, sends its jobs. `queues` is `qstat -Qf`, and may be empty. */
void pbs_queues_leave_out(struct pbsnodes *listed, const struct pbs_records *queues,
                          const char *default_queue, const struct config *config,
                          struct arena *arena);
