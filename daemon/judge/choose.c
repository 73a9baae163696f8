/* Step 4: take the best candidate, set aside what it explains, and repeat. A candidate so chosen is
 * confirmed if it has proof beside the others, and leads its rivals for the same bad samples. */
#include "base/memory.h"
#include "judge/detector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rivals are found in a fair pick of so many bad samples. */
enum { MOST_LOOKED_AT = 64 };
/* A suspect gets so many jobs to show itself, and more while each brings it a nat nearer. */
enum { MOST_WISHED_JOBS = 8 };
/* By then the rest of a switch has been measured, if it ever is. */
static const int64_t UPLINK_DOUBT_US = 2 * DAY_US;

struct choice {
    struct detector *detector;
    struct arena *arena;
    struct candidate **queue; /* a heap, best first */
    size_t queue_count;
    struct candidate **chosen;
    size_t chosen_count;
};

/* How a chosen candidate stands beside all the others. */
struct trial {
    struct candidate *candidate;
    struct view view;
    struct fit fit;
    double size;
    bool is_large, is_surely_large, has_lasted;
    bool may_be_parts, may_be_uplink;
    struct candidate **rivals; /* those that it does not lead */
    size_t rival_count;
    int32_t only_partner; /* of a node in all its bad samples, or 0 */
};

static const struct observation *seen_at(const struct detector *detector,
                                         const struct candidate *candidate, size_t entry)
{
    return &detector->kept[candidate->entries.items[entry].index].seen;
}

/* A change that fits is far likelier than a fault that came by chance just then. Between the other
 * kinds the odds only break ties. */
static double standing(const struct candidate *candidate, const struct fit *fit)
{
    if (candidate->key.kind == CULPRIT_CHANGE)
        return fit->weight + LEAD + 1;
    return fit->weight - 0.1 * candidate->key.kind - 0.01 * candidate->key.from_path;
}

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

/* ---- A few bad parts as a rival */

struct part_gain {
    struct candidate *part;
    double weight;
};

static int compare_gains(const void *left, const void *right)
{
    const struct part_gain *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : COMPARE(a->part->key.id, b->part->key.id);
}

/* The samples of a broad candidate, as its parts take them over. */
struct takeover {
    const struct view *view;
    int cell;
    bool adds_up; /* a sample with two of the parts in it may be twice as bad */
    int64_t since_us;
    enum __attribute__((packed)) { OTHER, OPEN, TAKEN } * states; /* by index among the kept */
};

/* How well a part that is always bad explains the open samples, which it then takes if `takes`. Its
 * other samples can only speak against that. */
static double gain_of(struct detector *detector, const struct candidate *part,
                      const struct takeover *takeover, bool takes)
{
    double gain = 0;
    for (size_t i = 0; i < part->entries.count; i++) {
        struct entry entry = part->entries.items[i];
        if (takeover->states[entry.index] == TAKEN ||
            seen_at(detector, part, i)->time_us < takeover->since_us)
            continue;
        double ratio = sample_ratio(detector, entry, takeover->view, takeover->cell);
        entry.twice = true;
        if (takeover->adds_up)
            ratio = fmax(ratio, sample_ratio(detector, entry, takeover->view, takeover->cell));
        gain += takeover->states[entry.index] == OPEN ? ratio : fmin(ratio, 0);
        if (takes)
            takeover->states[entry.index] = TAKEN;
    }
    return gain;
}

static bool has_open_entry(const struct candidate *part, const struct takeover *takeover)
{
    for (size_t i = 0; i < part->entries.count; i++)
        if (takeover->states[part->entries.items[i].index] == OPEN)
            return true;
    return false;
}

