/* trend.h - how measures moved over time, as summaries of equal periods or as single samples. */
#pragma once
#include "model/trend.h"
#include "query/survey.h"

enum { MAX_TREND_POINTS = 5000 };

/* A series for each measure and cohort. If the filter names nodes, there is one for each measure,
 * unless cohorts are to stay `apart`, and without `max_points` (0) it lists their samples. */
int trend_of(struct survey *survey, const struct filter *filter, int64_t max_points, bool apart,
             struct trend *trend, struct pl_error *err);
