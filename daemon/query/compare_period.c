/* Each side's samples of one measure. The fabric changes under both sides, so unless they are
 * periods themselves, they are taken from the latest stretch of time in which both were measured.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "query/compare_steps.h"
#include "stats/shift.h"

#include <stdlib.h>

/* The shortest of these that holds enough launches of both sides. */
static const int64_t lengths_us[] = { 7 * DAY_US,  10 * DAY_US,  14 * DAY_US,
                                      30 * DAY_US, 120 * DAY_US, 36500 * DAY_US };
enum { ENOUGH_LAUNCHES = 5 };

/* Sides take turns, so neither's first or last launch is at quite the time of the other's. */
static const int64_t margins_us[] = { HOUR_US, DAY_US };

/* Imported samples that name no run have only their time to go by. Pairs of one time are one round,
 * but each node or set of nodes had a launch of its own. */
static int32_t own_place(const struct point *point)
{
    return point->run == -point->time_us && point->peer == 0 ? point->subject : 0;
}

static int by_launch(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return a->run != b->run ? COMPARE(a->run, b->run) : COMPARE(own_place(a), own_place(b));
}

bool same_launch(const struct point *a, const struct point *b)
{
    return by_launch(a, b) == 0;
}

static int keep_own(const struct sides *sides, enum side_name name, const struct measure *measure,
                    const struct points *points, struct side_samples *samples, struct pl_error *err)
{
    enum side_name other = name == SIDE_A ? SIDE_B : SIDE_A;
    samples->items = xrealloc(samples->items, points->count + 1, sizeof *samples->items);
    samples->count = 0;
    for (const struct point *point = points->items; point < points->items + points->count;
         point++) {
        struct place place;
        if (places_find(sides->places, point, &place, err) < 0)
            return -1;
        bool by_nodes = sides_are_nodes(sides);
        if (by_nodes && side_count_nodes(sides, name, measure, &place, point->time_us) == 0)
            continue;
        bool is_shared =
            by_nodes && side_count_nodes(sides, other, measure, &place, point->time_us) > 0;
        samples->items[samples->count++] = (struct side_sample){ *point, place.group, is_shared };
    }
    return 0;
}

static int read_side(const struct sides *sides, enum side_name name,
                     const struct side_source *source, const struct extent *extent, size_t limit,
                     struct side_samples *samples, struct pl_error *err)
{
    const struct measure *measure = source->topic.measure;
    struct points points = { 0 };
    int status = points_read(sides->survey, measure, extent, limit, &points, err);
    if (status == 0 && source->crashes)
        status = points_read(sides->survey, source->crashes, extent, limit, &points, err);
    array_sort(points.items, points.count, sizeof *points.items, by_launch);
    if (status == 0)
        status = keep_own(sides, name, measure, &points, samples, err);
    points_free(&points);
    return status;
}

static bool is_within(const struct side_sample *sample, struct time_span span)
{
    return sample->point.time_us >= span.first_us && sample->point.time_us <= span.last_us;
}

static size_t launches_within(const struct side_samples *samples, struct time_span span)
{
    size_t count = 0;
    const struct point *last = NULL;
    for (size_t i = 0; i < samples->count; i++) {
        if (!is_within(&samples->items[i], span))
            continue;
        count += !last || !same_launch(last, &samples->items[i].point);
        last = &samples->items[i].point;
    }
    return count;
}

static bool both_have(const struct both_samples *samples, struct time_span span, size_t launches)
{
    return launches_within(&samples->sides[SIDE_A], span) >= launches &&
           launches_within(&samples->sides[SIDE_B], span) >= launches;
}

static void keep_within(struct side_samples *samples, struct time_span span)
{
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (is_within(&samples->items[i], span))
            samples->items[kept++] = samples->items[i];
    samples->count = kept;
}

static struct time_span span_of(const struct side_samples *samples)
{
    struct time_span span = { INT64_MAX, 0 };
    for (size_t i = 0; i < samples->count; i++) {
        span.first_us = MIN(span.first_us, samples->items[i].point.time_us);
        span.last_us = MAX(span.last_us, samples->items[i].point.time_us);
    }
    return span;
}

/* Whether one side took over from the other, at most with a short time of both between. */
static bool are_apart(struct time_span a, struct time_span b, struct time_span shared)
{
    int64_t shared_us = shared.last_us - shared.first_us;
    int64_t shorter_us = MIN(a.last_us - a.first_us, b.last_us - b.first_us);
    return shared_us < -HOUR_US ||
           (shorter_us > DAY_US && shared_us < MIN(DAY_US, shorter_us / 10));
}

