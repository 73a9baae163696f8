/* verify_result.h - what a `verify` found. Hostlists are "" for no node. */
#pragma once
#include "model/stack.h"
#include <stdint.h>

struct verdict_list {
    const char *nodes;
    size_t count;
    struct settings reasons; /* a hostlist and a sentence each */
};

struct verify_result {
    struct verdict_list pass, fail, untested, missed_rollout;
    struct settings switches; /* those at fault, each with a sentence */
    struct strings checks;    /* that the verdicts rest on */
    struct settings left_out; /* other checks, as "a, b", each with why */
    const char *resumed, *still_drained;
    int64_t against_us;
    const char *trouble; /* why it could not begin, or NULL */
};

#define verify_result_is_clean(result) ((result)->fail.count + (result)->untested.count == 0)
