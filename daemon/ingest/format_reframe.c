/* ReFrame's performance logs and run reports. Sites choose a log's fields: version 4 names them in
 * a header, and version 3 writes "time|reframe VERSION|test on system using
 * environment|name=value|...". */
#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "ingest/benchmark.h"
#include <limits.h>
#include <math.h>
#include <string.h>

enum { MAX_FIELDS = 2000 };

/* One line's fields. ReFrame's null and None are "". */
struct perflog_line {
    struct bench_log *log;
    struct strings names, values;
};

/* Keeps empty fields. ReFrame quotes nothing, so JSON may hold the separator. */
static struct strings split_fields(const char *line, char separator, struct arena *arena)
{
    struct strings fields = { 0 };
    const char *start = line;
    int depth = 0;
    for (const char *at = line; fields.count < MAX_FIELDS; at++) {
        depth += (*at == '{' || *at == '[') - (depth > 0 && (*at == '}' || *at == ']'));
        if (*at && (*at != separator || depth > 0))
            continue;
        char *field = trim(arena_strndup(arena, start, (size_t)(at - start)));
        strings_add(&fields, arena, same(field, "null") || same(field, "None") ? "" : field);
        if (!*at)
            break;
        start = at + 1;
    }
    return fields;
}

/* The value of the first of these names, between spaces, that has one; or "". */
static const char *field(const struct perflog_line *record, const char *names)
{
    struct strings wanted = strings_split(names, " ", record->log->line_arena);
    for (size_t i = 0; i < wanted.count; i++) {
        int index = word_index(record->names.items, record->names.count, wanted.items[i]);
        if (index >= 0 && *record->values.items[index])
            return record->values.items[index];
    }
    return "";
}

static int count_field(const struct perflog_line *record, const char *name)
{
    int64_t count;
    return parse_integer(field(record, name), &count) && count > 0 && count <= INT_MAX ? (int)count
                                                                                       : 0;
}

static bool read_time(const struct perflog_line *record, int64_t *time_us)
{
    const char *text = field(record, "job_completion_time_unix job_completion_time asctime");
    if (!read_date(text, DATES_UNKNOWN, time_us))
        return false;
    const char *clock = strchr(text, ':');
    if (clock && !strpbrk(clock, "Z+-"))
        *time_us = bench_local_time(record->log, *time_us);
    return true;
}

/* "Stream %threads=4 /52e1ce98 @system:partition+gnu", or "Stream on system:partition using gnu".
 */
static void name_test(const struct perflog_line *record, struct measure *measure)
{
    struct arena *arena = record->log->line_arena;
    struct strings words =
        strings_split(field(record, "info display_name name unique_name"), " ", arena);
    struct strings parameters = { 0 };
    const char *where = "", *environment = field(record, "environ");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (*word == '%')
            strings_add(&parameters, arena, word + 1);
        else if (*word == '@' || same(words.items[i - 1], "on"))
            where = word + (*word == '@');
        else if (same(words.items[i - 1], "using"))
            environment = word;
    }
    const char *system = field(record, "system"), *partition = field(record, "partition");
    if (!*where)
        where = arena_printf(arena, "%s%s%s", system, *system && *partition ? ":" : "", partition);
    measure->check = words.count ? words.items[0] : record->log->input->unnamed_check;
    measure->variant = strings_join(&parameters, ",", arena);
    measure->stack = !*environment || strchr(where, '+')
                         ? where
                         : arena_printf(arena, "%s%s%s", where, *where ? "+" : "", environment);
}

static void give(const struct perflog_line *record, const char *metric, const char *value,
                 const char *unit)
{
    struct bench_log *log = record->log;
    struct reading reading = {
        .measure = { .metric = metric,
                     .bytes = NO_BYTES,
                     .ranks = count_field(record, "num_tasks"),
                     .threads = count_field(record, "num_cpus_per_task") },
        .nodes = field(record, "job_nodelist"),
        .run = field(record, "jobid"),
        .values = { NAN, NAN, NAN, NAN },
        .line = log->line,
    };
    log->input->format = format_reframe.name;
    if (!read_time(record, &reading.time_us)) {
        input_remark(log->input, REMARK_PROBLEM, "line %ld: it has no job_completion_time",
                     log->line);
    } else if (*value && !parse_number(value, &reading.values.median)) {
        input_remark(log->input, REMARK_PROBLEM, "line %ld: %.60s \"%.60s\" is not a number",
                     log->line, metric, value);
    } else if (!*value && !*unit) {
        input_remark(log->input, REMARK_NOTE, "line %ld: %.60s has no value, and was left out",
                     log->line, metric);
    } else {
        reading.outcome = *value ? OUTCOME_OK : OUTCOME_CRASHED;
        name_test(record, &reading.measure);
        reading_set_unit(&reading, unit);
        log->input->origin.direction = DIRECTION_GUESSED;
        log->input->has_place_from_log = !*reading.nodes;
        log->input->is_distinctive = true;
        bench_give(log, &format_reframe, reading);
    }
}

