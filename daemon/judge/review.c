/* The life of a finding. While it stands, its effect is set aside for all other candidates. The
 * test that confirmed it, turned round, ends it; and if its own candidate is confirmed again, on
 * top of that effect, the fault has got worse and a new finding follows it. */
#include "base/memory.h"
#include "judge/detector.h"

#include <math.h>
#include <string.h>

/* To say "well again" wrongly is soon put right, so it takes less than it took to page. */
static const double RECOVERY = 0.75;
/* What came and went must stay away this long, since a burst of re-runs may all miss it. */
static const int64_t QUIET_US = 2 * DAY_US;
/* All candidates are weighed again when an effect has moved by this share of its size. */
static const double NEW_SIZE = 0.08;
/* A review looks at the latest bad jobs: fewer where they are large. */
enum { MOST_REVIEWED_JOBS = 48, FEWEST_REVIEWED_JOBS = 4, REVIEWED_SAMPLES = 512 };

static bool stands(const struct watch *watch)
{
    return !watch->finding->closed_us;
}

/* For others the effect follows the fault. For its own candidate, growth must be confirmed again.
 */
static struct effect effect_of(const struct finding *finding)
{
    return (struct effect){
        .key = culprit_key(&finding->culprit),
        .size = finding->size,
        .upper_size = finding->size + finding->scatter,
        .told_size = 1.1 * fmin(finding->size, 1.2 * finding->first_size) + finding->scatter,
        .steady = finding->share == 1,
        .failing = finding_is_failing(finding),
        .everywhere = finding->culprit.kind == CULPRIT_GROUP && !finding->culprit.is_some
    };
}

struct watch *watch_finding(struct detector *detector, struct finding *finding)
{
    struct watch *watch = arena_new(detector->judge->arena, struct watch, 1);
    watch->finding = finding;
    watch->cell = finding_is_failing(finding) ? SHIFT_CELLS : shift_cell(finding->size);
    for (int i = 1; i < SHIFT_SHARES && cell_share(watch->cell + 1) >= finding->share; i++)
        watch->cell++;
    watch->effect = effect_of(finding);
    return *array_push(detector->watches, detector->watch_count) = watch;
}

static void end_finding(struct detector *detector, struct watch *watch, int64_t ended_us,
                        int64_t closed_us)
{
    watch->finding->ended_us = ended_us;
    watch->finding->closed_us = closed_us;
    watch->entries.count = 0;
    detector->judge->judgment.has_turned = true;
}

void explain(const struct detector *detector, struct kept *kept, const struct sample_place *place,
             const size_t *index)
{
    int64_t time_us = kept->seen.time_us;
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        const struct finding *finding = watch->finding;
        if (time_us < finding->began_us || (!stands(watch) && time_us >= finding->ended_us))
            continue;
        int meetings = culprit_meetings(&finding->culprit, place, time_us);
        if (meetings > 0)
            add_effect(kept, &watch->effect, meetings);
        if (meetings > 0 && index && stands(watch))
            *array_push(watch->entries.items, watch->entries.count) =
                (struct entry){ (uint32_t)*index, meetings == 2 };
    }
}

void explain_all(struct detector *detector)
{
    for (size_t i = 0; i < detector->kept_count; i++) {
        struct sample_place place;
        detector->kept[i].effect_count = 0;
        if (detector->watch_count == 0)
            continue;
        detector_place(detector, &detector->kept[i].seen, &place);
        explain(detector, &detector->kept[i], &place, NULL);
    }
    detector_weigh_all(detector);
}

static bool is_of_whole_nodes(const struct culprit *culprit)
{
    return culprit->from_path == PATH_UNKNOWN &&
           (culprit->kind <= CULPRIT_NODE || culprit->kind == CULPRIT_GROUP);
}

/* A second change to the same nodes has another name, but is the same culprit. */
static bool have_same_samples(const struct culprit *a, const struct culprit *b)
{
    if (is_of_whole_nodes(a) && is_of_whole_nodes(b) && a->member_count > 0)
        return a->member_count == b->member_count && culprits_shared_nodes(a, b) == a->member_count;
    return a->from_path == b->from_path && a->kind != CULPRIT_NEIGHBOURS && culprits_match(a, b);
}

static void follow_lesser_fault(struct detector *detector, struct finding *finding)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        const struct finding *lesser = watch->finding;
        if (!stands(watch) || finding_is_failing(lesser) || finding_is_failing(finding) ||
            !have_same_samples(&lesser->culprit, &finding->culprit))
            continue;
        finding->former_size = watch->effect.size;
        finding->size = finding->first_size = finding->former_size + finding->size;
        finding->began_us = MAX(finding->began_us, lesser->began_us + 1);
        end_finding(detector, watch, finding->began_us, detector->cursor_us);
    }
}

