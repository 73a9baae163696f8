/* report.h - a period's trends, incidents, changes, coverage and cost. */
#pragma once
#include "model/report.h"
#include "query/survey.h"

struct report_question {
    int64_t since_us, until_us; /* 0 for the latest 30 days, and for now */
    const char *group;          /* or NULL */
    /* The planner's: see cycle/coverage.h. The nodes are those of the survey's cluster. */
    struct coverage coverage;
    const struct node_coverage *nodes;
};

int report_of(struct survey *survey, const struct report_question *question, struct report *report,
              struct pl_error *err);

/* From report_faults.c: the incidents, their accounts and the repeat offenders. */
int report_add_faults(struct survey *survey, struct report *report, struct pl_error *err);
