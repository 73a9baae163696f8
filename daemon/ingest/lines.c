#include "ingest/lines.h"
#include "base/memory.h"
#include <string.h>

/* Moves what the block holds of the current line into it. Returns whether the line ended there. */
static bool take_from_block(struct lines *lines)
{
    if (lines->after_cr && lines->block[lines->at] == '\n')
        lines->at++;
    const char *start = lines->block + lines->at;
    size_t left = lines->filled - lines->at;
    const char *end = memchr(start, '\n', left);
    size_t length = end ? (size_t)(end - start) : left;
    if ((end = memchr(start, '\r', length)))
        length = (size_t)(end - start);

    size_t room = line_limit(*(lines->line.length ? lines->line.data
                               : length           ? start
                                                  : "")) -
                  lines->line.length;
    text_append(&lines->line, start, MIN(length, room));
    lines->too_long |= length > room;
    bool ended = length < left;
    lines->after_cr = ended && start[length] == '\r';
    lines->at += length + ended;
    return ended;
}

int lines_next(struct lines *lines, struct pl_error *err)
{
    struct text *line = &lines->line;
    text_clear(line);
    lines->too_long = false;
    do {
        if (lines->at < lines->filled)
            continue;
        lines->at = 0;
        lines->filled = fread(lines->block, 1, sizeof lines->block, lines->file);
        if (ferror(lines->file))
            return pl_fail_errno(err, "cannot read past line %ld", lines->number);
        if (!lines->filled && !line->length)
            return 0;
    } while (lines->filled && !take_from_block(lines));

    /* On any line, since files get joined with cat. */
    size_t mark = strlen(UTF8_BOM);
    if (*line->data == *UTF8_BOM && starts_with(line->data, UTF8_BOM)) {
        line->length -= mark;
        memmove(line->data, line->data + mark, line->length + 1);
    }
    lines->number++;
    return 1;
}

void lines_free(struct lines *lines)
{
    text_free(&lines->line);
}

char *clean_line(struct text *line)
{
    char *end = line->data;
    for (const char *at = line->data; at < line->data + line->length; at++) {
        if (at[0] == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;?");
        } else if (at[0] == '\xc2' && at[1] == '\xa0') {
            *end++ = ' ';
            at++;
        } else if (*at) {
            *end++ = *at;
        }
    }
    *end = '\0';
    return trim(line->data);
}
