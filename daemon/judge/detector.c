/* One measure's samples, a job at a time, through steps 1 to 4. */
#include "judge/detector.h"

#include "base/memory.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Noise gives a candidate T nats about once in e^T tries. A node has some ten thousand tries a
 * month, over all its measures and cells, so this aims at one false incident in ten years. */
static const double THRESHOLD_OF_ONE_NODE = 14;
/* The samples of a job share its conditions, so one job is never enough. */
static const double MOST_OF_ONE_JOB = 0.7;
/* A density doubts what it has not seen. A node that is off while the rest of its job is well gets
 * so many nats more, so that two such jobs are enough. */
static const double BENEFIT = 2.5;
/* Imported samples tell of no job. One ends after ten quiet minutes, or after an hour. */
static const int64_t JOB_GAP_US = 10 * MINUTE_US, LONGEST_JOB_US = HOUR_US;
enum { FEW_ENTRIES = 64 };

struct detector *detector_create(struct judge *judge, const struct measure *measure)
{
    struct detector *detector = xcalloc(1, sizeof *detector);
    detector->judge = judge;
    detector->measure = measure;
    detector->yardstick =
        yardstick_create(measure, judging_of(judge, measure), judge->setting->cluster);
    const struct cluster *cluster = judge->setting->cluster;
    detector->first_number = 1;
    for (size_t i = 0; i < cluster->count; i++)
        if (detector->yardstick->seats[cluster->nodes[i].id].number == 0 &&
            strchr(cluster->nodes[i].name, '0'))
            detector->first_number = 0;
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

/* ---- Samples */

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    if (a->time_us != b->time_us)
        return COMPARE(a->time_us, b->time_us);
    if (a->run != b->run)
        return COMPARE(a->run, b->run);

    if (a->outcome != b->outcome)
        return COMPARE(a->outcome, b->outcome);
    if (a->outcome == OUTCOME_OK && a->values.median != b->values.median)
        return compare_at_random(a->values.median, b->values.median);
    return a->subject != b->subject ? COMPARE(a->subject, b->subject) : COMPARE(a->peer, b->peer);
}

struct sample_list detector_read(const struct detector *detector, int64_t node, int64_t since_us,
                                 int64_t until_us)
{
    const struct archive *archive = &detector->judge->setting->archive;
    struct sample_list samples = { 0 };
    if (MAX(since_us, 1) <= until_us)
        archive->samples(archive->context, detector->measure->id, node, MAX(since_us, 1), until_us,
                         &samples);
    array_sort(samples.items, samples.count, sizeof *samples.items, compare_samples);
    return samples;
}

size_t job_length(const struct sample *samples, size_t count)
{
    size_t length = 1;
    for (; length < count; length++) {
        const struct sample *next = &samples[length];
        int64_t gap_us = next->time_us - next[-1].time_us;
        bool goes_on = next->job == samples->job &&
                       (next->job || (gap_us <= JOB_GAP_US &&
                                      next->time_us - samples->time_us < LONGEST_JOB_US));
        if (gap_us > 0 && !goes_on)
            break;
    }
    return length;
}

struct node_set {
    const struct node **nodes;
    size_t count;
};

static const struct node_set *set_of(struct judge *judge, int64_t subject)
{
    struct node_set *set = map_find(judge->sets, &subject, sizeof subject);
    if (set)
        return set;
    set = map_slot(judge->sets, &subject, sizeof subject);
    struct strings names = { 0 };
    judge->setting->archive.set(judge->setting->archive.context, subject, judge->arena, &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct node *node = cluster_node_named(judge->setting->cluster, names.items[i]);
        if (node)
            *arena_push(judge->arena, set->nodes, set->count) = node;
    }
    return set;
}

static void find_place(const struct detector *detector, int64_t time_us, int64_t subject,
                       int64_t peer, struct sample_place *place)
{
    const struct judge_setting *setting = detector->judge->setting;
    const struct node_set *set =
        subject < 0 ? set_of(detector->judge, subject) : &(struct node_set){ 0 };
    sample_place_find(place, setting->cluster, fabric_at(setting->fabrics, time_us),
                      detector->measure, subject, peer, set->nodes, set->count);
}

void detector_place(const struct detector *detector, const struct observation *observation,
                    struct sample_place *place)
{
    find_place(detector, observation->time_us, observation->subject, observation->peer, place);
}

