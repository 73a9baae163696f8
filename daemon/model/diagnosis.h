/* diagnosis.h - what `doctor` found out about the set-up. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum diagnosis_grade { GRADE_OK, GRADE_WARNING, GRADE_FAILED };

struct diagnosis_note {
    enum diagnosis_grade grade;
    const char *subject, *detail;
    const char *advice; /* how to mend it, or NULL */
};

struct diagnosis {
    struct diagnosis_note *notes;
    size_t count;
    size_t failures;

    bool has_budget; /* the examination got as far as these two */
    int64_t sweep_node_us, budget_interval_us;
};
