/* Step 4: take the best candidate, set aside what it explains, and repeat. A candidate so chosen is
 * confirmed if it has proof beside the others, and leads its rivals for the same bad samples. */
#include "judge/choose/choose.h"
#include "base/memory.h"
#include "judge/choose/hearing.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct choice {
    struct detector *detector;
    struct arena *arena;
    struct candidate **queue; /* a heap, best first */
    size_t queue_count;
    struct candidate **chosen;
    size_t chosen_count;
};

static bool goes_before(const struct candidate *a, const struct candidate *b)
{
    double first = standing(a, &a->fit), second = standing(b, &b->fit);
    return first != second ? first > second : a->key.id < b->key.id;
}

static void queue_push(struct choice *choice, struct candidate *candidate)
{
    size_t at = choice->queue_count++;
    for (; at > 0 && goes_before(candidate, choice->queue[(at - 1) / 2]); at = (at - 1) / 2)
        choice->queue[at] = choice->queue[(at - 1) / 2];
    choice->queue[at] = candidate;
}

static struct candidate *queue_pop(struct choice *choice)
{
    struct candidate **queue = choice->queue, *best = queue[0],
                     *last = queue[--choice->queue_count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < choice->queue_count; at = child) {
        child += child + 1 < choice->queue_count && goes_before(queue[child + 1], queue[child]);
        if (!goes_before(queue[child], last))
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return best;
}

/* ---- Choosing */

/* A switch or change needs proof beyond the worst that other faults do. Once it has that, its size
 * is what it adds to their usual. */
static struct view view_for_size(struct detector *detector, const struct candidate *candidate,
                                 struct fit *fit)
{
    struct view view = view_of(candidate), usual = view;
    usual.evens_out = true;
    if (breadth_of(candidate->key.kind) != OF_PART || cell_is_failing(fit->cell) ||
        !has_proof(detector, candidate, fit))
        return view;
    struct fit beside = weigh(detector, candidate, &usual);
    if (cell_is_failing(beside.cell) || !cell_is_steady(beside.cell))
        return view;
    fit->cell = beside.cell;
    fit->weight = beside.weight;
    return usual;
}

static void try_effect(struct detector *detector, struct candidate *candidate, struct view view)
{
    const struct fit *fit = &candidate->fit;
    const struct entries *entries = &candidate->entries;
    struct fitted sizes =
        fitted_size(detector, entries, fit->first, entries->count, &view, fit->cell);
    candidate->effect = (struct effect){
        .key = candidate->key,
        .size = sizes.size,
        .upper_size = sizes.upper,
        .upper_twice = 2 * sizes.upper,
        .toll = sizes.toll,
        .steady = cell_is_steady(fit->cell),
        .failing = cell_is_failing(fit->cell),
        .everywhere = candidate->key.kind == CULPRIT_GROUP,
        .weight = fmax(fit->weight, fit->evidence),
    };
    for (size_t i = fit->first; i < entries->count; i++)
        add_effect(&detector->kept[entries->items[i].index], &candidate->effect,
                   1 + entries->items[i].twice);
}

/* The latest effect is on top. */
static void lift_effect(struct detector *detector, struct candidate *candidate)
{
    candidate->effect.weight = 0;
    for (size_t i = 0; i < candidate->entries.count; i++) {
        struct kept *kept = &detector->kept[candidate->entries.items[i].index];
        if (kept->effect_count && kept->effects[kept->effect_count - 1] == &candidate->effect)
            kept->effect_count--;
    }
}

/* A candidate keeps the fit that it has by itself, unless one that is tried has samples of its. */
static struct fit weigh_beside_others(struct detector *detector, const struct candidate *candidate)
{
    struct view view = view_of(candidate);
    for (size_t i = 0; i < candidate->entries.count; i++) {
        const struct kept *kept = &detector->kept[candidate->entries.items[i].index];
        for (size_t j = 0; j < kept->effect_count; j++)
            if (kept->effects[j]->weight > 0 && kept->effects[j] != view.own)
                return weigh(detector, candidate, &view);
    }
    return candidate->fit;
}

/* Returns whether it is yet to be chosen, and still a suspect. */
static bool weigh_for_choice(struct detector *detector, struct candidate *candidate)
{
    if (candidate->effect.weight != 0)
        return false;
    candidate->fit = weigh_beside_others(detector, candidate);
    return candidate->fit.evidence >= SUSPICION;
}

static void take(struct choice *choice, struct candidate *candidate, struct view view)
{
    try_effect(choice->detector, candidate, view);
    *arena_push(choice->arena, choice->chosen, choice->chosen_count) = candidate;
}

/* Re-runs go to the few nodes that looked bad, so part of a leaf soon outweighs the whole. A run of
 * names stands only where no leaf or pod comes near it. */
static struct candidate *block_for(struct detector *detector, struct candidate *run)
{
    if (run->key.kind != CULPRIT_NEIGHBOURS || is_block(detector, run))
        return run;
    struct candidate *best = run;
    double most = run->fit.weight - 2 * LEAD;
    for (size_t i = 0; i < detector->listed_count; i++) {
        struct candidate *block = detector->listed[i];
        if (is_block(detector, block) && runs_overlap(block->key.id, run->key.id) &&
            weigh_for_choice(detector, block) && standing(block, &block->fit) > most) {
            most = standing(block, &block->fit);
            best = block;
        }
    }
    return best;
}

static struct choice choose(struct detector *detector)
{
    struct choice choice = { .detector = detector, .arena = arena_create() };
    choice.queue = arena_new(choice.arena, struct candidate *, detector->listed_count);
    for (size_t i = 0; i < detector->listed_count; i++)
        if (detector->listed[i]->entries.count && detector->listed[i]->fit.evidence >= SUSPICION)
            queue_push(&choice, detector->listed[i]);
    while (choice.queue_count > 0) {
        struct candidate *best = queue_pop(&choice);
        if (!weigh_for_choice(detector, best))
            continue;
        if (choice.queue_count > 0 && goes_before(choice.queue[0], best)) {
            queue_push(&choice, best);
            continue;
        }
        best = block_for(detector, best);
        struct view view = view_for_size(detector, best, &best->fit);
        struct parts parts = parts_of(detector, best, &best->fit, &view, choice.arena);
        if (parts.are_many || parts.weight < best->fit.weight) {
            take(&choice, best, view);
            best->of_many = parts.are_many;
            continue;
        }
        /* Each by itself would wait its turn behind every switch that has a few of them. */
        for (size_t i = 0; i < parts.count && parts.items[i]->key.kind == CULPRIT_NODE; i++)
            if (weigh_for_choice(detector, parts.items[i]))
                take(&choice, parts.items[i], view_of(parts.items[i]));
    }
    return choice;
}

/* Leaves every candidate with the fit that it has by itself. */
static void end_choice(struct choice *choice, const struct fit *fits)
{
    struct detector *detector = choice->detector;
    while (choice->chosen_count > 0)
        lift_effect(detector, choice->chosen[--choice->chosen_count]);
    for (size_t i = 0; i < detector->listed_count; i++)
        detector->listed[i]->fit = fits[i];
    arena_destroy(choice->arena);
}

static struct fit *copy_fits(const struct detector *detector)
{
    struct fit *fits = xcalloc(detector->listed_count + 1, sizeof *fits);
    for (size_t i = 0; i < detector->listed_count; i++)
        fits[i] = detector->listed[i]->fit;
    return fits;
}

static struct hearing try_candidate(const struct choice *choice, struct candidate *candidate)
{
    struct detector *detector = choice->detector;
    const struct entries *entries = &candidate->entries;
    struct hearing hearing = { .candidate = candidate, .view = view_of(candidate) };
    hearing.fit = weigh_beside_others(detector, candidate);
    if (hearing.fit.evidence < SUSPICION)
        return hearing;
    hearing.view = view_for_size(detector, candidate, &hearing.fit);
    struct fitted sizes = fitted_size(detector, entries, hearing.fit.first, entries->count,
                                      &hearing.view, hearing.fit.cell);
    hearing.size = sizes.size;
    hearing.is_large =
        is_large(detector, candidate, candidate->of_many ? 0 : hearing.fit.cell, hearing.size);
    hearing.has_lasted = has_lasted(detector, candidate, &hearing.fit, hearing.size, sizes.load);
    return hearing;
}

/* Rivals that the samples cannot part are named together. */
static struct culprit culprit_with_twins(const struct detector *detector,
                                         const struct hearing *hearing, struct arena *arena)
{
    struct culprit culprit = candidate_culprit(detector, hearing->candidate, arena);
    culprit.is_some = hearing->is_some || (culprit.kind == CULPRIT_NEIGHBOURS &&
                                           !is_block(detector, hearing->candidate));
    /* Others may yet get the change and stay well. It is still this node's cause until then. */
    if (culprit.kind == CULPRIT_CHANGE && culprit.member_count == 1 && detector->nodes_seen > 2) {
        int64_t node = culprit.members[0].node;
        culprit = (struct culprit){ .kind = CULPRIT_NODE, .name = "", .value = "", .group = "" };
        culprit_add_member(&culprit, arena, (struct member){ .node = node });
        return culprit;
    }
    struct strings twins = { 0 };
    for (size_t i = 0; i < hearing->rival_count; i++) {
        const struct candidate *rival = hearing->rivals[i];
        if (rival->key.kind != hearing->candidate->key.kind)
            continue;
        if (rival->key.kind == CULPRIT_NODE) {
            culprit.kind = CULPRIT_PAIR;
            culprit_add_member(&culprit, arena, (struct member){ .node = (int64_t)rival->key.id });
        } else if (rival->key.kind != CULPRIT_NEIGHBOURS &&
                   !strings_contain(&twins, candidate_name(detector, rival))) {
            strings_add(&twins, arena, candidate_name(detector, rival));
        }
    }
    if (twins.count > 0)
        culprit.value = strings_join(&twins, ", ", arena);
    return culprit;
}

/* A node that is well with others, and bad with one partner, is at fault only with that one. */
static bool is_pair_at_fault(const struct hearing *hearing)
{
    return hearing->only_partner && !cell_is_steady(hearing->fit.cell);
}

static size_t count_jobs(const struct detector *detector, const struct hearing *hearing)
{
    const struct candidate *candidate = hearing->candidate;
    size_t count = 1;
    for (size_t i = hearing->fit.first + 1; i < candidate->entries.count; i++)
        count += seen_at(detector, candidate, i)->job != seen_at(detector, candidate, i - 1)->job;
    return count;
}

/* The first entry of its latest jobs, but none before `least`. */
static size_t jobs_back(const struct detector *detector, const struct candidate *candidate,
                        size_t least, size_t count)
{
    size_t first = candidate->entries.count;
    for (; count > 0 && first > least; count--)
        first = start_of_job(detector, candidate, first - 1);
    return MAX(first, least);
}

/* Of a thousand nodes, some are a little off for days, and proof alone does not tell those from a
 * small fault. It may be drifting, so its latest jobs may speak alone, by a wider margin. */
static bool is_surely_large(struct detector *detector, const struct hearing *hearing)
{
    const struct candidate *candidate = hearing->candidate;
    int cell = hearing->fit.cell;
    if (candidate->key.kind == CULPRIT_GROUP || candidate->key.kind == CULPRIT_CHANGE)
        return hearing->is_large;
    if (candidate->key.kind == CULPRIT_NODE && cell_is_steady(cell) && !cell_is_failing(cell) &&
        !leads_harmless(detector, &candidate->entries, hearing->fit.first, &hearing->view))
        return false;
    for (size_t jobs = 3, end = candidate->entries.count;; jobs *= 2) {
        size_t first = jobs_back(detector, candidate, hearing->fit.first, jobs);
        double low =
            fitted_size(detector, &candidate->entries, first, end, &hearing->view, cell).low;
        if (first == hearing->fit.first)
            return hearing->is_large && is_large(detector, candidate, cell, low / (1 - SLACK));
        if (end - first >= 8 && is_large(detector, candidate, cell, low / 1.4))
            return true;
    }
}

static bool are_latest_bad(struct detector *detector, const struct hearing *hearing, size_t jobs)
{
    const struct entries *entries = &hearing->candidate->entries;
    float totals[CELLS] = { 0 }, sums[CELLS];
    for (size_t next = jobs_back(detector, hearing->candidate, 0, jobs); next < entries->count;) {
        next = weigh_job(detector, entries, next, &hearing->view, sums);
        for (int cell = 0; cell < CELLS; cell++)
            totals[cell] += sums[cell];
    }
    int cell = hearing->fit.cell;
    while (cell_is_steady(cell) && totals[cell] <= 0 && cell + SHIFT_SHARES < SHIFT_CELLS)
        cell += SHIFT_SHARES;
    return totals[cell] > 0;
}

/* What has proof only once it looks well again was a spell, and one bad job does not bring it back.
 */
static bool is_bad_now(struct detector *detector, const struct hearing *hearing)
{
    return are_latest_bad(detector, hearing, 1) &&
           are_latest_bad(detector, hearing, (count_jobs(detector, hearing) + 1) / 2);
}

void choose_culprits(struct detector *detector)
{
    struct arena *arena = detector->judge->arena;
    struct fit *fits = copy_fits(detector);
    struct choice choice = choose(detector);
    struct hearing *proven = NULL;
    struct findings found = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < choice.chosen_count; i++) {
        struct hearing hearing = try_candidate(&choice, choice.chosen[i]);
        if (!has_proof(detector, hearing.candidate, &hearing.fit) ||
            !is_surely_large(detector, &hearing) || !hearing.has_lasted ||
            !is_bad_now(detector, &hearing))
            continue;
        find_rivals(detector, &hearing, choice.arena);
        if (hearing.must_wait)
            continue;
        /* With twice the proof, or after many jobs, the planner has had its chance to part them. */
        bool leads = (!hearing.is_contested && !hearing.may_be_parts) || is_pair_at_fault(&hearing);
        if (!leads && hearing.fit.evidence < 2 * threshold_of(detector) &&
            (hearing.may_be_parts || count_jobs(detector, &hearing) <= MOST_WISHED_JOBS))
            continue;
        struct culprit culprit = culprit_with_twins(detector, &hearing, arena);
        if (is_pair_at_fault(&hearing)) {
            culprit.kind = CULPRIT_PAIR;
            culprit_add_member(&culprit, arena, (struct member){ .node = hearing.only_partner });
        }
        narrow_by_pairs(detector, &culprit, cell_is_failing(hearing.fit.cell));
        if (culprit.member_count == 0 && culprit.kind != CULPRIT_GROUP)
            continue;
        struct finding *finding = describe_finding(detector, hearing.candidate, &hearing.fit,
                                                   &hearing.view, culprit, arena);
        if (may_be_distance(detector, &hearing, finding) || is_known_from_later(detector, finding))
            continue;
        findings_add(&found, detector->judge->pass_arena, finding);
        *array_push(proven, count) = hearing;
    }
    for (size_t i = 0; i < count; i++)
        confirm_finding(detector, proven[i].candidate, &proven[i].fit, found.items[i]);
    end_choice(&choice, fits);
    if (count > 0)
        explain_all(detector);
    for (size_t i = 0; i < count; i++)
        note_parts_apart(detector, found.items[i]);
    free(proven);
    free(fits);
}

