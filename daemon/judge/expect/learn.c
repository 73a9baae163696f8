/* How the yardstick learns. It follows what is too small to tell, and what has got better for good.
 * It never follows a fault. */
#include "base/clock.h"
#include "base/memory.h"
#include "judge/expect/yardstick.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A level takes this long to settle, and so does a better one. */
static const int64_t SETTLING_US = 5 * DAY_US;
/* A day fills an eighth of the memory, so a busy series remembers about a week. */
enum { PICKED_A_DAY = REMEMBERED / 8 };
const int64_t load_lasts_us[LOADS] = { 3 * HOUR_US, DAY_US };
/* Load is taken to move a series by 2% at least, by 5% until two days have been seen, and by
 * anything at all in its first few jobs. */
static const double LEAST_SWING = 0.02, YOUNG_SWING = 0.05, FIRST_SWING = 0.4;

/* Three standard deviations, in median distances. */
static const double ODD_MADS = 4.45;

/* One end of an observation. */
struct side {
    int32_t node;
    double residual, unusual; /* the second, beside the other samples of those days */
    double raw;               /* with nothing allowed for */
};

struct lesson {
    struct yardstick *yardstick;
    struct observation *observations;
    size_t count;
    double small;    /* the largest difference that is allowed for without a word */
    double *scratch; /* for two values of each observation */
    struct side *sides;
    size_t side_count;
    bool *is_changed; /* by series */
};

static double clamp(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

static bool has_value(const struct observation *observation)
{
    return isfinite(observation->slowness) && !(observation->residual >= CRAWL_SIZE);
}

static int compare_sides(const void *left, const void *right)
{
    return COMPARE(((const struct side *)left)->node, ((const struct side *)right)->node);
}

static size_t values_of_series(const struct lesson *lesson, size_t series, bool residuals)
{
    size_t count = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const struct observation *observation = &lesson->observations[i];
        if (observation->series == series && has_value(observation))
            lesson->scratch[count++] = residuals ? observation->residual : observation->slowness;
    }
    return count;
}

/* Gives new series a level from this lesson alone, and lists every sample under its nodes. */
static void list_sides(struct lesson *lesson)
{
    struct yardstick *yardstick = lesson->yardstick;
    double *middles = xcalloc(yardstick->series_count, sizeof *middles);
    for (size_t i = 0; i < yardstick->series_count; i++)
        if (yardstick->series[i]->count == 0)
            yardstick->series[i]->level =
                robust_lower_median(lesson->scratch, values_of_series(lesson, i, false));
    for (size_t i = 0; i < lesson->count; i++)
        yardstick_hold(yardstick, &lesson->observations[i]);
    for (size_t i = 0; i < yardstick->series_count; i++)
        middles[i] = fmax(yardstick->is_all_at_fault ? -CRAWL_SIZE : 0,
                          robust_median(lesson->scratch, values_of_series(lesson, i, true)));

    lesson->side_count = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const struct observation *observation = &lesson->observations[i];
        if (!has_value(observation))
            continue;
        struct side side = { MAX(observation->subject, 0), observation->residual,
                             observation->residual - middles[observation->series],
                             observation->slowness -
                                 yardstick_allowance(yardstick, observation).step -
                                 yardstick->series[observation->series]->level };
        lesson->sides[lesson->side_count++] = side;
        if (observation->peer && observation->peer != side.node) {
            side.node = observation->peer;
            lesson->sides[lesson->side_count++] = side;
        }
    }
    array_sort(lesson->sides, lesson->side_count, sizeof *lesson->sides, compare_sides);
    free(middles);
}

/* Copies one member of a node's sides to the scratch. */
#define gather(lesson, first, member) gather_at(lesson, first, offsetof(struct side, member))

static size_t gather_at(const struct lesson *lesson, size_t first, size_t member)
{
    const struct side *sides = lesson->sides + first;
    size_t count = 0;
    for (; first + count < lesson->side_count && sides[count].node == sides->node; count++)
        memcpy(&lesson->scratch[count], (const char *)&sides[count] + member, sizeof(double));
    return count;
}

