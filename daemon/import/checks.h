/* checks.h - what the texts, times and values of an import must be like. Each call fails with
 * PL_BAD_INPUT and a sentence that calls the text `what`. An empty text passes. */
#pragma once
#include "model/sample.h"
#include "store/store.h"

int require_text(const char *what, const char *text, size_t limit, struct pl_error *err);
int require_name(const char *what, const char *name, struct pl_error *err);
/* A new node must have a host name. One that is stored may keep any. */
int require_node_name(struct store *store, const char *name, struct pl_error *err);
int require_time(int64_t time_us, int64_t now_us, struct pl_error *err);
int require_values(const struct reading *reading, struct pl_error *err);
