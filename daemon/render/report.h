/* report.h - the answer of `report`. */
#pragma once
#include "model/report.h"
#include "render/json.h"
#include "render/table.h"

/* One printable page, which needs no script and no other file. All its times are in UTC, as are the
 * days of trends and the times in incidents' summaries. */
void text_add_report(struct text *text, const struct report *report, struct arena *arena);

/* From report_figures.c: what the page says of faults, for programs and for the terminal. */
void json_put_report(json_t *object, const struct report *report, const char *file);
void report_print(const struct report *report, const char *file, struct terminal *terminal);

/* "2026-03-03 14:00". */
struct label minute_label(int64_t unix_us);
/* Each gives "" for NAN. */
struct label wait_label(double duration_us);
struct label percent_label(double share);
