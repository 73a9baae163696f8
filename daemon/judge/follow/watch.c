/* While a finding stands, its effect is set aside for all other candidates. If its own candidate is
 * confirmed again, on top of that effect, the fault has got worse and a new finding follows it. */
#include "base/memory.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>

static bool stands(const struct watch *watch)
{
    return !watch->finding->closed_us;
}

/* For others the effect follows the fault. For its own candidate, growth must be confirmed again.
 */
struct effect effect_of(const struct finding *finding)
{
    double upper = finding->fit_size + finding->scatter;
    double twice = fmax(finding->twice_size, finding->fit_size) + finding->scatter;
    return (struct effect){
        .key = culprit_key(&finding->culprit),
        .size = finding->fit_size,
        .upper_size = upper,
        .upper_twice = finding->twice_size ? fmin(twice, 2 * upper) : 2 * upper,
        .toll = finding->toll,
        .told_size = 1.1 * fmin(finding->fit_size, 1.2 * finding->first_size) + finding->scatter,
        .steady = finding->share == 1,
        .failing = finding_is_failing(finding),
        .everywhere = finding->culprit.kind == CULPRIT_GROUP && !finding->culprit.is_some
    };
}

struct watch *watch_finding(struct detector *detector, struct finding *finding)
{
    struct watch *watch = arena_new(detector->judge->arena, struct watch, 1);
    watch->finding = finding;
    watch->cell = finding_is_failing(finding) ? SHIFT_CELLS : shift_cell(finding->fit_size);
    for (int i = 1; i < SHIFT_SHARES && cell_share(watch->cell + 1) >= finding->share; i++)
        watch->cell++;
    watch->effect = effect_of(finding);
    return *array_push(detector->watches, detector->watch_count) = watch;
}

void end_finding(struct detector *detector, struct watch *watch, int64_t ended_us,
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
    if (a->kind == CULPRIT_GROUP && b->kind == CULPRIT_GROUP && !a->is_some && !b->is_some &&
        a->from_path == b->from_path && same(a->group, b->group))
        return true;
    if (is_of_whole_nodes(a) && is_of_whole_nodes(b) && a->member_count > 0)
        return a->member_count == b->member_count && culprits_shared_nodes(a, b) == a->member_count;
    return a->from_path == b->from_path && a->kind != CULPRIT_NEIGHBOURS && culprits_match(a, b);
}

static bool stands_for_same(const struct watch *watch, const struct finding *finding)
{
    return stands(watch) && finding_is_failing(watch->finding) == finding_is_failing(finding) &&
           have_same_samples(&watch->finding->culprit, &finding->culprit);
}

bool is_known_from_later(const struct detector *detector, const struct finding *finding)
{
    for (size_t i = 0; i < detector->watch_count; i++)
        if (detector->watches[i]->finding->began_us > detector->cursor_us &&
            stands_for_same(detector->watches[i], finding))
            return true;
    return false;
}

static void follow_lesser_fault(struct detector *detector, struct finding *finding)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        const struct finding *lesser = watch->finding;
        if (finding_is_failing(finding) || !stands_for_same(watch, finding))
            continue;
        finding->former_size = watch->effect.size;
        finding->fit_size = finding->first_size = watch->effect.told_size + finding->fit_size;
        finding->size += watch->effect.told_size;
        finding->began_us = MAX(finding->began_us, lesser->began_us + 1);
        end_finding(detector, watch, finding->began_us, detector->cursor_us);
    }
}

static bool stands_as_pair_with(const struct watch *watch, const struct culprit *culprit,
                                bool is_failing)
{
    const struct finding *pair = watch->finding;
    return stands(watch) && pair->culprit.kind == CULPRIT_PAIR &&
           finding_is_failing(pair) == is_failing && culprits_share_node(&pair->culprit, culprit);
}

void narrow_by_pairs(const struct detector *detector, struct culprit *culprit, bool is_failing)
{
    for (size_t i = 0; i < detector->watch_count && culprit->kind == CULPRIT_PAIR; i++) {
        const struct watch *watch = detector->watches[i];
        if (!stands_as_pair_with(watch, culprit, is_failing))
            continue;
        size_t kept = 0;
        for (size_t j = 0; j < culprit->member_count; j++)
            if (culprit_member(&watch->finding->culprit, culprit->members[j].node))
                culprit->members[kept++] = culprit->members[j];
        culprit->member_count = kept;
        culprit->kind = kept == 1 ? CULPRIT_NODE : CULPRIT_PAIR;
    }
}

/* Nodes were named together only for want of other partners. */
static void replace_pairs(struct detector *detector, const struct finding *finding)
{
    if (finding->culprit.kind != CULPRIT_NODE && finding->culprit.kind != CULPRIT_PAIR)
        return;
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *watch = detector->watches[i];
        if (stands_as_pair_with(watch, &finding->culprit, finding_is_failing(finding)) &&
            finding->culprit.member_count < watch->finding->culprit.member_count)
            end_finding(detector, watch, MAX(finding->began_us, watch->finding->began_us),
                        detector->cursor_us);
    }
}

void confirm_finding(struct detector *detector, const struct candidate *candidate,
                     const struct fit *fit, struct finding *finding)
{
    finding->confirmed_us = finding->judged_us;
    replace_pairs(detector, finding);
    follow_lesser_fault(detector, finding);
    describe_past(detector, finding);
    struct watch *watch = watch_finding(detector, finding);
    if (finding_is_failing(finding))
        watch->cell = fit->cell;
    for (size_t i = fit->first; i < candidate->entries.count; i++)
        if (seen_at(detector, candidate, i)->time_us >= finding->began_us)
            *array_push(watch->entries.items, watch->entries.count) = candidate->entries.items[i];
    drop_cleared_entries(detector, watch);
    detector->judge->judgment.has_turned = true;
}

void note_parts_apart(struct detector *detector, const struct finding *whole)
{
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct watch *part = detector->watches[i];
        if (!stands(part) || part->finding->culprit.member_count >= whole->culprit.member_count ||
            !culprits_share_node(&part->finding->culprit, &whole->culprit))
            continue;
        struct view view = view_of_watch(part);
        double weight = 0;
        for (size_t j = 0; j < part->entries.count; j++)
            if (detector->kept[part->entries.items[j].index].seen.time_us >= whole->began_us)
                weight += sample_ratio(detector, part->entries.items[j], &view, part->cell);
        part->finding->stands_apart = weight >= 2 * LEAD;
    }
}

/* ---- Ends that no sample brings */

int64_t emptied_us(const struct culprit *culprit)
{
    int64_t last_us = 0;
    for (size_t i = 0; i < culprit->member_count; i++) {
        if (!culprit->members[i].until_us)
            return 0;
        last_us = MAX(last_us, culprit->members[i].until_us);
    }
    return last_us;
}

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
