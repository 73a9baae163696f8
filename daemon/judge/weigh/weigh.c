/* Step 3: one number for each candidate. It is the log-likelihood ratio of "from some job on, a
 * share of its samples is worse by some size, or fails" against noise, at the best size and share.
 */
#include "judge/weigh/weigh.h"
#include "base/memory.h"

#include <math.h>

static const double failure_shares[FAILURE_SHARES] = { 0.97, 0.5, 0.25, 0.1 };
/* However steady a cluster is, a launch may fail; and more than one in a hundred is never normal.
 */
static const double FEWEST_FAILURES = 0.001, MOST_FAILURES = 0.01;
/* Under this many nats a candidate is forgotten, and so are its samples. */
static const double WORTH_KEEPING = 1;
/* Noise gives a candidate T nats about once in e^T tries, and each node adds tries. Noise passes
 * more easily for a fault that comes and goes, so that takes more, and twice that where traffic can
 * do it. */
static const double THRESHOLD_OF_ONE_NODE = 12, MORE_IF_UNSTEADY = 3;

double threshold_of(const struct detector *detector)
{
    return THRESHOLD_OF_ONE_NODE + log((double)MAX(detector->nodes_seen, 1));
}

/* Only the tail of the noise speaks against a fault that comes and goes, and that takes days to
 * learn. */
bool has_proof(const struct detector *detector, const struct candidate *candidate,
               const struct fit *fit)
{
    double threshold = threshold_of(detector);
    if (fit->evidence < threshold || cell_is_failing(fit->cell) || cell_is_steady(fit->cell))
        return fit->evidence >= threshold;
    size_t series = seen_at(detector, candidate, fit->first)->series;
    if (series_is_young(detector->yardstick->series[series]))
        return fit->evidence >= 2 * threshold;
    bool is_of_paths = breadth_of(candidate->key.kind) == OF_PART;
    return fit->evidence >= threshold + (is_of_paths ? 2 : 1) * MORE_IF_UNSTEADY;
}

bool cell_is_failing(int cell)
{
    return cell >= SHIFT_CELLS;
}

double cell_share(int cell)
{
    return cell_is_failing(cell) ? failure_shares[(cell - SHIFT_CELLS) % FAILURE_SHARES]
                                 : shift_share(cell);
}

bool cell_is_steady(int cell)
{
    return cell_share(cell) > 0.9;
}

double cell_size(int cell)
{
    return cell_is_failing(cell) ? CRAWL_SIZE : shift_size(cell);
}

int first_cell(const struct detector *detector)
{
    return shift_cell(detector->yardstick->least_size);
}

/* ---- Ratios */

/* What one sample says for each cell of a shift. */
struct ratios {
    const float *cells;
    int hidden;  /* the cells below this are of faults that others could be hiding in it */
    int guarded; /* from this one on, that says next to nothing against them */
};

/* A sample that could hide a fault is as likely to show it as not. Many of those must not outvote a
 * group's clear ones, nor end a fault that was proven. */
static float ratio_if_hidden(struct ratios ratios, int cell)
{
    return cell < ratios.guarded ? (float)-M_LN2 : -0.15F;
}

static float ratio_at(struct ratios ratios, int cell)
{
    return cell < ratios.hidden ? MAX(ratios.cells[cell], ratio_if_hidden(ratios, cell))
                                : ratios.cells[cell];
}

static struct ratios ratios_of(struct detector *detector, struct entry entry,
                               const struct view *view, double residual, double room)
{
    const struct observation *seen = &detector->kept[entry.index].seen;
    size_t noise = 2 * (size_t)seen->series + seen->in_block;
    bool is_group =
        view->key.kind == CULPRIT_GROUP || (view->own && view->own->key.kind == CULPRIT_GROUP);
    while (detector->shifts_count <= noise)
        *array_push(detector->shifts, detector->shifts_count) = NULL;
    if (!detector->shifts[noise])
        detector->shifts[noise] =
            shifts_create(&detector->yardstick->series[seen->series]->noises[seen->in_block],
                          detector->yardstick->least_size);
    return (struct ratios){ shifts_ratios(detector->shifts[noise], residual, entry.twice),
                            room > 0 ? shift_cell(room) + SHIFT_SHARES : 0,
                            is_group                ? 0
                            : view->proven_size > 0 ? shift_cell(view->proven_size)
                                                    : SHIFT_CELLS };
}

