/* matrix.h - one measure between every two nodes or switches, where a bad node is a cross and a bad
 * switch a band. */
#pragma once
#include "model/standing.h"
#include "query/survey.h"

/* The filter gives the measure (0 for the first headline), the nodes and the period. Without a
 * start, that is the latest week with samples. */
int matrix_of(struct survey *survey, const struct filter *filter, struct pair_matrix *matrix,
              struct pl_error *err);
