/* analysis.h - a series and its steps, as JSON and for people. */
#pragma once
#include "model/timed_series.h"
#include "render/table.h"
#include "stats/steps.h"
#include <jansson.h>

void json_put_analysis(json_t *answer, const struct timed_series *series, const struct steps *steps,
                       struct arena *arena);
void analysis_print(const struct timed_series *series, const struct steps *steps,
                    struct terminal *terminal);
