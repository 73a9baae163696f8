/* source.h - a file that the user named, in a form that can be read more than once: recognising a
 * format takes several looks, which neither a pipe nor gzip allows. */
#pragma once
#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct source {
    FILE *file; /* it can seek */
    bool is_pipe;
    int64_t modified_us; /* 0 for a pipe */
    uint64_t inode;
    bool is_cut; /* a copy ends with the first line that is too long */
};

/* The path may be "-". A copy, where one is needed, is made in `folder`, which may be NULL. Fails
 * with PL_NOT_FOUND for what can hold no results, and with PL_BAD_INPUT for what cannot be read. */
int source_open(const char *path, const char *folder, struct source *source, struct pl_error *err);
void source_close(struct source *source);