void confirm_finding(struct detector *detector, const struct candidate *candidate,
                     const struct fit *fit, struct finding *finding)
{
    finding->confirmed_us = finding->judged_us;
    follow_lesser_fault(detector, finding);
    describe_past(detector, finding);
    struct watch *watch = watch_finding(detector, finding);
    if (finding_is_failing(finding))
        watch->cell = fit->cell;
    for (size_t i = fit->first; i < candidate->entries.count; i++) {
        struct entry entry = candidate->entries.items[i];
        const struct observation *seen = &detector->kept[entry.index].seen;
        struct sample_place place;
        detector_place(detector, seen, &place);
        int meetings = culprit_meetings(&finding->culprit, &place, seen->time_us);
        if (meetings > 0)
            *array_push(watch->entries.items, watch->entries.count) =
                (struct entry){ entry.index, meetings == 2 };
    }
    detector->judge->judgment.has_turned = true;
}

void note_parts_apart(struct detector *detector, const struct finding *whole)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *part = detector->watches[i];
        if (!stands(part) || part->finding->culprit.member_count >= whole->culprit.member_count ||
            !culprits_share_node(&part->finding->culprit, &whole->culprit))
            continue;
        struct view view = { .own = &part->effect };
        double weight = 0;
        for (size_t j = 0; j < part->entries.count; j++)
            if (detector->kept[part->entries.items[j].index].seen.time_us >= whole->began_us)
                weight += sample_ratio(detector, part->entries.items[j], &view, part->cell);
        part->finding->stands_apart = weight >= 2 * LEAD;
    }
}

/* ---- Review */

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
    double most = cell_share(cell) < cell_share(watch->cell)
                      ? 1.2 * fmin(finding->size, finding->first_size)
                  : finding->culprit.kind == CULPRIT_GROUP ? 1.4 * finding->first_size
                                                           : 2 * finding->size;
    return cell_is_failing(cell) || cell <= shift_cell(most) + SHIFT_SHARES - 1;
}

/* The cell and stretch with the most weight. So a fault that has ended does not pass for one that
 * comes and goes. */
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
            if (totals[cell] > most && may_become(watch, cell)) {
                most = totals[cell];
                best = (struct recovery){ .cell = cell,
                                          .fault_first = firsts[cell],
                                          .fault_end = next };
            }
        }
    }
    return best;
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
        next = weigh_job(detector, &watch->entries, next, view, sums);
        double lesser = INFINITY;
        recovery.evidence = INFINITY;
        for (int cell = first; cell <= last; cell += SHIFT_SHARES) {
            well[cell] =
                fmaxf(0, well[cell] + fminf(-sums[cell], detector->luck[OF_NODE].caps[true][own]));
            double *least = cell < own ? &lesser : &recovery.evidence;
            *least = fmin(*least, well[cell]);
        }
        if (is_of_paths) {
            one_uplink = fmax(0, one_uplink - sums[rarest]);
            lesser = fmin(lesser, one_uplink);
        }
        if (lesser < LEAD)
            recovery.evidence = fmin(recovery.evidence, lesser);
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

static bool has_recovered(const struct detector *detector, const struct watch *watch,
                          const struct recovery *recovery)
{
    const struct finding *finding = watch->finding;
    double needed = RECOVERY * threshold_of(detector);
    if (!watch->is_recovering || recovery->evidence < needed)
        return false;
    int64_t quiet_us =
        detector->cursor_us - seen_in(detector, watch, recovery->first_good)->time_us;
    if (finding_is_failing(finding))
        return finding->culprit.kind > CULPRIT_PAIR ||
               (has_stopped_failing(detector, watch, recovery) &&
                (quiet_us >= QUIET_US || !failed_again(detector, watch, recovery->first_good)));
    if (finding->share < 1 && breadth_of(finding->culprit.kind) == OF_PART && quiet_us < QUIET_US)
        return false;
    return evidence_limit(detector, finding->culprit.kind, &watch->entries,
                          finding->size * finding->share, 0, quiet_us) >= needed;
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
static void release_members(struct detector *detector, const struct watch *watch, size_t first,
                            const struct view *view)
{
    const struct culprit *culprit = &watch->finding->culprit;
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
                                  seen->time_us))
                member->until_us = seen_in(detector, watch, first)->time_us;
        }
    }
}

/* When its last member left, or 0 while it has one. */
static int64_t emptied_us(const struct culprit *culprit)
{
    int64_t last_us = 0;
    for (size_t i = 0; i < culprit->member_count; i++) {
        if (!culprit->members[i].until_us)
            return 0;
        last_us = MAX(last_us, culprit->members[i].until_us);
    }
    return last_us;
}

static void forget_old_jobs(const struct detector *detector, struct watch *watch, size_t needed)
{
    struct entries *entries = &watch->entries;
    size_t first = needed;
    for (int jobs = 0; first > 0; first--) {
        if (first < needed &&
            seen_in(detector, watch, first - 1)->job == seen_in(detector, watch, first)->job)
            continue;
        if (jobs == MOST_REVIEWED_JOBS ||
            (jobs >= FEWEST_REVIEWED_JOBS && needed - first >= REVIEWED_SAMPLES))
            break;
        jobs++;
    }
    first = MAX(first, entries->count - MIN(entries->count, (size_t)MOST_ENTRIES));
    entries->count -= first;
    memmove(entries->items, entries->items + first, entries->count * sizeof *entries->items);
}

