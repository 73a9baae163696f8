/* How large a fault is, and whether load could have done as much for as long. */
#include "base/memory.h"
#include "judge/weigh/weigh.h"
#include "stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Users' traffic moves the paths through one switch much more than it moves a whole group, and a
 * node has little load but its own job's. */
static const double NODE_SWING = 0.035, PATH_SWING = 0.06;
/* Healthy nodes differ by up to this share of the least size that is worth telling. */
static const double HARMLESS = 0.6;

/* Entries show a size best if they met the culprit once, and met nothing else. */
static int purity(const struct kept *kept, struct entry entry, const struct view *view)
{
    return entry.twice ? 0 : 1 + met_no_other(kept, view);
}

enum { ENOUGH_READINGS = 3, SURE_READINGS = 9, MOST_READINGS = 256 };

/* A fair pick of the samples that show a fault. */
struct readings {
    double values[MOST_READINGS];
    double nets[MOST_READINGS];     /* less the load of their time */
    double expected[MOST_READINGS]; /* slowness */
    size_t count;
    bool are_twice;
    bool met_others;                /* which may have explained the fault away */
    double loads, lulls, variances; /* sums */
};

static void add_reading(struct readings *readings, const struct detector *detector,
                        const struct observation *seen, double value)
{
    /* What looks like a lull may be other nodes that have got faster. */
    readings->nets[readings->count] = value - fmax(seen->load, seen->load / 2);
    readings->expected[readings->count] = seen->slowness - seen->residual;
    readings->values[readings->count++] = value;
    double of_job = seen->job_residual < value ? fmin(seen->job_residual, NODE_SWING) : 0;
    readings->loads += fmax(fmax(0, seen->load), of_job);
    readings->lulls += fmax(0, -seen->load);
    readings->variances += pow(detector->yardstick->series[seen->series]->spread, 2);
}

/* None if its readings clearly keep to one ratio. */
static struct toll toll_of(const struct readings *read, const struct measure *measure,
                           double median)
{
    bool is_rate = measure->better == BETTER_HIGHER;
    double tolls[MOST_READINGS], lead = 0, squares = 0;
    for (size_t i = 0; i < read->count; i++)
        tolls[i] = is_rate ? exp(-read->expected[i] - read->values[i])
                           : exp(read->expected[i]) * expm1(read->values[i]);
    double middle = fmax(0, robust_median(tolls, read->count));
    struct toll toll = { .delay = is_rate ? 0 : middle, .cap = is_rate ? middle : 0 };
    for (size_t i = 0; i < read->count; i++) {
        double gain = fabs(read->values[i] - size_of_toll(toll, read->expected[i])) -
                      fabs(read->values[i] - median);
        lead += gain;
        squares += gain * gain;
    }
    toll.is_plain = lead < -2 * sqrt(squares);
    return lead <= 2 * sqrt(squares) ? toll : (struct toll){ 0 };
}

