/* user_jobs.h - the users' jobs, and which of them a fault touched. These calls run the scheduler's
 * commands, so hold no lock. */
#pragma once
#include "base/map.h"
#include "model/fabric.h"
#include "model/why.h"
#include "query/survey.h"

/* The parts of the job that have started, which are several for an array. Fails if none has. */
int user_job_find(const struct survey *survey, const char *id, struct user_jobs *parts,
                  struct pl_error *err);

/* Those of a job's nodes that the incident affects. None, if the job's messages had no reason to
 * cross the culprit. `affected` is the set of the incident's nodes. */
struct strings incident_touches(const struct incident *incident, const struct map *affected,
                                const struct user_job *job, const struct fabric_history *history,
                                struct arena *arena);

/* The jobs that ran on the incident's culprit while it was at fault. */
int user_jobs_affected(struct survey *survey, const struct incident *incident,
                       struct affected_jobs *affected, struct pl_error *err);
