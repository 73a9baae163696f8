/* Step 3: one number for each candidate. It is the log-likelihood ratio of "from some job on, a
 * share of its samples is worse by some size, or fails" against noise, at the best size and share.
 */
#include "base/memory.h"
#include "judge/detector.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>

static const double failure_shares[FAILURE_SHARES] = { 0.97, 0.5, 0.25, 0.1 };
/* However steady a cluster is, a launch may fail; and more than one in a hundred is never normal.
 */
static const double FEWEST_FAILURES = 0.001, MOST_FAILURES = 0.01;
/* A fault's size varies, so what is within a fifth of it is all its own. */
static const double SLACK = 0.2;
/* Under this many nats a candidate is forgotten, and so are its samples. */
static const double WORTH_KEEPING = 1;
/* Load changes within hours. Users' traffic moves the paths through one switch much more than it
 * moves a whole group, and a node has little load but its own job's. */
static const int64_t LOAD_LASTS_US = 3 * HOUR_US;
static const double NODE_SWING = 0.035, PATH_SWING = 0.06;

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

/* ---- Setting aside what others explain */

struct view view_of(const struct candidate *candidate)
{
    return (struct view){ .own = &candidate->effect, .key = candidate->key };
}

void add_effect(struct kept *kept, const struct effect *effect, int meetings)
{
    if (kept->effect_count == MOST_EFFECTS)
        return;
    kept->meetings[kept->effect_count] = (uint8_t)meetings;
    kept->effects[kept->effect_count++] = effect;
}

/* How much of a residual is others' doing. NAN if they leave nothing to go by. */
struct explained {
    double least, most;
};

/* Faults on one path may add up, or the worst may set the pace, so all between is explained. One
 * that comes and goes explains a sample only if that is bad enough to have met it. */
static struct explained explained_by_others(const struct kept *kept, const struct view *view)
{
    double residual = kept->seen.residual;
    double everywhere = 0, worst = 0, sum = 0, least_at_times = INFINITY, at_times = 0;
    for (size_t i = 0; i < kept->effect_count; i++) {
        const struct effect *effect = kept->effects[i];
        if (effect == view->own || (effect->failing ? residual < CRAWL_SIZE : isinf(residual)))
            continue;
        if (effect->kind == view->key.kind && effect->candidate == view->key.id &&
            !effect->failing && effect->weight == 0) {
            sum += effect->told_size * kept->meetings[i];
        } else if (effect->failing || effect->kind == CULPRIT_NODE ||
                   effect->kind == CULPRIT_PAIR) {
            /* A bad node's samples say nothing of its partners, unless it is much the lesser
             * suspect. */
            if (effect->weight == 0 || !view->own || 2 * effect->weight >= view->own->weight)
                return (struct explained){ NAN, NAN };
        } else if (!effect->steady) {
            at_times += effect->upper_size * kept->meetings[i];
            least_at_times = fmin(least_at_times, effect->size);
        } else if (effect->kind == CULPRIT_GROUP) {
            everywhere += effect->size;
        } else {
            sum += effect->upper_size * kept->meetings[i];
            worst = fmax(worst, effect->size);
        }
    }
    if (at_times > 0 && residual - everywhere >= (1 - SLACK) * least_at_times) {
        worst = fmax(worst, least_at_times);
        sum += at_times;
    }
    return (struct explained){ (1 - SLACK) * (everywhere + worst),
                               (1 + SLACK / 2) * (everywhere + sum) };
}

/* `room` is the largest further fault that the others' could be hiding, or 0. Delays add up, but a
 * rate is that of the narrowest place. */
static bool leave(const struct kept *kept, const struct view *view, bool is_rate, double *residual,
                  double *room)
{
    *residual = kept->seen.residual;
    *room = 0;
    if (kept->effect_count > 0) {
        struct explained explained = explained_by_others(kept, view);
        if (explained.least > 0)
            *room = *residual - (is_rate ? 0 : explained.least);
        *residual -=
            isnan(explained.least) ? NAN : fmax(explained.least, fmin(*residual, explained.most));
    }
    return !isnan(*residual);
}

bool residual_left(const struct kept *kept, const struct view *view, double *residual)
{
    return leave(kept, view, false, residual, &(double){ 0 });
}

/* ---- Ratios */

/* What one sample says for each cell of a shift. */
struct ratios {
    const float *cells;
    int hidden;  /* the cells below this are of faults that others could be hiding in it */
    float least; /* for those */
};

static float ratio_at(struct ratios ratios, int cell)
{
    return cell < ratios.hidden ? MAX(ratios.cells[cell], ratios.least) : ratios.cells[cell];
}

