/* overlap.c - how much of a non-blocking collective hides behind computing, and where the rest
 * goes.
 *
 * The computing is a fixed amount of work, not a fixed time, so that whatever a progress thread
 * takes from the core shows. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/work.h"
#include "patterns/operation.h"

enum { TESTS_PER_COMPUTE = 16 };

enum part { POST, COMPUTE, TEST, WAIT, TOTAL, PARTS };
static const char *const part_names[PARTS] = { "post", "compute", "test", "wait", "total" };

struct workload {
    struct operation *operation;
    uint64_t work_steps;
    int tests;
    uint64_t calls;
    struct series parts_s[PARTS];
};

static void run_once(const struct workload *workload, double parts_s[PARTS])
{
    MPI_Request request;
    MPI_Barrier(MPI_COMM_WORLD);
    double began_s = now_s();
    operation_start(workload->operation, &request);
    double posted_s = now_s(), testing_s = 0;

    if (workload->tests == 0)
        work_do(workload->work_steps);
    for (int i = 0, done = 0; i < workload->tests; i++) {
        work_do(workload->work_steps / (uint64_t)workload->tests);
        if (!done) {
            double test_began_s = now_s();
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            testing_s += now_s() - test_began_s;
        }
    }
    double computed_s = now_s();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    double ended_s = now_s();

    parts_s[POST] += posted_s - began_s;
    parts_s[COMPUTE] += computed_s - posted_s - testing_s;
    parts_s[TEST] += testing_s;
    parts_s[WAIT] += ended_s - computed_s;
    parts_s[TOTAL] += ended_s - began_s;
}

/* Each sample's parts are those of its slowest rank, so that they add up to its total. */
static void time_workload(struct workload *workload, double cap_s)
{
    struct pacer pacer;
    pacer_start(&pacer, cap_s, PACER_SAMPLE_S);
    for (double began_s = now_s(); !pacer.done;) {
        int iterations = pacer.iterations;
        double parts_s[PARTS] = { 0 };
        for (int i = 0; i < iterations; i++)
            run_once(workload, parts_s);
        workload->calls += (uint64_t)iterations;

        double slowest_s[2] = { parts_s[TOTAL], now_s() - began_s };
        take_slowest(slowest_s, 2, MPI_COMM_WORLD);
        bool slowest = parts_s[TOTAL] >= slowest_s[0];
        for (int part = 0; part < PARTS && !slowest; part++)
            parts_s[part] = 0;
        take_slowest(parts_s, PARTS, MPI_COMM_WORLD);

        bool kept = pacer_record(&pacer, slowest_s[0], slowest_s[1]);
        for (int part = 0; part < PARTS && kept; part++)
            series_add(&workload->parts_s[part], parts_s[part] / iterations);
    }
}

static void report_time(struct probe *probe, struct result result, const char *metric,
                        struct summary times_s)
{
    result.metric = metric;
    result.summary = summary_scaled(times_s, 1e6);
    report_result(&probe->report, &result);
}

/* Of the shorter of the two, the share that ran during the other. */
static double overlap_percent(double alone_s, double compute_s, double together_s)
{
    double hidden_s = alone_s + compute_s - together_s;
    return 100 * fmin(1, fmax(0, hidden_s / fmin(alone_s, compute_s)));
}

static void measure(struct probe *probe, const struct pattern *pattern, size_t bytes)
{
    const struct options *options = &probe->options;
    struct operation operation;
    operation_create(&operation, pattern, bytes);
    struct workload *workload = allocate(1, sizeof *workload);

    *workload = (struct workload){ .operation = &operation };
    bool one_host = probe->world.host_count == 1;
    struct traffic before = traffic_read(one_host);
    time_workload(workload, options->time_cap_s / 2);
    const char *path = operation_path(&operation, before, one_host, workload->calls);
    struct summary alone_s = series_summary(&workload->parts_s[TOTAL]);

    double compute_s = options->compute_us > 0 ? options->compute_us / 1e6 : alone_s.median;
    *workload = (struct workload){ .operation = &operation,
                                   .work_steps = (uint64_t)(compute_s * work_steps_per_s()),
                                   .tests = options->test_while_computing ? TESTS_PER_COMPUTE : 0 };
    time_workload(workload, options->time_cap_s / 2);

    struct result result = { .pattern = pattern->name, .unit = "us", .bytes = bytes, .path = path };
    struct fault fault;
    operation_judge(&operation, &probe->world, &result, &fault);
    report_time(probe, result, "latency", alone_s);
    for (int part = 0; part < PARTS; part++)
        if (part != TEST || workload->tests > 0)
            report_time(probe, result, part_names[part], series_summary(&workload->parts_s[part]));

    result.metric = "overlap";
    result.unit = "%";
    result.summary.median = overlap_percent(alone_s.median, compute_s,
                                            series_summary(&workload->parts_s[TOTAL]).median);
    report_result(&probe->report, &result);
    free(workload);
    operation_destroy(&operation);
}

#define OVERLAP(name, call, kind)                                                           \
    {                                                                                       \
        name, call " behind computing", "64KiB", TOGETHER, operation_memory_bytes, measure, \
            &(const enum operation_kind)                                                    \
        {                                                                                   \
            kind                                                                            \
        }                                                                                   \
    }

const struct pattern pattern_iallreduce = OVERLAP("iallreduce", "MPI_Iallreduce", ALLREDUCE);
const struct pattern pattern_ialltoall = OVERLAP("ialltoall", "MPI_Ialltoall", ALLTOALL);
const struct pattern pattern_ineighbor_alltoallv =
    OVERLAP("ineighbor-alltoallv", "MPI_Ineighbor_alltoallv", NEIGHBOR_ALLTOALLV);
