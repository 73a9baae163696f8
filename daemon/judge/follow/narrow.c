/* A wide culprit may be named before much of it was measured. What proves to be well leaves it. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>

static enum path path_of(const struct detector *detector, const struct watch *watch,
                         struct entry entry)
{
    enum culprit_kind kind = watch->finding->culprit.kind;
    if (kind == CULPRIT_NEIGHBOURS || kind == CULPRIT_CHANGE)
        return entry.twice ? PATH_SAME_SWITCH : PATH_ACROSS;
    return detector->yardstick->series[detector->kept[entry.index].seen.series]->key.path;
}

/* What one node by itself says for a fault within the switch. It may have one of its own. */
static double most_of_one_node(struct detector *detector, const struct watch *watch, size_t end)
{
    struct view view = view_of_watch(watch);
    double *sums = xcalloc(detector->yardstick->offset_count, sizeof *sums), most = 0;
    for (size_t i = 0; i < end; i++) {
        struct entry entry = watch->entries.items[i];
        const struct observation *seen = &detector->kept[entry.index].seen;
        if (path_of(detector, watch, entry) != PATH_SAME_SWITCH || seen->subject <= 0 ||
            !seen->peer)
            continue;
        double ratio = sample_ratio(detector, entry, &view, watch->cell);
        most = fmax(most, fmax(sums[seen->subject] += ratio, sums[seen->peer] += ratio));
    }
    free(sums);
    return most;
}

/* All that leaves a switch takes the same uplinks, however far it then goes. */
static enum path furthest_start(const struct detector *detector, const struct culprit *culprit)
{
    if (culprit->kind != CULPRIT_SWITCH)
        return PATH_ACROSS_4;
    const struct fabric *fabric = fabric_at(detector->judge->setting->fabrics, detector->cursor_us);
    int32_t index = fabric_find(fabric, COMPONENT_SWITCH, culprit->name);
    return index == NO_COMPONENT
               ? PATH_ACROSS_4
               : MIN(PATH_SAME_SWITCH + fabric_component(fabric, index)->level, PATH_ACROSS_4);
}

static bool narrow_paths(struct detector *detector, struct watch *watch, size_t end)
{
    const struct entries *entries = &watch->entries;
    struct view view = view_of_watch(watch);
    double sums[PATH_COUNT] = { 0 }, all = 0;
    for (size_t i = 0; i < end; i++) {
        double ratio = sample_ratio(detector, entries->items[i], &view, watch->cell);
        sums[path_of(detector, watch, entries->items[i])] += ratio;
        all += ratio;
    }
    enum path from = PATH_ACROSS, furthest = furthest_start(detector, &watch->finding->culprit);
    double shorter = sums[PATH_SAME_SWITCH];
    if (!cell_is_steady(watch->cell) && watch->finding->culprit.from_path == PATH_UNKNOWN)
        shorter -= most_of_one_node(detector, watch, end);
    for (; shorter > -2 * LEAD && from < furthest; from++)
        shorter += sums[from];
    if (shorter > -2 * LEAD || all - shorter < 2 * threshold_of(detector))
        return false;
    watch->finding->culprit.from_path = from;
    return true;
}

/* Marked nodes that are well with each other are not at fault themselves, but the way out of their
 * rack is. With a topology, that switch is a candidate of its own. */
static bool narrow_mark(struct detector *detector, struct watch *watch, size_t end)
{
    struct culprit *culprit = &watch->finding->culprit;
    if (!culprit->mark || end == 0)
        return false;
    size_t series = detector->kept[watch->entries.items->index].seen.series;
    if (detector->yardstick->series[series]->key.path != PATH_UNKNOWN ||
        !narrow_paths(detector, watch, end))
        return false;
    culprit->kind = CULPRIT_NEIGHBOURS;
    culprit->mark = 0;
    culprit->group = "";
    return true;
}

/* 0 or 1, or -1 outside the run. */
static int half_of(const struct detector *detector, const struct culprit *run, int32_t middle,
                   int64_t node)
{
    return culprit_member(run, node) ? detector->yardstick->seats[node].number > middle : -1;
}

