/* dumps.h - the output of the fabric's own tools, recognised by what it holds. */
#pragma once
#include "ingest/lines.h"
#include "model/dump.h"

enum { DUMP_MAX_DEVICES = 1 << 18, DUMP_MAX_TABLE_BYTES = 1 << 28 };

/* The file must be able to seek. Fails with PL_NOT_FOUND if it is no dump, and with PL_BAD_INPUT,
 * naming the line, if it is garbled or cut off. The dump is in the arena. */
int dump_read(FILE *file, struct arena *arena, struct dump *dump, struct pl_error *err);

/* Whether a dump of cables or routes begins in the first lines of the file. */
bool dump_begins(FILE *file);

/* Gives devices the names of a node name map, whose lines are: 0xGUID "NAME". */
int dump_apply_names(struct dump *dump, const char *map_text, struct arena *arena,
                     struct pl_error *err);

/* ------------------------------------------------------------- for the formats, a file for each */

struct dump_reader {
    struct lines lines;
    struct arena *arena;
    struct dump *dump;
    struct pl_error *err;
};

struct dump_format {
    const char *name;
    enum dump_kind kind;
    bool (*is_telltale)(const char *line); /* no other text has such a line */
    int (*read)(struct dump_reader *reader);
};

extern const struct dump_format format_ibnetdiscover, format_ibnetdiscover_ports,
    format_ibqueryerrors, format_dump_fts;

/* Gives the next line that is not blank, without the white space around it. Returns 1, 0 at the
 * end, or -1. */
int dump_next_line(struct dump_reader *reader, char **line);

/* Is -1, with the present line's number and text in the error. */
int dump_garbled(struct dump_reader *reader, const char *expected);

/* Each skips blanks, and then moves past what it is asked for, if that is there. */
bool scan_text(const char **at, const char *text);
bool scan_number(const char **at, int base, uint64_t most, uint64_t *number);
bool scan_port(const char **at, int *port);