static void read_row(struct bench_log *log, const struct strings *values)
{
    struct perflog_line record = { log, log->title.headings, *values };
    if (values->count != record.names.count) {
        log->input->format = format_reframe.name;
        input_remark(log->input, REMARK_PROBLEM,
                     "line %ld: the row has %zu fields and the header %zu", log->line,
                     values->count, record.names.count);
        return;
    }
    const char *variable = field(&record, "perf_var pvar");
    if (*variable) {
        give(&record, variable, field(&record, "perf_value pval"),
             field(&record, "perf_unit punit"));
        return;
    }
    for (size_t i = 0; i < record.names.count; i++) {
        const char *name = record.names.items[i];
        if (!ends_with(name, "_value"))
            continue;
        name = arena_strndup(log->line_arena, name, strlen(name) - strlen("_value"));
        give(&record, name, values->items[i],
             field(&record, arena_printf(log->line_arena, "%s_unit", name)));
    }
}

static void add_field(struct perflog_line *record, const char *name, const char *value)
{
    strings_add(&record->names, record->log->line_arena, name);
    strings_add(&record->values, record->log->line_arena, same(value, "None") ? "" : value);
}

/* What ReFrame itself knows of a test, as opposed to what the test measured. */
static bool is_attribute(const char *name)
{
    return starts_with(name, "num_") || starts_with(name, "job") ||
           starts_with(name, "time_limit") || same(name, "lower") || same(name, "upper") ||
           same(name, "unit") || same(name, "units") || same(name, "exclusive_access") ||
           same(name, "use_multithreading");
}

/* Sites add fields of their own, so the result is a name=number that is no attribute. Of several,
 * it is the one that is no whole number, as Python prints a float. Returns how many it could be. */
static size_t find_result(const struct perflog_line *record, size_t count, size_t *result)
{
    size_t found[2] = { 0 }, at[2] = { 0 };
    for (size_t i = 2; i < count; i++) {
        const char *value = record->values.items[i];
        double number;
        if (is_attribute(record->names.items[i]) || (*value && !parse_number(value, &number)))
            continue;
        bool is_float = strpbrk(value, ".eE");
        found[is_float]++;
        at[is_float] = i;
    }
    *result = at[found[true] > 0];
    return found[found[true] > 0];
}

static void read_unheaded(struct bench_log *log, const struct strings *fields)
{
    struct perflog_line record = { .log = log };
    add_field(&record, "job_completion_time", fields->items[0]);
    add_field(&record, "info", fields->items[2]);
    const char *unit = NULL;
    size_t before_reference = 0, result;
    for (size_t i = 3; i < fields->count; i++) {
        const char *text = fields->items[i], *sign = strchr(text, '=');
        if (starts_with(text, "ref=") && !before_reference)
            before_reference = record.names.count;
        if (sign)
            add_field(&record, arena_strndup(log->line_arena, text, (size_t)(sign - text)),
                      sign + 1);
        if (sign && !before_reference && !is_attribute(text))
            unit = NULL;
        else if (!sign && !unit)
            unit = text;
    }
    if (!unit || *field(&record, "unit units"))
        unit = field(&record, "unit units");
    size_t candidates = find_result(&record, before_reference, &result);
    log->input->format = candidates > 1 ? format_reframe.name : log->input->format;
    if (candidates == 1)
        give(&record, record.names.items[result], record.values.items[result], unit);
    else if (candidates > 1)
        input_remark(
            log->input, REMARK_PROBLEM,
            "line %ld: %zu of its fields could be the result; remove the site's own fields",
            log->line, candidates);
    else
        input_remark(log->input, REMARK_NOTE,
                     "line %ld: it has no result with a reference, and was left out", log->line);
}

