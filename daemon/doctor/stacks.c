/* What a test job shows about the spool and about each stack. */
#include "base/hostlist.h"
#include "base/units.h"
#include "doctor/parts.h"
#include "ingest/ingest.h"
#include "launch/trial.h"
#include "store/runs.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* RDMA pins its buffers, and MPI libraries warn or fall back below about this. */
enum { ENOUGH_MEMLOCK_KIB = 4 << 20 };
/* The least that going around shared memory costs, even through a fast adapter. */
#define SHM_OFF_SLOWDOWN 1.5
#define SHM_OFF_LATENCY_US 1.0

struct stack_trial {
    struct doctor *doctor;
    const struct job *job;
    const struct runs *runs;
    const char *stack, *subject;
};

struct ping {
    struct arena *arena;
    double latency_us, fastest_us;
    const char *path, *library; /* or NULL */
    bool has_adapter;           /* of a fabric */
};

static int take_reading(void *context, const struct reading *reading, struct pl_error *err)
{
    (void)err;
    struct ping *ping = context;
    if (same(reading->measure.metric, "latency")) {
        ping->latency_us = reading->values.median;
        ping->fastest_us = reading->values.min;
    }
    return 0;
}

static int take_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct ping *ping = context;
    ping->has_adapter |= ends_with(fact->name, ".link_layer") || ends_with(fact->name, ".link");
    if (starts_with(fact->name, "path."))
        ping->path = arena_strdup(ping->arena, fact->value);
    else if (same(fact->name, "mpi.version"))
        ping->library = arena_strndup(ping->arena, fact->value, strcspn(fact->value, ",\n"));
    return 0;
}

static int skip_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)context;
    (void)counter;
    (void)err;
    return 0;
}

static struct ping read_ping(struct run run, enum trial trial, struct arena *arena)
{
    struct ping ping = { .arena = arena, .latency_us = NAN, .fastest_us = NAN };
    struct sink sink = { &ping, take_reading, take_fact, skip_counter };
    struct pl_error ignored; /* only a sink can fail */
    ingest_probe_run(&trial_checks[trial], &run, &sink, arena, &ignored);
    return ping;
}

/* NULL if it did not run, or failed, which this notes. */
static const struct run *good_run(const struct stack_trial *tried, enum trial trial,
                                  const char *variant, const char *advice)
{
    for (size_t i = 0; i < tried->runs->count; i++) {
        const struct run *run = &tried->runs->items[i];
        if (!same(run->stack, tried->stack) || !same(run->check, trial_checks[trial].name) ||
            !same(run->variant, variant))
            continue;
        if (run->outcome == OUTCOME_OK)
            return run;
        doctor_note(tried->doctor, GRADE_FAILED, tried->subject,
                    arena_printf(tried->doctor->arena,
                                 "%s `plumbline jobs %" PRId64 "` shows the output.", advice,
                                 tried->job->id),
                    "on %s: %s", run->nodes,
                    is_empty(run->reason) ? outcome_names[run->outcome] : run->reason);
    }
    return NULL;
}

static void read_memlock(const struct stack_trial *tried, const struct run *run)
{
    int64_t kib;
    const char *limit = trim(arena_strdup(tried->doctor->arena, run->out));
    if (!parse_integer(limit, &kib) || kib >= ENOUGH_MEMLOCK_KIB)
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                    "jobs may lock enough memory (memlock)");
    else
        doctor_note(tried->doctor, GRADE_WARNING, tried->subject,
                    "This matters only with RDMA. Jobs inherit the limit from plumbline: set "
                    "LimitMEMLOCK=infinity in its unit, or `ulimit -l unlimited` in its shell.",
                    "jobs may lock only %s of memory (memlock)", bytes_label(kib * 1024).text);
}

static bool read_pair(const struct stack_trial *tried)
{
    const struct run *run =
        good_run(tried, TRIAL_PAIR, "",
                 "Check that the stack's `setup` loads the MPI that its `probe` was built with, "
                 "that the nodes can reach the probe, and that its `launch` line uses a PMI that "
                 "this MPI speaks.");
    if (!run)
        return false;
    struct ping ping = read_ping(*run, TRIAL_PAIR, tried->doctor->arena);
    doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                "%.60s starts one world of two ranks on %s (PMI works): 8 B latency %s us%s%s",
                ping.library ? ping.library : "the MPI", run->nodes,
                number_label(ping.latency_us).text, ping.path ? " over " : "",
                ping.path ? ping.path : "");
    return true;
}

