/* status.h - the answer of `status`, for people, for programs and for Nagios. */
#pragma once
#include "model/status.h"
#include "render/table.h"
#include <jansson.h>

extern const char *const health_names[HEALTH_STALE + 1];

/* "All is well on 256 nodes." */
const char *status_verdict(const struct status *status, struct arena *arena);

void status_print(const struct status *status, struct terminal *terminal);
void json_put_status(json_t *object, const struct status *status, struct arena *arena);

/* A monitoring plugin's exit status, and its one line with performance data. */
int status_nagios_code(const struct status *status);
const char *status_nagios_line(const struct status *status, struct arena *arena);
