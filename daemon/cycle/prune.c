#include "base/file.h"
#include "cycle/steps.h"
#include "launch/spool.h"
#include "store/job_pruning.h"

/* A check that runs every second would otherwise fill the spool with tiny folders. */
enum { MAX_FOLDERS = 500, MAX_PRUNED_AT_ONCE = 200, FAILED_OUTPUTS_KEPT = 2000 };

/* How many of the newest jobs keep their folders. */
static size_t count_kept(const struct turn *turn, const struct spooled_job *jobs, size_t count,
                         int64_t certain_us)
{
    const struct cluster_config *cluster = &turn->config->cluster;
    struct pl_error ignored; /* submit reports it */
    if (spool_check_room(cluster->spool, &ignored) < 0 ||
        spool_check_room(turn->config->state_dir, &ignored) < 0)
        return 0;
    size_t kept = 0;
    for (int64_t bytes = 0; kept < count && kept < MAX_FOLDERS; kept++) {
        bytes += jobs[kept].bytes;
        if ((kept > 0 && bytes > cluster->spool_max_bytes) ||
            certain_us - jobs[kept].finished_us > cluster->spool_keep_us)
            break;
    }
    return kept;
}

static int forget(const struct turn *turn, const struct spooled_job *jobs, size_t count,
                  int64_t certain_us, struct pl_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (store_job_unspool(turn->store, jobs[i].id, err) < 0)
            return -1;
    if (store_run_outputs_trim(turn->store, FAILED_OUTPUTS_KEPT, err) < 0)
        return -1;
    int64_t retention_us = turn->config->retention_us;
    return retention_us ? store_jobs_forget(turn->store, certain_us - retention_us, err) : 0;
}

/* Only folders that this database knows are removed, so installations may share a spool. */
int cycle_prune(const struct turn *turn, struct pl_error *err)
{
    struct spooled_job *jobs;
    size_t count;
    int64_t certain_us;
    if (store_jobs_spooled(turn->store, turn->arena, &jobs, &count, err) < 0 ||
        cycle_clock_certain(turn->store, turn->now_us, turn->arena, &certain_us, err) < 0)
        return -1;
    size_t first = count_kept(turn, jobs, count, certain_us);
    if (first == count)
        return 0;
    if (count - first > MAX_PRUNED_AT_ONCE)
        first = count - MAX_PRUNED_AT_ONCE;

    int removed = 0;
    for (size_t i = first; i < count; i++)
        if (*jobs[i].folder && folder_remove(jobs[i].folder, err) < 0)
            removed = -1;
    if (STORE_TRANSACTION(turn->store, forget(turn, jobs + first, count - first, certain_us, err),
                          err) < 0)
        return -1;
    return removed;
}