bool detector_observe(struct detector *detector, const struct sample *sample,
                      struct sample_place *place, struct kept *kept)
{
    find_place(detector, sample->time_us, sample->subject, sample->peer, place);
    kept->effect_count = 0;
    return yardstick_observe(detector->yardstick, sample, place, &kept->seen);
}

/* ---- Keeping only what matters */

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

static void reweigh(struct detector *detector, struct candidate *candidate)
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

static void forget_old_entries(struct detector *detector)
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

static void delist_empty(struct detector *detector)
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

/* A job can prove no more than it is rare for a healthy node to be so far off in one. */
void detector_refresh(struct detector *detector)
{
    detector->threshold = THRESHOLD_OF_ONE_NODE + log((double)MAX(detector->nodes_seen, 1));
    double most = MOST_OF_ONE_JOB * detector->threshold;
    const struct visits *visits = &detector->yardstick->visits;
    double wild = fmax(0, visits->wild_share - 1.0 / REMEMBERED);
    for (int cell = 0; cell < CELLS; cell++) {
        double shared = most, alone = most;
        if (!cell_is_failing(cell)) {
            shared = 1 + shift_surprise(&visits->noise, cell) + 2 * log(cell_share(cell));
            alone = BENEFIT + shift_surprise(&visits->alone, cell);
            /* Where nodes do go wild for a job, the next may do so by any size. */
            if (wild > 0) {
                shared = fmin(shared, 1 - log(wild));
                alone = fmin(alone, 1 - log(wild));
            }
        }
        detector->caps[cell] = (float)fmax(1, fmin(shared, most));
        detector->caps_alone[cell] = (float)fmax(1, fmin(alone, most));
    }
    detector_weigh_all(detector);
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

/* Returns whether every series has a level. */
static bool observe_job(struct detector *detector, const struct sample *samples, size_t count)
{
    bool has_new_nodes = false, has_levels = true;
    for (size_t i = 0; i < count; i++) {
        struct sample_place place;
        struct kept kept;
        if (!detector_observe(detector, &samples[i], &place, &kept))
            continue;
        kept.seen.job = detector->job;
        has_new_nodes |= count_new_nodes(detector, &place);
        has_levels &= !isnan(kept.seen.residual);
        explain(detector, &kept, &place, &detector->kept_count);
        *array_push(detector->kept, detector->kept_count) = kept;
    }
    if (has_new_nodes) {
        detector->has_learned = true;
        detector_refresh(detector);
    }
    return has_levels;
}

static void mark_lost_launches(struct kept *kept, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        bool is_lost = true;
        for (end = first; end < count && are_of_one_launch(&kept[end].seen, &kept[first].seen);
             end++)
            is_lost &= kept[end].seen.residual >= CRAWL_SIZE;
        for (size_t i = first; i < end; i++)
            kept[i].seen.launch_lost = is_lost;
    }
}

static void note_unexplained(struct kept *kept, size_t count)
{
    struct observation *left = xcalloc(count, sizeof *left);
    for (size_t i = 0; i < count; i++) {
        double residual;
        left[i] = kept[i].seen;
        left[i].residual =
            residual_left(&kept[i], &(struct view){ 0 }, &residual) ? (float)residual : NAN;
    }
    note_job_residuals(left, count);
    for (size_t i = 0; i < count; i++)
        kept[i].seen.job_residual = left[i].job_residual;
    free(left);
}

static void note_level(struct detector *detector, const struct observation *latest, double middle)
{
    struct judge *judge = detector->judge;
    struct levels *levels = judge_levels(judge, detector->measure->id);
    struct sample_place place;
    struct level key = { .measure = detector->measure->id };
    detector_place(detector, latest, &place);
    place_groups(&place, &key.group, &key.peer_group);
    key.path = place.crossing.path;
    struct level *level = levels_find(levels, &key);
    if (!level) {
        level = arena_push(judge->arena, levels->items, levels->count);
        *level = key;
    }
    const struct series *series = detector->yardstick->series[latest->series];
    level->slowness = series->level;
    level->spread = series->spread;
    level->first_us = series->first_us;
    level->live = latest->live;
    if (isnan(middle))
        return;
    if (level->job_count == LEVEL_JOBS)
        memmove(level->jobs, level->jobs + 1, --level->job_count * sizeof *level->jobs);
    level->jobs[level->job_count++] = (struct job_slowness){ latest->time_us, middle };
}

