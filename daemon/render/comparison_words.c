/* A comparison in sentences. */
#include "base/memory.h"
#include "base/units.h"
#include "render/comparison.h"
#include "render/trend.h"
#include "stats/shift.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A smaller change is no news on few launches, and nor are two sizes this close. */
static const double NOTABLE_CHANGE = 0.05, SAME_SIZE = 0.02;

/* Names only what both sides have. */
const char *row_title(const struct comparison_row *row, struct arena *arena)
{
    const struct measure *of_a = row->sides[SIDE_A].measure;
    struct measure shared = *row->sides[SIDE_B].measure;
    if (!same(shared.stack, of_a->stack))
        shared.stack = "";
    if (!same(shared.variant, of_a->variant))
        shared.variant = "";
    return cohort_title(&shared, row->by_group ? row->cohort.group : NULL,
                        row->by_path ? &row->cohort.path : NULL, arena);
}

/* ---- The verdict */

static size_t launch_count(const struct side_figures *side)
{
    return side->launches.count + side->failed_launches;
}

/* Not where they speak against the verdict, or for neither side. */
static bool failures_bear_on(const struct comparison_row *row)
{
    struct failures a = row->sides[SIDE_A].samples, b = row->sides[SIDE_B].samples;
    if (isnan(row->result.ratio))
        return a.failed > 0 || b.failed > 0;
    return row->result.verdict == COMPARISON_BETTER ? failed_share(b) < failed_share(a)
                                                    : failed_share(b) > failed_share(a);
}

/* "+15% in pairs 8 B latency", with its failures if they matter. */
static const char *row_phrase(const struct comparison_row *row, struct arena *arena)
{
    const struct side_figures *a = &row->sides[SIDE_A], *b = &row->sides[SIDE_B];
    struct strings parts = { 0 };
    if (!isnan(row->result.ratio))
        strings_add(&parts, arena, arena_strdup(arena, change_label(row->result.ratio - 1).text));
    if (failures_bear_on(row))
        strings_add(&parts, arena,
                    arena_printf(arena, "%zu of %zu samples failed (A: %zu of %zu)",
                                 b->samples.failed, b->samples.total, a->samples.failed,
                                 a->samples.total));
    if (parts.count == 0)
        strings_add(&parts, arena,
                    arena_printf(arena, "%s against %s", number_label(b->launches.median).text,
                                 number_label(a->launches.median).text));
    return arena_printf(arena, "%s in %s", strings_join(&parts, " and ", arena),
                        row_title(row, arena));
}

static const char *some_of(size_t count, size_t total, struct arena *arena)
{
    if (count == total)
        return total == 1   ? "the one row"
               : total == 2 ? "both rows"
                            : arena_printf(arena, "all %zu rows", total);
    return arena_printf(arena, "%zu of %zu rows", count, total);
}

static const char *undecided_summary(const struct comparison_table *table, struct arena *arena)
{
    const struct comparison_row *row = table->largest;
    size_t of_a = launch_count(&row->sides[SIDE_A]), of_b = launch_count(&row->sides[SIDE_B]);
    if (of_a == 0 || of_b == 0)
        return arena_printf(arena, "Too little data: %c has no launch like those of %c.",
                            of_a ? 'B' : 'A', of_a ? 'A' : 'B');

    size_t seem_worse = 0;
    for (const struct comparison_row *each = table->rows; each < table->rows + table->row_count;
         each++)
        seem_worse += each->result.verdict == COMPARISON_TOO_LITTLE_DATA &&
                      worsening_of(each->sides[SIDE_B].measure, each->result.ratio) >=
                          log(1 + NOTABLE_CHANGE);
    const char *seen = seem_worse ? arena_printf(arena, "B looks worse in %s, with",
                                                 some_of(seem_worse, table->row_count, arena))
                                  : "B shows";
    const char *needed =
        MIN(of_a, of_b) < SHIFT_MIN_VALUES
            ? arena_printf(arena, "A verdict takes at least %d runs a side", SHIFT_MIN_VALUES)
            : "With so few runs, that may be chance";
    return arena_printf(arena, "Too little data: %s %s. %s: A has %zu and B has %zu.", seen,
                        row_phrase(row, arena), needed, of_a, of_b);
}

const char *comparison_summary(const struct comparison_table *table, struct arena *arena)
{
    const size_t *counts = table->counts;
    if (table->row_count == 0)
        return "The two sides have no measure in common.";
    if (table->verdict == COMPARISON_TOO_LITTLE_DATA)
        return undecided_summary(table, arena);

    if (table->is_worse_by_one_node)
        return arena_printf(
            arena, "B is worse because of %s, since a job runs at the pace of its slowest node.",
            table->largest->sides[SIDE_B].worst.name);

    size_t undecided = counts[COMPARISON_TOO_LITTLE_DATA];
    const char *rows = some_of(counts[table->verdict], table->row_count, arena);
    struct text text = { 0 };
    if (table->verdict == COMPARISON_NO_CHANGE)
        text_printf(&text, "B is like A in %s.", rows);
    else
        text_printf(&text, "B %s in %s: %s%s.",
                    table->verdict == COMPARISON_WORSE    ? "is worse"
                    : table->verdict == COMPARISON_BETTER ? "is better"
                                                          : "differs",
                    rows, counts[table->verdict] > 1 ? "most of all " : "",
                    row_phrase(table->largest, arena));
    if (table->verdict == COMPARISON_WORSE && counts[COMPARISON_BETTER] > 0)
        text_printf(&text, " It is better in %zu.", counts[COMPARISON_BETTER]);
    if (undecided > 0)
        text_printf(&text, " %zu %s too little data.", undecided, undecided == 1 ? "has" : "have");
    return text_finish(&text, arena);
}