/* ---- Suspects */

void visit_suspects(struct detector *detector, suspect_visitor *visit, void *context)
{
    struct fit *fits = copy_fits(detector);
    struct choice choice = choose(detector);
    for (size_t i = 0; i < choice.chosen_count; i++) {
        struct candidate *chosen = choice.chosen[i];
        struct hearing hearing = { .candidate = chosen,
                                   .view = view_of(chosen),
                                   .fit = chosen->fit };
        int64_t since_us = seen_at(detector, chosen, chosen->fit.first)->time_us;
        find_rivals(detector, &hearing, choice.arena);
        if (chosen->key.kind != CULPRIT_NEIGHBOURS ||
            is_slow_within(detector, chosen, &chosen->fit))
            visit(context, chosen->key, since_us);
        for (size_t j = 0; j < hearing.rival_count; j++)
            if (hearing.rivals[j]->key.kind == CULPRIT_NODE)
                visit(context, hearing.rivals[j]->key, since_us);
    }
    end_choice(&choice, fits);
    free(fits);
}

static void wish_for(struct detector *detector, const struct candidate *candidate,
                     const char *reason)
{
    struct culprit culprit = candidate_culprit(detector, candidate, detector->judge->pass_arena);
    judge_wish_for(detector->judge, detector->measure, &culprit, reason);
}