/* Around the time of both or, if they are apart, the gap between them. */
static struct time_span nearest_span(const struct both_samples *samples, struct time_span shared)
{
    struct time_span span = { 0 };
    for (size_t i = 0; i < COUNT_OF(lengths_us) && !both_have(samples, span, ENOUGH_LAUNCHES); i++)
        span = (struct time_span){ shared.last_us - lengths_us[i] + 1,
                                   shared.first_us + lengths_us[i] - 1 };
    return span;
}

static struct time_span latest_span(const struct both_samples *samples, struct time_span shared,
                                    bool has_start)
{
    struct time_span whole = { 0 };
    for (size_t i = 0; i < COUNT_OF(margins_us) && !both_have(samples, whole, SHIFT_MIN_VALUES);
         i++)
        whole =
            (struct time_span){ shared.first_us - margins_us[i], shared.last_us + margins_us[i] };
    for (size_t i = 0; i < COUNT_OF(lengths_us) && !has_start; i++) {
        struct time_span latest = { MAX(whole.first_us, shared.last_us - lengths_us[i] + 1),
                                    whole.last_us };
        if (both_have(samples, latest, ENOUGH_LAUNCHES))
            return latest;
    }
    return whole;
}

static void keep_shared(struct both_samples *samples, bool has_start)
{
    if (samples->sides[SIDE_A].count == 0 || samples->sides[SIDE_B].count == 0)
        return;
    struct time_span a = span_of(&samples->sides[SIDE_A]), b = span_of(&samples->sides[SIDE_B]);
    struct time_span shared = { MAX(a.first_us, b.first_us), MIN(a.last_us, b.last_us) };
    samples->apart = are_apart(a, b, shared);
    if (samples->apart && has_start)
        return;
    struct time_span span =
        samples->apart ? nearest_span(samples, shared) : latest_span(samples, shared, has_start);
    /* A side whose few launches enclose all of the other's has none in the time of both. */
    if (!both_have(samples, span, 1)) {
        samples->apart = true;
        return;
    }
    for (int name = 0; name < SIDE_COUNT; name++)
        keep_within(&samples->sides[name], span);
}

static int64_t earlier_us(int64_t time_us, int64_t limit_us)
{
    return limit_us ? MIN(time_us, limit_us) : time_us;
}

/* Reaches further back from the end of the side that ends first, until both have enough. */
static int read_latest(const struct sides *sides, const struct side_source *sources, size_t limit,
                       struct both_samples *samples, struct pl_error *err)
{
    struct survey *survey = sides->survey;
    const struct extent *asked = &sides->side[SIDE_A].extent;
    const struct topic *a = &sources[SIDE_A].topic, *b = &sources[SIDE_B].topic;
    int64_t end_us = earlier_us(MIN(a->last_us, b->last_us), asked->until_us);
    int64_t next_us = MAX(end_us, MAX(a->first_us, b->first_us));
    size_t budget = survey->budget;
    for (size_t i = asked->since_us ? COUNT_OF(lengths_us) - 1 : 0; i < COUNT_OF(lengths_us); i++) {
        struct time_span span = { MAX(end_us - lengths_us[i], asked->since_us),
                                  earlier_us(next_us + lengths_us[i], asked->until_us) };
        survey->budget = budget;
        for (int name = 0; name < SIDE_COUNT; name++) {
            struct extent extent = sides->side[name].extent;
            extent.since_us = span.first_us;
            extent.until_us = span.last_us;
            extent.every_day = true;
            if (read_side(sides, name, &sources[name], &extent, limit, &samples->sides[name], err) <
                0)
                return -1;
        }
        bool has_all = span.first_us <= MIN(a->first_us, b->first_us) &&
                       span.last_us >= MAX(a->last_us, b->last_us);
        if (has_all || both_have(samples, span, ENOUGH_LAUNCHES))
            break;
    }
    keep_shared(samples, asked->since_us != 0);
    return 0;
}

int samples_read_fairly(const struct sides *sides, const struct side_source sources[SIDE_COUNT],
                        size_t limit, struct both_samples *samples, struct pl_error *err)
{
    const struct measure *a = sources[SIDE_A].topic.measure, *b = sources[SIDE_B].topic.measure;
    *samples = (struct both_samples){ .measures = { a, b } };
    if (sides->kind != OPERAND_TIME && sides->kind != OPERAND_MARK)
        return read_latest(sides, sources, limit, samples, err);

    struct extent extents[] = { sides->side[SIDE_A].extent, sides->side[SIDE_B].extent };
    if (sides->kind == OPERAND_MARK &&
        (survey_last_days(sides->survey, a, &extents[SIDE_A], err) < 0 ||
         survey_first_days(sides->survey, b, &extents[SIDE_B], err) < 0))
        return -1;
    for (int name = 0; name < SIDE_COUNT; name++)
        if (read_side(sides, name, &sources[name], &extents[name], limit, &samples->sides[name],
                      err) < 0)
            return -1;
    return 0;
}
