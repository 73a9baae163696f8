/* A pod that fails in a spell of load passes for its whole group, and a leaf for its pod. It would
 * stay hidden in that finding as "some of the samples". */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <string.h>

/* Enough to meet most switches, and few enough that the spell is soon behind them. */
enum { LATEST_SAMPLES = 128 };

struct account {
    double weight;
    struct entry latest;
};

struct tally {
    struct map *accounts; /* by the key of a switch or a run */
    struct entry entry;
    double ratio; /* of that entry, for a steady fault */
};

static void add_to_account(void *context, struct candidate_key key, bool twice)
{
    (void)twice;
    struct tally *tally = context;
    if (!kind_is_switch(key.kind))
        return;
    struct account *account = map_slot(tally->accounts, &key, sizeof key);
    account->weight += tally->ratio;
    account->latest = tally->entry;
}

/* Of a switch elsewhere, the finding has seen too few samples to blame it. */
static bool is_within(const struct detector *detector, const struct candidate *part,
                      const struct watch *watch)
{
    const struct culprit *whole = &watch->finding->culprit;
    if (whole->kind == CULPRIT_GROUP)
        return true;
    struct culprit culprit = candidate_culprit(detector, part, detector->judge->pass_arena);
    return culprit.member_count < whole->member_count &&
           culprits_shared_nodes(&culprit, whole) == culprit.member_count;
}

bool narrow_to_part(struct detector *detector, struct watch *watch, size_t end)
{
    if (cell_is_failing(watch->cell) || cell_is_steady(watch->cell))
        return false;
    struct view view = view_of_watch(watch);
    struct tally tally = { .accounts = map_create(sizeof(struct account)) };
    int steady = watch->cell - watch->cell % SHIFT_SHARES;
    double own = 0;
    for (size_t i = end - MIN(end, (size_t)LATEST_SAMPLES); i < end; i++) {
        const struct observation *seen = &detector->kept[watch->entries.items[i].index].seen;
        struct sample_place place;
        tally.entry = watch->entries.items[i];
        tally.ratio = sample_ratio(detector, tally.entry, &view, steady);
        own += sample_ratio(detector, tally.entry, &view, watch->cell);
        detector_place(detector, seen, &place);
        list_candidates(detector, &place, seen->time_us, add_to_account, &tally);
    }
    struct candidate best = { 0 };
    double most = fmax(own, 0) + threshold_of(detector);
    for (size_t i = 0; i < map_count(tally.accounts); i++) {
        struct account *account = map_value_at(tally.accounts, i);
        if (account->weight <= most)
            continue;
        most = account->weight;
        memcpy(&best.key, map_key_at(tally.accounts, i), sizeof best.key);
        best.entries = (struct entries){ &account->latest, 1 };
    }
    bool is_narrowed = best.entries.count > 0 && is_within(detector, &best, watch);
    if (is_narrowed) {
        watch->finding->culprit = candidate_culprit(detector, &best, detector->judge->arena);
        watch->cell = steady;
    }
    map_destroy(tally.accounts);
    return is_narrowed;
}
