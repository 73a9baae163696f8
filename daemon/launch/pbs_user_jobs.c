/* The users' jobs, for as long as the server keeps them: PBS Pro for `job_history_duration` once
 * `job_history_enable` is set, and Torque for `keep_completed`. */
#include "launch/client.h"
#include "launch/listings.h"
#include "launch/user_jobs.h"
#include <string.h>

static int list(const char *const *argv, struct arena *arena, struct user_jobs *jobs,
                struct pl_error *err)
{
    *jobs = (struct user_jobs){ 0 };
    char *text = client_run_in_utc(argv, arena, err);
    if (!text)
        return strcasestr(err->text, "Unknown Job Id") ? 0 : -1;
    *jobs = parse_qstat_user_jobs(text, arena);
    return 0;
}

/* -t lists an array's tasks. */
int torque_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                          struct user_jobs *jobs, struct pl_error *err)
{
    return list(ARGV("qstat", "-f", "-t", search->id), arena, jobs, err);
}

/* A server that keeps no history refuses -x, but still knows a job that runs. */
int pbs_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                       struct user_jobs *jobs, struct pl_error *err)
{
    if (list(ARGV("qstat", "-f", "-t", "-x", search->id), arena, jobs, err) == 0)
        return 0;
    return search->id ? torque_find_user_jobs(search, arena, jobs, err) : -1;
}
