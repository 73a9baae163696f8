/* A header to its columns. Headings hold spaces and versions differ, so one ends at its unit, at a
 * wide gap, or where the format's rules know it. */
#include "ingest/benchmark.h"
#include <ctype.h>
#include <string.h>

enum { MAX_COLUMNS = 64, MAX_HEADING = 64 };

#define SPACE " \t"

static bool spells(const char *text, size_t length, const char *heading)
{
    for (const char *at = text;; at++, heading++) {
        while (at < text + length && strchr(SPACE "#", *at))
            at++;
        heading += strspn(heading, SPACE);
        if (at == text + length || !*heading)
            return at == text + length && !*heading;
        if (tolower((unsigned char)*at) != tolower((unsigned char)*heading))
            return false;
    }
}

static const struct column_rule *find_rule(const struct bench_format *format, const char *text,
                                           size_t length)
{
    for (const struct column_rule *rule = format->columns; rule->heading; rule++)
        if (spells(text, length, rule->heading))
            return rule;
    return NULL;
}

static size_t heading_length(const struct bench_format *format, const char *start)
{
    for (const char *end = start;;) {
        end += strspn(end, SPACE);
        end += strcspn(end, SPACE ")]");
        if (*end == ')' || *end == ']')
            return (size_t)(end + 1 - start);
        size_t length = (size_t)(end - start), gap = strspn(end, SPACE);
        if (!end[gap] || length > MAX_HEADING)
            return length;
        if (!strchr("([", end[gap]) &&
            (gap > 1 || *end == '\t' || find_rule(format, start, length)))
            return length;
    }
}

static bool is_taken(const struct bench_table *table, const struct column_rule *rule)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].rule == rule)
            return true;
    return false;
}

static const char *metric_of(const struct bench_log *log, const struct column_rule *rule)
{
    const struct bench_table *table = &log->table;
    const char *stem = "";
    if (log->title.format->repeated && is_taken(table, rule))
        stem = log->title.format->repeated;
    for (size_t i = 0; i < table->column_count && !*stem && strchr("_", *rule->metric); i++)
        stem = table->columns[i].metric ? table->columns[i].metric : "";
    return arena_printf(log->table_arena, "%s%s", stem, rule->metric);
}

static struct bench_column read_heading(const struct bench_log *log, const char *text,
                                        size_t length)
{
    static const struct column_rule other_result = { .role = COLUMN_MEDIAN, .is_unjudged = true },
                                    other = { .role = COLUMN_WORD };
    char *name = arena_strndup(log->table_arena, text, length);
    char *unit = strchr(")]", name[length - 1]) ? strpbrk(name, "([") : NULL;
    if (unit) {
        name[length - 1] = '\0';
        *unit++ = '\0';
    }
    const struct column_rule *rule = find_rule(log->title.format, name, strlen(name));
    if (rule && rule->role <= COLUMN_MAX)
        return (struct bench_column){ rule, metric_of(log, rule),
                                      .unit = unit ? unit : rule->unit };
    if (rule)
        return (struct bench_column){ .rule = rule };

    const char *metric = slug(name, log->table_arena);
    if (unit && *metric)
        return (struct bench_column){ &other_result, metric, .unit = unit };
    input_remark(log->input, REMARK_NOTE, "line %ld: the column \"%.60s\" was left out", log->line,
                 name);
    return (struct bench_column){ .rule = &other };
}

void bench_read_header(struct bench_log *log, const char *header)
{
    struct bench_table *table = &log->table;
    const char *at = header + strspn(header, "#" SPACE);
    while (*at && table->column_count < MAX_COLUMNS) {
        size_t length = heading_length(log->title.format, at);
        struct bench_column column = read_heading(log, at, length);
        if (column.metric && !column.unit)
            column.unit = "";
        *arena_push(log->table_arena, table->columns, table->column_count) = column;
        at += length + strspn(at + length, SPACE);
    }
}