/* A sample that could hide a fault is as likely to show it as not. A whole group has so many of
 * those that they must count for less, or they would outvote the clear ones. */
static struct ratios ratios_of(struct detector *detector, struct entry entry,
                               const struct view *view, double residual, double room)
{
    size_t series = detector->kept[entry.index].seen.series;
    bool is_group =
        view->key.kind == CULPRIT_GROUP || (view->own && view->own->kind == CULPRIT_GROUP);
    while (detector->shifts_count <= series)
        *array_push(detector->shifts, detector->shifts_count) = NULL;
    if (!detector->shifts[series])
        detector->shifts[series] = shifts_create(&detector->yardstick->series[series]->noise,
                                                 detector->yardstick->least_size);
    return (struct ratios){ shifts_ratios(detector->shifts[series], residual, entry.twice),
                            room > 0 ? shift_cell(room) + SHIFT_SHARES : 0,
                            is_group ? -0.15F : (float)-M_LN2 };
}

static bool is_rate(const struct detector *detector)
{
    return detector->measure->better == BETTER_HIGHER;
}

static double failure_ratio(const struct detector *detector, double share, double failed,
                            double well)
{
    const struct yardstick *yardstick = detector->yardstick;
    double usual = (yardstick->failures + 0.5) / (yardstick->launches + 1);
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
    const struct kept *former = NULL;
    for (int cell = 0; cell < CELLS; cell++)
        sums[cell] = 0;
    for (; first < entries->count; first++) {
        const struct kept *kept = &detector->kept[entries->items[first].index];
        double residual, room;
        if (kept->seen.job != opening->seen.job)
            break;
        if (!leave(kept, view, is_rate(detector), &residual, &room))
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
            sums[cell] += ratio_at(ratios, cell) - ratios.cells[cell];
    }
    /* Of all that a lost launch had in it, what most of its samples met is the simplest account. */
    double breadth = lost > launches[1] ? launches[1] * log(lost / launches[1]) / 2 : 0;
    for (int i = 0; i < FAILURE_SHARES; i++) {
        sums[SHIFT_CELLS + i] =
            (float)(breadth + failure_ratio(detector, failure_shares[i], samples[1], samples[0]));
        sums[SHIFT_CELLS + FAILURE_SHARES + i] =
            (float)(breadth + failure_ratio(detector, failure_shares[i], launches[1], launches[0]));
    }
    return first;
}

