/* A series' level, blocks, noise and swings, from the samples that it remembers. */
#include "base/memory.h"
#include "judge/expect/lesson.h"
#include "stats/robust.h"

#include <string.h>

const int64_t load_lasts_us[LOADS] = { 3 * HOUR_US, DAY_US };
/* Load is taken to move a series by 2% at least, by 5% until two days have been seen, and by
 * anything at all in its first few jobs. */
static const double LEAST_SWING = 0.02, YOUNG_SWING = 0.05, FIRST_SWING = 0.4;

/* It shows in the middles of spans as long as the load lasts. NAN if there are too few of those. */
static double swing_over(const struct series *series, const struct remembered *usual, size_t total,
                         double centre, int64_t span_us, size_t fewest)
{
    double values[REMEMBERED], middles[REMEMBERED];
    int64_t minutes = span_us / MINUTE_US;
    size_t spans = 0;
    for (size_t first = 0, count; first < total; first += count) {
        const struct remembered *past = usual + first;
        for (count = 0;
             first + count < total && past[count].minute / minutes == past->minute / minutes;
             count++)
            values[count] = past[count].slowness - past[count].gain;
        /* The middle of one or two samples may be a wild run, and no load. */
        middles[spans++] =
            clamp(robust_median(values, count) - centre, count < 3 ? 3 * series->spread : INFINITY);
    }
    return spans < fewest ? NAN : robust_quantile(middles, spans, 0.95) / 1.645;
}

/* A week holds too few days to show all that they do, so the hours set a floor for them. */
static void learn_swings(struct series *series, const struct remembered *usual, size_t count,
                         double centre)
{
    double hours = swing_over(series, usual, count, centre, load_lasts_us[0], 12);
    double days = swing_over(series, usual, count, centre, load_lasts_us[1], 4);
    hours = isnan(hours) ? fmax(series->spread, YOUNG_SWING) : fmax(hours, LEAST_SWING);
    series->swings[0] = hypot(hours, FIRST_SWING / series->jobs);
    series->swings[1] = fmax(days, 0.6 * hours);
}

bool series_is_young(const struct series *series)
{
    return isnan(series->anchor) || series->learned_us - series->first_us < SETTLING_US;
}

bool series_learns_blocks(const struct series *series)
{
    return series->key.path == PATH_UNKNOWN &&
           (series_is_young(series) || series->count < REMEMBERED);
}

static float step_of(const struct yardstick *yardstick, const struct blocks *blocks,
                     const struct remembered *past)
{
    return past->subject > 0 && past->peer > 0
               ? blocks_step(blocks, yardstick->seats[past->subject], yardstick->seats[past->peer])
               : 0;
}

/* After youth only other cuts are taken, or the steps would follow a fault of the spines. Returns
 * whether it took any. */
static bool learn_blocks(const struct yardstick *yardstick, struct series *series)
{
    struct seated_pair pairs[REMEMBERED];
    size_t count = 0;
    if (!series_learns_blocks(series))
        return false;
    for (const struct remembered *past = series->past; past < series->past + series->count; past++)
        if (past->subject > 0 && past->peer > 0)
            pairs[count++] =
                (struct seated_pair){ yardstick->seats[past->subject], yardstick->seats[past->peer],
                                      past->slowness - past->gain +
                                          step_of(yardstick, &series->blocks, past) };
    series->guide.first_number = yardstick->first_number;
    struct blocks blocks = blocks_learn(pairs, count, series->guide);
    if (!series_is_young(series) &&
        (blocks.count < series->blocks.count || blocks_have_same_cuts(&blocks, &series->blocks)))
        return false;
    for (struct remembered *past = series->past; past < series->past + series->count; past++)
        past->slowness +=
            step_of(yardstick, &series->blocks, past) - step_of(yardstick, &blocks, past);
    series->blocks = blocks;
    return true;
}

/* Where a node has since proved odd, the anchor is what the others measured in their first days. */
static bool mend_anchor(const struct lesson *lesson, struct series *series,
                        const struct remembered *usual, size_t total)
{
    size_t count = 0;
    for (; count < total && (usual[count].minute - usual->minute) * MINUTE_US < SETTLING_US;
         count++)
        lesson->scratch[count] = usual[count].slowness - usual[count].gain;
    double middle = robust_median(lesson->scratch, count);
    if (total == series->count || middle > series->anchor - 2 * lesson->small)
        return false;
    series->anchor = middle;
    return true;
}

/* Users' traffic is between leaves, so the pairs within one would make it look smaller. */
static void learn_noise(const struct lesson *lesson, struct series *series,
                        struct remembered *usual, double *residuals, size_t count, double centre)
{
    enum { FEWEST_APART = 64 };
    const struct seat *seats = lesson->yardstick->seats;
    double *apart = lesson->scratch;
    size_t outside = 0, inside = count;
    learn_swings(series, usual, count, centre);
    for (size_t i = 0; i < count; i++)
        if (usual[i].subject > 0 && usual[i].peer > 0 &&
            blocks_join(&series->blocks, seats[usual[i].subject], seats[usual[i].peer])) {
            apart[--inside] = residuals[i];
        } else {
            apart[outside] = residuals[i];
            usual[outside++] = usual[i];
        }
    density_learn(&series->noise, residuals, count);
    series->noises[false] = series->noises[true] = series->noise;
    if (MIN(outside, count - outside) < FEWEST_APART)
        return;
    density_learn(&series->noises[false], apart, outside);
    density_learn(&series->noises[true], apart + outside, count - outside);
    learn_swings(series, usual, outside, centre);
}

void settle_series(const struct lesson *lesson, struct series *series)
{
    series->is_redrawn |= learn_blocks(lesson->yardstick, series) || series_is_young(series);
    struct remembered usual[REMEMBERED];
    size_t count = without_odd_nodes(series, lesson->yardstick->least_size, usual);
    double values[REMEMBERED];
    for (size_t i = 0; i < count; i++)
        values[i] = usual[i].slowness - usual[i].gain;
    double middle = robust_select(values, count, count / 2);
    if (series->is_redrawn)
        series->anchor = middle;
    else
        series->is_redrawn = mend_anchor(lesson, series, usual, count);
    /* Downwards the nodes' own offsets follow, so that those that stay as they were do not look
     * slow. */
    series->level = series->anchor + fmax(0, clamp(middle - series->anchor, lesson->small));

    /* A drift that the level may not follow must not pass for noise either. */
    double centre = fmax(middle, series->level);
    for (size_t i = 0; i < count; i++)
        values[i] -= centre;
    series->spread =
        robust_spread(memcpy(lesson->scratch, values, count * sizeof *values), count, 0);
    learn_noise(lesson, series, usual, values, count, centre);
}