static bool was_slow_with_others(const struct observation *seen)
{
    return seen->met_traffic || (seen->in_crowd && 2 * seen->job_residual >= seen->residual);
}

/* A node that is slow only when others are too does not come and go by itself. */
static void excuse(struct ratios ratios, float *sums)
{
    for (int cell = 0; cell < SHIFT_CELLS; cell++)
        if (cell % SHIFT_SHARES > 0)
            sums[cell] -= fmaxf(0, ratio_at(ratios, cell));
}

static bool is_rate(const struct detector *detector)
{
    return detector->measure->better == BETTER_HIGHER;
}

/* A wild run may crawl, but seldom takes its whole launch with it. */
static double failure_ratio(const struct detector *detector, int cell, double failed, double well)
{
    const struct yardstick *yardstick = detector->yardstick;
    double past = cell < SHIFT_CELLS + FAILURE_SHARES ? yardstick->failures : yardstick->losses;
    double usual = (past + 0.5) / (yardstick->launches + 1), share = cell_share(cell);
    usual = fmax(FEWEST_FAILURES, fmin(usual, MOST_FAILURES));
    return (failed ? failed * log(share / usual) : 0) + well * (usual + logf((float)(1 - share)));
}

/* A launch that is lost as a whole is one failure, however many samples it has. */
size_t weigh_job(struct detector *detector, const struct entries *entries, size_t first,
                 const struct view *view, float sums[restrict CELLS])
{
    const struct kept *opening = &detector->kept[entries->items[first].index];
    double samples[2] = { 0 }, launches[2] = { 0 }; /* well, and failed */
    double lost = 0;
    float if_hidden[SHIFT_CELLS] = { 0 };
    int most_hidden = 0;
    const struct kept *former = NULL;
    for (int cell = 0; cell < CELLS; cell++)
        sums[cell] = 0;
    for (; first < entries->count; first++) {
        const struct kept *kept = &detector->kept[entries->items[first].index];
        double residual, room;
        if (kept->seen.job != opening->seen.job)
            break;
        if (!leave_explained(kept, view, is_rate(detector), &residual, &room))
            continue;
        bool is_new_launch = !former || !are_of_one_launch(&former->seen, &kept->seen);
        bool has_failed = residual >= CRAWL_SIZE, is_lost = has_failed && kept->seen.launch_lost;
        former = kept;
        lost += is_lost;
        launches[is_lost] += is_new_launch;
        samples[has_failed] += is_new_launch || !is_lost;
        if (isinf(residual))
            continue;
        struct ratios ratios = ratios_of(detector, entries->items[first], view, residual, room);
        for (int cell = 0; cell < SHIFT_CELLS; cell++)
            sums[cell] += ratios.cells[cell];
        for (int cell = 0; cell < ratios.hidden; cell++)
            if_hidden[cell] += ratio_if_hidden(ratios, cell) - ratios.cells[cell];
        most_hidden = MAX(most_hidden, ratios.hidden);
        if (view->key.kind == CULPRIT_NODE && was_slow_with_others(&kept->seen))
            excuse(ratios, sums);
    }
    /* Others' faults hide it in all of a job's samples that met them, or in none. */
    for (int cell = 0; cell < most_hidden; cell++)
        sums[cell] += fmaxf(0, if_hidden[cell]);
    /* Of all that a lost launch had in it, what most of its samples met is the simplest account. */
    double breadth = lost > launches[1] ? launches[1] * log(lost / launches[1]) / 2 : 0;
    for (int cell = SHIFT_CELLS; cell < CELLS; cell++) {
        const double *counts = cell < SHIFT_CELLS + FAILURE_SHARES ? samples : launches;
        sums[cell] = (float)(breadth + failure_ratio(detector, cell, counts[1], counts[0]));
    }
    return first;
}

