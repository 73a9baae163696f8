/* A launch that died before its first row does not show what it would have measured. It counts
 * against the measures of the good launch nearest to it in time, in this import or in the store, so
 * that it stands among its kind, and later good launches can end its incident. */
#include "base/hash.h"
#include "base/memory.h"
#include "import/staged.h"
#include <string.h>

/* A measure that has had samples. */
struct sibling {
    const struct measure *measure;
    int64_t first_us, last_us;
};

struct siblings {
    struct sibling *items;
    size_t count;
};

void stage_keep_crash(struct stage *stage, const struct reading *reading,
                      const struct origin *origin)
{
    struct staged_crash *crash = arena_push(stage->arena, stage->crashes, stage->crash_count);
    *crash = (struct staged_crash){ reading_copy(*reading, stage->arena), *origin };
}

static void add_sibling(struct map *by_check, struct sibling sibling, struct arena *arena)
{
    if (sibling.measure->better == BETTER_NEITHER)
        return;
    struct siblings *siblings = map_slot_name(by_check, sibling.measure->check);
    *arena_push(arena, siblings->items, siblings->count) = sibling;
}

static struct map *list_siblings(const struct stage *stage)
{
    struct map *by_check = map_create(sizeof(struct siblings));
    for (size_t i = 0; i < stage->stored_span_count; i++) {
        const struct measure_span *span = &stage->stored_spans[i];
        add_sibling(by_check,
                    (struct sibling){ measures_find(&stage->stored, span->measure), span->first_us,
                                      span->last_us },
                    stage->arena);
    }
    for (size_t i = 0; i < map_count(stage->measures); i++) {
        const struct staged_measure *staged = map_value_at(stage->measures, i);
        add_sibling(by_check,
                    (struct sibling){ &staged->measure, staged->first_us, staged->last_us },
                    stage->arena);
    }
    return by_check;
}

/* A stack that only ever crashed takes its sizes from the others, so those count as far away. */
static int64_t distance_us(const struct sibling *sibling, const struct reading *crash)
{
    const struct measure *a = sibling->measure, *b = &crash->measure;
    if (a->bytes == NO_BYTES && same(a->metric, b->metric))
        return INT64_MAX / 2; /* it holds only crashes */
    bool is_alike = same(a->stack, b->stack) && same(a->variant, b->variant) &&
                    same(a->rail, b->rail) && a->ranks == b->ranks;
    int64_t outside_us = MAX(sibling->first_us - crash->time_us, crash->time_us - sibling->last_us);
    return MAX(outside_us, 0) + (is_alike ? 0 : INT64_MAX / 4);
}

static int spread(struct stage *stage, const struct staged_crash *crash,
                  const struct siblings *siblings, struct pl_error *err)
{
    int64_t nearest_us = INT64_MAX / 2;
    for (size_t i = 0; siblings && i < siblings->count; i++)
        nearest_us = MIN(nearest_us, distance_us(&siblings->items[i], &crash->reading));
    struct origin origin = crash->origin;
    origin.is_rowless = false;
    if (nearest_us == INT64_MAX / 2) {
        stage->summary.lone_crashes++;
        return stage_add(stage, &crash->reading, &origin, err);
    }
    struct map *done = map_create(1);
    int result = 0;
    for (size_t i = 0; result == 0 && i < siblings->count; i++) {
        const struct measure *like = siblings->items[i].measure;
        uint64_t key[] = { hash_add(HASH_START, like->metric, strlen(like->metric)),
                           (uint64_t)like->bytes };
        if (distance_us(&siblings->items[i], &crash->reading) > nearest_us + MINUTE_US ||
            map_find(done, key, sizeof key))
            continue;
        map_slot(done, key, sizeof key);
        struct reading reading = crash->reading;
        reading.measure.metric = like->metric;
        reading.measure.bytes = like->bytes;
        reading.measure.unit = like->unit;
        reading.measure.better = like->better;
        result = stage_add(stage, &reading, &origin, err);
    }
    map_destroy(done);
    return result;
}

int stage_place_crashes(struct stage *stage, struct pl_error *err)
{
    struct map *by_check = stage->crash_count ? list_siblings(stage) : NULL;
    int result = 0;
    for (size_t i = 0; result == 0 && i < stage->crash_count; i++) {
        const struct staged_crash *crash = &stage->crashes[i];
        result = spread(stage, crash, map_find_name(by_check, crash->reading.measure.check), err);
    }
    map_destroy(by_check);
    return result;
}
