#include "ingest/node_report.h"
#include "support/fuzz.h"
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena *arena = arena_create();
    struct node_report report;
    struct pl_error err;
    if (node_report_parse(arena_strndup(arena, (const char *)data, size), arena, &report, &err) ==
        0) {
        for (size_t i = 0; i < report.facts.count; i++)
            assert(utf8_is_valid(report.facts.items[i].name) &&
                   utf8_is_valid(report.facts.items[i].value));
        for (size_t i = 0; i < report.counter_count; i++)
            assert(utf8_is_valid(report.counters[i].name) && report.counters[i].total >= 0);
    }
    arena_destroy(arena);
    return 0;
}
