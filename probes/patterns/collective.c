/* collective.c - the time of one blocking collective, on the rank that takes longest. */
#include "base/clock.h"
#include "patterns/operation.h"

/* Back to back, a broadcast's root would run ahead, and its rate would pass for a latency. */
static double time_apart(struct operation *operation, int iterations)
{
    double total_s = 0;
    for (int i = 0; i < iterations; i++) {
        if (operation->kind != BARRIER)
            MPI_Barrier(MPI_COMM_WORLD);
        double began_s = now_s();
        operation_run(operation);
        total_s += now_s() - began_s;
    }
    return total_s;
}

static void measure(struct probe *probe, const struct pattern *pattern, size_t bytes)
{
    bool one_host = probe->world.host_count == 1;
    struct operation operation;
    operation_create(&operation, pattern, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    struct traffic before = traffic_read(one_host);

    struct pacer pacer;
    pacer_start(&pacer, probe->options.time_cap_s, PACER_SAMPLE_S);
    pacer_linger(&pacer, probe->size_count);
    uint64_t calls = 0;
    for (double began_s = now_s(); !pacer.done;) {
        double times_s[2];
        times_s[0] = time_apart(&operation, pacer.iterations);
        times_s[1] = now_s() - began_s;
        calls += (uint64_t)pacer.iterations;
        take_slowest(times_s, 2, MPI_COMM_WORLD);
        pacer_record(&pacer, times_s[0], times_s[1]);
    }

    struct result result = { .pattern = pattern->name,
                             .metric = "latency",
                             .unit = "us",
                             .bytes = bytes,
                             .summary = summary_scaled(series_summary(&pacer.times_s), 1e6),
                             .path = operation_path(&operation, before, one_host, calls) };
    struct fault fault;
    operation_judge(&operation, &probe->world, &result, &fault);
    report_result(&probe->report, &result);
    operation_destroy(&operation);
}

#define COLLECTIVE(name, summary, sizes, kind)                           \
    {                                                                    \
        name, summary, sizes, TOGETHER, operation_memory_bytes, measure, \
            &(const enum operation_kind)                                 \
        {                                                                \
            kind                                                         \
        }                                                                \
    }

const struct pattern pattern_allgather =
    COLLECTIVE("allgather", "MPI_Allgather", "1..1MiB", ALLGATHER);
const struct pattern pattern_allreduce =
    COLLECTIVE("allreduce", "MPI_Allreduce", "4..1MiB", ALLREDUCE);
const struct pattern pattern_alltoall = COLLECTIVE("alltoall", "MPI_Alltoall", "1..1MiB", ALLTOALL);
const struct pattern pattern_bcast = COLLECTIVE("bcast", "MPI_Bcast", "1..1MiB", BCAST);
const struct pattern pattern_barrier = COLLECTIVE("barrier", "MPI_Barrier", NULL, BARRIER);
