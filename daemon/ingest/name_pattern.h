/* name_pattern.h - what a file's path says of the results in it. */
#pragma once
#include "base/text.h"
#include <stdint.h>

/* NULL, empty or 0 for what it does not say. */
struct path_fields {
    struct strings nodes;
    const char *check, *stack, *variant;
    int ranks;
    int64_t time_us; /* read by this host's zone */
};

/* A pattern is as "{date}/{node}_to_{peer}_*.log". The calls below take only one that passed. */
int name_pattern_check(const char *pattern, struct pl_error *err);

/* Returns whether the pattern fits the last parts of the path, with or without a final .gz. */
bool name_pattern_match(const char *pattern, const char *path, struct arena *arena,
                        struct path_fields *fields);

/* Without a pattern, only what is plain to anyone: a date, and "cn01_to_cn02" or "cn01-cn02". */
struct path_fields path_fields_guess(const char *path, struct arena *arena);