double sample_ratio(struct detector *detector, struct entry entry, const struct view *view,
                    int cell)
{
    const struct kept *kept = &detector->kept[entry.index];
    double residual, room;
    if (!leave(kept, view, is_rate(detector), &residual, &room))
        return 0;
    if (cell_is_failing(cell))
        return failure_ratio(detector, cell_share(cell), residual >= CRAWL_SIZE,
                             residual < CRAWL_SIZE);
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

/* A change is blamed for all that came after it, so its sums never start again. */
static void add_jobs(struct detector *detector, const struct candidate *candidate,
                     const struct view *view, struct cusum *cusum)
{
    float least = candidate->key.kind == CULPRIT_CHANGE ? -INFINITY : 0, sums[CELLS];
    while (cusum->next < candidate->entries.count) {
        const struct kept *opening = &detector->kept[candidate->entries.items[cusum->next].index];
        int first_alone = shift_cell(2 * opening->seen.job_residual);
        cusum->next = weigh_job(detector, &candidate->entries, cusum->next, view, sums);
        for (int cell = 0; cell < CELLS; cell++) {
            float shared = detector->caps[cell], alone = detector->caps_alone[cell];
            float cap = cell < first_alone ? shared : alone;
            float sum = cusum->evidence[cell] + MIN(sums[cell], cap);
            bool goes_on = sum > least;
            cusum->evidence[cell] = goes_on ? sum : 0;
            cusum->weights[cell] = goes_on ? cusum->weights[cell] + sums[cell] : 0;
            cusum->firsts[cell] = goes_on ? cusum->firsts[cell] : (uint32_t)cusum->next;
        }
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
        float evidence = cusum->evidence[cell], weight = cusum->weights[cell];
        size_t first = cusum->firsts[cell];
        /* Chance has far fewer tries at failure than at sizes. */
        if (cell_is_failing(cell) && evidence >= SUSPICION)
            evidence += logf((float)SHIFT_CELLS / (CELLS - SHIFT_CELLS));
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

/* Entries show a size best if they met the culprit once, and met nothing else. */
static int purity(const struct kept *kept, struct entry entry, const struct view *view)
{
    bool is_alone =
        kept->effect_count == 0 || (kept->effect_count == 1 && kept->effects[0] == view->own);
    return entry.twice ? 0 : 1 + is_alone;
}

/* The median is truer than the grid, unless the noise has several humps and it falls on another. */
struct fitted fitted_size(struct detector *detector, const struct entries *entries, size_t first,
                          size_t end, const struct view *view, int cell)
{
    enum { ENOUGH = 3 };
    if (cell_is_failing(cell))
        return (struct fitted){ CRAWL_SIZE, CRAWL_SIZE, CRAWL_SIZE };
    double *values = xcalloc(end - first + 1, sizeof *values), size = shift_size(cell);
    double loads = 0, variances = 0;
    size_t count = 0;
    for (int wanted = 2; wanted >= 0 && count < (wanted ? ENOUGH : 1); wanted--)
        for (size_t i = first; i < end; i++) {
            struct entry entry = entries->items[i];
            const struct kept *kept = &detector->kept[entry.index];
            if (purity(kept, entry, view) == wanted && residual_left(kept, view, &values[count]) &&
                isfinite(values[count]) &&
                (cell % SHIFT_SHARES == 0 || sample_ratio(detector, entry, view, cell) > 0)) {
                float job = kept->seen.job_residual;
                loads += job < values[count] ? fmax(0, fmin(job, NODE_SWING)) : 0;
                variances += pow(detector->yardstick->series[kept->seen.series]->spread, 2);
                count++;
            }
        }
    struct fitted sizes = { robust_median(values, count), robust_quantile(values, count, 0.75), 0 };
    sizes.least = sizes.median - (loads + sqrt(variances)) / fmax((double)count, 1);
    free(values);
    bool is_beyond_grid = (sizes.median < size && cell < first_cell(detector) + SHIFT_SHARES) ||
                          (sizes.median > size && cell >= SHIFT_CELLS - SHIFT_SHARES);
    if (!is_beyond_grid && !(fabs(sizes.median - size) < SLACK * size))
        sizes.median = size;
    sizes.upper = fmax(sizes.median, fmin(sizes.upper, 1.5 * sizes.median));
    return sizes;
}

double evidence_limit(const struct detector *detector, enum culprit_kind kind, size_t series,
                      double mean_size, int64_t duration_us)
{
    double swing = detector->yardstick->series[series]->swing;
    if (kind == CULPRIT_NODE || kind == CULPRIT_PAIR)
        swing = fmin(swing, NODE_SWING);
    else if (kind != CULPRIT_GROUP && kind != CULPRIT_CHANGE)
        swing = fmax(swing, PATH_SWING);
    return pow(mean_size / swing, 2) / 2 * (1 + (double)duration_us / LOAD_LASTS_US);
}

static double mean_size(int cell, double size)
{
    return cell_is_steady(cell) ? size : size * cell_share(cell);
}

/* A node that is slow now and then holds up every job on it. */
bool is_large(const struct detector *detector, const struct candidate *candidate, int cell,
              double size)
{
    /* A link carries all that is routed over it, in one direction at least. */
    if (candidate->key.kind == CULPRIT_LINK && !cell_is_failing(cell) && cell_share(cell) < 0.5)
        return false;
    return cell_is_failing(cell) ||
           (candidate->key.kind == CULPRIT_NODE
                ? fmax(size / 2, mean_size(cell, size))
                : mean_size(cell, size)) >= detector->yardstick->least_size;
}

bool has_lasted(const struct detector *detector, const struct candidate *candidate,
                const struct fit *fit, double size)
{
    const struct entries *entries = &candidate->entries;
    const struct observation *latest =
        &detector->kept[entries->items[entries->count - 1].index].seen;
    int64_t since_us = fit->first == 0 && candidate->since_us
                           ? candidate->since_us
                           : detector->kept[entries->items[fit->first].index].seen.time_us;
    /* The few nodes that have had their turn do not speak for a group. */
    bool has_gone_round = candidate->key.kind != CULPRIT_GROUP ||
                          latest->time_us - since_us >= LOAD_LASTS_US ||
                          2 * (entries->count - fit->first) >= detector->nodes_seen;
    if (cell_is_failing(fit->cell) || !has_gone_round)
        return cell_is_failing(fit->cell);
    return evidence_limit(detector, (enum culprit_kind)candidate->key.kind, latest->series,
                          mean_size(fit->cell, size),
                          latest->time_us - since_us) >= detector->threshold;
}
