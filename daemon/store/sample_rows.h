/* sample_rows.h - samples as they are stored: by the day, and with the names of their runs.
 * For moving them in and out in bulk. */
#pragma once
#include "base/clock.h"
#include "model/sample.h"
#include "store/store.h"

struct sample_row {
    struct sample sample;
    const char *run_name; /* "" for none; a live run's id in decimal */
    int64_t import;       /* of a row that was read: 0 if it was measured here */
    int64_t repeat;       /* of a row to add: how many launches before it gave the very same */
};

static inline int64_t day_of(int64_t unix_us)
{
    return unix_us / DAY_US;
}

/* The stored order. Rows that compare equal are the same sample, unless their `repeat` differs. */
int sample_row_compare(const struct sample_row *a, const struct sample_row *b);
void sample_rows_sort(struct sample_row *rows, size_t count);

/* Adds those of the rows, which are in order, that the store lacks, and adds their number to
 * `*added`. `import` is 0 for a live run. */
int store_rows_add(struct store *store, const struct sample_row *rows, size_t count, int64_t import,
                   int64_t *added, struct pl_error *err);

/* Counts likewise, and writes nothing. */
int store_rows_count_new(struct store *store, const struct sample_row *rows, size_t count,
                         int64_t *added, struct pl_error *err);

/* The row is valid during the call. Returns -1, with the error filled, to stop and fail. */
typedef int row_visitor(void *context, const struct sample_row *row, struct pl_error *err);

/* One day of one measure. */
int store_day_rows(struct store *store, int64_t measure, int64_t day, row_visitor *visit,
                   void *context, struct pl_error *err);

#define NO_DAY INT64_MAX

/* Moves `*day` on to the first day, from itself, on which the measure has samples, or to NO_DAY. */
int store_seek_day(struct store *store, int64_t measure, int64_t *day, struct pl_error *err);