/* What a review changes for the other candidates. */
enum revision { REVISED_NOTHING, REVISED_SIZE, REVISED_EXTENT };

static enum revision review(struct detector *detector, struct watch *watch)
{
    struct finding *finding = watch->finding;
    struct entries *entries = &watch->entries;
    struct view view = { .own = &watch->effect };
    size_t latest = entries->count;
    while (latest > 0 && seen_in(detector, watch, latest - 1)->job == detector->job)
        latest--;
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
    struct finding refitted = *finding;
    describe_size(detector, &refitted, entries, recovery.fault_first, recovery.fault_end, &view,
                  recovery.cell);
    if (recovery.fault_end > 0 && (finding_is_failing(finding) || isfinite(refitted.value))) {
        *finding = refitted;
        watch->cell = recovery.cell;
    }
    watch->is_recovering =
        recovery.first_good < entries->count && recovery.evidence >= SUSPICION / 2;
    if (has_recovered(detector, watch, &recovery)) {
        end_finding(detector, watch, seen_in(detector, watch, recovery.first_good)->time_us,
                    detector->cursor_us);
        return REVISED_EXTENT;
    }
    forget_old_jobs(detector, watch, recovery.first_good);
    struct effect effect = effect_of(finding);
    if (effect.steady == watch->effect.steady &&
        fabs(effect.size - watch->effect.size) +
                fabs(effect.upper_size - watch->effect.upper_size) <
            NEW_SIZE * effect.size)
        return REVISED_NOTHING;
    watch->effect = effect;
    return REVISED_SIZE;
}

void review_findings(struct detector *detector)
{
    enum revision most = REVISED_NOTHING;
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        if (watch->entries.count == 0 ||
            seen_in(detector, watch, watch->entries.count - 1)->job != detector->job)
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

/* ---- Other ends */

void end_cleared_findings(struct detector *detector, int64_t until_us)
{
    const struct judge_setting *setting = detector->judge->setting;
    bool has_ended = false;
    for (size_t i = 0; i < detector->watch_count && setting->clearance_count > 0; i++) {
        struct watch *watch = detector->watches[i];
        struct finding *finding = watch->finding;
        bool is_lone_node =
            finding->culprit.kind == CULPRIT_GROUP && finding->culprit.member_count == 1;
        if (!stands(watch) || (finding->culprit.kind > CULPRIT_PAIR && !is_lone_node))
            continue;
        int64_t bad_us = finding->confirmed_us, good_us = 0;
        for (size_t job = finding->job_count; job-- > 0 && finding->jobs[job].time_us >= bad_us;)
            *(finding->jobs[job].bad ? &bad_us : &good_us) = finding->jobs[job].time_us;
        for (size_t j = 0; j < setting->clearance_count; j++) {
            const struct clearance *clearance = &setting->clearances[j];
            struct member *member = culprit_member(&finding->culprit, clearance->node);
            if (member && !member->until_us && clearance->time_us > MAX(bad_us, member->since_us) &&
                clearance->time_us <= until_us)
                member->until_us = good_us ? MIN(good_us, clearance->time_us) : clearance->time_us;
        }
        int64_t ended_us = emptied_us(&finding->culprit);
        if (ended_us)
            end_finding(detector, watch, ended_us, MAX(ended_us, detector->cursor_us + 1));
        has_ended |= ended_us != 0;
    }
    if (has_ended)
        explain_all(detector);
}

static bool is_moot(const struct detector *detector, const struct finding *finding)
{
    const struct judge *judge = detector->judge;
    const struct culprit *culprit = &finding->culprit;
    if (finding->live && is_given_up(judge, detector->measure))
        return true;
    if (culprit->kind == CULPRIT_LINK || culprit->kind == CULPRIT_SWITCH)
        return fabric_find(fabric_at(judge->setting->fabrics, judge->pass.now_us),
                           culprit->kind == CULPRIT_LINK ? COMPONENT_LINK : COMPONENT_SWITCH,
                           culprit->name) == NO_COMPONENT &&
               finding->live;
    size_t retired = 0;
    for (size_t i = 0; i < culprit->member_count; i++) {
        const struct node *node = cluster_node(judge->setting->cluster, culprit->members[i].node);
        retired += !node || node->retired;
    }
    return retired > 0 && (retired == culprit->member_count || culprit->kind == CULPRIT_PAIR);
}

void end_moot_findings(struct detector *detector)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        if (stands(watch) && is_moot(detector, watch->finding))
            end_finding(detector, watch, watch->finding->judged_us + 1,
                        MAX(detector->judge->pass.now_us, detector->cursor_us + 1));
    }
}
