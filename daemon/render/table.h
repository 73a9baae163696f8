/* table.h - output for people: lines and aligned tables, in colour only on a terminal.
 * Control characters in what is printed never reach the terminal. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct terminal {
    FILE *out;
    bool colour;
    int width;           /* in columns, or 0 for no limit */
    int64_t now_us;      /* for ages */
    struct arena *arena; /* scratch for whoever prints */
};

enum tone { TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_BAD, TONE_DIM, TONE_STRONG };

/* Adds no newline of its own. */
void terminal_print(struct terminal *terminal, enum tone tone, const char *format, ...)
    PL_PRINTF(3);

/* Goes on from the cursor, which is at `column`, and starts each further line there too. */
void terminal_wrap(struct terminal *terminal, enum tone tone, int column, const char *text);

/* A dim label, padded to `width`, its text, and a newline. */
void terminal_field(struct terminal *terminal, int width, const char *label, const char *text);

/* A paragraph, wrapped to the terminal's width, indented, and ended with a newline. */
void terminal_paragraph(struct terminal *terminal, int indent, const char *text);

struct table;

/* `headings` is as "ID>|STATE|SUMMARY", where > aligns a column to the right. The table lives in
 * the terminal's arena. Columns that stay empty are left out, and the last one wraps. */
struct table *table_create(struct terminal *terminal, const char *headings);
/* Cells fill the rows from left to right. */
void table_cell(struct table *table, enum tone tone, const char *format, ...) PL_PRINTF(3);
void table_text(struct table *table, const char *text); /* NULL is "" */
void table_print(const struct table *table);            /* nothing, if it has no rows */

/* One line on standard error that each call rewrites; on anything but a terminal, a line for each
 * call whose text differs, at most every few seconds. Starts as { 0 }. */
struct progress {
    int64_t shown_mono_us;
    char shown[160];
};

void progress_show(struct progress *progress, const char *format, ...) PL_PRINTF(2);
void progress_end(struct progress *progress);
