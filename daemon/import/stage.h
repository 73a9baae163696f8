/* stage.h - an import on its way in. Everything is checked and set aside first, so that a wrong row
 * stops the import before anything is stored; it then goes in sorted, in short transactions.
 * Memory does not grow with the number of samples. */
#pragma once
#include "import/import.h"
#include "ingest/origin.h"
#include "model/fact.h"
#include "store/imports.h"

struct stage;

/* Borrows its arguments. The summary's strings go in the arena. */
struct stage *stage_create(struct store *store, const struct config *config,
                           const struct import_options *options, struct arena *arena,
                           struct pl_error *err);
void stage_destroy(struct stage *stage); /* accepts NULL */

/* After PL_BAD_INPUT, which gives no line, the stage is as it was. A node that has been renamed
 * since the time of a reading or fact is found by the name that it had. */
int stage_reading(struct stage *stage, const struct reading *reading, const struct origin *origin,
                  struct pl_error *err);
int stage_fact(struct stage *stage, const struct fact *fact, struct pl_error *err);

/* After the last reading, and before the summary is read. */
int stage_finish(struct stage *stage, struct pl_error *err);

/* Text that carries no date must get the same one whenever it is imported, or a copy of it would
 * count twice. Replaces `*time_us` with the time that `key` had before, if `recall` and there is
 * one, and returns whether it did, or -1. */
int stage_undated(struct stage *stage, const char *key, bool recall, int64_t *time_us,
                  struct pl_error *err);

const struct import_summary *stage_summary(const struct stage *stage);

typedef void stage_progress(void *context, int64_t samples_done);

/* Stores what is new, the dumps too, and fills in the record's id and counts; the id is 0 if
 * nothing was new. A dry run only counts the new samples. Either may be done once, with IMPORT_LOCK
 * held. */
int stage_store(struct stage *stage, struct import_record *record, struct dump_accounts dumps,
                bool dry_run, stage_progress *progress, void *context, struct pl_error *err);
