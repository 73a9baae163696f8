#include "render/table.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include <string.h>
#include <unistd.h>

enum { GAP = 2, NARROWEST_WRAP = 24 };

static const char *const tone_codes[] = {
    [TONE_GOOD] = "32", [TONE_WARNING] = "33", [TONE_BAD] = "1;31",
    [TONE_DIM] = "2",   [TONE_STRONG] = "1",
};

struct cell {
    const char *text;
    enum tone tone;
};

struct column {
    bool right_aligned, used;
    int width;
};

struct table {
    struct terminal *terminal;
    struct column *columns;
    size_t column_count;
    struct cell *cells; /* the headings are the first row */
    size_t cell_count;
};

/* Counts characters, not their continuation bytes. */
static int width_of(const char *text, size_t length)
{
    int width = 0;
    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void put(struct terminal *terminal, enum tone tone, const char *text, size_t length)
{
    if (terminal->colour && tone != TONE_PLAIN)
        fprintf(terminal->out, "\033[%sm%.*s\033[0m", tone_codes[tone], (int)length, text);
    else
        fwrite(text, 1, length, terminal->out);
}

/* The cursor is at column `indent`, where each further line starts too. */
static void put_wrapped(struct terminal *terminal, enum tone tone, const char *text, int indent)
{
    int room = terminal->width - indent;
    while (room >= NARROWEST_WRAP && width_of(text, strlen(text)) > room) {
        size_t length = strcspn(text, " ");
        for (size_t next; text[length]; length = next) {
            next = length + 1 + strcspn(text + length + 1, " ");
            if (width_of(text, next) > room)
                break;
        }
        if (!text[length])
            break;
        put(terminal, tone, text, length);
        fprintf(terminal->out, "\n%*s", indent, "");
        text += length + 1;
    }
    put(terminal, tone, text, strlen(text));
}

void terminal_print(struct terminal *terminal, enum tone tone, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text =
        printable(arena_vprintf(terminal->arena, format, args), true, terminal->arena);
    va_end(args);
    put(terminal, tone, text, strlen(text));
}

void terminal_wrap(struct terminal *terminal, enum tone tone, int column, const char *text)
{
    put_wrapped(terminal, tone, printable(text, false, terminal->arena), column);
}

void terminal_field(struct terminal *terminal, int width, const char *label, const char *text)
{
    terminal_print(terminal, TONE_DIM, "%-*s", width, label);
    terminal_wrap(terminal, TONE_PLAIN, width, text);
    fputc('\n', terminal->out);
}

void terminal_paragraph(struct terminal *terminal, int indent, const char *text)
{
    fprintf(terminal->out, "%*s", indent, "");
    terminal_wrap(terminal, TONE_PLAIN, indent, text);
    fputc('\n', terminal->out);
}

struct table *table_create(struct terminal *terminal, const char *headings)
{
    struct strings names = strings_split(headings, "|", terminal->arena);
    struct table *table = arena_new(terminal->arena, struct table, 1);
    table->terminal = terminal;
    table->columns = arena_new(terminal->arena, struct column, names.count);
    table->column_count = names.count;
    for (size_t i = 0; i < names.count; i++) {
        table->columns[i].right_aligned = ends_with(names.items[i], ">");
        table_cell(table, TONE_DIM, "%.*s", (int)strcspn(names.items[i], ">"), names.items[i]);
    }
    return table;
}

void table_cell(struct table *table, enum tone tone, const char *format, ...)
{
    struct arena *arena = table->terminal->arena;
    va_list args;
    va_start(args, format);
    const char *text = printable(arena_vprintf(arena, format, args), false, arena);
    va_end(args);

    struct column *column = &table->columns[table->cell_count % table->column_count];
    column->width = MAX(column->width, width_of(text, strlen(text)));
    column->used |= *text && table->cell_count >= table->column_count;
    *arena_push(arena, table->cells, table->cell_count) = (struct cell){ text, tone };
}

void table_text(struct table *table, const char *text)
{
    table_cell(table, TONE_PLAIN, "%s", text ? text : "");
}

static void print_row(const struct table *table, const struct cell *cells)
{
    int start = 0, cursor = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column->used)
            continue;
        size_t length = strlen(cells[i].text);
        if (strspn(cells[i].text, " ") < length) {
            int width = width_of(cells[i].text, length);
            int at = column->right_aligned ? start + column->width - width : start;
            fprintf(table->terminal->out, "%*s", at - cursor, "");
            if (i + 1 == table->column_count)
                put_wrapped(table->terminal, cells[i].tone, cells[i].text, at);
            else
                put(table->terminal, cells[i].tone, cells[i].text, length);
            cursor = at + width;
        }
        start += column->width + GAP;
    }
    fputc('\n', table->terminal->out);
}

void table_print(const struct table *table)
{
    if (table->cell_count == table->column_count)
        return;
    for (size_t i = 0; i + table->column_count <= table->cell_count; i += table->column_count)
        print_row(table, &table->cells[i]);
}

void progress_show(struct progress *progress, const char *format, ...)
{
    bool rewrites = isatty(STDERR_FILENO);
    int64_t now_mono_us = clock_mono_us(), pause_us = rewrites ? SECOND_US / 10 : 3 * SECOND_US;
    if (progress->shown[0] && now_mono_us - progress->shown_mono_us < pause_us)
        return;

    struct arena *arena = arena_create();
    va_list args;
    va_start(args, format);
    const char *line = printable(arena_vprintf(arena, format, args), false, arena);
    va_end(args);
    if (strncmp(line, progress->shown, sizeof progress->shown - 1) != 0) {
        /* Wrapping is turned off meanwhile, since only one row of the screen is rewritten. */
        fprintf(stderr, rewrites ? "\r\033[K\033[?7l%s\033[?7h" : "%s\n", line);
        snprintf(progress->shown, sizeof progress->shown, "%s", line);
        progress->shown_mono_us = now_mono_us;
    }
    arena_destroy(arena);
}

void progress_end(struct progress *progress)
{
    if (progress->shown[0] && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    *progress = (struct progress){ 0 };
}
