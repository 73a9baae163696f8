/* archive.h - the store, as the judge sees it. */
#pragma once
#include "judge/judge.h"
#include "store/store.h"

struct stored_archive {
    struct store *store;
    bool failed;
    struct pl_error failure;
};

struct archive archive_of(struct stored_archive *stored);
