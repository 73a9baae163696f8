#include "stats/comparison.h"

#include "base/memory.h"
#include "stats/robust.h"
#include "stats/shift.h"
#include "stats/tails.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* An interval that leaves room for such a factor is no evidence of "no change". */
static const double UNSETTLED_FACTOR = 1.5;

enum { MIN_TURNS = 5 };

static bool all_positive(const struct launch_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->values[i] <= 0)
            return false;
    return true;
}

static double *scaled_copy(const struct launch_batch *batch, bool logarithms)
{
    double *copy = xcalloc(batch->count, sizeof *copy);
    for (size_t i = 0; i < batch->count; i++)
        copy[i] = logarithms ? log(batch->values[i]) : batch->values[i];
    return copy;
}

struct timed_value {
    int64_t time_us;
    double value;
    bool is_second;
};

static int earlier_first(const void *left, const void *right)
{
    return COMPARE(((const struct timed_value *)left)->time_us,
                   ((const struct timed_value *)right)->time_us);
}

/* Cuts time into the shortest turns that hold launches of both batches, and gives each turn's
 * difference of their medians. A turn runs on through launches that follow far sooner than is
 * usual, so that a job's launches stay together. Returns how many there are. */
static size_t differences_by_turn(struct timed_value *all, size_t count, double *differences)
{
    array_sort(all, count, sizeof *all, earlier_first);
    int64_t usual_pause_us = (all[count - 1].time_us - all[0].time_us) / (int64_t)count;
    double *values[] = { xcalloc(count, sizeof(double)), xcalloc(count, sizeof(double)) };
    size_t counts[] = { 0, 0 }, turns = 0;
    for (size_t i = 0; i < count; i++) {
        values[all[i].is_second][counts[all[i].is_second]++] = all[i].value;
        bool runs_on = i + 1 < count && all[i + 1].time_us - all[i].time_us <= usual_pause_us / 10;
        if (counts[0] == 0 || counts[1] == 0 || runs_on)
            continue;
        differences[turns++] =
            robust_median(values[1], counts[1]) - robust_median(values[0], counts[0]);
        counts[0] = counts[1] = 0;
    }
    free(values[0]);
    free(values[1]);
    return turns;
}

/* A fabric that changes under both batches widens the plain interval, and moves it if one was
 * measured more often after the change. Differences between neighbours in time know nothing of
 * that, but may be few. Each interval gets half the risk, so that either may be taken. */
static struct shift shift_side_by_side(const struct launch_batch *first, double *a,
                                       const struct launch_batch *second, double *b, double risk)
{
    size_t count = first->count + second->count;
    struct timed_value *all = xcalloc(count, sizeof *all);
    for (size_t i = 0; i < first->count; i++)
        all[i] = (struct timed_value){ first->times_us[i], a[i], false };
    for (size_t i = 0; i < second->count; i++)
        all[first->count + i] = (struct timed_value){ second->times_us[i], b[i], true };
    double *differences = xcalloc(count, sizeof *differences);
    size_t turns = differences_by_turn(all, count, differences);
    struct shift plain =
        shift_between(a, first->count, b, second->count, turns < MIN_TURNS ? risk : risk / 2);
    struct shift paired =
        turns < MIN_TURNS ? plain : shift_of_pairs(plain.from, differences, turns, risk / 2);
    free(all);
    free(differences);
    bool disagree = paired.low > plain.high || paired.high < plain.low;
    return disagree || paired.high - paired.low < plain.high - plain.low ? paired : plain;
}

static double ratio_of(double difference, double from, bool logarithms)
{
    if (logarithms)
        return exp(difference);
    return from > 0 ? 1 + difference / from : NAN;
}

struct failures batch_failures(const struct launch_batch *batch)
{
    struct failures sum = { 0 };
    for (size_t i = 0; i < batch->launch_count; i++) {
        sum.failed += batch->samples[i].failed;
        sum.total += batch->samples[i].total;
    }
    return sum;
}

/* Counts the launches in which more than this share of the samples failed. */
static struct failures launches_beyond(const struct launch_batch *batch, double share)
{
    struct failures launches = { .total = batch->launch_count };
    for (size_t i = 0; i < batch->launch_count; i++)
        launches.failed +=
            (double)batch->samples[i].failed / (double)batch->samples[i].total > share;
    return launches;
}

static double chance_of(struct failures own, struct failures other)
{
    return tails_fisher(own.failed, own.total, other.failed, other.total);
}

/* The samples of a launch fail together, so the evidence is in launches: those with any failure,
 * or, since one dead node spoils every launch, those with more than the usual share. The samples
 * must agree, because a larger launch has a failure more often. */
static bool fails_more(const struct launch_batch *batch, const struct launch_batch *other,
                       double risk)
{
    struct failures own = batch_failures(batch), others = batch_failures(other);
    if (own.failed == 0 || chance_of(own, others) >= risk)
        return false;
    double usual = (double)(own.failed + others.failed) / (double)(own.total + others.total);
    double by_any = chance_of(launches_beyond(batch, 0), launches_beyond(other, 0));
    double by_share = chance_of(launches_beyond(batch, usual), launches_beyond(other, usual));
    /* Where launches fail whole, the two tests are one. */
    return fmin(by_any, by_share) < (by_any == by_share ? risk : risk / 2);
}

static enum comparison_verdict judge_level(const struct shift *shift,
                                           const struct comparison *ratios,
                                           const struct comparison_rule *rule)
{
    if (isnan(shift->low))
        return COMPARISON_TOO_LITTLE_DATA;
    if (shift->low <= 0 && shift->high >= 0)
        return ratios->high > UNSETTLED_FACTOR || ratios->low < 1 / UNSETTLED_FACTOR
                   ? COMPARISON_TOO_LITTLE_DATA
                   : COMPARISON_NO_CHANGE;
    if (fabs(ratios->ratio - 1) < rule->min_change)
        return COMPARISON_NO_CHANGE;
    if (rule->better == BETTER_NEITHER)
        return COMPARISON_CHANGED;
    return (shift->size > 0) == (rule->better == BETTER_HIGHER) ? COMPARISON_BETTER
                                                                : COMPARISON_WORSE;
}

struct comparison comparison_of(const struct launch_batch *first, const struct launch_batch *second,
                                const struct comparison_rule *rule)
{
    bool logarithms = all_positive(first) && all_positive(second);
    double *a = scaled_copy(first, logarithms), *b = scaled_copy(second, logarithms);
    struct shift shift = rule->side_by_side && MIN(first->count, second->count) >= MIN_TURNS
                             ? shift_side_by_side(first, a, second, b, rule->risk)
                             : shift_between(a, first->count, b, second->count, rule->risk);
    free(a);
    free(b);

    struct comparison result = { .ratio = ratio_of(shift.size, shift.from, logarithms),
                                 .low = ratio_of(shift.low, shift.from, logarithms),
                                 .high = ratio_of(shift.high, shift.from, logarithms) };
    result.verdict = judge_level(&shift, &result, rule);
    if (fails_more(second, first, rule->risk / 2))
        result.verdict = COMPARISON_WORSE;
    else if (result.verdict != COMPARISON_WORSE && fails_more(first, second, rule->risk / 2))
        result.verdict = COMPARISON_BETTER;
    else if (result.verdict != COMPARISON_WORSE && launches_beyond(second, 0).failed > 1 &&
             fails_notably_more(batch_failures(first), batch_failures(second)))
        result.verdict = COMPARISON_TOO_LITTLE_DATA;
    return result;
}