static void wish_to_tell(struct detector *detector, const struct hearing *hearing,
                         const struct finding *suspect)
{
    const struct candidate *candidate = hearing->candidate;
    const struct observation *latest = seen_at(detector, candidate, candidate->entries.count - 1);
    if (!latest->live || latest->run <= detector->judge->pass.wished_run ||
        (suspect->job_count > MOST_WISHED_JOBS &&
         (hearing->fit.evidence < (double)suspect->job_count ||
          has_proof(detector, hearing->candidate, &hearing->fit))))
        return;
    const char *reason = finding_is_failing(suspect) ? "it failed" : "it looked slow";
    if (!has_proof(detector, hearing->candidate, &hearing->fit) || hearing->rival_count > 0 ||
        hearing->may_be_parts)
        wish_for(detector, candidate, reason);
    for (size_t i = 0; i < hearing->rival_count; i++)
        if (hearing->rivals[i]->key.kind == CULPRIT_NODE ||
            has_proof(detector, hearing->candidate, &hearing->fit))
            wish_for(detector, hearing->rivals[i], "it may as well be the culprit");
}

/* One in a hundred is, and a culprit that spoils only some needs a second to be worth a job. */
static bool is_one_wild_sample(struct detector *detector, const struct hearing *hearing)
{
    const struct entries *entries = &hearing->candidate->entries;
    size_t bad = 0;
    for (size_t i = hearing->fit.first; i < entries->count && bad < 2; i++)
        bad += sample_ratio(detector, entries->items[i], &hearing->view, hearing->fit.cell) >
               SUSPICION / 2;
    return bad == 1 && !cell_is_steady(hearing->fit.cell) && !cell_is_failing(hearing->fit.cell);
}