/* The weight of "just these few of a kind are bad", less what it takes to say which they are. */
static double weight_of_few(struct detector *detector, const struct candidate *broad,
                            const struct fit *fit, const struct view *view, enum culprit_kind kind)
{
    struct takeover takeover = {
        .view = view,
        .cell = cell_is_failing(fit->cell) ? SHIFT_CELLS : fit->cell - fit->cell % SHIFT_SHARES,
        .adds_up = cell_share(fit->cell) < 0.9,
        .since_us = seen_at(detector, broad, fit->first)->time_us,
        .states = xcalloc(detector->kept_count, sizeof *takeover.states),
    };
    for (size_t i = fit->first; i < broad->entries.count; i++)
        if (kind != CULPRIT_NODE || !seen_at(detector, broad, i)->launch_lost)
            takeover.states[broad->entries.items[i].index] = OPEN;

    struct part_gain *gains = NULL;
    size_t count = 0, taken = 0;
    for (size_t i = 0; i < detector->listed_count; i++) {
        struct candidate *part = detector->listed[i];
        bool is_part = part->key.kind == kind && part->key.id != broad->key.id &&
                       has_open_entry(part, &takeover);
        double weight = is_part ? gain_of(detector, part, &takeover, false) : 0;
        if (weight > 0)
            *array_push(gains, count) = (struct part_gain){ part, weight };
    }
    array_sort(gains, count, sizeof *gains, compare_gains);
    double nodes = (double)detector->nodes_seen, weight = 0;
    for (size_t i = 0; i < count; i++) {
        if (gain_of(detector, gains[i].part, &takeover, false) <= 1 + log(nodes / (double)count))
            continue;
        weight += gain_of(detector, gains[i].part, &takeover, true);
        taken++;
    }
    free(gains);
    free(takeover.states);
    /* One alone is an ordinary rival. */
    return taken < 2 ? -INFINITY : weight - (double)taken * (1 + log(nodes / (double)taken));
}

/* Of a few nodes; or, where only a share of its samples is bad, of a few switches. */
static double weight_of_parts(struct detector *detector, const struct candidate *broad,
                              const struct fit *fit, const struct view *view)
{
    double weight = -INFINITY;
    if (broad->key.kind == CULPRIT_NODE || fit->first == broad->entries.count)
        return weight;
    if (fit->cell < SHIFT_CELLS + FAILURE_SHARES)
        weight = weight_of_few(detector, broad, fit, view, CULPRIT_NODE);
    for (uint32_t kind = CULPRIT_SWITCH;
         kind <= CULPRIT_NEIGHBOURS && kind <= broad->key.kind && cell_share(fit->cell) < 0.9;
         kind++)
        weight = fmax(weight, weight_of_few(detector, broad, fit, view, (enum culprit_kind)kind));
    return weight;
}

/* ---- Choosing */

