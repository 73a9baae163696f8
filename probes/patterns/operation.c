#include "patterns/operation.h"

#include <stdlib.h>
#include <string.h>

#include "base/payload.h"

static int count_blocks(enum operation_kind kind, int ranks, bool incoming)
{
    if (kind == NEIGHBOR_ALLTOALLV)
        return ranks > 2 ? 2 : 1;
    return kind == ALLTOALL || (kind == ALLGATHER && incoming) ? ranks : 1;
}

double operation_memory_bytes(const struct probe *probe, const struct pattern *pattern,
                              size_t bytes)
{
    enum operation_kind kind = *(const enum operation_kind *)pattern->detail;
    int ranks = probe->world.size;
    /* The library may need as much again as it receives. */
    return (double)bytes * (count_blocks(kind, ranks, false) + 2 * count_blocks(kind, ranks, true));
}

static uint64_t key_of(const struct operation *operation, int from, int to)
{
    return (uint64_t)from << 32 | (uint64_t)(operation->kind == ALLTOALL ? to : 0);
}

static uint64_t incoming_key(const struct operation *operation, int block)
{
    int from = operation->kind == NEIGHBOR_ALLTOALLV ? operation->neighbors[block] : block;
    return key_of(operation, from, operation->rank);
}

static bool sums_words(const struct operation *operation)
{
    return operation->bytes % sizeof(uint32_t) == 0;
}

/* Writes this rank's addends, or their sums over all ranks. A byte comes from one rank only:
 * libraries differ on whether sums of bytes wrap or saturate. */
static void write_addends(const struct operation *operation, void *addends, bool summed)
{
    uint64_t ranks = (uint64_t)operation->ranks, rank = (uint64_t)operation->rank;
    uint64_t weight = summed ? ranks * (ranks + 1) / 2 : rank + 1;
    for (size_t i = 0; sums_words(operation) && i < operation->bytes / sizeof(uint32_t); i++)
        ((uint32_t *)addends)[i] = (uint32_t)(weight * (i % 251 + 1));
    for (size_t i = 0; !sums_words(operation) && i < operation->bytes; i++)
        ((uint8_t *)addends)[i] = summed || i % ranks == rank ? (uint8_t)(i % 251 + 1) : 0;
}

static void join_ring(struct operation *operation)
{
    int degree = operation->incoming_blocks, weights[2] = { 1, 1 };
    operation->neighbors[0] = (operation->rank + 1) % operation->ranks;
    operation->neighbors[1] = (operation->rank + operation->ranks - 1) % operation->ranks;
    operation->counts[0] = operation->counts[1] = operation->offsets[1] = (int)operation->bytes;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, degree, operation->neighbors, weights, degree,
                                   operation->neighbors, weights, MPI_INFO_NULL, 0,
                                   &operation->ring);
}

void operation_create(struct operation *operation, const struct pattern *pattern, size_t bytes)
{
    enum operation_kind kind = *(const enum operation_kind *)pattern->detail;
    bytes = bytes == NO_SIZE ? 0 : bytes;
    *operation = (struct operation){ .kind = kind, .bytes = bytes };
    MPI_Comm_rank(MPI_COMM_WORLD, &operation->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &operation->ranks);
    int outgoing_blocks = count_blocks(kind, operation->ranks, false);
    operation->incoming_blocks = count_blocks(kind, operation->ranks, true);
    operation->outgoing = allocate_pages((size_t)outgoing_blocks * bytes);
    operation->incoming = allocate_pages((size_t)operation->incoming_blocks * bytes);
    if (kind == NEIGHBOR_ALLTOALLV)
        join_ring(operation);

    for (int i = 0; i < outgoing_blocks; i++)
        payload_fill(operation->outgoing + (size_t)i * bytes, bytes,
                     key_of(operation, operation->rank, i));
    for (int i = 0; i < operation->incoming_blocks; i++)
        payload_spoil(operation->incoming + (size_t)i * bytes, bytes, incoming_key(operation, i));
    if (kind == ALLREDUCE)
        write_addends(operation, operation->outgoing, false);
    if (kind == BCAST && operation->rank == 0)
        memcpy(operation->incoming, operation->outgoing, bytes);
}