void choose_suspects(struct detector *detector, struct findings *suspects)
{
    struct judge *judge = detector->judge;
    struct fit *fits = copy_fits(detector);
    struct choice choice = choose(detector);
    for (size_t i = 0; i < choice.chosen_count; i++) {
        struct hearing hearing = try_candidate(&choice, choice.chosen[i]);
        if (!hearing.is_large || is_one_wild_sample(detector, &hearing))
            continue;
        find_rivals(detector, &hearing, choice.arena);
        /* Load comes and goes all day, and is not worth showing. Nor is a faint suspicion of what
         * has measured well since. */
        bool is_shown =
            hearing.candidate->key.kind != CULPRIT_GROUP &&
            (2 * hearing.fit.evidence >= threshold_of(detector) || is_bad_now(detector, &hearing));
        struct arena *arena = is_shown ? judge->arena : judge->pass_arena;
        struct culprit culprit = culprit_with_twins(detector, &hearing, arena);
        struct finding *suspect = describe_finding(detector, hearing.candidate, &hearing.fit,
                                                   &hearing.view, culprit, arena);
        if (is_shown && culprit.member_count > 0)
            findings_add(suspects, judge->pass_arena, suspect);
        wish_to_tell(detector, &hearing, suspect);
    }
    end_choice(&choice, fits);
    free(fits);
}
