/* After each job: the test that confirmed a finding, turned round, ends it. Until then its figures
 * follow the fault. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* To say "well again" wrongly is soon put right, so it takes less than it took to page. */
static const double RECOVERY = 0.75;
/* What came and went must stay away this long, since a burst of re-runs may all miss it. */
static const int64_t QUIET_US = 2 * DAY_US;
/* All candidates are weighed again when an effect has moved by this share of its size. */
static const double NEW_SIZE = 0.08;
/* A review looks at the latest bad jobs, fewer if they are large, or at a steady fault's week. */
enum { MOST_REVIEWED_JOBS = 48, REVIEWED_SAMPLES = 512 };

/* The stretch of a finding's entries that has its fault, and how surely the rest have not. */
struct recovery {
    int cell;
    size_t fault_first, fault_end;
    size_t first_good; /* the entry after its last bad job */
    double evidence;
};

static const struct observation *seen_in(const struct detector *detector, const struct watch *watch,
                                         size_t entry)
{
    return &detector->kept[watch->entries.items[entry].index].seen;
}

/* What is larger in fewer of its samples is another fault, inside this one. So may be what makes a
 * wide fault seem to grow, and real growth is confirmed again. */
static bool may_become(const struct watch *watch, int cell)
{
    const struct finding *finding = watch->finding;
    double size = fmax(finding->fit_size, cell_size(watch->cell));
    double most = cell_share(cell) < cell_share(watch->cell) ? 1.2 * fmin(size, finding->first_size)
                  : finding->culprit.kind == CULPRIT_GROUP   ? 1.4 * finding->first_size
                                                             : 2 * fmax(size, finding->first_size);
    return cell_is_failing(cell) || cell <= shift_cell(most) + SHIFT_SHARES - 1;
}

/* The cell and stretch with the most weight. So a fault that has ended does not pass for one that
 * comes and goes, nor does one that ended in the middle of a job, since a lesser share must lead.
 */
static struct recovery find_stretch(struct detector *detector, const struct watch *watch,
                                    const struct view *view)
{
    bool is_failing = cell_is_failing(watch->cell);
    struct recovery best = { .cell = watch->cell };
    float totals[CELLS] = { 0 }, sums[CELLS], most = 0;
    size_t firsts[CELLS] = { 0 };
    for (size_t next = 0; next < watch->entries.count;) {
        next = weigh_job(detector, &watch->entries, next, view, sums);
        for (int cell = is_failing ? SHIFT_CELLS : first_cell(detector);
             cell < (is_failing ? CELLS : SHIFT_CELLS); cell++) {
            totals[cell] = fmaxf(0, totals[cell] + sums[cell]);
            firsts[cell] = totals[cell] > 0 ? firsts[cell] : next;
            float lead = cell_share(cell) < cell_share(watch->cell) ? (float)LEAD / 2 : 0;
            if (totals[cell] - lead > most && may_become(watch, cell)) {
                most = totals[cell] - lead;
                best = (struct recovery){ .cell = cell,
                                          .fault_first = firsts[cell],
                                          .fault_end = next };
            }
        }
    }
    return best;
}

/* Whether most of the stretch's samples that met another fault too were worse than that alone. */
static bool adds_to_others(const struct detector *detector, const struct watch *watch,
                           const struct recovery *recovery, const struct view *view)
{
    int votes = 0;
    for (size_t i = recovery->fault_first; i < recovery->fault_end; i++) {
        const struct kept *kept = &detector->kept[watch->entries.items[i].index];
        double left;
        if (!met_no_other(kept, view) && residual_left(kept, view, &left))
            votes += left >= watch->finding->fit_size / 2 ? 1 : -1;
    }
    return votes >= 2;
}

/* A node that failed a few launches in a row may only fail most. This is how unlikely its good
 * launches since would be, if any share of failures was as likely as another beforehand. */
static bool has_stopped_failing(const struct detector *detector, const struct watch *watch,
                                const struct recovery *recovery)
{
    double launches = 0, failures = 0, surprise = 0;
    for (size_t i = recovery->fault_first; i < watch->entries.count; i++) {
        const struct observation *seen = seen_in(detector, watch, i);
        if (i > recovery->fault_first && are_of_one_launch(seen, seen_in(detector, watch, i - 1)))
            continue;
        if (i >= recovery->first_good)
            surprise -= log((launches - failures + 1) / (launches + 2));
        launches++;
        failures += seen->residual >= CRAWL_SIZE;
    }
    return failures == 0 || surprise >= LEAD + 2;
}

/* It is well only if that also leads a fault of a third of the size. A switch must also lead one
 * bad uplink, whose share re-runs overstate, since they go where it was seen. */
