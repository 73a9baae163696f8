/* spreads.h - the samples of one period, summarised for each measure. A filter without a start
 * reaches back RECENT_DAYS days with samples. */
#pragma once
#include "model/spread.h"
#include "query/survey.h"

/* One for each measure that has samples in the period. */
int spreads_of(struct survey *survey, const struct filter *filter, struct spreads *spreads,
               struct pl_error *err);

/* Of the first measure that the filter allows, from enough samples to show rare wild runs. */
int spread_of(struct survey *survey, const struct filter *filter, struct spread *spread,
              struct pl_error *err);
