/* upkeep.h - what `upgrade` and `rejudge` did. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct upgrade_result {
    const char *state_dir;
    bool was_due, is_done;
    int64_t samples, needed_bytes; /* estimates, made beforehand */
};

/* Counts of incidents. */
struct rejudge_result {
    int64_t open, ended;
};