void operation_destroy(struct operation *operation)
{
    if (operation->kind == NEIGHBOR_ALLTOALLV)
        MPI_Comm_free(&operation->ring);
    free(operation->outgoing);
    free(operation->incoming);
}

static int addend_count(const struct operation *operation)
{
    return (int)(operation->bytes / (sums_words(operation) ? sizeof(uint32_t) : 1));
}

static MPI_Datatype addend_type(const struct operation *operation)
{
    return sums_words(operation) ? MPI_UINT32_T : MPI_UINT8_T;
}

void operation_run(struct operation *operation)
{
    char *out = operation->outgoing, *in = operation->incoming;
    int bytes = (int)operation->bytes;
    switch (operation->kind) {
    case ALLGATHER:
        MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
        break;
    case ALLREDUCE:
        MPI_Allreduce(out, in, addend_count(operation), addend_type(operation), MPI_SUM,
                      MPI_COMM_WORLD);
        break;
    case ALLTOALL:
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
        break;
    case BCAST:
        MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        break;
    case BARRIER:
        MPI_Barrier(MPI_COMM_WORLD);
        break;
    case NEIGHBOR_ALLTOALLV:
        MPI_Neighbor_alltoallv(out, operation->counts, operation->offsets, MPI_BYTE, in,
                               operation->counts, operation->offsets, MPI_BYTE, operation->ring);
        break;
    }
}

void operation_start(struct operation *operation, MPI_Request *request)
{
    char *out = operation->outgoing, *in = operation->incoming;
    int bytes = (int)operation->bytes;
    if (operation->kind == ALLREDUCE)
        MPI_Iallreduce(out, in, addend_count(operation), addend_type(operation), MPI_SUM,
                       MPI_COMM_WORLD, request);
    else if (operation->kind == ALLTOALL)
        MPI_Ialltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD, request);
    else
        MPI_Ineighbor_alltoallv(out, operation->counts, operation->offsets, MPI_BYTE, in,
                                operation->counts, operation->offsets, MPI_BYTE, operation->ring,
                                request);
}

static bool arrived_intact(const struct operation *operation)
{
    size_t bytes = operation->bytes;
    bool intact = true;
    if (operation->kind == ALLREDUCE) {
        void *sums = allocate(bytes, 1);
        write_addends(operation, sums, true);
        intact = memcmp(sums, operation->incoming, bytes) == 0;
        free(sums);
        return intact;
    }
    for (int i = 0; intact && i < operation->incoming_blocks; i++)
        intact = payload_intact(operation->incoming + (size_t)i * bytes, bytes,
                                incoming_key(operation, i));
    return intact;
}

void operation_judge(const struct operation *operation, const struct world *world,
                     struct result *result, struct fault *fault)
{
    int first_wrong = arrived_intact(operation) ? world->size : world->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_wrong, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first_wrong == world->size)
        return;
    /* The very call that spreads the verdict may be what is broken. */
    bool named = first_wrong >= 0 && first_wrong < world->size;
    fault_set(fault, "the result arrived corrupt on %s",
              named ? world->members[first_wrong].host : "some rank");
    result->outcome = OUTCOME_CORRUPT;
    result->message = fault->message;
}

void take_slowest(double *times_s, int count, MPI_Comm ranks)
{
    MPI_Allreduce(MPI_IN_PLACE, times_s, count, MPI_DOUBLE, MPI_MAX, ranks);
}

const char *operation_path(const struct operation *operation, struct traffic before, bool one_host,
                           uint64_t calls)
{
    int path = (int)path_since(before, one_host, calls, calls * operation->bytes);
    MPI_Allreduce(MPI_IN_PLACE, &path, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return path_name((enum path)path);
}
