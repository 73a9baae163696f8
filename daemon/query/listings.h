/* listings.h - lists of jobs and of nodes. The answers live in the survey's arena. */
#pragma once
#include "model/listings.h"
#include "query/survey.h"
#include "store/jobs.h"

int list_jobs(struct survey *survey, const struct job_filter *filter, struct job_listing *listing,
              struct pl_error *err);
/* With its script, and its runs' raw output. */
int list_one_job(struct survey *survey, int64_t id, bool withhold, struct job_listing *listing,
                 struct pl_error *err);

/* The nodes of survey->cluster that have these names, or all for none. It is an error if no name is
 * known. `coverage` goes by index in the cluster. */
int list_nodes(struct survey *survey, const struct node_coverage *coverage, struct strings names,
               bool only_stale, struct node_listing *listing, struct pl_error *err);
