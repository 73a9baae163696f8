#include "launch/scheduler.h"

const struct scheduler *const schedulers[] = {
    &direct_scheduler, &slurm_scheduler, &pbs_scheduler, &torque_scheduler, NULL,
};

const struct scheduler *scheduler_of(const struct config *config)
{
    for (const struct scheduler *const *scheduler = schedulers; *scheduler; scheduler++)
        if (same((*scheduler)->name, config->cluster.scheduler))
            return *scheduler;
    return &direct_scheduler; /* the configuration admits no other name */
}
