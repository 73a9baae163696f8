/* crossed.h - how the pairs fared that surely crossed a switch or link, by the judge's yardstick.
 */
#pragma once
#include "model/crossed.h"
#include "query/survey.h"

/* The caller sets the measure, which may be NULL, and the three times. */
int crossed_find(struct survey *survey, const char *name, struct crossed *crossed,
                 struct pl_error *err);