/* With no past to go by, the nodes that are slow already must not set what is normal. */
static void leave_out_odd_nodes(struct lesson *lesson)
{
    const struct yardstick *yardstick = lesson->yardstick;
    double *middles = xcalloc(yardstick->offset_count, sizeof *middles);
    double *all = xcalloc(yardstick->offset_count, sizeof *all);
    size_t nodes = 0;
    for (size_t first = 0, count; first < lesson->side_count; first += count) {
        count = gather(lesson, first, residual);
        all[nodes++] = middles[lesson->sides[first].node] =
            robust_lower_median(lesson->scratch, count);
    }
    double middle = robust_lower_median(all, nodes);
    /* One slow node of four makes two look slow, so a tie goes to the smaller distance. */
    for (size_t i = 0; i < nodes; i++)
        all[i] = fabs(all[i] - middle);
    double limit = middle + fmax(yardstick->least_size, ODD_MADS * robust_lower_median(all, nodes));

    size_t kept = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const struct observation *observation = &lesson->observations[i];
        bool is_odd =
            observation->subject > 0 && (middles[observation->subject] > limit ||
                                         (observation->peer && middles[observation->peer] > limit));
        if (!is_odd || yardstick->series[observation->series]->count > 0)
            lesson->observations[kept++] = *observation;
    }
    lesson->count = kept;
    free(middles);
    free(all);
}

/* Whether to remember the index'th of `count` values, so that `wanted` are, evenly spread. */
static bool is_picked(size_t index, size_t count, size_t wanted)
{
    return count <= wanted || (index + 1) * wanted / count > index * wanted / count;
}

static size_t wanted_of(const struct lesson *lesson)
{
    int64_t span_us =
        lesson->observations[lesson->count - 1].time_us - lesson->observations->time_us;
    return (size_t)MIN(PICKED_A_DAY * (1 + span_us / DAY_US), REMEMBERED);
}

/* Forgets the oldest, as far as that is needed to make room. */
static void make_room(void *items, size_t *count, size_t size, size_t room)
{
    size_t excess = *count + room > REMEMBERED ? *count + room - REMEMBERED : 0;
    *count -= excess;
    memmove(items, (char *)items + excess * size, *count * size);
}

static void learn_failures(const struct lesson *lesson)
{
    struct yardstick *yardstick = lesson->yardstick;
    const struct observation *observations = lesson->observations;
    for (size_t first = 0, end; first < lesson->count; first = end) {
        size_t failed = 0;
        for (end = first;
             end < lesson->count && are_of_one_launch(&observations[end], &observations[first]);
             end++)
            failed += !has_value(&observations[end]);
        double kept = fmin(1, 2 * REMEMBERED / (yardstick->launches + 1));
        yardstick->launches = kept * yardstick->launches + 1;
        yardstick->failures = kept * yardstick->failures + (failed > 0);
        yardstick->losses = kept * yardstick->losses + (failed == end - first);
    }
}

static void learn_nodes(const struct lesson *lesson)
{
    for (size_t first = 0, count; first < lesson->side_count; first += count) {
        struct node_offset *node = &lesson->yardstick->offsets[lesson->sides[first].node];
        count = gather(lesson, first, unusual);
        /* A running mean that starts as if two days had shown nothing, and forgets in a week. */
        node->learned = (uint8_t)MIN(node->learned + 1, 6);
        double step =
            clamp(robust_median(lesson->scratch, count), lesson->small) / (node->learned + 2);
        node->offset = (float)clamp(node->offset + step, lesson->small);

        gather(lesson, first, raw);
        float gain = (float)robust_select(lesson->scratch, count, 3 * count / 4);
        bool is_faster = gain < -2 * lesson->small;
        gain += (float)lesson->small / 2; /* it rests on few samples, and must not be overrated */
        /* A lucky sample is far below the rest, so a gain deepens only by a little. */
        node->gain = !is_faster           ? 0
                     : node->times_faster ? fmaxf(gain, node->gain - (float)lesson->small / 4)
                                          : gain;
        node->times_faster =
            is_faster ? (uint8_t)MIN(node->times_faster + MIN(count, 2U), UINT8_MAX) : 0;
        if (is_faster) /* the gain stands for all of its difference */
            node->offset = 0;
    }
}

