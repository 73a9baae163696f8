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

/* The one line of a monitoring plugin, with performance data. `code` is its exit status. */
const char *status_nagios_line(const struct status *status, int code, struct arena *arena);
