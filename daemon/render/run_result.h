/* run_result.h - the result of a `run`, as JSON and for people. */
#pragma once
#include "model/run_result.h"
#include "render/table.h"

const char *run_result_json(const struct run_result *result, struct arena *arena);

/* The database keeps a request's result as that JSON. This reads what is printed, and
 * whether it has a finding. */
struct run_result run_result_parse(const char *stored, struct arena *arena);

void run_result_print(const struct run_result *result, struct terminal *terminal);
