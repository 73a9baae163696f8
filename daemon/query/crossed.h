/* crossed.h - how the pairs that crossed a switch or link fared, by the judge's yardstick. */
#pragma once
#include "model/crossed.h"
#include "query/survey.h"

struct crossed_question {
    const char *name;
    int64_t measure;            /* 0 for the first headline */
    int64_t since_us, until_us; /* with a start of 0, a week */
    int64_t counted_since_us;
};

int crossed_find(struct survey *survey, const struct crossed_question *question,
                 struct crossed *crossed, struct pl_error *err);