/* ---- Notes */

static void note_worst_node(const struct comparison_table *table, enum side_name name,
                            struct strings *notes, struct arena *arena)
{
    const struct comparison_row *worst = NULL;
    double most = -INFINITY;
    for (const struct comparison_row *row = table->rows; row < table->rows + table->row_count;
         row++) {
        const struct side_figures *side = &row->sides[name];
        double worsening = worsening_of(side->measure, 1 + side->worst.change);
        if (side->worst.stands_out && side->launches.count >= SHIFT_MIN_VALUES &&
            worsening > most) {
            most = worsening;
            worst = row;
        }
    }
    if (!worst)
        return;
    const struct side_figures *side = &worst->sides[name];
    strings_add(notes, arena,
                arena_printf(arena,
                             "%c's worst node is %s, at %s %s in %s: %s against %c's other nodes.",
                             'A' + name, side->worst.name, number_label(side->worst.median).text,
                             side->measure->unit, row_title(worst, arena),
                             change_label(side->worst.change).text, 'A' + name));
}

static bool differs_from_incident(const struct comparison_row *row)
{
    return row->ends.incident && row->result.verdict == COMPARISON_WORSE &&
           fabs(row->result.ratio - 1 - row->ends.told) > SAME_SIZE;
}

/* Once for each incident. */
static void note_ends(const struct comparison_table *table, const struct comparison_row *row,
                      struct strings *notes, struct arena *arena)
{
    const struct incident_ends *ends = &row->ends;
    if (!differs_from_incident(row))
        return;
    for (const struct comparison_row *earlier = table->rows; earlier < row; earlier++)
        if (earlier->ends.incident == ends->incident && differs_from_incident(earlier))
            return;
    const char *one = isnan(ends->one) ? ""
                                       : arena_printf(arena, ", and those with one end there %s",
                                                      change_label(ends->one).text);
    strings_add(
        notes, arena,
        arena_printf(arena,
                     "Incident %" PRId64
                     " says %s, and %s is %s here. Pairs with both ends on the incident's nodes "
                     "show %s%s. Of B's pairs in this row, %.0f%% have both and %.0f%% one.",
                     ends->incident, change_label(ends->told).text, row_title(row, arena),
                     change_label(row->result.ratio - 1).text, change_label(ends->both).text, one,
                     100 * ends->both_share, 100 * ends->one_share));
}

/* Time that leaves one of these may turn up in another, so none says much alone. */
static const struct {
    const char *metric, *words;
} parts[] = {
    { "post", "posting" },
    { "compute", "computing" },
    { "test", "testing" },
    { "wait", "waiting" },
};

static double rise_of_part(const struct comparison_table *table, const struct comparison_row *total,
                           const char *metric)
{
    struct measure part = *total->sides[SIDE_B].measure;
    part.metric = metric;
    for (const struct comparison_row *row = table->rows; row < table->rows + table->row_count;
         row++)
        if (measures_match(row->sides[SIDE_B].measure, &part) &&
            cohorts_match(&row->cohort, &total->cohort))
            return row->sides[SIDE_B].launches.median - row->sides[SIDE_A].launches.median;
    return NAN;
}

static void note_parts(const struct comparison_table *table, const struct comparison_row *total,
                       struct strings *notes, struct arena *arena)
{
    const struct measure *measure = total->sides[SIDE_B].measure;
    if (!ends_with(measure->metric, "total") || !same(measure->unit, "us"))
        return;
    int stem = (int)(strlen(measure->metric) - strlen("total"));
    struct strings moves = { 0 };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double rise = rise_of_part(
            table, total, arena_printf(arena, "%.*s%s", stem, measure->metric, parts[i].metric));
        if (!isnan(rise))
            strings_add(&moves, arena,
                        arena_printf(arena, "%s %s us %s", parts[i].words,
                                     number_label(fabs(rise)).text, rise < 0 ? "less" : "more"));
    }
    if (moves.count > 1)
        strings_add(notes, arena,
                    arena_printf(arena, "%s goes from %s to %s us: %s.", row_title(total, arena),
                                 number_label(total->sides[SIDE_A].launches.median).text,
                                 number_label(total->sides[SIDE_B].launches.median).text,
                                 strings_join(&moves, ", ", arena)));
}

struct strings comparison_notes(const struct comparison_table *table, struct arena *arena)
{
    struct strings notes = { 0 };
    size_t apart = 0;
    for (const struct comparison_row *row = table->rows; row < table->rows + table->row_count;
         row++) {
        apart += row->apart;
        note_parts(table, row, &notes, arena);
        note_ends(table, row, &notes, arena);
    }
    for (int name = 0; name < SIDE_COUNT; name++)
        note_worst_node(table, name, &notes, arena);
    if (apart > 0)
        strings_add(
            &notes, arena,
            arena_printf(arena,
                         "In %s, A and B were not measured at the same time, so anything else that "
                         "changed between them counts too.",
                         some_of(apart, table->row_count, arena)));
    if (table->share_read < 1)
        strings_add(
            &notes, arena,
            arena_printf(
                arena,
                "The samples are many, so an even spread was read and counted: as few as %.2g%% "
                "of a measure's. Narrow the question to have more read.",
                100 * table->share_read));
    return notes;
}
