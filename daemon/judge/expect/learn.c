/* How the yardstick learns. It follows what is too small to tell, and what has got better for good.
 * It never follows a fault. */
#include "base/clock.h"
#include "base/memory.h"
#include "judge/expect/lesson.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A day fills an eighth of the memory, so a busy series remembers about a week. */
enum { PICKED_A_DAY = REMEMBERED / 8 };
/* Three standard deviations, in median distances. */
static const double ODD_MADS = 4.45;

/* One end of an observation. */
struct side {
    int32_t node;
    double residual, unusual; /* the second, beside the other samples of those days */
    double raw;               /* with nothing allowed for */
};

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
        middles[i] = fmax(lesson->faults.is_everywhere ? -CRAWL_SIZE : 0,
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

void series_forget(struct series *series, size_t kept)
{
    size_t excess = series->count - MIN(series->count, kept);
    series->count -= excess;
    memmove(series->past, series->past + excess, series->count * sizeof *series->past);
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
    series_forget(series, REMEMBERED - MIN(total, wanted));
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

bool yardstick_learn(struct yardstick *yardstick, struct observation *observations, size_t count,
                     struct known_faults faults)
{
    if (count == 0)
        return false;
    struct lesson lesson = {
        .yardstick = yardstick,
        .observations = observations,
        .count = count,
        .faults = faults,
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
                settle_series(&lesson, yardstick->series[i]);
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
