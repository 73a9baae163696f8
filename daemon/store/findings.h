/* findings.h - what the judge has found and learned, as rows that outlast its pages. */
#pragma once
#include "judge/judge.h"
#include "store/store.h"

/* Every suspect, and all findings of the incidents that had one open at or after a time. */
int store_findings(struct store *store, int64_t since_us, struct arena *arena,
                   struct findings *findings, struct pl_error *err);
/* The confirmed findings of one measure that held at some time between two. */
int store_measure_findings(struct store *store, int64_t measure, int64_t since_us, int64_t until_us,
                           struct arena *arena, struct findings *findings, struct pl_error *err);
/* Inserts it, setting its id, or updates it. */
int store_finding_save(struct store *store, struct finding *finding, struct pl_error *err);
int store_finding_delete(struct store *store, int64_t id, struct pl_error *err);
/* Moves every time of theirs from one on back. */
int store_findings_redate(struct store *store, int64_t since_us, int64_t shift_us,
                          struct pl_error *err);

/* Those of one measure, or (0) of all. */
int store_levels(struct store *store, int64_t measure, struct arena *arena, struct levels *levels,
                 struct pl_error *err);
/* Replaces the levels of each measure that has one here. A measure's are together. */
int store_levels_put(struct store *store, const struct levels *levels, struct pl_error *err);

/* Ends the node's findings at the judge's next pass, unless it has been bad since. */
int store_clearance_add(struct store *store, const struct clearance *clearance,
                        struct pl_error *err);
/* Those from a time on, oldest first. */
int store_clearances(struct store *store, int64_t since_us, struct arena *arena,
                     const struct clearance **clearances, size_t *count, struct pl_error *err);
