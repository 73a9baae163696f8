/* series.h - CSV with the columns time and value. */
#pragma once
#include "ingest/csv.h"
#include "model/timed_series.h"

/* The series is in the arena. Errors name the line. */
int ingest_series(FILE *file, const struct csv_style *style, struct arena *arena,
                  struct timed_series *series, struct pl_error *err);
