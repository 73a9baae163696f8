/* why.h - the answers of `why` and `incidents ID --jobs`. */
#pragma once
#include "model/why.h"
#include "render/json.h"
#include "render/table.h"

void json_put_why(json_t *object, const struct why *why, struct arena *arena);
void why_print(const struct why *why, struct terminal *terminal);

void json_put_affected_jobs(json_t *object, const struct affected_jobs *affected,
                            struct arena *arena);
void affected_jobs_print(const struct affected_jobs *affected, struct terminal *terminal);