static struct recovery weigh_recovery(struct detector *detector, const struct watch *watch,
                                      const struct view *view)
{
    struct recovery recovery = find_stretch(detector, watch, view);
    struct view since = *view;
    since.proven_size = cell_size(recovery.cell);
    since.adds_up = adds_to_others(detector, watch, &recovery, view);
    int own = recovery.cell, rarest = own + SHIFT_SHARES - 1 - own % SHIFT_SHARES;
    bool is_of_paths = breadth_of(watch->finding->culprit.kind) == OF_PART && !cell_is_failing(own);
    double one_uplink = 0;
    if (is_of_paths && !cell_is_steady(own))
        own = rarest;
    int first = own, last = own;
    if (!cell_is_failing(own)) {
        first = MAX(first_cell(detector), shift_cell(cell_size(own) / 3)) + own % SHIFT_SHARES;
        first = MIN(first, own);
        last = SHIFT_CELLS - 1;
    }
    float well[CELLS] = { 0 }, sums[CELLS];
    recovery.first_good = recovery.fault_end;
    for (size_t next = recovery.fault_end; next < watch->entries.count;) {
        next = weigh_job(detector, &watch->entries, next, &since, sums);
        double lesser = INFINITY;
        recovery.evidence = INFINITY;
        for (int cell = first; cell <= last; cell += SHIFT_SHARES) {
            well[cell] =
                fmaxf(0, well[cell] + fminf(-sums[cell], detector->luck[OF_NODE].caps[true][own]));
            double *least = cell < own ? &lesser : &recovery.evidence;
            *least = fmin(*least, well[cell]);
        }
        /* Noise or other faults may always hide a lesser one, so in time half the lead will do. */
        if (lesser < (recovery.evidence < threshold_of(detector) ? LEAD : LEAD / 2))
            recovery.evidence = fmin(recovery.evidence, lesser);
        one_uplink = is_of_paths ? fmax(0, one_uplink - sums[rarest]) : INFINITY;
        if (one_uplink < LEAD)
            recovery.evidence = fmin(recovery.evidence, one_uplink);
        if (sums[own] > 0 || recovery.evidence == 0)
            recovery.first_good = next;
    }
    return recovery;
}

/* Whether a launch went well between two that failed. */
static bool failed_again(const struct detector *detector, const struct watch *watch, size_t end)
{
    int turns = 0;
    for (size_t i = 0; i < end; i++)
        turns += (seen_in(detector, watch, i)->residual >= CRAWL_SIZE) == (turns % 2 == 0);
    return turns >= 3;
}

/* All that goes to one node takes the same uplink, so good samples to a few may all miss the bad
 * one. To so many, they miss one of four once in a thousand times. */
static bool has_tried_every_uplink(const struct detector *detector, const struct watch *watch,
                                   size_t first)
{
    enum { ENOUGH = 24 };
    if (!kind_is_switch(watch->finding->culprit.kind) || !seen_in(detector, watch, first)->peer)
        return true;
    struct map *peers = map_create(1);
    for (size_t i = first; i < watch->entries.count; i++)
        map_slot(peers, &seen_in(detector, watch, i)->peer, sizeof(int32_t));
    size_t count = map_count(peers);
    map_destroy(peers);
    return count >= MIN((size_t)ENOUGH, detector->nodes_seen / 4);
}

static bool has_recovered(const struct detector *detector, const struct watch *watch,
                          const struct recovery *recovery)
{
    const struct finding *finding = watch->finding;
    double needed = RECOVERY * threshold_of(detector);
    if (recovery->first_good == watch->entries.count || recovery->evidence < needed)
        return false;
    int64_t quiet_us =
        detector->cursor_us - seen_in(detector, watch, recovery->first_good)->time_us;
    if (finding_is_failing(finding))
        return finding->culprit.kind > CULPRIT_PAIR ||
               (has_stopped_failing(detector, watch, recovery) &&
                (quiet_us >= QUIET_US || !failed_again(detector, watch, recovery->first_good)));
    if (finding->share < 1 && breadth_of(finding->culprit.kind) == OF_PART &&
        (quiet_us < QUIET_US || !has_tried_every_uplink(detector, watch, recovery->first_good)))
        return false;
    return evidence_limit(detector, finding->culprit.kind, &watch->entries,
                          finding->fit_size * finding->share, 0, quiet_us) >= needed;
}

