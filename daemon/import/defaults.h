/* defaults.h - giving results what their benchmark did not say: a time, nodes, a stack.
 *
 * The user's options come first, then the log around the results, then the file's path, and for a
 * time at last the file's own. A pattern's nodes count as the user's. */
#pragma once
#include "import/source.h"
#include "import/stage.h"
#include "ingest/formats.h"

struct defaults;

/* Borrows its arguments. What is assumed becomes a note of the input. */
struct defaults *defaults_create(const struct import_options *options, struct stage *stage,
                                 struct input *input);
void defaults_destroy(struct defaults *defaults);

/* Borrows both until the next file. */
void defaults_begin_file(struct defaults *defaults, const char *path, const struct source *source);

/* What they add is valid until the next reading. PL_BAD_INPUT is about the whole file. */
int defaults_fill_reading(struct defaults *defaults, struct reading *reading, struct pl_error *err);
/* One without a time goes with the last reading. */
void defaults_fill_fact(const struct defaults *defaults, struct fact *fact);
