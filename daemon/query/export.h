/* export.h - samples or facts as CSV that `import` reads back, a piece at a time. */
#pragma once
#include "model/config.h"
#include "model/sample.h"
#include "store/store.h"

struct export;

/* Keeps none of its arguments. It is an error if the filter names what does not exist. */
struct export *export_create(struct store *store, const struct config *config,
                             const struct filter *filter, bool of_facts, struct pl_error *err);
void export_destroy(struct export *export); /* accepts NULL */

/* Appends some whole rows, and leaves no query open, so it may be given another connection each
 * time. Returns 1, or 0 at the end, or -1. */
int export_next(struct export *export, struct store *store, struct text *out, struct pl_error *err);
