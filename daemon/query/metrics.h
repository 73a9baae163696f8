/* metrics.h - all that Prometheus is told. */
#pragma once
#include "model/metrics.h"
#include "query/survey.h"

int query_metrics(struct survey *survey, const struct coverage *coverage, struct metrics *metrics,
                  struct pl_error *err);
