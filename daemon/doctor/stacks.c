/* What a test job shows about the spool and about each stack. */
#include "base/hostlist.h"
#include "base/units.h"
#include "doctor/parts.h"
#include "doctor/trial_result.h"
#include "model/fact.h"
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
    struct trial_result pair; /* once it has been read */
};

/* NULL if it did not run, or failed, which this notes. */
static const struct run *good_run(const struct stack_trial *tried, enum trial_kind trial,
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

static bool read_pair(struct stack_trial *tried)
{
    const struct run *run =
        good_run(tried, TRIAL_PAIR, "",
                 "Check that the stack's `setup` loads the MPI that its `probe` was built with, "
                 "that the nodes can reach the probe, and that its `launch` line uses a PMI that "
                 "this MPI speaks.");
    if (!run)
        return false;
    struct trial_result pair = trial_result_read(*run, TRIAL_PAIR, tried->doctor->arena);
    tried->pair = pair;
    doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                "%.60s starts one world of two ranks on %s (PMI works): 8 B latency %s us%s%s",
                pair.library ? pair.library : "the MPI", run->nodes,
                number_label(pair.latency_us).text, pair.path ? " over " : "",
                pair.path ? pair.path : "");
    if (pair.port && same(pair.path, "tcp"))
        doctor_note(
            tried->doctor, GRADE_WARNING, tried->subject,
            "Check that this MPI was built for the fabric, and that its `setup` selects it.",
            "messages go over TCP, though the nodes have the port %s", pair.port);
    return true;
}

static void read_binding(const struct stack_trial *tried, const struct trial_result *on_one_node)
{
    if (same(on_one_node->affinity, "unbound"))
        doctor_note(tried->doctor, GRADE_WARNING, tried->subject,
                    "Unless a node has fewer than two cores, look for a binding policy in the "
                    "stack's `setup`, or add one to its `launch` line.",
                    "ranks are not bound to cores, so their times will scatter");
    else if (on_one_node->affinity)
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL, "each rank is bound to %s",
                    on_one_node->affinity);
}

static bool leaves_shared_memory(const struct trial_result *off, const struct trial_result *on)
{
    if (off->effect && !starts_with(off->effect, EFFECT_UNSEEN))
        return same(off->effect, EFFECT_TAKEN);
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
    struct trial_result on = trial_result_read(*run_on, TRIAL_SHARED_MEMORY, arena);
    struct trial_result off = trial_result_read(*run_off, TRIAL_SHARED_MEMORY, arena);
    read_binding(tried, &on);
    const char *figures =
        arena_printf(arena, "8 B allgather %s us on, %s us off", number_label(on.latency_us).text,
                     number_label(off.latency_us).text);
    if (on.path && !same(on.path, "shm"))
        doctor_note(tried->doctor, GRADE_FAILED, tried->subject,
                    "Look for a setting that turns it off in the stack's `setup` and in the MPI's "
                    "own configuration files.",
                    "shared memory is off even where it should be on (the path is %s): %s", on.path,
                    figures);
    else if (leaves_shared_memory(&off, &on))
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                    "shared memory really switches: %s", figures);
    else
        doctor_note(tried->doctor, GRADE_FAILED, tried->subject, advice,
                    "shared memory does not switch off: %s", figures);
}

/* Returns false, having said why, if the trial's one variant failed or did nothing. */
static bool takes_effect(const struct stack_trial *tried, enum trial_kind trial, const char *check,
                         struct trial_result *result)
{
    struct arena *arena = tried->doctor->arena;
    const char *variant = trial_checks[trial].variants[0].name;
    const char *advice = arena_printf(
        arena, "To leave it out, set checks: {%s: {variants: {%s: {enabled: false}}}}.", check,
        variant);
    const struct run *run = good_run(tried, trial, variant, advice);
    if (!run)
        return false;
    *result = trial_result_read(*run, trial, arena);
    if (!result->effect || same(result->effect, EFFECT_TAKEN))
        return true;
    doctor_note(tried->doctor, GRADE_WARNING, tried->subject, advice, "%s does nothing here: %s",
                variant, strchr(result->effect, ' ') + 1);
    return false;
}