/* Whether its latest jobs lack the fault, and are so few or so good that one more may end it. */
static bool is_recovering(const struct detector *detector, const struct watch *watch,
                          const struct recovery *recovery)
{
    size_t jobs = 0;
    for (size_t i = recovery->fault_end; i < watch->entries.count; i++)
        jobs += i == 0 || seen_in(detector, watch, i)->job != seen_in(detector, watch, i - 1)->job;
    return jobs > 0 && (jobs <= MOST_WISHED_JOBS || recovery->evidence >= SUSPICION / 2);
}

static bool has_changed_since(const struct judge *judge, const struct node *node,
                              const struct culprit *culprit, int64_t since_us, int64_t until_us)
{
    size_t index = (size_t)(node - judge->setting->cluster->nodes);
    for (size_t i = judge->first_change[index]; i < judge->first_change[index + 1]; i++) {
        const struct node_change *change = &judge->changes[i];
        if (change->fact && same(change->fact->name, culprit->name) &&
            !same(change->fact->value, culprit->value) && change->time_us > since_us &&
            change->time_us <= until_us)
            return true;
    }
    return false;
}

/* A node leaves a roll-out once the fact has changed again, and it has measured well. */
static void release_members(struct detector *detector, struct watch *watch, size_t first,
                            const struct view *view)
{
    const struct culprit *culprit = &watch->finding->culprit;
    bool has_released = false;
    for (size_t i = first; i < watch->entries.count; i++) {
        const struct observation *seen = seen_in(detector, watch, i);
        struct sample_place place;
        if (sample_ratio(detector, watch->entries.items[i], view, watch->cell) >= 0)
            continue;
        detector_place(detector, seen, &place);
        for (size_t end = 0; end < place.node_count; end++) {
            struct member *member = culprit_member(culprit, place.nodes[end]->id);
            if (member && !member->until_us &&
                has_changed_since(detector->judge, place.nodes[end], culprit, member->since_us,
                                  seen->time_us)) {
                member->until_us = seen_in(detector, watch, first)->time_us;
                has_released = true;
            }
        }
    }
    if (has_released)
        drop_cleared_entries(detector, watch);
}

/* A steady fault that has been lesser, but not gone, for days is no longer told by what it was. */
static bool has_eased(struct detector *detector, const struct watch *watch,
                      const struct recovery *recovery)
{
    size_t first = recovery->fault_end, end = recovery->first_good;
    if (!cell_is_steady(recovery->cell) || cell_is_failing(recovery->cell) || first == end ||
        seen_in(detector, watch, end - 1)->time_us - seen_in(detector, watch, first)->time_us <
            QUIET_US)
        return false;
    /* What other faults leave unexplained would pass for it. */
    struct view view = view_of_watch(watch);
    struct candidate since = { .key = watch->effect.key };
    for (const struct entry *entry = watch->entries.items + first;
         entry < watch->entries.items + end; entry++)
        if (met_no_other(&detector->kept[entry->index], &view))
            *array_push(since.entries.items, since.entries.count) = *entry;
    struct fit fit = weigh(detector, &since, &view);
    free(since.entries.items);
    return fit.evidence >= 2 * LEAD && cell_is_steady(fit.cell);
}

/* Whether it is steady, and has had no good job since its last bad one. */
static bool goes_on(const struct watch *watch, const struct recovery *recovery)
{
    return cell_is_steady(recovery->cell) && !cell_is_failing(recovery->cell) &&
           recovery->first_good == watch->entries.count;
}

static void forget_old_jobs(struct detector *detector, struct watch *watch,
                            const struct recovery *recovery)
{
    struct entries *entries = &watch->entries;
    size_t needed = recovery->first_good, first = needed;
    bool has_week = goes_on(watch, recovery) && recovery->fault_end == entries->count;
    for (int jobs = 0; first > 0; first--) {
        if (first < needed &&
            seen_in(detector, watch, first - 1)->job == seen_in(detector, watch, first)->job)
            continue;
        if ((jobs == MOST_REVIEWED_JOBS && !has_week) ||
            (jobs >= FEWEST_SIZING_JOBS && needed - first >= REVIEWED_SAMPLES))
            break;
        jobs++;
    }
    if (has_week)
        first = MAX(first, first_of_week(detector, entries, entries->count));
    if (has_eased(detector, watch, recovery))
        first = MAX(first, recovery->fault_end);
    first = MAX(first, entries->count - MIN(entries->count, (size_t)MOST_ENTRIES));
    entries->count -= first;
    memmove(entries->items, entries->items + first, entries->count * sizeof *entries->items);
}

/* The entry after the last job that the finding lists as bad. */
static size_t end_of_bad_jobs(const struct detector *detector, const struct watch *watch)
{
    const struct finding *finding = watch->finding;
    size_t job = finding->job_count, end = watch->entries.count;
    while (job > 0 && !finding->jobs[job - 1].bad)
        job--;
    while (job < finding->job_count && end > 1 &&
           seen_in(detector, watch, end - 1)->time_us >= finding->jobs[job].time_us)
        end--;
    return end;
}

