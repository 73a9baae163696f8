/* trend.h - the answer of `trend`. */
#pragma once
#include "model/trend.h"
#include "render/json.h"
#include "render/table.h"

void text_add_trend_json(struct text *json, const struct trend *trend);
void trend_print(const struct trend *trend, struct terminal *terminal);

const char *path_phrase(enum path path); /* "within a switch" */
/* "pairs 8 B latency, gpu, within a switch". NULL leaves out the group or the path. */
const char *cohort_title(const struct measure *measure, const char *group, const enum path *path,
                         struct arena *arena);
