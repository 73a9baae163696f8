/* When what has got better for good becomes the level. */
#include "base/memory.h"
#include "judge/expect/lesson.h"
#include "stats/robust.h"

#include <stdlib.h>

/* Whether over a tenth of the nodes were mostly slower than a limit, from one sample on. While it
 * remembers all that it saw, a node that it has not seen since is as slow as it was, unless another
 * path has shown its gain. */
static bool many_are_slower(const struct lesson *lesson, const struct series *series, size_t first,
                            double limit)
{
    const struct yardstick *yardstick = lesson->yardstick;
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
        bool counts = votes[i].counts && !(lesson->faults.nodes && lesson->faults.nodes[i]);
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
bool follow_improvement(const struct lesson *lesson)
{
    struct yardstick *yardstick = lesson->yardstick;
    struct series **end = yardstick->series + yardstick->series_count;
    bool has_lasted = false;
    size_t count;
    double middle;
    for (struct series **each = yardstick->series; each < end; each++)
        has_lasted |=
            is_faster_over(lesson, *each, SETTLING_US, &count, &middle) &&
            !many_are_slower(lesson, *each, (*each)->count - count, (middle + (*each)->anchor) / 2);
    for (struct series **each = yardstick->series; each < end && has_lasted; each++) {
        struct series *series = *each;
        if (!is_faster_over(lesson, series, SETTLING_US, &count, &middle) &&
            !is_faster_over(lesson, series, SETTLING_US / 2, &count, &middle))
            continue;
        series_forget(series, count);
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
