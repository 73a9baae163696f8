/* One measure's samples, a job at a time, through steps 1 to 4. */
#include "judge/detector.h"
#include "base/memory.h"
#include "judge/choose/choose.h"
#include "judge/expect/expect.h"
#include "judge/follow/follow.h"
#include "judge/list/list.h"
#include "judge/weigh/weigh.h"

#include <math.h>
#include <stdlib.h>

struct detector *detector_create(struct judge *judge, const struct measure *measure)
{
    struct detector *detector = xcalloc(1, sizeof *detector);
    detector->judge = judge;
    detector->measure = measure;
    detector->yardstick =
        yardstick_create(measure, judging_of(judge, measure), judge->setting->cluster);
    detector->candidates = map_create(sizeof(struct candidate));
    return detector;
}

void forget_shifts(struct detector *detector)
{
    while (detector->shifts_count > 0)
        shifts_destroy(detector->shifts[--detector->shifts_count]);
}

void detector_destroy(struct detector *detector)
{
    if (!detector)
        return;
    for (size_t i = 0; i < detector->listed_count; i++) {
        free(detector->listed[i]->entries.items);
        free(detector->listed[i]->cusum);
    }
    for (size_t i = 0; i < detector->watch_count; i++)
        free(detector->watches[i]->entries.items);
    forget_shifts(detector);
    free(detector->shifts);
    free(detector->listed);
    free(detector->watches);
    free(detector->kept);
    map_destroy(detector->candidates);
    yardstick_destroy(detector->yardstick);
    free(detector);
}

void detector_refresh(struct detector *detector)
{
    set_caps(detector);
    detector_weigh_all(detector);
}

/* ---- One job */

static bool count_new_nodes(struct detector *detector, const struct sample_place *place)
{
    size_t before = detector->nodes_seen;
    for (size_t i = 0; i < place->node_count; i++) {
        struct node_offset *node = &detector->yardstick->offsets[place->nodes[i]->id];
        detector->nodes_seen += !node->seen;
        node->seen = true;
    }
    return detector->nodes_seen > before;
}

static void observe_job(struct detector *detector, const struct sample *samples, size_t count)
{
    bool has_new_nodes = false;
    for (size_t i = 0; i < count; i++) {
        struct sample_place place;
        struct kept kept;
        if (!detector_observe(detector, &samples[i], &place, &kept))
            continue;
        kept.seen.job = detector->job;
        has_new_nodes |= count_new_nodes(detector, &place);
        explain(detector, &kept, &place, &detector->kept_count);
        *array_push(detector->kept, detector->kept_count) = kept;
    }
    if (has_new_nodes) {
        detector->has_learned = true;
        detector_refresh(detector);
    }
}

/* Choosing takes long, so it is done again only when a candidate that could be confirmed has gained
 * a tenth or has come to last, or when a node that may be a rival has lost as much. This numbers
 * those steps. */
static int ripeness(const struct detector *detector, const struct candidate *candidate)
{
    const struct fit *fit = &candidate->fit;
    if (!has_proof(detector, candidate, fit) ||
        !has_lasted(detector, candidate, fit, 1.2 * cell_size(fit->cell), 0))
        return 0;
    return 1 + (int)(10 * log(fit->evidence / threshold_of(detector))) +
           has_lasted(detector, candidate, fit, cell_size(fit->cell), 0);
}

struct joining {
    struct detector *detector;
    uint32_t index;
    struct touch {
        struct candidate *candidate;
        int ripeness; /* before the job */
    } * touched;
    size_t touched_count;
};

static void open_candidate(void *context, struct candidate_key key, bool twice)
{
    (void)twice;
    candidate_list(((struct joining *)context)->detector, key);
}

/* A good sample begins nothing, but that a change did no harm is worth knowing. */
static void join_candidate(void *context, struct candidate_key key, bool twice)
{
    struct joining *joining = context;
    struct detector *detector = joining->detector;
    struct candidate *candidate = key.kind == CULPRIT_CHANGE
                                      ? candidate_list(detector, key)
                                      : map_slot(detector->candidates, &key, sizeof key);
    bool is_new_job = candidate->touched_job != detector->job;
    candidate->touched_job = detector->job;
    if (is_new_job)
        count_job(detector, key);
    if (!candidate->is_listed || candidate->refuted_us)
        return;
    struct entries *entries = &candidate->entries;
    if (is_new_job)
        *array_push(joining->touched, joining->touched_count) =
            (struct touch){ candidate, ripeness(detector, candidate) };
    if (entries->count == 0 || entries->items[entries->count - 1].index != joining->index)
        *array_push(entries->items, entries->count) = (struct entry){ joining->index, twice };
}

static bool looks_bad(const struct detector *detector, const struct kept *kept)
{
    double residual;
    return may_yet_turn_bad(detector, &kept->seen) ||
           !residual_left(kept, &(struct view){ 0 }, &residual) ||
           residual >= detector->yardstick->least_size / 2;
}

/* Returns whether a candidate may have proof now. */
static bool weigh_job_samples(struct detector *detector, size_t first)
{
    struct joining joining = { .detector = detector };
    for (int joins = 0; joins < 2; joins++)
        for (joining.index = (uint32_t)first; joining.index < detector->kept_count;
             joining.index++) {
            const struct kept *kept = &detector->kept[joining.index];
            struct sample_place place;
            if (!joins && !looks_bad(detector, kept))
                continue;
            detector_place(detector, &kept->seen, &place);
            list_candidates(detector, &place, kept->seen.time_us,
                            joins ? join_candidate : open_candidate, &joining);
        }
    bool may_confirm = false;
    for (size_t i = 0; i < joining.touched_count; i++) {
        learn_luck(detector, joining.touched[i].candidate);
        reweigh(detector, joining.touched[i].candidate);
        int gained = ripeness(detector, joining.touched[i].candidate) - joining.touched[i].ripeness;
        may_confirm |=
            gained > 0 || (gained < 0 && joining.touched[i].candidate->key.kind == CULPRIT_NODE);
    }
    free(joining.touched);
    return may_confirm;
}

static void follow_roll_outs(struct detector *detector, const struct sample *samples, size_t count)
{
    bool has_newcomers = false;
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct finding *finding = detector->watches[i]->finding;
        if (finding->culprit.kind != CULPRIT_CHANGE || finding->closed_us)
            continue;
        add_recipients(detector, &finding->culprit, detector->cursor_us, detector->judge->arena);
        has_newcomers |= add_newcomers(detector, &finding->culprit, samples, count);
    }
    if (has_newcomers)
        explain_all(detector);
}

void detector_judge_job(struct detector *detector, const struct sample *samples, size_t count)
{
    end_cleared_findings(detector, samples->time_us - 1);
    learn_due(detector, samples->time_us);
    detector->job++;
    bool is_new_day = samples[count - 1].time_us / DAY_US != detector->cursor_us / DAY_US;
    detector->cursor_us = samples[count - 1].time_us;
    if (is_new_day) {
        fade_luck(detector);
        forget_old_entries(detector);
    }
    follow_roll_outs(detector, samples, count);

    size_t first = detector->kept_count;
    observe_job(detector, samples, count);
    if (first == detector->kept_count)
        return;
    learn_new_series(detector, detector->kept + first);
    note_job(detector, detector->kept + first, detector->kept_count - first);
    if (isfinite(detector->yardstick->least_size)) {
        review_findings(detector, false);
        if (weigh_job_samples(detector, first))
            choose_culprits(detector);
        delist_empty(detector);
    }
    detector_compact(detector, true);
}
