/* verify_result.h - the result of a `verify`, as JSON and for people. */
#pragma once
#include "model/verify_result.h"
#include "render/table.h"

const char *verify_result_json(const struct verify_result *result, struct arena *arena);

/* The database keeps a request's result as that JSON. NULL gives an empty result. */
struct verify_result verify_result_parse(const char *stored, struct arena *arena);

void verify_result_print(const struct verify_result *result, size_t job_count,
                         struct terminal *terminal);
