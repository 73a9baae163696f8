/* mpi.c - channels over MPI_Isend and MPI_Irecv. Blocking calls could not give up on a hung peer.
 *
 * MPI's own errors stay fatal: the library's message says more than its error code would. */
#include <mpi.h>
#include <stdlib.h>

#include "base/memory.h"
#include "transports/transport.h"

struct transfer {
    MPI_Request request;
    bool is_receive;
};

struct mpi_channel {
    struct channel channel;
    int peer, tag;
    int posted, finished; /* both return to 0 whenever they meet */
    struct transfer transfers[];
};

static struct channel *mpi_open(const struct channel_request *request, struct fault *fault)
{
    (void)fault;
    struct mpi_channel *self =
        allocate(1, sizeof *self + (size_t)request->depth * sizeof self->transfers[0]);
    self->channel.transport = &transport_mpi;
    self->tag = 1 + request->thread; /* 0 is the exchange's */
    return &self->channel;
}

static void mpi_close(struct channel *channel)
{
    free(channel);
}

static int mpi_begin(struct channel *channel, int peer, const struct address *address, void *memory,
                     size_t bytes)
{
    (void)address, (void)memory, (void)bytes;
    ((struct mpi_channel *)channel)->peer = peer;
    return 0;
}

static void mpi_end(struct channel *channel)
{
    struct mpi_channel *self = (struct mpi_channel *)channel;
    self->posted = self->finished = 0;
}

static enum posting mpi_send(struct channel *channel, const void *message, size_t bytes)
{
    struct mpi_channel *self = (struct mpi_channel *)channel;
    struct transfer *transfer = &self->transfers[self->posted++];
    transfer->is_receive = false;
    MPI_Isend(message, (int)bytes, MPI_BYTE, self->peer, self->tag, MPI_COMM_WORLD,
              &transfer->request);
    return POSTED;
}

static enum posting mpi_receive(struct channel *channel, void *message, size_t capacity)
{
    struct mpi_channel *self = (struct mpi_channel *)channel;
    struct transfer *transfer = &self->transfers[self->posted++];
    transfer->is_receive = true;
    MPI_Irecv(message, (int)capacity, MPI_BYTE, self->peer, self->tag, MPI_COMM_WORLD,
              &transfer->request);
    return POSTED;
}

static int mpi_poll(struct channel *channel, uint64_t *arrived_bytes)
{
    struct mpi_channel *self = (struct mpi_channel *)channel;
    for (; self->finished < self->posted; self->finished++) {
        struct transfer *transfer = &self->transfers[self->finished];
        MPI_Status status;
        int done, bytes = 0;
        MPI_Test(&transfer->request, &done, transfer->is_receive ? &status : MPI_STATUS_IGNORE);
        if (!done)
            return self->posted - self->finished;
        if (transfer->is_receive)
            MPI_Get_count(&status, MPI_BYTE, &bytes);
        *arrived_bytes += (uint64_t)bytes;
    }
    self->posted = self->finished = 0;
    return 0;
}

const struct transport transport_mpi = {
    .name = "mpi",
    .open = mpi_open,
    .close = mpi_close,
    .begin = mpi_begin,
    .end = mpi_end,
    .send = mpi_send,
    .receive = mpi_receive,
    .poll = mpi_poll,
};