static void read_threads(const struct stack_trial *tried)
{
    struct trial_result multiple;
    if (!takes_effect(tried, TRIAL_THREADS, "thread-levels", &multiple))
        return;
    if (same(multiple.path, "tcp") && !same(tried->pair.path, "tcp"))
        doctor_note(tried->doctor, GRADE_WARNING, tried->subject,
                    "mpi4py asks for that level: have users set mpi4py.rc.thread_level.",
                    "with MPI_THREAD_MULTIPLE, messages fall back to TCP");
    else
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL,
                    "MPI_THREAD_MULTIPLE is granted");
}

static void read_stack(struct stack_trial *tried)
{
    const struct run *run =
        good_run(tried, TRIAL_MEMLOCK, "", "Try the stack's `setup` lines in a job of your own.");
    if (!run)
        return;
    if (!is_empty(config_stack(tried->doctor->config, tried->stack)->setup))
        doctor_note(tried->doctor, GRADE_OK, tried->subject, NULL, "its set-up lines work");
    read_memlock(tried, run);
    if (!read_pair(tried))
        return;
    read_shared_memory(tried);
    read_threads(tried);
    takes_effect(tried, TRIAL_PROGRESS, "overlap", &(struct trial_result){ 0 });
}

/* One pair of ranks gets nine tenths of a healthy port's rate, or more. */
static void suggest_floor(struct doctor *doctor, const char *group, const struct trial_result *pair)
{
    const struct group *configured = config_group(doctor->config, group);
    if (configured && configured->floors.count)
        return;
    struct strings nodes = { 0 };
    for (size_t i = 0; i < doctor->cluster.count; i++)
        if (same(doctor->cluster.nodes[i].group, group) &&
            doctor->cluster.nodes[i].state != NODE_UNLISTED)
            strings_add(&nodes, doctor->arena, doctor->cluster.nodes[i].name);
    const char *expect = arena_printf(doctor->arena, "expect: {pairs: {bandwidth: %sGB/s}}",
                                      number_label(0.8 * pair->port_mb_per_s / 1000).text);
    const char *advice =
        configured ? arena_printf(doctor->arena, "Add to the group %s: %s", group, expect)
                   : arena_printf(doctor->arena, "Add a group: groups: {NAME: {nodes: \"%s\", %s}}",
                                  hostlist_fold(&nodes, 200, doctor->arena), expect);
    doctor_note(doctor, GRADE_OK, "floors", advice,
                "the port %s carries %s GB/s; a floor would catch nodes that were always slow",
                pair->port, number_label(pair->port_mb_per_s / 1000).text);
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
                    "job %" PRId64 ", for %s (group %s), ran and wrote to the spool", job->id,
                    hostlist_compress(&job->nodes, doctor->arena), job->order.group);
    else
        doctor_note(doctor, GRADE_FAILED, "test job", advice_for(job),
                    "job %" PRId64 " (group %s): %s", job->id, job->order.group,
                    job->cancelling ? job->cancelling : job->reason);
    struct runs runs;
    if (store_runs_of_job(doctor->store, job->id, WITH_OUTPUT, doctor->arena, &runs, err) < 0)
        return -1;
    struct trial_result with_port = { 0 };
    for (size_t i = 0; i < doctor->config->stack_count; i++) {
        const char *stack = doctor->config->stacks[i].name;
        struct stack_trial tried = { doctor, job, &runs, stack,
                                     .subject = arena_printf(doctor->arena, "stack %s", stack) };
        read_stack(&tried);
        if (tried.pair.port)
            with_port = tried.pair;
    }
    if (with_port.port && config_check(doctor->config, "pairs"))
        suggest_floor(doctor, job->order.group, &with_port);
    return 0;
}