double sample_ratio(struct detector *detector, struct entry entry, const struct view *view,
                    int cell)
{
    const struct kept *kept = &detector->kept[entry.index];
    double residual, room;
    if (!leave_explained(kept, view, is_rate(detector), &residual, &room))
        return 0;
    if (cell_is_failing(cell))
        return failure_ratio(detector, cell, residual >= CRAWL_SIZE, residual < CRAWL_SIZE);
    return isinf(residual) ? 0 : ratio_at(ratios_of(detector, entry, view, residual, room), cell);
}

/* ---- The CUSUM */

/* Launches that only crawl are slow ones, with a size. */
static bool has_failure(const struct detector *detector, const struct entries *entries,
                        size_t first)
{
    while (first < entries->count &&
           !isinf(detector->kept[entries->items[first].index].seen.residual))
        first++;
    return first < entries->count;
}

/* One job that was slow as a whole is no fault that comes and goes. It must not let a group or
 * switch outweigh the one of its nodes that has been bad ever since. */
static void note_windfalls(struct cusum *cusum, const float *sums, const float *caps,
                           int first_alone)
{
    for (int cell = 0; cell < SHIFT_CELLS; cell++)
        if (cusum->evidence[cell] == 0)
            cusum->windfalls[cell] = 0;
        else if (!cell_is_steady(cell) && cell < first_alone)
            cusum->windfalls[cell] = fmaxf(cusum->windfalls[cell], sums[cell] - caps[cell]);
}

/* A change is blamed for all that came after it, so its sums never start again. */
static void add_jobs(struct detector *detector, const struct candidate *candidate,
                     const struct view *view, struct cusum *cusum)
{
    float least = candidate->key.kind == CULPRIT_CHANGE ? -INFINITY : 0, sums[CELLS];
    const struct luck *luck = &detector->luck[breadth_of(candidate->key.kind)];
    while (cusum->next < candidate->entries.count) {
        int first_alone = first_cell_alone(seen_at(detector, candidate, cusum->next));
        cusum->next = weigh_job(detector, &candidate->entries, cusum->next, view, sums);
        for (int cell = 0; cell < CELLS; cell++) {
            float shared = luck->caps[false][cell], alone = luck->caps[true][cell];
            float cap = cell < first_alone ? shared : alone;
            /* Luck goes both ways: one lull must not undo days of a steady fault. */
            float most_lost = cell < SHIFT_CELLS && cell % SHIFT_SHARES == 0 ? alone : INFINITY;
            float sum = cusum->evidence[cell] + MAX(MIN(sums[cell], cap), -most_lost);
            bool goes_on = sum > least;
            cusum->evidence[cell] = goes_on ? sum : 0;
            cusum->weights[cell] = goes_on ? cusum->weights[cell] + sums[cell] : 0;
            cusum->firsts[cell] = goes_on ? cusum->firsts[cell] : (uint32_t)cusum->next;
        }
        if (candidate->key.kind != CULPRIT_NODE)
            note_windfalls(cusum, sums, luck->caps[false], first_alone);
    }
}

struct fit weigh_on(struct detector *detector, const struct candidate *candidate,
                    const struct view *view, struct cusum *cusum)
{
    const struct entries *entries = &candidate->entries;
    add_jobs(detector, candidate, view, cusum);
    struct fit fit = { .evidence = -INFINITY, .first = entries->count, .needed = entries->count };
    double best = -INFINITY;
    for (int cell = first_cell(detector); cell < CELLS; cell++) {
        float evidence = cusum->evidence[cell],
              weight = cusum->weights[cell] - cusum->windfalls[cell];
        size_t first = cusum->firsts[cell];
        if ((evidence < WORTH_KEEPING && candidate->key.kind != CULPRIT_CHANGE) ||
            !is_large(detector, candidate, cell, (1 + SLACK) * cell_size(cell)))
            continue;
        fit.needed = MIN(fit.needed, first);
        /* Where every job has reached its cap, the weight decides. */
        double score = evidence + weight / 4;
        if (score > best && (!cell_is_failing(cell) || has_failure(detector, entries, first))) {
            best = score;
            fit = (struct fit){ cell, first, weight, evidence, fit.needed };
        }
    }
    return fit;
}

struct fit weigh(struct detector *detector, const struct candidate *candidate,
                 const struct view *view)
{
    return weigh_on(detector, candidate, view, &(struct cusum){ 0 });
}