static void try_effect(struct detector *detector, struct candidate *candidate)
{
    const struct fit *fit = &candidate->fit;
    const struct entries *entries = &candidate->entries;
    struct view view = view_of(candidate);

    struct fitted sizes =
        fitted_size(detector, entries, fit->first, entries->count, &view, fit->cell);
    candidate->effect = (struct effect){
        .candidate = candidate->key.id,
        .kind = (enum culprit_kind)candidate->key.kind,
        .size = sizes.median,
        .upper_size = sizes.upper,
        .steady = cell_share(fit->cell) > 0.9,
        .failing = cell_is_failing(fit->cell),
        .weight = fit->weight,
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

static struct choice choose(struct detector *detector)
{
    struct choice choice = { .detector = detector, .arena = arena_create() };
    choice.queue = arena_new(choice.arena, struct candidate *, detector->listed_count);
    for (size_t i = 0; i < detector->listed_count; i++)
        if (detector->listed[i]->entries.count && detector->listed[i]->fit.evidence >= SUSPICION)
            queue_push(&choice, detector->listed[i]);
    while (choice.queue_count > 0) {
        struct candidate *best = queue_pop(&choice);
        struct view view = view_of(best);
        best->fit = weigh_beside_others(detector, best);
        if (best->fit.evidence < SUSPICION)
            continue;
        if (choice.queue_count > 0 && goes_before(choice.queue[0], best)) {
            queue_push(&choice, best);
        } else if (weight_of_parts(detector, best, &best->fit, &view) < best->fit.weight) {
            try_effect(detector, best);
            *arena_push(choice.arena, choice.chosen, choice.chosen_count) = best;
        }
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

/* ---- Rivals */

static void count_candidate(void *counts, struct candidate_key key, bool twice)
{
    (void)twice;
    ++*(size_t *)map_slot(counts, &key, sizeof key);
}

/* Another extent of the same switch or group, run of names, or change is the same story. */
static bool is_same_story(struct candidate_key a, struct candidate_key b)
{
    return a.kind == b.kind &&
           (a.id == b.id || (a.kind == CULPRIT_NEIGHBOURS && runs_overlap(a.id, b.id)) ||
            a.kind == CULPRIT_CHANGE || a.kind == CULPRIT_GROUP);
}

/* All that goes to one node takes the same uplink, however often it is measured. So only the
 * switch's other nodes can tell a bad uplink from a node that is bad whenever it leaves the switch.
 */
static bool may_be_uplink(struct detector *detector, const struct trial *trial,
                          const struct candidate *rival, struct arena *arena)
{
    const struct candidate *node = trial->candidate;
    if (node->key.kind != CULPRIT_NODE || cell_is_failing(trial->fit.cell) ||
        rival->key.from_path == PATH_UNKNOWN ||
        (rival->key.kind != CULPRIT_SWITCH && rival->key.kind != CULPRIT_NEIGHBOURS))
        return false;
    int64_t since_us = seen_at(detector, node, trial->fit.first)->time_us;
    int cell = trial->fit.cell - trial->fit.cell % SHIFT_SHARES + SHIFT_SHARES - 1;
    if (detector->cursor_us - since_us >= UPLINK_DOUBT_US ||
        !is_large(detector, rival, cell, trial->size))
        return false;
    struct culprit others = candidate_culprit(detector, rival, arena);
    double *ratios = arena_new(arena, double, others.member_count), weight = 0;
    struct view view = { .own = &rival->effect, .key = rival->key };
    for (size_t i = 0; i < rival->entries.count; i++) {
        const struct observation *seen = seen_at(detector, rival, i);
        struct member *member = culprit_member(&others, seen->subject);
        member = member ? member : culprit_member(&others, seen->peer);
        if (!member || member->node == (int64_t)node->key.id || seen->time_us < since_us)
            continue;
        double ratio = sample_ratio(detector, rival->entries.items[i], &view, cell);
        double *worst = &ratios[member - others.members];
        *worst = *worst == 0 ? ratio : fmax(*worst, ratio);
    }
    for (size_t i = 0; i < others.member_count; i++)
        weight += ratios[i];
    return weight + log(cell_share(cell)) > -LEAD / 2;
}

static void find_rivals(const struct choice *choice, struct trial *trial)
{
    struct detector *detector = choice->detector;
    const struct candidate *candidate = trial->candidate;
    bool has_proof = trial->fit.evidence >= detector->threshold; /* until then, few rivals matter */
    const struct observation **bad = NULL;
    size_t bad_count = 0, looked_at = 0;
    for (size_t i = trial->fit.first; i < candidate->entries.count; i++)
        if (sample_ratio(detector, candidate->entries.items[i], &trial->view, trial->fit.cell) > 0)
            *arena_push(choice->arena, bad, bad_count) = seen_at(detector, candidate, i);

    struct map *counts = map_create(sizeof(size_t));
    for (size_t i = 0; i < bad_count; i += 1 + bad_count / MOST_LOOKED_AT, looked_at++) {
        struct sample_place place;
        detector_place(detector, bad[i], &place);
        list_candidates(detector, &place, bad[i]->time_us, count_candidate, counts);
    }
    for (size_t i = 0; i < map_count(counts); i++) {
        size_t count = *(size_t *)map_value_at(counts, i);
        struct candidate_key key;
        memcpy(&key, map_key_at(counts, i), sizeof key);
        if (2 * count < looked_at || is_same_story(key, candidate->key))
            continue;
        if (key.kind == CULPRIT_NODE && candidate->key.kind == CULPRIT_NODE && count == looked_at &&
            bad[0]->peer)
            trial->only_partner = (int32_t)key.id;
        struct candidate *rival = candidate_find(detector, key);
        if (!rival || rival->entries.count == 0 ||
            (!has_proof && key.kind != candidate->key.kind && key.kind != CULPRIT_NODE))
            continue;
        if (count == looked_at && may_be_uplink(detector, trial, rival, choice->arena)) {
            trial->may_be_uplink = true;
            *arena_push(choice->arena, trial->rivals, trial->rival_count) = rival;
            continue;
        }
        if (rival->effect.weight > 0)
            continue;
        struct view view = { .own = &candidate->effect, .key = key };
        struct fit fit = weigh(detector, rival, &view);
        if (standing(rival, &fit) > standing(candidate, &trial->fit) - LEAD &&
            (!has_proof || weight_of_parts(detector, rival, &fit, &view) < fit.weight))
            *arena_push(choice->arena, trial->rivals, trial->rival_count) = rival;
    }
    map_destroy(counts);
}

static struct trial try_candidate(const struct choice *choice, struct candidate *candidate)
{
    struct detector *detector = choice->detector;
    const struct entries *entries = &candidate->entries;
    struct trial trial = { .candidate = candidate, .view = view_of(candidate) };
    trial.fit = weigh_beside_others(detector, candidate);
    if (trial.fit.evidence < SUSPICION)
        return trial;
    struct fitted sizes = fitted_size(detector, entries, trial.fit.first, entries->count,
                                      &trial.view, trial.fit.cell);
    trial.size = sizes.median;
    trial.is_large = is_large(detector, candidate, trial.fit.cell, trial.size);
    trial.is_surely_large =
        is_large(detector, candidate, trial.fit.cell,
                 trial.size - (candidate->key.kind == CULPRIT_NODE ? sizes.doubt : 0));
    trial.has_lasted = has_lasted(detector, candidate, &trial.fit, trial.size);
    return trial;
}

static void look_for_rivals(const struct choice *choice, struct trial *trial)
{
    find_rivals(choice, trial);
    trial->may_be_parts = trial->fit.evidence >= choice->detector->threshold &&
                          trial->candidate->key.kind != CULPRIT_CHANGE &&
                          weight_of_parts(choice->detector, trial->candidate, &trial->fit,
                                          &trial->view) > trial->fit.weight - LEAD;
}

/* Rivals that the samples cannot part are named together. */
static struct culprit culprit_with_twins(const struct detector *detector, const struct trial *trial,
                                         struct arena *arena)
{
    struct culprit culprit = candidate_culprit(detector, trial->candidate, arena);
    struct strings twins = { 0 };
    for (size_t i = 0; i < trial->rival_count; i++) {
        const struct candidate *rival = trial->rivals[i];
        if (rival->key.kind != trial->candidate->key.kind)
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
static bool is_pair_at_fault(const struct trial *trial)
{
    return trial->only_partner && cell_share(trial->fit.cell) < 0.9;
}

static size_t count_jobs(const struct detector *detector, const struct trial *trial)
{
    const struct candidate *candidate = trial->candidate;
    size_t count = 1;
    for (size_t i = trial->fit.first + 1; i < candidate->entries.count; i++)
        count += seen_at(detector, candidate, i)->job != seen_at(detector, candidate, i - 1)->job;
    return count;
}

void choose_culprits(struct detector *detector)
{
    struct arena *arena = detector->judge->arena;
    struct fit *fits = copy_fits(detector);
    struct choice choice = choose(detector);
    struct trial *proven = NULL;
    struct findings found = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < choice.chosen_count; i++) {
        struct trial trial = try_candidate(&choice, choice.chosen[i]);
        if (trial.fit.evidence < detector->threshold || !trial.is_surely_large || !trial.has_lasted)
            continue;
        look_for_rivals(&choice, &trial);
        /* With twice the proof, or after many jobs, the planner has had its chance to part them. */
        bool leads = (trial.rival_count == 0 && !trial.may_be_parts) || is_pair_at_fault(&trial);
        if (trial.may_be_uplink)
            continue;
        if (!leads && trial.fit.evidence < 2 * detector->threshold &&
            (trial.may_be_parts || count_jobs(detector, &trial) <= MOST_WISHED_JOBS))
            continue;
        struct culprit culprit = culprit_with_twins(detector, &trial, arena);
        if (is_pair_at_fault(&trial)) {
            culprit.kind = CULPRIT_PAIR;
            culprit_add_member(&culprit, arena, (struct member){ .node = trial.only_partner });
        }
        if (culprit.member_count == 0 && culprit.kind != CULPRIT_GROUP)
            continue;
        struct finding *finding =
            describe_finding(detector, trial.candidate, &trial.fit, &trial.view, culprit, arena);
        /* Paths that were always slower may just be longer. */
        if (culprit.kind == CULPRIT_NEIGHBOURS && !finding_is_failing(finding) &&
            !was_well(detector, finding))
            continue;
        findings_add(&found, choice.arena, finding);
        *array_push(proven, count) = trial;
    }
    for (size_t i = 0; i < count; i++)
        confirm_finding(detector, proven[i].candidate, &proven[i].fit, found.items[i]);
    end_choice(&choice, fits);
    if (count > 0)
        explain_all(detector);
    free(proven);
    free(fits);
}

/* ---- Suspects */

static void wish_for(struct detector *detector, const struct candidate *candidate,
                     const char *reason)
{
    struct culprit culprit = candidate_culprit(detector, candidate, detector->judge->pass_arena);
    judge_wish_for(detector->judge, detector->measure, &culprit, reason);
}

static void wish_to_tell(struct detector *detector, const struct trial *trial,
                         const struct finding *suspect)
{
    const struct candidate *candidate = trial->candidate;
    const struct observation *latest = seen_at(detector, candidate, candidate->entries.count - 1);
    if (!latest->live || latest->run <= detector->judge->pass.wished_run ||
        (suspect->job_count > MOST_WISHED_JOBS &&
         (trial->fit.evidence < (double)suspect->job_count ||
          trial->fit.evidence >= detector->threshold)))
        return;
    const char *reason = finding_is_failing(suspect) ? "it failed" : "it looked slow";
    if (trial->fit.evidence < detector->threshold || trial->rival_count > 0 || trial->may_be_parts)
        wish_for(detector, candidate, reason);
    for (size_t i = 0; i < trial->rival_count; i++)
        if (trial->rivals[i]->key.kind == CULPRIT_NODE ||
            trial->fit.evidence >= detector->threshold)
            wish_for(detector, trial->rivals[i], "it may as well be the culprit");
}

/* One in a hundred is, and a culprit that spoils only some needs a second to be worth a job. */
static bool is_one_wild_sample(struct detector *detector, const struct trial *trial)
{
    const struct entries *entries = &trial->candidate->entries;
    size_t bad = 0;
    for (size_t i = trial->fit.first; i < entries->count && bad < 2; i++)
        bad += sample_ratio(detector, entries->items[i], &trial->view, trial->fit.cell) >
               SUSPICION / 2;
    return bad == 1 && cell_share(trial->fit.cell) < 0.9 && !cell_is_failing(trial->fit.cell);
}

void choose_suspects(struct detector *detector, struct findings *suspects)
{
    struct judge *judge = detector->judge;
    struct fit *fits = copy_fits(detector);
    struct choice choice = choose(detector);
    for (size_t i = 0; i < choice.chosen_count; i++) {
        struct trial trial = try_candidate(&choice, choice.chosen[i]);
        if (!trial.is_large || is_one_wild_sample(detector, &trial))
            continue;
        look_for_rivals(&choice, &trial);
        /* Load comes and goes all day, and is not worth showing. */
        bool is_shown = trial.candidate->key.kind != CULPRIT_GROUP;
        struct arena *arena = is_shown ? judge->arena : judge->pass_arena;
        struct culprit culprit = culprit_with_twins(detector, &trial, arena);
        struct finding *suspect =
            describe_finding(detector, trial.candidate, &trial.fit, &trial.view, culprit, arena);
        if (is_shown && culprit.member_count > 0)
            findings_add(suspects, judge->pass_arena, suspect);
        wish_to_tell(detector, &trial, suspect);
    }
    end_choice(&choice, fits);
    free(fits);
}