/* A run of names may be twice as wide as the switch that it stands for. */
static bool narrow_run(struct detector *detector, struct watch *watch, size_t end)
{
    struct culprit *run = &watch->finding->culprit;
    struct view view = view_of_watch(watch);
    int64_t numbers = 0;
    if (run->member_count < 2 * FEWEST_NEIGHBOURS)
        return false;
    for (size_t i = 0; i < run->member_count; i++)
        numbers += detector->yardstick->seats[run->members[i].node].number;
    int32_t middle = (int32_t)(numbers / (int64_t)run->member_count);
    double sums[2] = { 0 };
    for (size_t i = 0; i < end; i++) {
        struct entry entry = watch->entries.items[i];
        const struct observation *seen = &detector->kept[entry.index].seen;
        int half = MAX(half_of(detector, run, middle, seen->subject),
                       half_of(detector, run, middle, seen->peer));
        double ratio = sample_ratio(detector, entry, &view, watch->cell);
        if (!entry.twice && half >= 0 &&
            (ratio > 0 || seen->residual < watch->finding->fit_size / 3))
            sums[half] += ratio;
    }
    int bad = sums[1] > sums[0];
    if (sums[!bad] > -2 * LEAD || sums[bad] < 2 * threshold_of(detector))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < run->member_count; i++)
        if ((detector->yardstick->seats[run->members[i].node].number > middle) == bad)
            run->members[kept++] = run->members[i];
    run->member_count = kept;
    return true;
}

/* A good sample clears both of its nodes. */
struct alibi {
    int good;
    bool is_doubted; /* it was bad with a partner that has one too */
};

static bool holds(const struct alibi *alibi)
{
    return alibi->good >= 2;
}

static bool narrow_nodes(struct detector *detector, struct watch *watch, size_t end)
{
    struct culprit *culprit = &watch->finding->culprit;
    struct view view = view_of_watch(watch);
    struct alibi *alibis = xcalloc(detector->yardstick->offset_count, sizeof *alibis);
    int steady = watch->cell - watch->cell % SHIFT_SHARES;
    size_t good = 0, doubted = 0, kept = 0;
    /* Its first job may have come just before the fault. */
    size_t first = 0;
    while (first < end && detector->kept[watch->entries.items[first].index].seen.time_us <=
                              watch->finding->began_us)
        first++;
    for (int round = 0; round < 2; round++)
        for (size_t i = first; i < end; i++) {
            const struct observation *seen = &detector->kept[watch->entries.items[i].index].seen;
            double ratio = sample_ratio(detector, watch->entries.items[i], &view, steady);
            struct alibi *a = &alibis[MAX(seen->subject, 0)],
                         *b = seen->peer ? &alibis[seen->peer] : a;
            if (round == 0 && ratio < -LEAD / 2 && seen->residual < watch->finding->fit_size / 3) {
                a->good++;
                b->good += a != b;
            } else if (round == 1 && holds(a) && holds(b)) {
                good += ratio < 0;
                doubted += ratio > 0;
                a->is_doubted |= ratio > 0;
                b->is_doubted |= ratio > 0;
            }
        }
    /* Samples that are good by chance are few, or of nodes that are bad with each other too. */
    bool is_clear = culprit->is_some || (good >= 4 && 20 * good >= end && 10 * doubted <= good);
    for (size_t i = 0; i < culprit->member_count && is_clear; i++) {
        size_t node = (size_t)culprit->members[i].node;
        if (node >= detector->yardstick->offset_count || !holds(&alibis[node]) ||
            alibis[node].is_doubted)
            culprit->members[kept++] = culprit->members[i];
    }
    free(alibis);
    if (kept == 0 || kept == culprit->member_count)
        return false;
    culprit->member_count = kept;
    culprit->is_some = culprit->from_path == PATH_UNKNOWN;
    return true;
}

void drop_cleared_entries(const struct detector *detector, struct watch *watch)
{
    struct entries *entries = &watch->entries;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const struct observation *seen = &detector->kept[entries->items[i].index].seen;
        struct sample_place place;
        detector_place(detector, seen, &place);
        int meetings = culprit_meetings(&watch->finding->culprit, &place, seen->time_us);
        if (meetings > 0)
            entries->items[kept++] = (struct entry){ entries->items[i].index, meetings == 2 };
    }
    entries->count = kept;
}

static bool narrow(struct detector *detector, struct watch *watch, size_t end)
{
    switch (watch->finding->culprit.kind) {
    case CULPRIT_CHANGE:
        return narrow_mark(detector, watch, end);
    case CULPRIT_SWITCH:
        return narrow_to_part(detector, watch, end) || narrow_paths(detector, watch, end);
    case CULPRIT_NEIGHBOURS:
        return narrow_paths(detector, watch, end) || narrow_run(detector, watch, end);
    case CULPRIT_GROUP:
        return narrow_to_part(detector, watch, end) || narrow_paths(detector, watch, end) ||
               (!cell_is_failing(watch->cell) &&
                outweighs_lulls(detector, &watch->entries, watch->finding->fit_size) &&
                narrow_nodes(detector, watch, end));
    default:
        return false;
    }
}

bool narrow_culprit(struct detector *detector, struct watch *watch, size_t end)
{
    if (!narrow(detector, watch, end))
        return false;
    drop_cleared_entries(detector, watch);
    return true;
}
