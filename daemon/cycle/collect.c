/* The journal says whether a job has started and ended, so this works while the scheduler is down.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/harvest.h"
#include "launch/scheduler.h"
#include "launch/spool.h"
#include "model/secrets.h"
#include "store/coverage.h"
#include "store/jobs.h"
#include "store/runs.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* For the last lines of a journal to show on a shared filesystem. */
#define SETTLE_POLLS 2
/* After this, a folder that still cannot be read is given up. */
#define UNREADABLE_US (10 * MINUTE_US)
enum { MAX_LOG_BYTES = 16 << 10, MAX_CRASHES = 4 };

struct ending {
    const struct turn *turn;
    struct arena *arena;
    struct job *job;
    struct journal journal;
    const char *log;
    int64_t spool_bytes;
};

static bool is_over(const struct ending *ending)
{
    const struct job *job = ending->job;
    if (ending->journal.ended_us || !job->ended_us)
        return ending->journal.ended_us;
    return job->cancelling || !is_empty(job->reason) ||
           scheduler_of(ending->turn->config)->is_local ||
           llabs(ending->turn->now_us - job->ended_us) >=
               SETTLE_POLLS * ending->turn->config->cluster.poll_every_us;
}

static const char *why_unfinished(const struct ending *ending)
{
    struct arena *arena = ending->arena;
    const char *when = ending->journal.started_us ? "cut short" : "it never ran";
    if (!is_empty(ending->job->reason))
        return arena_printf(arena, "%s: %s", when, ending->job->reason);
    struct strings secrets = config_secrets(ending->turn->config, arena);
    struct strings lines = strings_split(secrets_hide(&secrets, ending->log, arena), "\n", arena);
    if (lines.count)
        return arena_printf(arena, "%s, and last said: %s", when,
                            printable(lines.items[lines.count - 1], false, arena));
    if (ending->journal.started_us)
        return "cut short: it vanished while it ran";
    return "it ended without a trace in the spool: it was removed from the queue, or its nodes do "
           "not share the spool";
}

static void conclude(const struct ending *ending)
{
    struct job *job = ending->job;
    const struct journal *journal = &ending->journal;
    if (journal->ended_us) {
        job->state = JOB_DONE;
        job->reason = "";
        job->ended_us = journal->ended_us;
    } else {
        job->reason = job->cancelling ? job->cancelling : why_unfinished(ending);
        job->state = job->cancelling ? JOB_CANCELLED : JOB_FAILED;
    }
    if (!journal->started_us)
        return;
    int64_t held_us = MIN(MAX(job->ended_us - job->started_us, 0), job->time_limit_us);
    job->cost_node_us =
        (int64_t)job->nodes.count * (held_us + ending->turn->config->cluster.job_overhead_us);
}

static int write_end(const struct ending *ending, const struct harvest *harvest,
                     struct pl_error *err)
{
    const struct turn *turn = ending->turn;
    const struct job *job = ending->job;
    int stored = store_job_update(turn->store, job, ending->spool_bytes, turn->now_us, err);
    if (stored <= 0)
        return stored;
    if (harvest && harvest_store(turn, harvest, err) < 0) {
        err->kind = store_refused_data(turn->store) ? PL_BAD_INPUT : PL_TROUBLE;
        return -1;
    }
    if (store_coverage_end_job(turn->store, job, turn->now_us, err) < 0)
        return -1;
    return store_job_texts_set(turn->store, job->id, &(struct job_texts){ .log = ending->log },
                               err);
}

/* A job's results and its end are one transaction, so that they count exactly once. */
static int store_ending(struct ending *ending, const struct harvest *harvest, struct pl_error *err)
{
    const struct job *job = ending->job;
    struct store *store = ending->turn->store;
    ending->spool_bytes = spool_usage(job);
    if (STORE_TRANSACTION(store, write_end(ending, harvest, err), err) < 0)
        return -1;
    log_line(job->state == JOB_FAILED ? LEVEL_WARNING : LEVEL_DEBUG, "job %" PRId64 " %s%s%s",
             job->id, job_state_names[job->state], *job->reason ? ": " : "", job->reason);
    return 0;
}