static void remember(const struct lesson *lesson, size_t index)
{
    struct series *series = lesson->yardstick->series[index];
    size_t total = values_of_series(lesson, index, false), wanted = wanted_of(lesson), seen = 0;
    make_room(series->past, &series->count, sizeof *series->past, MIN(total, wanted));
    uint32_t job = UINT32_MAX;
    for (size_t i = 0; i < lesson->count; i++) {
        const struct observation *observation = &lesson->observations[i];
        if (observation->series != index)
            continue;
        series->jobs += observation->job != job;
        job = observation->job;
        if (!has_value(observation) || !is_picked(seen++, total, wanted))
            continue;
        struct allowance allowance = yardstick_allowance(lesson->yardstick, observation);
        series->past[series->count++] = (struct remembered){
            (int32_t)(observation->time_us / MINUTE_US), observation->subject, observation->peer,
            observation->slowness - allowance.offset - allowance.step, allowance.gain
        };
    }
}

/* Whether over a tenth of the nodes were mostly slower than a limit, from one sample on. While it
 * remembers all that it saw, a node that it has not seen since is as slow as it was, unless another
 * path has shown its gain. */
static bool many_are_slower(const struct yardstick *yardstick, const struct series *series,
                            size_t first, double limit)
{
    struct {
        int lead;
        bool counts;
    } *votes = xcalloc(yardstick->offset_count, sizeof *votes);
    for (size_t i = series->count < REMEMBERED ? 0 : first; i < series->count; i++) {
        const struct remembered *past = &series->past[i];
        for (int end = 0; end < 2; end++) {
            int32_t node = MAX(end ? past->peer : past->subject, 0);
            votes[node].lead += i < first ? 0 : past->slowness > limit ? -1 : 1;
            votes[node].counts = true;
        }
    }
    size_t nodes = 0, slower = 0;
    for (size_t i = 1; i < yardstick->offset_count; i++) {
        bool counts = votes[i].counts && !yardstick->offsets[i].is_at_fault;
        nodes += counts;
        slower += counts && votes[i].lead <= 0 && yardstick->offsets[i].gain == 0;
    }
    free(votes);
    return 10 * slower > nodes;
}

/* Whether nine in ten of its samples over a span were faster. Those are its latest `*count`. */
static bool is_faster_over(const struct lesson *lesson, const struct series *series,
                           int64_t span_us, size_t *count, double *middle)
{
    double values[REMEMBERED];
    const struct remembered *end = series->past + series->count, *first = end;
    *count = 0;
    while (first > series->past && (end[-1].minute - first[-1].minute) * MINUTE_US < span_us)
        values[(*count)++] = (--first)->slowness;
    *middle = robust_median(values, *count);
    return !series_is_young(series) && *count >= 5 &&
           robust_quantile(values, *count, 0.9) <= series->anchor - lesson->small;
}

/* Nine in ten samples and nodes have been faster for days: then that is the level, and losing it is
 * a fault. Until then the nodes that got faster have gains of their own, and the rest are not slow.
 * The other paths follow at once, or a fault would have one size on these and another on those. */
