/* Preloaded into a rank, it does what a bad fabric or library would. $SABOTAGE names the deed. */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAYLOAD_BYTES = 10000 }; /* anything shorter may be the ranks' own talk */

static atomic_llong socket_bytes;
static atomic_int longest_send;

static bool doing(const char *deed)
{
    const char *asked = getenv("SABOTAGE");
    return asked && strcmp(asked, deed) == 0;
}

static int own_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    static char damaged[1 << 20];
    if (count > longest_send)
        longest_send = count;
    if (doing("drop-from-3") && own_rank() == 3 && count >= PAYLOAD_BYTES) {
        *request = MPI_REQUEST_NULL;
        return MPI_SUCCESS;
    }
    if (doing("shorten") && count >= PAYLOAD_BYTES)
        count--;
    if (doing("flip") && count >= PAYLOAD_BYTES && count <= (int)sizeof damaged) {
        buf = memcpy(damaged, buf, (size_t)count);
        damaged[count / 2] ^= 1;
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

/* Takes $ALLGATHER_US longer, or does what else a bad shared-memory set-up does. */
static void upset_allgather(void)
{
    const char *delay_us = getenv("ALLGATHER_US");
    double until_s = PMPI_Wtime() + (delay_us ? strtod(delay_us, NULL) / 1e6 : 0);
    while (PMPI_Wtime() < until_s)
        continue;
    if (doing("bus-error"))
        raise(SIGBUS);
    while (doing("hang"))
        pause();
}

int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    if (recvcount == 8)
        upset_allgather();
    int status = PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
    if (doing("flip") && own_rank() == 1 && recvcount >= PAYLOAD_BYTES)
        ((char *)recvbuf)[recvcount / 2] ^= 1;
    return status;
}

/* As a library does whose fast transport declines threads. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (doing("threads-on-tcp") && required == MPI_THREAD_MULTIPLE)
        setenv("OMPI_MCA_btl", "self,tcp", 1);
    return PMPI_Init_thread(argc, argv, doing("no-threads") ? MPI_THREAD_FUNNELED : required,
                            provided);
}

int MPI_Get_library_version(char *version, int *resultlen)
{
    if (!doing("pose"))
        return PMPI_Get_library_version(version, resultlen);
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", getenv("POSE_AS"));
    return MPI_SUCCESS;
}

/* libfabric's calls are inline, so its bytes are met where they leave the socket. */
static ssize_t received(const struct iovec *parts, ssize_t length)
{
    if (length > 0)
        socket_bytes += length;
    if (doing("flip-on-wire") && length >= PAYLOAD_BYTES && parts->iov_len >= PAYLOAD_BYTES)
        ((char *)parts->iov_base)[PAYLOAD_BYTES / 2] ^= 1;
    return length;
}

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    return received(&(struct iovec){ buf, n }, NEXT(recv)(fd, buf, n, flags));
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    return received(message->msg_iov, NEXT(recvmsg)(fd, message, flags));
}

/* libfabric's tcp provider listens when its endpoint is enabled. */
int listen(int fd, int n)
{
    int is_initialized = 0;
    PMPI_Initialized(&is_initialized);
    if (doing("break-provider") && is_initialized) {
        errno = EIO;
        return -1;
    }
    return NEXT(listen)(fd, n);
}

int MPI_Finalize(void)
{
    if (doing("count"))
        fprintf(stderr, "rank %d: longest send %d, from sockets %lld\n", own_rank(), longest_send,
                socket_bytes);
    return PMPI_Finalize();
}