/* A steady fault is told by the week up to its last bad job, and once it is over, by its stretch.
 */
static void refit(struct detector *detector, struct watch *watch, const struct recovery *recovery,
                  bool is_over)
{
    struct finding *finding = watch->finding, refitted = *finding;
    struct view view = view_of_watch(watch);
    if (recovery->fault_end == 0)
        return;
    if (!is_over && cell_is_steady(recovery->cell) && !cell_is_failing(recovery->cell))
        describe_week(detector, &refitted, &watch->entries, 0, end_of_bad_jobs(detector, watch),
                      &view, recovery->cell);
    else
        describe_size(detector, &refitted, &watch->entries, recovery->fault_first,
                      recovery->fault_end, &view, recovery->cell);
    bool has_grown = refitted.fit_size + refitted.scatter > finding->fit_size + finding->scatter;
    if (!finding_is_failing(finding) && !isfinite(refitted.value))
        return;
    if (!has_grown || !view.evens_out || !may_be_overlaid(detector, watch, refitted.fit_size)) {
        *finding = refitted;
        watch->cell = recovery->cell;
    } else if (refitted.share == finding->share) {
        /* It explains no more than before, but its figures are what the samples show. */
        finding->size = refitted.size;
        finding->value = refitted.value;
    }
}

/* What a review changes for the other candidates. */
enum revision { REVISED_NOTHING, REVISED_SIZE, REVISED_EXTENT };

static enum revision review(struct detector *detector, struct watch *watch)
{
    struct finding *finding = watch->finding;
    struct entries *entries = &watch->entries;
    struct view view = view_of_watch(watch);
    size_t latest = entries->count;
    while (latest > 0 && seen_in(detector, watch, latest - 1)->job == detector->job)
        latest--;
    if (latest < entries->count)
        describe_job(detector, finding, entries, latest, &view, watch->cell);
    if (finding->culprit.kind == CULPRIT_CHANGE)
        release_members(detector, watch, latest, &view);
    if (emptied_us(&finding->culprit)) {
        end_finding(detector, watch, emptied_us(&finding->culprit), detector->cursor_us);
        return REVISED_EXTENT;
    }

    struct recovery recovery = weigh_recovery(detector, watch, &view);
    if (narrow_culprit(detector, watch, recovery.fault_end)) {
        watch->effect = effect_of(finding);
        return REVISED_EXTENT;
    }
    bool looks_well = has_recovered(detector, watch, &recovery);
    refit(detector, watch, &recovery, looks_well);
    watch->is_recovering = !looks_well && is_recovering(detector, watch, &recovery);
    if (looks_well && !is_still_behind(detector, watch, recovery.first_good)) {
        end_finding(detector, watch, seen_in(detector, watch, recovery.first_good)->time_us,
                    detector->cursor_us);
        return REVISED_EXTENT;
    }
    forget_old_jobs(detector, watch, &recovery);
    struct effect effect = effect_of(finding);
    if (effect.steady == watch->effect.steady &&
        fabs(effect.size - watch->effect.size) +
                fabs(effect.upper_size - watch->effect.upper_size) +
                fabs(effect.upper_twice - watch->effect.upper_twice) / 2 <
            NEW_SIZE * effect.size)
        return REVISED_NOTHING;
    watch->effect = effect;
    return REVISED_SIZE;
}

void review_findings(struct detector *detector, bool all)
{
    enum revision most = REVISED_NOTHING;
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        if (!all && watch->entries.count > 0 && widen_run(detector, watch))
            most = REVISED_EXTENT;
        if (watch->entries.count == 0 ||
            (!all && seen_in(detector, watch, watch->entries.count - 1)->job != detector->job))
            continue;
        enum revision revision = review(detector, watch);
        most = MAX(most, revision);
    }
    if (most == REVISED_EXTENT)
        explain_all(detector);
    else if (most == REVISED_SIZE)
        detector_weigh_all(detector);
}

void wish_for_recoveries(struct detector *detector)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        const struct watch *watch = detector->watches[i];
        if (!watch->is_recovering || watch->entries.count == 0 || watch->finding->share < 1)
            continue;
        const struct observation *latest = seen_in(detector, watch, watch->entries.count - 1);
        if (latest->live && latest->run > detector->judge->pass.wished_run &&
            watch->finding->culprit.member_count <= 2)
            judge_wish_for(detector->judge, detector->measure, &watch->finding->culprit,
                           "it may have recovered");
    }
}
