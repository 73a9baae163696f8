/* A candidate keeps only the samples that may yet matter, and a sample is kept only for those. */
#include "base/memory.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <stdlib.h>
#include <string.h>

/* Up to so many are weighed afresh after each job, which needs no sums to be kept. */
enum { FEW_ENTRIES = 64 };

static void forget_sums(struct candidate *candidate)
{
    free(candidate->cusum);
    candidate->cusum = NULL;
}

static void drop_entries(struct candidate *candidate, size_t count)
{
    struct entries *entries = &candidate->entries;
    if (count == 0)
        return;
    entries->count -= count;
    memmove(entries->items, entries->items + count, entries->count * sizeof *entries->items);
    forget_sums(candidate);
}

bool may_yet_turn_bad(const struct detector *detector, const struct observation *seen)
{
    const struct series *series = detector->yardstick->series[seen->series];
    return series_is_thin(series) && series_is_young(series);
}

void reweigh(struct detector *detector, struct candidate *candidate)
{
    struct entries *entries = &candidate->entries;
    if (entries->count > MOST_ENTRIES) {
        if (!candidate->since_us)
            candidate->since_us = seen_at(detector, candidate, 0)->time_us;
        drop_entries(candidate, entries->count - MOST_ENTRIES / 2);
    }
    if (!candidate->cusum && entries->count > FEW_ENTRIES)
        candidate->cusum = xcalloc(1, sizeof *candidate->cusum);

    struct view view = view_of(candidate);
    struct fit *fit = &candidate->fit;
    *fit = candidate->cusum ? weigh_on(detector, candidate, &view, candidate->cusum)
                            : weigh(detector, candidate, &view);
    for (size_t i = 0; i < fit->needed; i++)
        if (may_yet_turn_bad(detector, seen_at(detector, candidate, i)))
            fit->needed = start_of_job(detector, candidate, i);
    if (candidate->key.kind == CULPRIT_CHANGE && fit->weight < -2 * LEAD) {
        candidate->refuted_us = detector->cursor_us;
        fit->needed = entries->count;
    }
    if (fit->needed > 0)
        candidate->since_us = 0;
    drop_entries(candidate, fit->needed);
    fit->first -= MIN(fit->first, fit->needed);
    if (entries->count == 0)
        *fit = (struct fit){ 0 };
}

void forget_old_entries(struct detector *detector)
{
    for (size_t i = 0; i < detector->listed_count; i++) {
        struct candidate *candidate = detector->listed[i];
        size_t old = 0;
        while (old < candidate->entries.count &&
               seen_at(detector, candidate, old)->time_us < detector->cursor_us - WINDOW_US)
            old++;
        drop_entries(candidate, old);
        if (old > 0)
            reweigh(detector, candidate);
    }
}

void delist_empty(struct detector *detector)
{
    size_t kept = 0;
    for (size_t i = 0; i < detector->listed_count; i++) {
        struct candidate *candidate = detector->listed[i];
        if (candidate->refuted_us < detector->cursor_us - WINDOW_US)
            candidate->refuted_us = 0;
        candidate->is_listed = candidate->entries.count > 0 || candidate->refuted_us;
        if (candidate->is_listed) {
            detector->listed[kept++] = candidate;
        } else {
            free(candidate->entries.items);
            candidate->entries.items = NULL;
        }
    }
    detector->listed_count = kept;
}

void detector_weigh_all(struct detector *detector)
{
    for (size_t i = 0; i < detector->listed_count; i++) {
        forget_sums(detector->listed[i]);
        if (detector->listed[i]->entries.count > 0)
            reweigh(detector, detector->listed[i]);
    }
}

static struct entries *entries_at(const struct detector *detector, size_t index)
{
    return index < detector->listed_count
               ? &detector->listed[index]->entries
               : &detector->watches[index - detector->listed_count]->entries;
}

void detector_compact(struct detector *detector, bool lazily)
{
    if (lazily && detector->kept_count < 2 * detector->kept_needed + REMEMBERED)
        return;
    size_t lists = detector->listed_count + detector->watch_count;
    uint32_t *places = xcalloc(detector->kept_count + 1, sizeof *places), count = 0;
    for (size_t list = 0; list < lists; list++)
        for (size_t i = 0; i < entries_at(detector, list)->count; i++)
            places[entries_at(detector, list)->items[i].index] = 1;
    for (size_t i = 0; i < detector->kept_count; i++)
        if (places[i]) {
            detector->kept[count] = detector->kept[i];
            places[i] = count++;
        }
    for (size_t list = 0; list < lists; list++) {
        struct entries *entries = entries_at(detector, list);
        for (size_t i = 0; i < entries->count; i++)
            entries->items[i].index = places[entries->items[i].index];
    }
    detector->kept_count = detector->kept_needed = count;
    free(places);
}

size_t start_of_job(const struct detector *detector, const struct candidate *candidate, size_t last)
{
    while (last > 0 &&
           seen_at(detector, candidate, last - 1)->job == seen_at(detector, candidate, last)->job)
        last--;
    return last;
}
