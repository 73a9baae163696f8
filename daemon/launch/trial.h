/* trial.h - the checks with which `doctor` tries a stack. They exist whatever is configured, and
 * what they measure joins no history. */
#pragma once
#include "model/config.h"
#include "model/job.h"

enum trial_kind {
    TRIAL_MEMLOCK,
    TRIAL_PAIR,
    TRIAL_SHARED_MEMORY,
    TRIAL_THREADS,
    TRIAL_PROGRESS,
    TRIAL_COUNT
};
extern const struct check trial_checks[TRIAL_COUNT];

/* The check that one of the job's tasks or runs names, or NULL if there is no such check. */
const struct check *job_check(const struct config *config, const struct job *job, const char *name);

/* Whether any configured check needs the stack's probe, and so its MPI. */
bool stack_runs_probe(const struct config *config, const char *stack);
bool stack_needs_trial(const struct config *config, const char *stack, enum trial_kind trial);