/* Counts the attempts in the job's folder for as long as one lasts, so that output which crashes
 * a parser cannot crash every restart too. */
static struct harvest *harvest_warily(const struct ending *ending, struct pl_error *err)
{
    static const char name[] = "attempts-to-read";
    const char *path = spool_path(ending->job, name, ending->arena);
    struct text tally = { 0 };
    struct pl_error ignored; /* a full spool must not stop collecting */
    spool_read(ending->job, name, 64, &tally, &ignored);
    struct harvest *harvest = NULL;
    if (tally.length >= MAX_CRASHES) {
        pl_error_set(err, PL_BAD_INPUT, "plumbline died %d times while reading it", MAX_CRASHES);
    } else {
        text_add(&tally, "\n");
        file_write(path, tally.data, tally.length, 0600, &ignored);
        harvest = harvest_read(ending->turn, ending->job, &ending->journal, ending->arena, err);
        unlink(path);
    }
    text_free(&tally);
    return harvest;
}

static int note_start(const struct ending *ending, struct pl_error *err)
{
    struct job *job = ending->job;
    bool is_news = !job->started_us;
    if (!ending->journal.started_us)
        return 0;
    job->state = JOB_RUNNING;
    job->started_us = ending->journal.started_us;
    job->nodes = ending->journal.nodes;
    return is_news && !is_over(ending) ? store_job_save(ending->turn->store, job, err) : 0;
}

static int collect(struct ending *ending, struct pl_error *err)
{
    const struct job *job = ending->job;
    int64_t now_us = ending->turn->now_us;
    if (journal_read(job, ending->arena, &ending->journal, err) < 0)
        return -1;
    journal_fit(&ending->journal, MIN(job->submitted_us, now_us), now_us);
    if (note_start(ending, err) < 0)
        return -1;
    if (!is_over(ending))
        return 0;

    struct text log = { 0 };
    int result = spool_read(job, SPOOL_LOG, MAX_LOG_BYTES, &log, err);
    ending->log = utf8_repair(text_string(&log), log.length, ending->arena);
    text_free(&log);
    const struct harvest *harvest = result < 0 ? NULL : harvest_warily(ending, err);
    if (!harvest)
        return -1;
    conclude(ending);
    return store_ending(ending, harvest, err);
}

/* A job that cannot be taken in must not hold up the next. Its folder stays for a look. */
static int collect_or_set_aside(const struct turn *turn, struct job *job, struct arena *arena,
                                struct pl_error *err)
{
    struct ending ending = { turn, arena, job, .log = "" };
    int64_t ended_us = job->ended_us; /* by the scheduler's word */
    if (collect(&ending, err) == 0)
        return 0;
    if (err->kind == PL_TROUBLE &&
        (job_is_final(job) || !ended_us || turn->now_us - ended_us < UNREADABLE_US))
        return pl_context(err, "job %" PRId64, job->id);
    if (!ended_us && !ending.journal.ended_us)
        return 0; /* it still holds its nodes */
    job->state = JOB_FAILED;
    job->ended_us = job->ended_us ? job->ended_us : turn->now_us;
    job->reason = arena_printf(arena, "set aside in %s: %s", job->folder, err->text);
    return store_ending(&ending, NULL, err);
}

int cycle_collect(const struct turn *turn, struct pl_error *err)
{
    struct jobs jobs;
    if (store_jobs_active(turn->store, turn->arena, &jobs, err) < 0)
        return -1;
    int result = 0;
    for (struct job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (job->state == JOB_PLANNED)
            continue;
        struct arena *arena = arena_create();
        struct pl_error failure;
        if (collect_or_set_aside(turn, job, arena, &failure) < 0) {
            *err = failure;
            result = -1;
        }
        arena_destroy(arena);
    }
    return result;
}
