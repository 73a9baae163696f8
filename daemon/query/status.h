/* status.h - the verdict, and the figures behind it. Pages poll this, so it reads no sample. */
#pragma once
#include "model/status.h"
#include "query/survey.h"

/* `coverage` is the planner's: see cycle/coverage.h. The node-hours are counted from `since_us`, or
 * with 0 over the last day. */
int query_status(const struct survey *survey, const struct coverage *coverage, int64_t since_us,
                 struct status *status, struct pl_error *err);
