/* fact_history.h - the values that one fact has had, on every node. */
#pragma once
#include "model/fact.h"
#include "query/survey.h"

struct fact_history;

/* NULL, with the facts or values that there are in the error, unless it has ever had the value. */
struct fact_history *fact_history_read(const struct survey *survey, const char *name,
                                       const char *value, struct pl_error *err);
void fact_history_destroy(struct fact_history *history); /* accepts NULL */

/* Its value for a sample of the measure on the node ("" for none), or NULL. The first sighting also
 * stands for earlier times. */
const char *fact_history_value(const struct fact_history *history, const char *node,
                               const struct measure *measure, int64_t time_us);