/* The median is truer than the grid, unless the noise has several humps and it falls on another. */
struct fitted fitted_size(struct detector *detector, const struct entries *entries, size_t first,
                          size_t end, const struct view *view, int cell)
{
    if (cell_is_failing(cell))
        return (struct fitted){ CRAWL_SIZE, CRAWL_SIZE, CRAWL_SIZE, 0, { 0, 0, 0 } };
    struct readings read = { 0 };
    struct view sizing = *view;
    sizing.takes_median = cell_is_steady(cell);
    size_t step = 1 + (end - first) / MOST_READINGS;
    for (int wanted = 2; wanted >= 0 && read.count < (wanted ? ENOUGH_READINGS : 1); wanted--)
        for (size_t i = first; i < end && read.count < MOST_READINGS; i += step) {
            struct entry entry = entries->items[i];
            const struct kept *kept = &detector->kept[entry.index];
            double value;
            if (purity(kept, entry, view) == wanted && residual_left(kept, &sizing, &value) &&
                isfinite(value) &&
                (cell_is_steady(cell) || sample_ratio(detector, entry, view, cell) > 0)) {
                add_reading(&read, detector, &kept->seen, value);
                read.are_twice = entry.twice;
                read.met_others |= !met_no_other(kept, view);
            }
        }
    double n = fmax((double)read.count, 1), size = shift_size(cell);
    double sorted[MOST_READINGS];
    memcpy(sorted, read.values, read.count * sizeof *sorted);
    double median = robust_median(sorted, read.count);
    bool is_beyond_grid =
        (median < size && cell < first_cell(detector) + SHIFT_SHARES && !read.met_others) ||
        (median > size && cell >= SHIFT_CELLS - SHIFT_SHARES);
    /* Once a change has reached both ends of every pair, that is what it costs. */
    bool is_twice = read.are_twice && view->own && view->own->weight == 0 &&
                    fabs(median / 2 - size) < SLACK * size;
    if (is_beyond_grid || is_twice || fabs(median - size) < SLACK * size)
        size = median;

    /* Noise alone puts a quartile some 0.7 deviations off. The rest is the fault's own scatter. */
    double spread = median - robust_quantile(sorted, read.count, 0.25);
    double scatter = sqrt(fmax(0, spread * spread - read.variances / n / 2));
    /* A lull makes a fault look smaller, unless the fault is what the load is told from. */
    double lulls = view->own && view->own->key.kind == CULPRIT_GROUP ? 0 : read.lulls;
    double upper = size + fmin(scatter, SLACK * size) + (sqrt(read.variances) + lulls) / n;
    return (struct fitted){ .size = size,
                            .upper = fmax(size, fmin(upper, 2 * size)),
                            .low = robust_quantile(read.nets, read.count, 0.25),
                            .load = read.loads / n,
                            .toll = toll_of(&read, detector->measure, median) };
}

/* Suspects do not count: nobody is told of them. */
static bool met_another_finding(const struct kept *kept, const struct view *view)
{
    for (size_t i = 0; i < kept->effect_count; i++)
        if (kept->effects[i] != view->own && kept->effects[i]->weight == 0)
            return true;
    return false;
}

double plain_size(const struct detector *detector, const struct entries *entries, size_t first,
                  size_t end, const struct view *view, double fit)
{
    double *values = xcalloc(end - first, sizeof *values);
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const struct kept *kept = &detector->kept[entries->items[i].index];
        if (!entries->items[i].twice && !met_another_finding(kept, view))
            values[count++] =
                kept->seen.slowness - yardstick_expected(detector->yardstick, &kept->seen);
    }
    count = robust_keep_finite(values, count, values);
    double median = robust_median(values, count);
    free(values);
    return median > 0 ? size_to_tell(median, count, fit) : fit;
}

/* Some faults add up over a pair's two ends, and of others one end is as bad as both. */
double twice_size(const struct detector *detector, const struct entries *entries, size_t first,
                  size_t end, const struct view *view)
{
    double values[MOST_READINGS];
    size_t count = 0;
    while (end-- > first && count < MOST_READINGS) {
        const struct kept *kept = &detector->kept[entries->items[end].index];
        if (entries->items[end].twice && met_no_other(kept, view) && isfinite(kept->seen.residual))
            values[count++] = kept->seen.residual;
    }
    return count >= SURE_READINGS ? robust_median(values, count) : NAN;
}

static double limit_of(double size, const double *swings, int loads, int64_t duration_us)
{
    double variance = 0;
    for (int load = 0; load < loads; load++)
        variance += pow(swings[load], 2) / (1 + (double)duration_us / (double)load_lasts_us[load]);
    return pow(fmax(size, 0), 2) / variance / 2;
}

/* Of the series that the entries are in, from a few of them. */
static void mean_swings(const struct detector *detector, const struct entries *entries,
                        double swings[LOADS])
{
    size_t count = MIN(entries->count, 16U);
    for (size_t i = 0; i < count; i++) {
        struct entry entry = entries->items[entries->count - 1 - i * entries->count / count];
        const struct series *series =
            detector->yardstick->series[detector->kept[entry.index].seen.series];
        for (int load = 0; load < LOADS; load++)
            swings[load] += series->swings[load] / (double)count;
    }
}

bool outweighs_lulls(const struct detector *detector, const struct entries *entries, double size)
{
    double swings[LOADS] = { 0 };
    mean_swings(detector, entries, swings);
    return size >= 4 * swings[0];
}

/* How long its latest jobs would have taken if they had followed each other. What was measured on
 * three afternoons has met the load of three afternoons, not of three days. */
