/* change_log.h - what was changed and when: marks, and changes of facts gathered into roll-outs. */
#pragma once
#include "model/change.h"
#include "query/survey.h"

/* The changes within the filter's times that concern it, on its nodes or on none. Oldest first, in
 * the survey's arena. */
int change_log_rollouts(struct survey *survey, const struct filter *filter,
                        struct rollouts *rollouts, struct pl_error *err);

/* The latest `limit` of those and of the marks. */
int change_log_read(struct survey *survey, const struct filter *filter, size_t limit,
                    struct change_log *log, struct pl_error *err);
