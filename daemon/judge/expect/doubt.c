/* A fault that is learned while it waits for proof is never found, so suspects teach nothing. */
#include "base/memory.h"
#include "judge/choose/choose.h"
#include "judge/expect/expect.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>

/* When each suspect began. */
struct onsets {
    struct map *all, *of_runs;
};

static void note_onset(struct map *onsets, struct candidate_key key, int64_t since_us)
{
    int64_t *onset_us = map_slot(onsets, &key, sizeof key);
    *onset_us = *onset_us ? MIN(*onset_us, since_us) : since_us;
}

/* Where a whole group fits best, it may be the yardstick that is wrong. */
static void note_suspect(void *context, struct candidate_key key, int64_t since_us)
{
    struct onsets *onsets = context;
    if (key.kind != CULPRIT_GROUP)
        note_onset(onsets->all, key, since_us);
    if (key.kind == CULPRIT_NEIGHBOURS)
        note_onset(onsets->of_runs, key, since_us);
}

struct doubt {
    const struct map *onsets; /* of the suspects */
    bool spares_nodes;
    int64_t since_us; /* the earliest onset that the sample met */
};

static void meet_suspect(void *context, struct candidate_key key, bool twice)
{
    (void)twice;
    struct doubt *doubt = context;
    const int64_t *onset_us = map_find(doubt->onsets, &key, sizeof key);
    if (onset_us && !(doubt->spares_nodes && key.kind == CULPRIT_NODE))
        doubt->since_us = MIN(doubt->since_us, *onset_us);
}

static bool is_doubted(const struct detector *detector, const struct observation *seen,
                       const struct map *onsets, bool spares_nodes)
{
    if (map_count(onsets) == 0)
        return false;
    struct doubt doubt = { onsets, spares_nodes, INT64_MAX };
    struct sample_place place;
    detector_place(detector, seen, &place);
    list_candidates(detector, &place, seen->time_us, meet_suspect, &doubt);
    return doubt.since_us <= seen->time_us;
}

/* Where all paths of a new kind meet one of two rivals, only a level can tell them apart. It is
 * taken from them, once the samples are not all one node's re-runs. */
static bool must_take_level(const struct detector *detector, size_t series,
                            const struct observation *items, size_t count, const struct map *onsets)
{
    const struct observation *first = NULL;
    bool all_of_subject = true, all_of_peer = true;
    if (detector->yardstick->series[series]->count > 0)
        return false;
    for (const struct observation *each = items; each < items + count; each++) {
        if (each->series != series)
            continue;
        if (!is_doubted(detector, each, onsets, false))
            return false;
        first = first ? first : each;
        all_of_subject &= takes_part(first->subject, each);
        all_of_peer &= first->peer && takes_part(first->peer, each);
    }
    return !all_of_subject && !all_of_peer;
}

/* A step of a whole group must last before it is believed, and must not be learned meanwhile. One
 * or two nodes can be suspects only as a whole, and their few samples prove little. */
static int64_t all_suspected_since(const struct detector *detector)
{
    int64_t since_us = INT64_MAX;
    for (size_t i = 0; i < detector->listed_count; i++) {
        const struct candidate *group = detector->listed[i];
        const struct fit *fit = &group->fit;
        if (group->key.kind != CULPRIT_GROUP || group->entries.count == 0 ||
            fit->evidence < SUSPICION / 2 || cell_is_failing(fit->cell) ||
            cell_share(fit->cell) < 0.5)
            continue;
        const struct observation *first = seen_at(detector, group, fit->first);
        const struct series *series = detector->yardstick->series[first->series];
        bool was_grown = is_grown(series, first->time_us), is_steady = cell_is_steady(fit->cell);
        int64_t patience_us = was_grown ? 3 * LAG_US : LAG_US;
        bool may_last = has_proof(detector, group, fit) &&
                        detector->cursor_us - first->time_us < patience_us &&
                        evidence_limit(detector, CULPRIT_GROUP, &group->entries,
                                       cell_size(fit->cell) * cell_share(fit->cell), 0,
                                       patience_us) >= threshold_of(detector);
        if (series->count > 0 && (was_grown ? may_last || (is_steady && detector->nodes_seen <= 2)
                                            : may_last && is_steady))
            since_us = MIN(since_us, first->time_us);
    }
    return since_us;
}

size_t drop_doubted(struct detector *detector, struct observation *items, size_t count)
{
    int64_t doubt_us = all_suspected_since(detector);
    struct onsets onsets = { map_create(sizeof(int64_t)), map_create(sizeof(int64_t)) };
    visit_suspects(detector, note_suspect, &onsets);
    bool *spares_nodes = xcalloc(detector->yardstick->series_count + 1, sizeof *spares_nodes);
    for (size_t i = 0; i < detector->yardstick->series_count; i++)
        spares_nodes[i] = must_take_level(detector, i, items, count, onsets.all);

    size_t kept = 0;
    for (const struct observation *each = items; each < items + count; each++)
        if ((each->time_us < doubt_us &&
             !is_doubted(detector, each, onsets.all, spares_nodes[each->series])) ||
            (may_be_far(detector, each) && !is_doubted(detector, each, onsets.of_runs, false)))
            items[kept++] = *each;
    free(spares_nodes);
    map_destroy(onsets.all);
    map_destroy(onsets.of_runs);
    return kept;
}
