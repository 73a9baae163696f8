#include "ingest/node_report.h"
#include "base/map.h"
#include "base/units.h"
#include <ctype.h>
#include <string.h>

enum { NAME_MAX_BYTES = 96, VALUE_MAX_BYTES = 4096 };

/* The fact `switch` would move the node in the topology, which only an admin's import may do. */
static bool is_sound_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isgraph((unsigned char)*c))
            return false;
    return *name && strlen(name) <= NAME_MAX_BYTES && !same(name, "switch");
}

/* Each byte as the Latin-1 character, as the probe spells it, or the two would disagree. */
static const char *as_text(const char *bytes, struct arena *arena)
{
    char *text = arena_alloc(arena, 2 * strlen(bytes) + 1, 1), *to = text;
    for (const unsigned char *c = (const unsigned char *)bytes; *c; c++) {
        if (*c >= 0x80)
            *to++ = (char)(0xc0 | *c >> 6);
        *to++ = (char)(*c >= 0x80 ? *c & 0xbf : *c);
    }
    return printable(text, false, arena);
}

static int read_line(char *line, struct map *names, struct arena *arena, struct node_report *report,
                     struct pl_error *err)
{
    const char *kind = strsep(&line, "\t"), *name = strsep(&line, "\t"), *value = line;
    bool is_fact = same(kind, "fact"), saturated = same(kind, "saturated");
    if (!is_fact && !saturated && !same(kind, "counter"))
        return 0;
    if (is_empty(value) || strlen(value) > VALUE_MAX_BYTES || !is_sound_name(name))
        return pl_refuse(err, "expected a name and a value");
    bool *seen = map_slot_name(names, name);
    if (*seen)
        return 0;
    *seen = true;

    int64_t total;
    if (is_fact && same(name, "boot_id"))
        report->boot_id = as_text(value, arena);
    else if (is_fact)
        *arena_push(arena, report->facts.items, report->facts.count) =
            (struct setting){ name, as_text(value, arena) };
    else if (parse_integer(value, &total) && total >= 0 && total < INT64_C(1) << 48)
        *arena_push(arena, report->counters, report->counter_count) =
            (struct counter_total){ name, total, saturated };
    if (report->facts.count > REPORT_MAX_FACTS || report->counter_count > REPORT_MAX_COUNTERS)
        return pl_refuse(err, "a report has at most %d facts and %d counters", REPORT_MAX_FACTS,
                         REPORT_MAX_COUNTERS);
    return 0;
}

int node_report_parse(char *text, struct arena *arena, struct node_report *report,
                      struct pl_error *err)
{
    static const char heading[] = "plumbline-facts\t1\t";
    if (!starts_with(text, heading))
        return pl_refuse(err, "it is no report of this version of plumbline-facts");
    if (!ends_with(text, "\nend\n"))
        return pl_refuse(err, "it is cut short");
    *report = (struct node_report){ .node = strsep(&text, "\n") + strlen(heading), .boot_id = "" };
    struct map *names = map_create(sizeof(bool));
    int result = 0;
    for (long number = 2; text && result == 0; number++)
        if (read_line(strsep(&text, "\n"), names, arena, report, err) < 0)
            result = pl_context(err, "line %ld", number);
    map_destroy(names);
    return result;
}
