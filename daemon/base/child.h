/* child.h - other programs, each with a deadline.
 *
 * A child gets its own session, an empty signal mask, default dispositions, no descriptor of ours
 * and a clean environment: only what finds the user, programs, libraries and the scheduler. */
#pragma once
#include "base/text.h"
#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

struct child_request {
    const char *const *argv; /* NULL ends it; argv[0] is looked up in PATH */
    struct strings env;      /* NAME=VALUE, on top of the clean environment */
    const char *input;       /* standard input; NULL for none */
    int64_t timeout_us;
    const atomic_bool *must_stop; /* once set, the time is up; or NULL */
    size_t max_output_bytes; /* of each stream, beyond which the rest is dropped; 0 for 64 MiB */
};

struct child_result {
    int status;     /* the exit status, or 128 plus the signal */
    bool timed_out; /* its process group was killed */
    bool truncated;
    char *out, *err; /* in the arena; never NULL */
};

/* Runs a program to its end or its deadline. Fails only if it could not be started. */
int child_run(const struct child_request *request, struct arena *arena, struct child_result *result,
              struct pl_error *err);

/* The full path of a program in PATH, or NULL. */
const char *program_find(const char *name, struct arena *arena);
