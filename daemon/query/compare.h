/* compare.h - each measure's change between two periods, sets of nodes, groups, values of a fact,
 * stacks or variants. */
#pragma once
#include "model/comparison.h"
#include "query/survey.h"

struct compare_question {
    const char *operands[SIDE_COUNT]; /* as typed; the second is NULL beside a mark */
    struct filter filter;
    double min_change; /* 0.02 for 2% */
};

int compare_sides(struct survey *survey, const struct compare_question *question,
                  struct comparison_table *table, struct pl_error *err);