static int64_t time_sampled(const struct detector *detector, const struct entries *entries,
                            int64_t duration_us)
{
    int64_t sampled_us = 0;
    for (size_t i = entries->count; i-- > 1 && duration_us > 0;) {
        int64_t gap_us = detector->kept[entries->items[i].index].seen.time_us -
                         detector->kept[entries->items[i - 1].index].seen.time_us;
        sampled_us += MIN(MIN(gap_us, duration_us), load_lasts_us[0]);
        duration_us -= gap_us;
    }
    return sampled_us + MAX(duration_us, 0);
}

/* A group must stand out from its past. A part need only stand out from what the rest measured at
 * the time, which leaves the day's load out of it. A change may do either. */
double evidence_limit(const struct detector *detector, enum culprit_kind kind,
                      const struct entries *entries, double mean_size, double load,
                      int64_t duration_us)
{
    double swings[LOADS] = { 0 };
    mean_swings(detector, entries, swings);
    double beside_past = limit_of(mean_size, swings, LOADS, duration_us);
    if (kind == CULPRIT_GROUP)
        return beside_past;
    double swing = breadth_of(kind) == OF_NODE ? fmin(swings[0], NODE_SWING)
                   : kind == CULPRIT_CHANGE    ? swings[0]
                                               : fmax(swings[0], PATH_SWING);
    double beside_rest = limit_of(mean_size - load, &swing, 1, duration_us);
    if (breadth_of(kind) == OF_PART && kind != CULPRIT_CHANGE)
        return fmin(beside_rest, limit_of(mean_size - load, swings, 1,
                                          time_sampled(detector, entries, duration_us)));
    return kind == CULPRIT_CHANGE ? fmax(beside_rest, beside_past) : beside_rest;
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

/* Among many nodes and re-runs, one that is harmlessly slow will some day pass for a small fault.
 */
bool leads_harmless(struct detector *detector, const struct entries *entries, size_t first,
                    const struct view *view)
{
    int harmless = shift_cell(HARMLESS * detector->yardstick->least_size);
    float leads[SHIFT_CELLS] = { 0 }, sums[CELLS], best = 0;
    for (size_t next = first; next < entries->count;) {
        next = weigh_job(detector, entries, next, view, sums);
        best = 0;
        for (int cell = first_cell(detector); cell < SHIFT_CELLS; cell += SHIFT_SHARES) {
            leads[cell] = fmaxf(0, leads[cell] + sums[cell] - sums[harmless]);
            best = fmaxf(best, leads[cell]);
        }
    }
    return best >= LEAD + 2;
}

bool has_lasted(const struct detector *detector, const struct candidate *candidate,
                const struct fit *fit, double size, double load)
{
    const struct entries *entries = &candidate->entries;
    const struct observation *latest =
        &detector->kept[entries->items[entries->count - 1].index].seen;
    int64_t since_us = fit->first == 0 && candidate->since_us
                           ? candidate->since_us
                           : detector->kept[entries->items[fit->first].index].seen.time_us;
    /* The few nodes that have had their turn do not speak for a group, nor do two small jobs. */
    uint32_t later_jobs = latest->job - seen_at(detector, candidate, fit->first)->job;
    bool has_gone_round = candidate->key.kind != CULPRIT_GROUP ||
                          (latest->time_us - since_us >= load_lasts_us[0] && later_jobs >= 2) ||
                          2 * (entries->count - fit->first) >= detector->nodes_seen;
    if (cell_is_failing(fit->cell) || !has_gone_round)
        return cell_is_failing(fit->cell);
    /* Traffic to a few other switches looks like a bad uplink, until those jobs end. */
    bool is_of_paths =
        breadth_of(candidate->key.kind) == OF_PART || candidate->key.from_path != PATH_UNKNOWN;
    if (is_of_paths && !cell_is_steady(fit->cell) && size < MOST_OF_TRAFFIC &&
        latest->time_us - since_us <= TRAFFIC_LASTS_US)
        return false;
    return evidence_limit(detector, (enum culprit_kind)candidate->key.kind, entries,
                          mean_size(fit->cell, size), mean_size(fit->cell, load),
                          latest->time_us - since_us) >= threshold_of(detector);
}