static void note_levels(struct detector *detector, const struct kept *kept, size_t count)
{
    double *values = xcalloc(count, sizeof *values);
    for (size_t series = 0; series < detector->yardstick->series_count; series++) {
        const struct observation *latest = NULL;
        size_t found = 0;
        for (const struct kept *each = kept; each < kept + count; each++) {
            if (each->seen.series != series || !isfinite(each->seen.residual))
                continue;
            latest = &each->seen;
            if (each->effect_count == 0 ||
                (each->effect_count == 1 && each->effects[0]->kind == CULPRIT_GROUP))
                values[found++] = each->seen.slowness;
        }
        if (latest)
            note_level(detector, latest, robust_median(values, found));
    }
    free(values);
}

/* Choosing takes long, so it is done again only when a candidate that could be confirmed has gained
 * a tenth or has come to last, or when a node that may be a rival has lost as much. This numbers
 * those steps. */
static int ripeness(const struct detector *detector, const struct candidate *candidate)
{
    const struct fit *fit = &candidate->fit;
    if (fit->evidence < detector->threshold ||
        !has_lasted(detector, candidate, fit, 1.2 * cell_size(fit->cell)))
        return 0;
    return 1 + (int)(10 * log(fit->evidence / detector->threshold)) +
           has_lasted(detector, candidate, fit, cell_size(fit->cell));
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
    struct candidate *candidate =
        key.kind == CULPRIT_CHANGE ? candidate_list(detector, key) : candidate_find(detector, key);
    if (!candidate || !candidate->is_listed || candidate->refuted_us)
        return;
    struct entries *entries = &candidate->entries;
    if (candidate->touched_job != detector->job)
        *array_push(joining->touched, joining->touched_count) =
            (struct touch){ candidate, ripeness(detector, candidate) };
    candidate->touched_job = detector->job;
    if (entries->count == 0 || entries->items[entries->count - 1].index != joining->index)
        *array_push(entries->items, entries->count) = (struct entry){ joining->index, twice };
}

static bool looks_bad(const struct detector *detector, const struct kept *kept)
{
    double residual;
    return !residual_left(kept, &(struct view){ 0 }, &residual) ||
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
    bool has_proof = false;
    for (size_t i = 0; i < joining.touched_count; i++) {
        reweigh(detector, joining.touched[i].candidate);
        int gained = ripeness(detector, joining.touched[i].candidate) - joining.touched[i].ripeness;
        has_proof |=
            gained > 0 || (gained < 0 && joining.touched[i].candidate->key.kind == CULPRIT_NODE);
    }
    free(joining.touched);
    return has_proof;
}

void detector_judge_job(struct detector *detector, const struct sample *samples, size_t count)
{
    end_cleared_findings(detector, samples->time_us - 1);
    learn_due(detector, samples->time_us);
    detector->job++;
    bool is_new_day = samples[count - 1].time_us / DAY_US != detector->cursor_us / DAY_US;
    detector->cursor_us = samples[count - 1].time_us;
    if (is_new_day)
        forget_old_entries(detector);
    for (size_t i = 0; i < detector->watch_count; i++) {
        struct finding *finding = detector->watches[i]->finding;
        if (finding->culprit.kind == CULPRIT_CHANGE && !finding->closed_us)
            add_recipients(detector, &finding->culprit, detector->cursor_us,
                           detector->judge->arena);
    }

    size_t first = detector->kept_count;
    if (!observe_job(detector, samples, count)) {
        learn_new_series(detector, samples, count);
        for (struct kept *kept = detector->kept + first;
             kept < detector->kept + detector->kept_count; kept++)
            if (isnan(kept->seen.residual))
                kept->seen.residual = (float)(kept->seen.slowness -
                                              yardstick_expected(detector->yardstick, &kept->seen));
    }
    if (first == detector->kept_count)
        return;
    mark_lost_launches(detector->kept + first, detector->kept_count - first);
    note_unexplained(detector->kept + first, detector->kept_count - first);
    note_levels(detector, detector->kept + first, detector->kept_count - first);
    if (isfinite(detector->yardstick->least_size)) {
        review_findings(detector);
        if (weigh_job_samples(detector, first))
            choose_culprits(detector);
        delist_empty(detector);
    }
    detector_compact(detector, true);
}
