#include "api/compare_launches.h"

#include "base/map.h"
#include "base/memory.h"
#include "query/points.h"
#include "stats/robust.h"
#include "stats/shift.h"

#include <math.h>
#include <stdlib.h>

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

static struct launches launches_of(struct point *points, size_t count, struct arena *arena)
{
    struct launches launches = { 0 };
    double *values = xcalloc(count, sizeof *values);
    array_sort(points, count, sizeof *points, by_launch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t value_count = 0, failed = 0;
        for (; end < count && by_launch(&points[end], &points[first]) == 0; end++) {
            failed += points[end].outcome != OUTCOME_OK;
            if (!isnan(points[end].value))
                values[value_count++] = points[end].value;
        }
        if (value_count > 0)
            *arena_push(arena, launches.values, launches.count) =
                robust_median(values, value_count);
        else
            launches.failed += failed > 0;
        *arena_push(arena, launches.samples, launches.launch_count) =
            (struct failures){ failed, end - first };
        int64_t time_us = points[first].time_us;
        launches.first_us = launches.first_us ? MIN(launches.first_us, time_us) : time_us;
        launches.last_us = MAX(launches.last_us, time_us);
    }
    free(values);
    launches.witness_count = MIN(count, MAX_WITNESSES);
    for (size_t i = 0; i < launches.witness_count; i++) {
        const struct point *point = &points[i * count / launches.witness_count];
        launches.witnesses[i] = (struct witness){ point->time_us, point->subject };
    }
    return launches;
}

/* The launches of the points that no rival node took part in. */
static int find_own(struct survey *survey, struct points *points, const struct node_choice *rivals,
                    struct launches *own, struct pl_error *err)
{
    struct map *sets = map_create(sizeof(bool));
    size_t own_count = 0;
    int shared = 0;
    for (size_t i = 0; i < points->count && shared >= 0; i++) {
        struct point point = points->items[i];
        shared = point_involves(survey, &point, rivals, sets, err);
        if (shared == 0) {
            points->items[i] = points->items[own_count];
            points->items[own_count++] = point;
        }
    }
    map_destroy(sets);
    *own = launches_of(points->items, own_count, survey->arena);
    return shared < 0 ? -1 : 0;
}

static bool suffices(const struct launches *launches)
{
    return launches->count + launches->failed >= SHIFT_MIN_VALUES;
}

/* A slow node slows its partner, so a pair with an end on each side tells against both. It is given
 * only to a side that has too little else, and never to both. */
static int share_out(struct survey *survey, const struct sides *sides, struct points *a,
                     struct points *b, struct contest *contest, struct pl_error *err)
{
    struct launches own_a, own_b;
    if (find_own(survey, a, sides->b.extent.nodes, &own_a, err) < 0 ||
        find_own(survey, b, sides->a.extent.nodes, &own_b, err) < 0)
        return -1;
    if (suffices(&own_a) || !suffices(&own_b))
        contest->a = own_a;
    if (suffices(&own_b) || !suffices(&own_a))
        contest->b = own_b;
    return 0;
}

/* A launch that failed as a whole has no path, and counts against each. */
static bool suits_any_path(const struct point *point)
{
    return point->path == PATH_UNKNOWN && isnan(point->value);
}

/* One bit for each. */
static unsigned paths_of(const struct points *points)
{
    unsigned paths = 0;
    for (size_t i = 0; i < points->count; i++)
        if (!suits_any_path(&points->items[i]))
            paths |= 1U << points->items[i].path;
    return paths;
}

/* Moves the contest's points to the front, and returns a view of them. */
static struct points points_of(struct points all, const struct contest *contest)
{
    struct points own = { all.items, 0 };
    for (size_t i = 0; i < all.count; i++) {
        struct point point = all.items[i];
        if (!contest->by_path || point.path == contest->path || suits_any_path(&point)) {
            all.items[i] = all.items[own.count];
            all.items[own.count++] = point;
        }
    }
    return own;
}

static int add_contest(struct survey *survey, const struct sides *sides, struct points all_a,
                       struct points all_b, struct contest contest, struct contests *contests,
                       struct pl_error *err)
{
    struct arena *arena = survey->arena;
    struct points a = points_of(all_a, &contest), b = points_of(all_b, &contest);
    contest.a = launches_of(a.items, a.count, arena);
    contest.b = launches_of(b.items, b.count, arena);
    if (sides->kind == OPERAND_NODES && share_out(survey, sides, &a, &b, &contest, err) < 0)
        return -1;
    if (contest.a.last_us || contest.b.last_us)
        *arena_push(arena, contests->items, contests->count) = contest;
    return 0;
}

/* A further switch adds more latency than most faults do, so a median over several paths would
 * follow their mix. A side from before the topology was known can only be taken whole. */
static int add_contests(struct survey *survey, const struct sides *sides, struct points a,
                        struct points b, struct contest contest, struct contests *contests,
                        struct pl_error *err)
{
    unsigned of_a = paths_of(&a), of_b = paths_of(&b), paths = of_a | of_b;
    unsigned unknown = 1U << PATH_UNKNOWN;
    contest.by_path = __builtin_popcount(paths) > 1 && of_a != unknown && of_b != unknown;
    if (!contest.by_path)
        return add_contest(survey, sides, a, b, contest, contests, err);
    for (contest.path = 0; contest.path < COUNT_OF(path_names); contest.path++)
        if ((paths & 1U << contest.path) &&
            add_contest(survey, sides, a, b, contest, contests, err) < 0)
            return -1;
    return 0;
}

int contest_read(struct survey *survey, const struct sides *sides, size_t limit,
                 struct contest contest, struct contests *contests, struct pl_error *err)
{
    struct extent extent_a = sides->a.extent, extent_b = sides->b.extent;
    if (sides->kind == OPERAND_MARK &&
        (survey_last_days(survey, contest.measure_a, &extent_a, err) < 0 ||
         survey_first_days(survey, contest.measure_b, &extent_b, err) < 0))
        return -1;

    int status = -1;
    struct points a = { 0 }, b = { 0 };
    if (points_read(survey, contest.measure_a, &extent_a, limit, &a, err) < 0 ||
        points_read(survey, contest.measure_b, &extent_b, limit, &b, err) < 0)
        goto out;
    status = add_contests(survey, sides, a, b, contest, contests, err);
out:
    points_free(&a);
    points_free(&b);
    return status;
}
