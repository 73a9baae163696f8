/* The users' jobs, from Slurm's accounting or else from the controller, which forgets a job some
 * minutes after its end. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "launch/client.h"
#include "launch/listings.h"
#include "launch/user_jobs.h"
#include <string.h>

/* Both give the same columns. The name comes last, since it may hold the separator. */
#define SACCT_COLUMNS "--format=JobID,User,State,Start,End,NodeList,JobName"
#define SQUEUE_COLUMNS "--format=%i|%u|%T|%S|%e|%N|%j"
enum { ID, USER, STATE, START, END, NODES, NAME, COLUMN_COUNT };

enum { LONGEST_ARGUMENT = 60000 };

/* 0 for "Unknown", "None" and "N/A". */
static int64_t time_in(const char *text)
{
    struct pl_error ignored;
    int64_t time_us;
    return time_parse_iso(text, &time_us, &ignored) == 0 ? time_us : 0;
}

/* Until then, squeue gives the time limit as its end. */
static bool has_ended(const char *state)
{
    static const char *const live[] = { "RUNNING", "CONFIGURING", "SUSPENDED", "STOPPED",
                                        "SIGNALING" };
    return word_index(live, COUNT_OF(live), state) < 0;
}

static int parse_jobs(char *text, struct arena *arena, struct user_jobs *jobs, struct pl_error *err)
{
    *jobs = (struct user_jobs){ 0 };
    for (char *line; (line = strsep(&text, "\n"));) {
        char *cells[COLUMN_COUNT];
        for (int i = 0; i < NAME; i++)
            cells[i] = strsep(&line, "|");
        cells[NAME] = line;
        if (!cells[NAME] || token_in_name(cells[NAME], SLURM_NAME_PREFIX))
            continue;
        struct user_job *job = arena_push(arena, jobs->items, jobs->count);
        *job = (struct user_job){ .id = cells[ID],
                                  .user = cells[USER],
                                  .name = cells[NAME],
                                  .state = strsep(&cells[STATE], " "), /* "CANCELLED by 0" */
                                  .start_us = time_in(cells[START]) };
        job->end_us = has_ended(job->state) ? time_in(cells[END]) : 0;
        if (job->start_us && !same(cells[NODES], "None assigned") &&
            hostlist_expand(cells[NODES], arena, &job->nodes, err) < 0)
            return pl_context(err, "the nodes of job %s", job->id);
    }
    return 0;
}

static char *ask_accounting(const struct user_job_search *search, struct arena *arena,
                            struct pl_error *err)
{
#define SACCT "sacct", "--allusers", "--allocations", "--noheader", "--parsable2", SACCT_COLUMNS
    if (search->id)
        return client_run_in_utc(ARGV(SACCT, "--jobs", search->id), arena, err);
    const char *nodes = hostlist_compress(&search->nodes, arena);
    bool names_nodes = *nodes && strlen(nodes) < LONGEST_ARGUMENT;
    /* Slurm takes no zone. Each run of a requeued job is a "duplicate". */
    return client_run_in_utc(
        ARGV(SACCT, "--duplicates",
             arena_printf(arena, "--starttime=%.19s", time_iso(search->since_us).text),
             arena_printf(arena, "--endtime=%.19s", time_iso(search->until_us + SECOND_US).text),
             names_nodes ? "--nodelist" : NULL, nodes),
        arena, err);
}

static bool any_started(const struct user_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i].nodes.count > 0)
            return true;
    return false;
}

/* If a step's record comes before its job's, the accounting makes up a job of this name, which has
 * only the step's nodes. */
static bool any_made_up(const struct user_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (same(jobs->items[i].name, "allocation"))
            return true;
    return false;
}

int slurm_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                         struct user_jobs *jobs, struct pl_error *err)
{
    *jobs = (struct user_jobs){ 0 };
    char *accounted = ask_accounting(search, arena, err);
    if (accounted && parse_jobs(accounted, arena, jobs, err) < 0)
        return -1;
    /* The controller's few minutes would pass for a full list. */
    if (!search->id || (any_started(jobs) && !any_made_up(jobs)))
        return accounted ? 0 : pl_context(err, "past jobs come from Slurm's accounting");

    /* The accounting runs some seconds behind, if the site has any. */
    struct pl_error refusal;
    char *queued = client_run_in_utc(
        ARGV("squeue", "--all", "--states=all", "--noheader", SQUEUE_COLUMNS, "--jobs", search->id),
        arena, &refusal);
    if (queued)
        return parse_jobs(queued, arena, jobs, err);
    if (!strstr(refusal.text, "Invalid job id"))
        return pl_fail(err, "%s", refusal.text);
    if (!accounted)
        return pl_context(err, "job %s is no longer in the queue", search->id);
    return 0;
}
