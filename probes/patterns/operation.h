/* operation.h - MPI's collectives over all ranks, with contents that can be checked. */
#pragma once
#include <mpi.h>

#include "facts/path.h"
#include "patterns/pattern.h"

enum operation_kind { ALLGATHER, ALLREDUCE, ALLTOALL, BCAST, BARRIER, NEIGHBOR_ALLTOALLV };

struct operation {
    enum operation_kind kind;
    size_t bytes; /* of one block: what one rank sends to one other */
    int rank, ranks;
    char *outgoing, *incoming;
    int incoming_blocks;
    MPI_Comm ring; /* for NEIGHBOR_ALLTOALLV, with the three arrays below */
    int neighbors[2], counts[2], offsets[2];
};

/* For a pattern whose `detail` points to its kind. */
double operation_memory_bytes(const struct probe *probe, const struct pattern *pattern,
                              size_t bytes);

/* All ranks make each of these calls together. */
void operation_create(struct operation *operation, const struct pattern *pattern, size_t bytes);
void operation_destroy(struct operation *operation);
void operation_run(struct operation *operation);
/* For ALLREDUCE, ALLTOALL and NEIGHBOR_ALLTOALLV. */
void operation_start(struct operation *operation, MPI_Request *request);

/* Fills in the outcome from what the last run left on all ranks; `fault` holds the message. */
void operation_judge(const struct operation *operation, const struct world *world,
                     struct result *result, struct fault *fault);

/* Replaces each time with the longest on any rank of the communicator. */
void take_slowest(double *times_s, int count, MPI_Comm ranks);

/* What carried so many calls since `before`: TCP if any rank's messages came that way, as it sets
 * the pace. All ranks must call it. */
const char *operation_path(const struct operation *operation, struct traffic before, bool one_host,
                           uint64_t calls);
