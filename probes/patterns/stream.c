/* stream.c - each node's memory bandwidth, by STREAM's triad on all its ranks at once. */
#include <mpi.h>
#include <stdlib.h>

#include "base/clock.h"
#include "patterns/operation.h"

enum { ARRAYS = 3 };

struct stream_result {
    struct summary megabytes_per_s;
    bool intact;
};

static void triad(double *restrict a, const double *restrict b, const double *restrict c,
                  size_t length)
{
    /* Unrolled, because compilers vectorise that at -O2 but leave a plain loop alone. */
    size_t i = 0;
    for (; i + 4 <= length; i += 4) {
        a[i] = b[i] + 3 * c[i];
        a[i + 1] = b[i + 1] + 3 * c[i + 1];
        a[i + 2] = b[i + 2] + 3 * c[i + 2];
        a[i + 3] = b[i + 3] + 3 * c[i + 3];
    }
    for (; i < length; i++)
        a[i] = b[i] + 3 * c[i];
}

/* From a barrier to the last rank's end, so that ranks which take turns on a core count once. */
static struct summary time_triads(double *const arrays[ARRAYS], size_t length, MPI_Comm node,
                                  double cap_s)
{
    struct pacer pacer;
    pacer_start(&pacer, cap_s, 10 * PACER_SAMPLE_S);
    for (double began_s = now_s(); !pacer.done;) {
        MPI_Barrier(node);
        double sample_began_s = now_s();
        for (int i = 0; i < pacer.iterations; i++) {
            triad(arrays[0], arrays[1], arrays[2], length);
            __asm__ volatile("" : : "r"(arrays[0]) : "memory"); /* or repeats are optimised away */
        }
        MPI_Barrier(node);
        double times_s[2] = { now_s() - sample_began_s, now_s() - began_s };
        take_slowest(times_s, 2, node);
        pacer_record(&pacer, times_s[0], times_s[1]);
    }
    return series_summary(&pacer.times_s);
}

static struct stream_result measure_node(const struct probe *probe, size_t length)
{
    const struct world *world = &probe->world;
    MPI_Comm node;
    MPI_Comm_split(MPI_COMM_WORLD, world->members[world->rank].host_index, world->rank, &node);
    double *arrays[ARRAYS];
    for (int array = 0; array < ARRAYS; array++) {
        arrays[array] = allocate_pages(length * sizeof(double));
        for (size_t i = 0; i < length; i++)
            arrays[array][i] = (double)(i % 1024) * array;
    }

    struct summary times_s = time_triads(arrays, length, node, probe->options.time_cap_s);
    int intact = 1;
    for (size_t i = 0; i < length; i++)
        intact &= arrays[0][i] == (double)(i % 1024) * 7;
    MPI_Allreduce(MPI_IN_PLACE, &intact, 1, MPI_INT, MPI_LAND, node);

    for (int array = 0; array < ARRAYS; array++)
        free(arrays[array]);
    MPI_Comm_free(&node);
    double megabytes = (double)(ARRAYS * length * sizeof(double)) * world->ranks_here / 1e6;
    return (struct stream_result){ summary_rate(times_s, megabytes), intact };
}

static void measure(struct probe *probe, const struct pattern *pattern, size_t bytes)
{
    struct world *world = &probe->world;
    struct stream_result own =
        measure_node(probe, bytes < sizeof(double) ? 1 : bytes / sizeof(double));
    world_collect(world, &own, sizeof own);
    for (int rank = 0; rank < world->size; rank++) {
        const struct stream_result *found = exchange_record(world->exchange, rank, NULL);
        if (!found || !world->members[rank].first_on_host)
            continue;
        struct result result = { .pattern = pattern->name,
                                 .metric = "memory_bandwidth",
                                 .unit = "MB/s",
                                 .bytes = bytes,
                                 .outcome = found->intact ? OUTCOME_OK : OUTCOME_CORRUPT,
                                 .message = found->intact ? NULL : "the triad's sums are wrong",
                                 .summary = found->megabytes_per_s,
                                 .node = world->members[rank].host };
        report_result(&probe->report, &result);
    }
}

static double memory_bytes(const struct probe *probe, const struct pattern *pattern, size_t bytes)
{
    (void)probe, (void)pattern;
    return ARRAYS * (double)bytes;
}

const struct pattern pattern_stream = {
    "stream", "memory bandwidth, by STREAM's triad", "64MiB", COOPERATIVE, memory_bytes, measure,
    NULL,
};
