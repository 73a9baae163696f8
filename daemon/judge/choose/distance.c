/* With no topology, paths that look slow may just be longer. */
#include "base/memory.h"
#include "judge/choose/choose.h"
#include "judge/choose/hearing.h"
#include "judge/follow/follow.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* Enough for a median that no wild run sets, and few enough to be about as far apart. */
enum { CLOSEST = 5 };

/* Nodes are cabled in the order of their names, so a pair is no further apart than one around it.
 */
static bool lies_within(const struct seat inner[2], const struct seat outer[2])
{
    if (inner[0].row != inner[1].row || outer[0].row != outer[1].row)
        return (inner[0].row == outer[0].row && inner[1].row == outer[1].row) ||
               (inner[0].row == outer[1].row && inner[1].row == outer[0].row);
    return inner[0].row == outer[0].row &&
           MIN(outer[0].number, outer[1].number) <= MIN(inner[0].number, inner[1].number) &&
           MAX(outer[0].number, outer[1].number) >= MAX(inner[0].number, inner[1].number);
}

/* The narrowest pairs around one, and of equals the latest. */
struct closest {
    int32_t spans[CLOSEST + 1];
    double values[CLOSEST + 1];
    size_t count;
};

static void offer(struct closest *closest, int32_t span, double value)
{
    size_t at = closest->count;
    for (; at > 0 && closest->spans[at - 1] >= span; at--) {
        closest->spans[at] = closest->spans[at - 1];
        closest->values[at] = closest->values[at - 1];
    }
    closest->spans[at] = span;
    closest->values[at] = value;
    closest->count = MIN(closest->count + 1, (size_t)CLOSEST);
}

/* How much slower a sample is than the pairs around it used to be, or NAN. The culprit's own are
 * taken apart, since it may always have been slow. */
struct excess {
    double over_own, over_others;
};

static struct excess excess_of(const struct yardstick *yardstick, const struct observation *seen,
                               const struct culprit *culprit)
{
    const struct series *series = yardstick->series[seen->series];
    const struct seat inner[] = { yardstick->seats[seen->subject], yardstick->seats[seen->peer] };
    struct closest own = { 0 }, others = { 0 };
    for (const struct remembered *past = series->past; past < series->past + series->count;
         past++) {
        const struct seat outer[] = { yardstick->seats[past->subject],
                                      yardstick->seats[past->peer] };
        if (!lies_within(inner, outer))
            continue;
        bool is_own = culprit_member(culprit, past->subject) || culprit_member(culprit, past->peer);
        offer(is_own ? &own : &others, abs(outer[0].number - outer[1].number),
              past->slowness - past->gain + blocks_step(&series->blocks, outer[0], outer[1]));
    }
    struct allowance allowance = yardstick_allowance(yardstick, seen);
    double slowness = seen->slowness - allowance.offset - allowance.gain;
    return (struct excess){ slowness - robust_lower_median(own.values, own.count),
                            slowness - robust_lower_median(others.values, others.count) };
}

/* Not while there is no residual, and no path is 2.5 times as slow as the usual one. */
bool may_be_far(const struct detector *detector, const struct observation *seen)
{
    const struct series *series = detector->yardstick->series[seen->series];
    if (!seen->peer || series->key.path != PATH_UNKNOWN || !(seen->residual < log(2.5)) ||
        !(series_is_young(series) || series_is_thin(series)) ||
        detector->nodes_seen < FEWEST_IN_BLOCKS)
        return false;
    double excess = excess_of(detector->yardstick, seen, &(struct culprit){ 0 }).over_others;
    return !(excess >= fmax(seen->residual / 2, detector->yardstick->least_size));
}

/* A node that is slow with so many partners, and has no pairs around it, is not just far from them
 * all. But in a short past few pairs have any around them, and then it takes every partner. */
static size_t partners_beyond_distance(const struct detector *detector, const struct series *series)
{
    enum { FEWEST = 3, MOST = 8 };
    size_t all = detector->judge->setting->cluster->count - 1;
    if (series_is_thin(series))
        return all;
    return MIN(MIN(all, (size_t)MOST), MAX((size_t)FEWEST, detector->nodes_seen / 2 + 1));
}

/* Whether few of its latest bad samples are slower than their distance would make them. */
static bool are_all_far(const struct detector *detector, const struct series *series,
                        const struct hearing *hearing, const struct finding *finding)
{
    const struct candidate *candidate = hearing->candidate;
    struct map *outermost = map_create(1); /* pairs with no others around them */
    size_t bad = 0, compared = 0, too_slow = 0;
    for (size_t i = candidate->entries.count; i-- > hearing->fit.first && bad < MOST_LOOKED_AT;) {
        const struct observation *seen = seen_at(detector, candidate, i);
        const int32_t pair[] = { MIN(seen->subject, seen->peer), MAX(seen->subject, seen->peer) };
        if (pair[0] <= 0 || seen->residual < finding->fit_size / 2)
            continue;
        struct excess excess = excess_of(detector->yardstick, seen, &finding->culprit);
        bad++;
        compared += !isnan(fmax(excess.over_own, excess.over_others));
        if (fmax(excess.over_own, excess.over_others) >= finding->fit_size / 2)
            too_slow++;
        else if (isnan(excess.over_others))
            map_slot(outermost, pair, sizeof pair);
    }
    bool has_many = map_count(outermost) >= partners_beyond_distance(detector, series);
    map_destroy(outermost);
    return (3 * too_slow < bad || 2 * too_slow < compared) && !has_many;
}

bool is_slow_within(const struct detector *detector, const struct candidate *run,
                    const struct fit *fit)
{
    enum { ENOUGH = 12 };
    size_t within = 0, slow = 0;
    for (size_t i = fit->first; i < run->entries.count; i++) {
        within += run->entries.items[i].twice;
        slow += run->entries.items[i].twice &&
                seen_at(detector, run, i)->residual >= cell_size(fit->cell) / 2;
    }
    return slow >= ENOUGH && 10 * slow >= 9 * within;
}

bool may_be_distance(struct detector *detector, const struct hearing *hearing,
                     const struct finding *finding)
{
    const struct observation *first = seen_at(detector, hearing->candidate, hearing->fit.first);
    const struct series *series = detector->yardstick->series[first->series];
    enum culprit_kind kind = finding->culprit.kind;
    if (!first->peer || series->key.path != PATH_UNKNOWN || finding_is_failing(finding))
        return false;
    if (kind == CULPRIT_NEIGHBOURS && !series_is_young(series) &&
        is_slow_within(detector, hearing->candidate, &hearing->fit))
        return false;
    if (finding->fit_size < MOST_OF_TRAFFIC && are_all_far(detector, series, hearing, finding))
        return true;
    /* In the first hours the longer paths may not have been seen at all. */
    if (kind == CULPRIT_NODE)
        return detector->judge->setting->cluster->count >= FEWEST_IN_BLOCKS &&
               finding->fit_size < MOST_OF_TRAFFIC &&
               series->learned_us - series->first_us < load_lasts_us[0];
    bool is_flaky = kind == CULPRIT_GROUP && finding->share < 1 && !finding->culprit.is_some &&
                    detector->nodes_seen > 2;
    if (kind != CULPRIT_NEIGHBOURS && !is_flaky)
        return false;
    bool is_common = series->noise.below[density_bin(0.7 * finding->fit_size)] < 0.9;
    return finding->began_us - series->first_us < 2 * DAY_US ||
           (finding->share < 1 && (is_common || series_is_young(series))) ||
           !was_well(detector, finding);
}
