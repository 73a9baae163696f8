/* Bandwidth hardly falls with distance. So with no topology, a rate takes the widths of leaves and
 * pods from a latency that was measured in the same days. */
#include "base/memory.h"
#include "judge/expect/expect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ENOUGH_PAIRS = 2 * REMEMBERED };

static bool is_pair_latency(const struct measure *measure)
{
    return measure->node_count == 2 && same(measure->metric, "latency");
}

/* Small messages show distance best. Ids depend on what was imported first, so titles break ties.
 */
static bool is_better_guide(const struct measure *a, const struct measure *b, struct arena *arena)
{
    return a->bytes != b->bytes ? a->bytes < b->bytes
                                : strcmp(measure_title(a, arena), measure_title(b, arena)) < 0;
}

static const struct measure *choose_guide(const struct judge *judge, int64_t since_us,
                                          int64_t until_us)
{
    const struct archive *archive = &judge->setting->archive;
    const struct measures *measures = judge->setting->measures;
    const struct measure *best = NULL;
    for (const struct measure *each = measures->items; each < measures->items + measures->count;
         each++) {
        if (!is_pair_latency(each) || (best && !is_better_guide(each, best, judge->pass_arena)))
            continue;
        int64_t next_us = archive->next_time(archive->context, each->id, since_us);
        best = next_us && next_us <= until_us ? each : best;
    }
    return best;
}

/* Whole days, from the latest back. */
static struct observations read_pairs(struct detector *guide, int64_t since_us, int64_t until_us)
{
    struct observations pairs = { 0 };
    for (; until_us > since_us && pairs.count < ENOUGH_PAIRS; until_us -= DAY_US) {
        struct sample_list day = detector_read(guide, 0, until_us - DAY_US + 1, until_us);
        for (const struct sample *sample = day.items; sample < day.items + day.count; sample++) {
            struct sample_place place;
            struct kept kept;
            if (detector_observe(guide, sample, &place, &kept) && place.is_pair &&
                isfinite(kept.seen.slowness))
                *array_push(pairs.items, pairs.count) = kept.seen;
        }
        free(day.items);
    }
    return pairs;
}

static struct blocks blocks_of(struct yardstick *guide, struct observations seen,
                               struct series_key key)
{
    size_t series = yardstick_series_keyed(guide, key), count = 0;
    struct seated_pair *pairs = xcalloc(seen.count + 1, sizeof *pairs);
    for (size_t i = 0; i < seen.count; i += 1 + seen.count / ENOUGH_PAIRS / 2)
        if (seen.items[i].series == series)
            pairs[count++] =
                (struct seated_pair){ guide->seats[seen.items[i].subject],
                                      guide->seats[seen.items[i].peer], seen.items[i].slowness };
    struct blocks blocks =
        blocks_learn(pairs, count, (struct blocks){ .first_number = guide->first_number });
    free(pairs);
    return blocks;
}

void find_guides(struct detector *detector, int64_t until_us)
{
    struct yardstick *yardstick = detector->yardstick;
    bool is_wanted = false;
    for (size_t i = 0; i < yardstick->series_count; i++)
        is_wanted |= series_learns_blocks(yardstick->series[i]);
    if (!is_wanted || detector->measure->node_count != 2 ||
        detector->measure->better != BETTER_HIGHER)
        return;
    const struct measure *measure = choose_guide(detector->judge, until_us - WINDOW_US, until_us);
    if (!measure)
        return;
    struct detector *guide = detector_create(detector->judge, measure);
    struct observations pairs = read_pairs(guide, until_us - WINDOW_US, until_us);
    for (size_t i = 0; i < yardstick->series_count; i++) {
        struct series *series = yardstick->series[i];
        if (!series_learns_blocks(series))
            continue;
        struct blocks blocks = blocks_of(guide->yardstick, pairs, series->key);
        if (blocks_are_even(&blocks))
            series->guide = blocks;
    }
    free(pairs.items);
    detector_destroy(guide);
}
