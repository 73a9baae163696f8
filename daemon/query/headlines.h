/* headlines.h - the few measures that stand for the rest. */
#pragma once
#include "model/measure_list.h"
#include "query/survey.h"

enum { MAX_HEADLINES = 6 };

/* One measure for each check, metric and variant, the most telling first. In the arena. */
struct topics headlines_of(const struct topics *topics, struct arena *arena);

/* The measure with that id or, for 0, the first headline; NULL if nothing has been measured. */
int headline_or_chosen(struct survey *survey, int64_t id, const struct measure **measure,
                       struct pl_error *err);

/* The measures that the filter allows, with their headlines marked. */
int measures_list(struct survey *survey, const struct filter *filter, struct measure_list *list,
                  struct pl_error *err);
