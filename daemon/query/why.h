/* why.h - was the fabric at fault for a job? */
#pragma once
#include "model/why.h"
#include "query/survey.h"

/* Asks the scheduler for the job's nodes and times. */
int why_job(struct survey *survey, const char *id, bool judge_is_behind, struct why *why,
            struct pl_error *err);

/* An `until_us` of 0 is now. */
int why_nodes(struct survey *survey, const struct strings *nodes, int64_t since_us,
              int64_t until_us, bool judge_is_behind, struct why *why, struct pl_error *err);
