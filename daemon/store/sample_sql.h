/* sample_sql.h - what the files that work on days of samples share. For store/ alone. */
#pragma once
#include "store/query.h"
#include "store/sample_rows.h"
#include "store/samples.h"

/* A query with :measure and :day bound. */
struct query *query_on_day(struct store *store, const char *sql, int64_t measure, int64_t day);

/* Notes that a day's samples changed, so that its roll-ups are made again. */
int store_rollups_outdate(struct store *store, int64_t measure, int64_t day, struct pl_error *err);

/* Adds rows that were stored before, each with its own import, and looks for no repeats. They are
 * in order, and of one measure and day. The roll-ups are left as they are. */
int store_rows_restore(struct store *store, const struct sample_row *rows, size_t count,
                       struct pl_error *err);

/* Each removes samples of one day, and leaves the roll-ups as they are. */
int store_day_remove(struct store *store, int64_t measure, int64_t day, struct pl_error *err);
int store_day_remove_import(struct store *store, int64_t measure, int64_t day, int64_t import,
                            int64_t *removed, struct pl_error *err);
