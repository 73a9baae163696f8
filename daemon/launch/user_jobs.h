/* user_jobs.h - each scheduler's `find_user_jobs`. For the files of launch/ alone. */
#pragma once
#include "model/user_job.h"

int slurm_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                         struct user_jobs *jobs, struct pl_error *err);
int pbs_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                       struct user_jobs *jobs, struct pl_error *err);
int torque_find_user_jobs(const struct user_job_search *search, struct arena *arena,
                          struct user_jobs *jobs, struct pl_error *err);
