/* measures.h - adding measures, for those who write samples. samples.h reads them. */
#pragma once
#include "model/measure.h"
#include "store/store.h"
#include <stdbool.h>

/* Finds the measure, or adds it. In another unit it is another measure, since the values could not
 * be compared. `better` replaces the stored direction only if `overrule`. Returns 1 if that
 * changed, else 0, or -1. */
int store_measure_intern(struct store *store, const struct measure *measure, bool overrule,
                         int64_t *id, struct pl_error *err);

/* Widens the measure's span to take in these times. */
int store_measure_extend(struct store *store, int64_t id, int64_t first_us, int64_t last_us,
                         struct pl_error *err);

/* For store/ alone: binds all that tells one measure from another, from :check to :unit. */
struct query;
void query_bind_measure(struct query *query, const struct measure *measure);
/* Reads twelve columns, in the order of the table `measures`. */
struct measure query_measure(struct query *query, int first, struct arena *arena);
