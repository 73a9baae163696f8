#include "ingest/dumps.h"
#include "base/map.h"
#include "base/memory.h"
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Room for a prompt, a login banner and the tools' warnings above a dump. */
enum { LINES_TO_RECOGNISE = 500, FIRST_LINES = 20 };

static const struct dump_format *const formats[] = {
    &format_ibnetdiscover,
    &format_ibnetdiscover_ports,
    &format_ibqueryerrors,
    &format_dump_fts,
};

bool scan_text(const char **at, const char *text)
{
    const char *start = *at + strspn(*at, " \t");
    if (!starts_with(start, text))
        return false;
    *at = start + strlen(text);
    return true;
}

bool scan_number(const char **at, int base, uint64_t most, uint64_t *number)
{
    const char *start = *at + strspn(*at, " \t");
    char *end;
    if (!isxdigit((unsigned char)*start))
        return false;
    errno = 0;
    *number = strtoull(start, &end, base);
    if (end == start || errno || *number > most)
        return false;
    *at = end;
    return true;
}

bool scan_port(const char **at, int *port)
{
    uint64_t number;
    if (!scan_number(at, 10, PORT_MAX, &number) || !number)
        return false;
    *port = (int)number;
    return true;
}

int dump_next_line(struct dump_reader *reader, char **line)
{
    int more;
    while ((more = lines_next(&reader->lines, reader->err)) > 0)
        if (reader->lines.line.length && *(*line = clean_line(&reader->lines.line)))
            break;
    return more;
}

int dump_garbled(struct dump_reader *reader, const char *expected)
{
    const char *line = printable(text_string(&reader->lines.line), false, reader->arena);
    return pl_refuse(reader->err, "line %ld: expected %s, but found \"%.80s\"",
                     reader->lines.number, expected, line + strspn(line, " "));
}

static int start_over(struct dump_reader *reader, FILE *file)
{
    lines_free(&reader->lines);
    reader->lines = (struct lines){ .file = file };
    return fseeko(file, 0, SEEK_SET) < 0 ? pl_fail_errno(reader->err, "cannot read it") : 0;
}

static int recognise(struct dump_reader *reader, const struct dump_format **format)
{
    char *line;
    int more;
    while ((more = dump_next_line(reader, &line)) > 0 && reader->lines.number < LINES_TO_RECOGNISE)
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            if ((*format = formats[i])->is_telltale(line))
                return 0;
    return more < 0 ? -1
                    : pl_missing(reader->err,
                                 "it is no output of ibnetdiscover, ibqueryerrors or dump_fts");
}

bool dump_begins(FILE *file)
{
    struct pl_error ignored;
    struct dump_reader reader = { .err = &ignored };
    const struct dump_format *format;
    bool begins = start_over(&reader, file) == 0 && recognise(&reader, &format) == 0 &&
                  reader.lines.number <= FIRST_LINES && format->kind != DUMP_ERRORS;
    lines_free(&reader.lines);
    return begins;
}

int dump_read(FILE *file, struct arena *arena, struct dump *dump, struct pl_error *err)
{
    struct dump_reader reader = { .arena = arena, .dump = dump, .err = err };
    const struct dump_format *format = NULL;
    int result = -1;
    if (start_over(&reader, file) == 0 && recognise(&reader, &format) == 0 &&
        start_over(&reader, file) == 0) {
        *dump = (struct dump){ .kind = format->kind, .format = format->name };
        result = format->read(&reader);
    }
    lines_free(&reader.lines);
    return result;
}

static int read_names(char *rest, struct map *names, struct arena *arena, struct pl_error *err)
{
    for (long number = 1; rest; number++) {
        const char *line = trim(cut_line(&rest)), *at = line;
        uint64_t guid;
        if (!*at || *at == '#')
            continue;
        bool has_guid = starts_with(at, "0x") || starts_with(at, "0X");
        has_guid =
            has_guid && scan_number(&at, 16, UINT64_MAX, &guid) && isblank((unsigned char)*at);
        bool is_quoted = scan_text(&at, "\"");
        char *name = trim(arena_strndup(arena, at, strcspn(at, is_quoted ? "\"" : "#")));
        if (!has_guid || !*name)
            return pl_refuse(err, "line %ld: expected 0xGUID \"NAME\", but found \"%.60s\"", number,
                             printable(line, false, arena));
        *(const char **)map_slot(names, &guid, sizeof guid) = printable(name, false, arena);
    }
    return 0;
}

int dump_apply_names(struct dump *dump, const char *map_text, struct arena *arena,
                     struct pl_error *err)
{
    struct map *names = map_create(sizeof(const char *));
    map_text += bom_length(map_text);
    int result = read_names(arena_strdup(arena, map_text), names, arena, err);
    for (size_t i = 0; result == 0 && i < dump->device_count; i++) {
        struct dump_device *device = &dump->devices[i];
        const char **name = map_find(names, &device->card_guid, sizeof(uint64_t));
        if (name || (name = map_find(names, &device->guid, sizeof(uint64_t))))
            device->description = *name;
    }
    map_destroy(names);
    return result;
}