static bool is_header(const struct strings *fields)
{
    bool has_value = false;
    for (size_t i = 0; i < fields->count; i++)
        has_value |= ends_with(fields->items[i], "_value") || same(fields->items[i], "pval");
    return has_value && (strings_contain(fields, "job_completion_time") ||
                         strings_contain(fields, "job_completion_time_unix") ||
                         strings_contain(fields, "asctime"));
}

static bool read_line(struct bench_log *log, const char *line)
{
    char separator = strchr(line, '|') ? '|' : ',';
    if (!strchr(line, separator))
        return false;
    struct strings fields = split_fields(line, separator, log->line_arena);
    bool has_header = log->title.format == &format_reframe && log->title.headings.count;
    if (is_header(&fields)) {
        bench_begin(log, &format_reframe);
        log->title.headings = split_fields(line, separator, log->title_arena);
        log->title.separator = separator;
        log->input->format = format_reframe.name;
    } else if (fields.count > 3 && starts_with(fields.items[1], "reframe ") &&
               (!has_header || strstr(line, "|ref="))) {
        read_unheaded(log, &fields);
    } else if (has_header && separator == log->title.separator) {
        read_row(log, &fields);
    } else {
        return false;
    }
    return true;
}

/* ---------------------------------------------------------------------------------- run reports */

static const char *spell(const json_t *value, struct arena *arena)
{
    if (json_is_number(value))
        return arena_printf(arena, "%.17g", json_number_value(value));
    struct strings items = { 0 };
    for (size_t i = 0; i < json_array_size(value); i++)
        strings_add(&items, arena, json_word(json_array_get(value, i)));
    return items.count ? strings_join(&items, ",", arena) : json_word(value);
}

/* Reports before format 4 have other names for some fields, and a time only for the session. */
static struct perflog_line record_of(struct bench_log *log, const json_t *test,
                                     const json_t *session)
{
    static const char *const names[][2] = {
        { "display_name" },
        { "name" },
        { "system" },
        { "partition" },
        { "environ", "environment" },
        { "jobid", "job_id" },
        { "job_nodelist", "nodelist" },
        { "num_tasks" },
        { "num_cpus_per_task" },
        { "job_completion_time" },
        { "job_completion_time_unix" },
    };
    struct perflog_line record = { .log = log };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *value = json_object_get(test, names[i][0]);
        if (!value && names[i][1])
            value = json_object_get(test, names[i][1]);
        if (!value)
            value = json_object_get(json_object_get(test, "check_vars"), names[i][0]);
        add_field(&record, names[i][0], spell(value, log->line_arena));
    }
    add_field(&record, "asctime", json_word(json_object_get(session, "time_end")));
    return record;
}

static void read_test(struct bench_log *log, const json_t *test, const json_t *session)
{
    struct arena *outer = log->line_arena, *arena = log->line_arena = arena_create();
    struct perflog_line record = record_of(log, test, session);
    const char *key;
    const json_t *item;
    json_t *values = json_object_get(test, "perfvalues");
    json_object_foreach (values, key, item) /* value, reference, two bounds, unit */
        give(&record, strrchr(key, ':') ? strrchr(key, ':') + 1 : key,
             spell(json_array_get(item, 0), arena), json_word(json_array_get(item, 4)));
    size_t i;
    json_array_foreach (json_object_get(test, "perfvars"), i, item)
        give(&record, json_word(json_object_get(item, "name")),
             spell(json_object_get(item, "value"), arena),
             json_word(json_object_get(item, "unit")));
    arena_destroy(arena);
    log->line_arena = outer;
}

static bool read_document(struct bench_log *log, json_t *report)
{
    const json_t *session = json_object_get(report, "session_info"), *run, *test;
    if (!session)
        return false;
    bench_begin(log, &format_reframe);
    size_t i, k;
    json_array_foreach (json_object_get(report, "runs"), i, run)
        json_array_foreach (json_object_get(run, "testcases"), k, test)
            read_test(log, test, session);
    return true;
}

const struct bench_format format_reframe = { "ReFrame", .read_line = read_line,
                                             .read_document = read_document };
