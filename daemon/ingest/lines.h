/* lines.h - a file line by line, whether they end in LF, CRLF or CR, in bounded memory. */
#pragma once
#include "base/text.h"
#include <stdio.h>

enum { MAX_LINE_BYTES = 1 << 20, MAX_JSON_BYTES = 64 << 20 };

/* The limit for a line that starts so. A whole JSON report may be on one. */
static inline size_t line_limit(char first)
{
    return first == '{' ? MAX_JSON_BYTES : MAX_LINE_BYTES;
}

/* Starts as { .file = file }. Release with lines_free. */
struct lines {
    FILE *file;
    long number;      /* of the current line, from 1 */
    struct text line; /* without its end or a byte order mark; it may hold NULs */
    bool too_long;    /* it was cut at its limit */
    char block[16 << 10];
    size_t at, filled;
    bool after_cr;
};

/* Returns 1, 0 at the end, or -1. */
int lines_next(struct lines *lines, struct pl_error *err);
void lines_free(struct lines *lines);

/* Text that was pasted from a page may have no-break spaces, and a terminal's has colours. */
char *clean_line(struct text *line);
