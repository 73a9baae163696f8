/* metrics.h - the page that Prometheus scrapes. */
#pragma once
#include "model/metrics.h"

void text_add_metrics(struct text *out, const struct metrics *metrics, struct arena *arena);
