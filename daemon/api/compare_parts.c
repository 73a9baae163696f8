#include "api/compare_parts.h"

#include "api/compare_print.h"
#include "base/memory.h"
#include "base/units.h"
#include "query/survey.h"
#include "render/json.h"

#include <math.h>
#include <string.h>

/* Time that leaves one of these may turn up in another, so none says much alone. */
static const struct {
    const char *metric, *words;
} parts[] = {
    { "post", "posting" },
    { "compute", "computing" },
    { "test", "testing" },
    { "wait", "waiting" },
};

static double median_of(const json_t *row, const char *side)
{
    return json_get_number(json_object_get(row, side), "median");
}

static bool is_beside(const json_t *row, const json_t *total)
{
    static const char *const keys[] = { "check",      "stack", "variant", "bytes", "rail",
                                        "node_count", "ranks", "unit",    "path" };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_equal(json_object_get(row, keys[i]), json_object_get(total, keys[i])))
            return false;
    return true;
}

static double rise_of_part(const json_t *rows, const json_t *total, const char *metric)
{
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row)
        if (same(json_get_text(row, "metric"), metric) && is_beside(row, total))
            return median_of(row, "b") - median_of(row, "a");
    return NAN;
}

void compare_parts(const json_t *rows, json_t *notes, struct arena *arena)
{
    size_t i;
    const json_t *total;
    json_array_foreach (rows, i, total) {
        const char *metric = json_get_text(total, "metric");
        if (!ends_with(metric, "total") || !same(json_get_text(total, "unit"), "us"))
            continue;
        int stem = (int)(strlen(metric) - strlen("total"));
        struct strings moves = { 0 };
        for (size_t k = 0; k < COUNT_OF(parts); k++) {
            double rise = rise_of_part(
                rows, total, arena_printf(arena, "%.*s%s", stem, metric, parts[k].metric));
            if (!isnan(rise))
                strings_add(&moves, arena,
                            arena_printf(arena, "%s %s us %s", parts[k].words,
                                         number_label(fabs(rise)).text,
                                         rise < 0 ? "less" : "more"));
        }
        if (moves.count > 1)
            json_push(notes, json_text(arena_printf(arena, "%s goes from %s to %s us: %s.",
                                                    compare_title(total, arena),
                                                    number_label(median_of(total, "a")).text,
                                                    number_label(median_of(total, "b")).text,
                                                    strings_join(&moves, ", ", arena))));
    }
}