static bool follow_improvement(const struct lesson *lesson)
{
    struct yardstick *yardstick = lesson->yardstick;
    struct series **end = yardstick->series + yardstick->series_count;
    bool has_lasted = false;
    size_t count;
    double middle;
    for (struct series **each = yardstick->series; each < end; each++)
        has_lasted |= is_faster_over(lesson, *each, SETTLING_US, &count, &middle) &&
                      !many_are_slower(yardstick, *each, (*each)->count - count,
                                       (middle + (*each)->anchor) / 2);
    for (struct series **each = yardstick->series; each < end && has_lasted; each++) {
        struct series *series = *each;
        if (!is_faster_over(lesson, series, SETTLING_US, &count, &middle) &&
            !is_faster_over(lesson, series, SETTLING_US / 2, &count, &middle))
            continue;
        make_room(series->past, &series->count, sizeof *series->past, REMEMBERED - count);
        for (size_t i = 0; i < count; i++)
            series->past[i].gain = 0;
        series->improved_us = series->past->minute * MINUTE_US;
        /* So it settles on what is left. */
        series->is_redrawn = lesson->is_changed[each - yardstick->series] = true;
    }
    for (size_t i = 0; i < yardstick->offset_count && has_lasted; i++)
        yardstick->offsets[i].times_faster = 0;
    return has_lasted;
}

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

static float step_of(const struct yardstick *yardstick, const struct blocks *blocks,
                     const struct remembered *past)
{
    return past->subject > 0 && past->peer > 0
               ? blocks_step(blocks, yardstick->seats[past->subject], yardstick->seats[past->peer])
               : 0;
}

/* A small cluster takes weeks to show its blocks. After youth only other cuts are taken, or the
 * steps would follow a fault of the spines. Returns whether it took any. */
static bool learn_blocks(const struct yardstick *yardstick, struct series *series)
{
    struct seated_pair pairs[REMEMBERED];
    size_t count = 0;
    bool is_young = series_is_young(series);
    if (series->key.path != PATH_UNKNOWN || (!is_young && series->count == REMEMBERED))
        return false;
    for (const struct remembered *past = series->past; past < series->past + series->count; past++)
        if (past->subject > 0 && past->peer > 0)
            pairs[count++] =
                (struct seated_pair){ yardstick->seats[past->subject], yardstick->seats[past->peer],
                                      past->slowness - past->gain +
                                          step_of(yardstick, &series->blocks, past) };
    struct blocks blocks = blocks_learn(pairs, count, yardstick->first_number);
    if (!is_young &&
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

static void settle(const struct lesson *lesson, struct series *series)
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

bool yardstick_learn(struct yardstick *yardstick, struct observation *observations, size_t count)
{
    if (count == 0)
        return false;
    struct lesson lesson = {
        .yardstick = yardstick,
        .observations = observations,
        .count = count,
        .small = 0.6 * fmin(yardstick->least_size, log1p(DEFAULT_MIN_CHANGE)),
        .scratch = xcalloc(2 * count + REMEMBERED, sizeof(double)),
        .sides = xcalloc(2 * count, sizeof(struct side)),
        .is_changed = xcalloc(yardstick->series_count, sizeof(bool)),
    };
    bool has_new_series = false, is_redrawn = false, has_improved = false;
    for (size_t i = 0; i < count; i++)
        has_new_series |= yardstick->series[observations[i].series]->count == 0;
    if (has_new_series) {
        list_sides(&lesson);
        leave_out_odd_nodes(&lesson);
    }
    list_sides(&lesson);
    if (lesson.count > 0) {
        learn_failures(&lesson);
        for (size_t i = 0; i < yardstick->series_count; i++) {
            struct series *series = yardstick->series[i];
            uint32_t jobs = series->jobs;
            series->is_redrawn = false;
            remember(&lesson, i);
            lesson.is_changed[i] = series->jobs != jobs && series->count > 0;
        }
        has_improved = follow_improvement(&lesson);
        for (size_t i = 0; i < yardstick->series_count; i++) {
            if (lesson.is_changed[i])
                settle(&lesson, yardstick->series[i]);
            is_redrawn |= yardstick->series[i]->is_redrawn;
        }
        if (is_redrawn)
            list_sides(&lesson);
        learn_nodes(&lesson);
    }
    free(lesson.scratch);
    free(lesson.sides);
    free(lesson.is_changed);
    return has_improved;
}
