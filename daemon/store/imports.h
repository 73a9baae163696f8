/* imports.h - the record of imports, by which one can be undone. */
#pragma once
#include "model/import.h"
#include "store/samples.h"

/* Whoever imports, undoes or prunes holds this lock (see store_try_lock). */
#define IMPORT_LOCK "import"

/* Sets the record's id. An unfinished import of the same source is taken up again, so that one id
 * covers all that the two attempts stored. */
int store_import_begin(struct store *store, struct import_record *record, struct pl_error *err);

/* Says where the import is going to put samples. */
int store_import_span(struct store *store, int64_t id, const struct measure_span *span,
                      struct pl_error *err);

/* The time that was given to some text without a date, known by `key`. It is 0 if there is none. */
int store_undated_time(struct store *store, const char *key, int64_t *time_us,
                       struct pl_error *err);
int store_undated_add(struct store *store, int64_t id, const char *key, int64_t time_us,
                      struct pl_error *err);

/* Adds to the import's counts, and sets its state. */
int store_import_update(struct store *store, int64_t id, enum import_state state, int64_t samples,
                        int64_t facts, struct pl_error *err);

/* Ends the import. One that added nothing leaves no record, and sets `*id` to 0. */
int store_import_finish(struct store *store, int64_t *id, struct pl_error *err);

/* Oldest first. */
int store_imports(struct store *store, struct arena *arena, struct import_record **records,
                  size_t *count, struct pl_error *err);

/* Removes the import's samples and facts, and sets the record's counts to those removed. Opens its
 * own transactions, and may be run again if it is cut short. */
int store_import_undo(struct store *store, const struct config *config,
                      struct import_record *record, struct pl_error *err);