/* The probe cannot see traffic that loops through an adapter with no counters, but timings can.
 * With no such adapter, a slow launch only means a busy host. */
static bool leaves_shared_memory(const struct ping *off, const struct ping *on)
{
    if (off->path && (!same(off->path, "shm") || !off->has_adapter))
        return !same(off->path, "shm");
    return off->fastest_us >= fmax(SHM_OFF_SLOWDOWN * on->fastest_us, SHM_OFF_LATENCY_US);
}

static void read_shared_memory(const struct stack_trial *tried)
{
    static const char advice[] =
        "Give the stack the settings that turn it off at your site, under `features: {shm-off:}`.";
    const struct run *run_on = good_run(tried, TRIAL_SHARED_MEMORY, "shm-on",
                                        "Check the size and the rights of /dev/shm.");
    const struct run *run_off = good_run(tried, TRIAL_SHARED_MEMORY, "shm-off", advice);
    if (!run_on || !run_off)
        return;
    struct arena *arena = tried->doctor->arena;
    struct ping on = read_ping(*run_on, TRIAL_SHARED_MEMORY, arena);
    struct ping off = read_ping(*run_off, TRIAL_SHARED_MEMORY, arena);
    const char *figures =
        arena_printf(arena, "8 B latency %s us on, %s us off", number_label(on.latency_us).text,
                     number_label(off.latency_us).text);
    if (same(on.path, "tcp"))
        doctor_note(tried->doctor, GRADE_FAILED, tried->subject,
                    "Look for a setting that turns it off in the stack's `setup` and in the MPI's "
                    "own configuration files.",
                    "shared memory is off even where it should be on: %s", figures);
    else if (leaves_shared_memory(&off, &on))
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                    "shared memory really switches: %s", figures);
    else
        doctor_note(tried->doctor, GRADE_FAILED, tried->subject, advice,
                    "shared memory does not switch off: %s", figures);
}

static void read_stack(const struct stack_trial *tried)
{
    const struct run *run =
        good_run(tried, TRIAL_MEMLOCK, "", "Try the stack's `setup` lines in a job of your own.");
    if (!run)
        return;
    if (!is_empty(config_stack(tried->doctor->config, tried->stack)->setup))
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL, "its set-up lines work");
    read_memlock(tried, run);
    if (read_pair(tried))
        read_shared_memory(tried);
}

static const char *advice_for(const struct job *job)
{
    if (job->state == JOB_CANCELLED || !job_is_final(job))
        return "Allow a longer --timeout, or name a --reservation or idle --nodes.";
    if (is_empty(job->scheduler_id))
        return "Check cluster.submit_args, and the group's: partition, account and limits.";
    if (!job->started_us)
        return "Set cluster.spool to a folder that the nodes share, under the same path.";
    return "See `plumbline jobs`, and the scheduler's log.";
}

int doctor_read_trial(struct doctor *doctor, const struct job *job, struct pl_error *err)
{
    if (job->state == JOB_DONE)
        doctor_note(doctor, GRADE_OK, "test job", NULL,
                    "job %" PRId64 " ran on %s (group %s), and wrote to the spool", job->id,
                    hostlist_compress(&job->nodes, doctor->arena), job->order.group);
    else
        doctor_note(doctor, GRADE_FAILED, "test job", advice_for(job),
                    "job %" PRId64 " (group %s): %s", job->id, job->order.group,
                    job->cancelling ? job->cancelling : job->reason);
    struct runs runs;
    if (store_runs_of_job(doctor->store, job->id, WITH_OUTPUT, doctor->arena, &runs, err) < 0)
        return -1;
    for (size_t i = 0; i < doctor->config->stack_count; i++) {
        const char *stack = doctor->config->stacks[i].name;
        read_stack(&(struct stack_trial){ doctor, job, &runs, stack,
                                          arena_printf(doctor->arena, "stack %s", stack) });
    }
    return 0;
}
