/* grade.c - holds each sample against all that it can be compared with. */
#include "base/memory.h"
#include "gate/parts.h"
#include <math.h>

/* Where a kind of path has no past, all of its samples may be slow: those between two switches, or
 * a few that have one node in common. No healthy fabric sets two kinds this far apart. */
#define OTHER_PATH_FACTOR 3.0

/* Noise hardly ever goes further than so many of its standard deviations. */
#define NOISE_REACH 2.5
#define SELDOM 1.645 /* and so far one time in twenty */
enum { SAMPLES_FOR_A_SPREAD = 10, SAMPLES_FOR_A_HUMP = 20 };
/* The load of the hour moves all samples at once, by this much at least. */
#define LEAST_SWING 0.02

/* What the samples of one kind of path are held to, in slowness. */
struct path_limits {
    size_t nodes;                                   /* that have such samples now */
    double peers_level, peers_spread, peers_margin; /* NAN without any */
    double past_spread, past_margin;                /* NAN without a past */
};

struct grader {
    const struct weighing *weighing;
    const struct floor *floor;
    double port_share;
    struct path_limits paths[PATH_COUNT];
};

static double port_share(const struct weighing *weighing)
{
    const struct measure *measure = weighing->measured.measure;
    const struct check *check = config_check(weighing->gate->config, measure->check);
    double share = 0;
    for (size_t i = 0; check && weighing->measured.port_rates && i < check->judging.contrast_count;
         i++) {
        const struct contrast *contrast = &check->judging.contrasts[i];
        if (contrast->yardstick == AGAINST_PORT_RATE && contrast->severity > SEVERITY_INFO &&
            same(measure->unit, "MB/s") && contrast_covers(contrast, measure))
            share = fmax(share, contrast->at_least);
    }
    return share;
}

/* ---- Limits */

static const struct series *series_of(const struct weighing *weighing, struct yardstick *yardstick,
                                      enum path path)
{
    if (!yardstick)
        return NULL;
    const char *group = weighing->gate->cluster->nodes[weighing->measured.now.items->node].group;
    size_t index = yardstick_series_named(yardstick, group, group, path);
    return isnan(yardstick->series[index]->level) ? NULL : yardstick->series[index];
}

/* How far a healthy sample may lie above the level. A second hump shows only in the density's top
 * tenth, which takes enough samples. With few, the spread is widened instead. */
static double reach_of(const struct series *series)
{
    int bin = 0;
    while (bin < DENSITY_BINS && series->count >= SAMPLES_FOR_A_HUMP &&
           series->noise.below[bin] < 0.9)
        bin++;
    double doubt = series->count ? 1 + 3.0 / (double)series->count : 1;
    return fmax(NOISE_REACH * doubt * series->spread, 1.25 * density_residual(bin));
}

/* The first few samples say little of the noise. The judge's is taken if it has one, and else none:
 * at worst, a healthy node then gets another job. */
static double margin_of_peers(const struct series *now, const struct series *past,
                              double least_change)
{
    bool is_early = now->jobs < DECISIVE_LEAD && now->count < SAMPLES_FOR_A_SPREAD;
    /* The peers' level is as unsure as their few samples make it. */
    double known = past && now->count < SAMPLES_FOR_A_HUMP
                       ? reach_of(past) * sqrt(1 + 1.0 / (double)now->count)
                       : 0;
    /* A healthy node may always be a little slow, and must still seldom pass the margin. */
    double edge = least_change / 2 + SELDOM * now->spread;
    return fmax(fmax(least_change, known), is_early ? 0 : fmax(edge, reach_of(now)));
}

/* The group's level is known far better than one sample. So where that has moved, a sample need
 * only be nearer to the new level than to the old. */
static double margin_of_past(const struct series *now, const struct series *past,
                             double least_change)
{
    double margin = fmax(least_change, reach_of(past));
    if (!now)
        return margin;
    /* Today may be noisier. Beside a past that is well known, far more than that is a fault. */
    bool is_known = past->count == 0 || past->count >= SAMPLES_FOR_A_HUMP;
    double widest = is_known ? 1.5 * margin : INFINITY;
    double spread = fmax(fmin(now->spread, widest / NOISE_REACH), past->spread);
    double shift = now->level - past->level;
    double error = hypot(1.25 * spread / sqrt((double)now->count), fmax(LEAST_SWING, spread / 2));
    return shift > fmax(least_change, 3 * error) ? shift / 2
                                                 : fmax(margin, fmin(reach_of(now), widest));
}

static void set_limits(struct grader *grader)
{
    const struct weighing *weighing = grader->weighing;
    struct gate_samples sound = { 0 };
    size_t nodes[PATH_COUNT];
    for (int path = 0; path < PATH_COUNT; path++)
        nodes[path] = gate_add_peers(weighing, path, &sound);
    struct yardstick *peers = gate_learn(weighing->gate, weighing->measured.measure, sound);
    for (int path = 0; path < PATH_COUNT; path++) {
        const struct series *now = series_of(weighing, peers, path);
        const struct series *past = series_of(weighing, weighing->measured.past, path);
        grader->paths[path] = (struct path_limits){
            .nodes = nodes[path],
            .peers_level = now ? now->level : NAN,
            .peers_spread = now ? now->spread : NAN,
            .peers_margin = now ? margin_of_peers(now, past, weighing->least_change) : NAN,
            .past_spread = past ? past->spread : NAN,
            .past_margin = past ? margin_of_past(now, past, weighing->least_change) : NAN,
        };
    }
    yardstick_destroy(peers);
}

/* ---- Grades */

/* The first comparison that a sample loses is the one that is told. */
static void compare(const struct grader *grader, const struct gate_sample *sample,
                    struct grade *grade, enum basis basis, double expected, double margin)
{
    const struct measure *measure = grader->weighing->measured.measure;
    if (isnan(expected) || grade->is_bad)
        return;
    grade->counts = true;
    grade->is_bad = slowness_of(measure, sample->value) > expected + margin;
    grade->basis = basis;
    grade->expected = value_of(measure, expected);
}

static void note_excess(const struct grader *grader, const struct gate_sample *sample,
                        struct grade *grade, double expected, double spread)
{
    grade->excess = slowness_of(grader->weighing->measured.measure, sample->value) - expected;
    grade->spread = spread;
}

static void compare_with_peers(const struct grader *grader, const struct gate_sample *sample,
                               struct grade *grade)
{
    const struct path_limits *limits = &grader->paths[sample->path];
    if (limits->nodes >= (sample->node == sample->peer ? 2 : 3)) {
        double expected = limits->peers_level + sample->accepted_at_most;
        compare(grader, sample, grade, BASIS_PEERS, expected, limits->peers_margin);
        note_excess(grader, sample, grade, expected, limits->peers_spread);
    }
    if (sample->path < PATH_SAME_SWITCH || !isnan(limits->past_margin))
        return;
    for (enum path path = PATH_SAME_SWITCH; path <= PATH_ACROSS_4; path++)
        if (path != sample->path)
            compare(grader, sample, grade, BASIS_PEERS,
                    grader->paths[path].peers_level + sample->accepted_at_most,
                    log(OTHER_PATH_FACTOR));
}

static void compare_with_past(const struct grader *grader, const struct gate_sample *sample,
                              struct grade *grade)
{
    struct gate *gate = grader->weighing->gate;
    struct yardstick *past = grader->weighing->measured.past;
    const struct path_limits *limits = &grader->paths[sample->path];
    if (isnan(limits->past_margin))
        return;
    struct observation observation = gate_observe(gate, past, sample);
    double expected = yardstick_expected(past, &observation) + sample->accepted_at_most;
    compare(grader, sample, grade, BASIS_PAST, expected, limits->past_margin);
    note_excess(grader, sample, grade, expected, limits->past_spread);
    grade->has_past = true;
    gate->nodes[sample->node].has_past = gate->nodes[sample->peer].has_past = true;
}

static void compare_with_port(const struct grader *grader, const struct gate_sample *sample,
                              struct grade *grade)
{
    const double *rates = grader->weighing->measured.port_rates;
    if (grader->port_share == 0 || sample->node == sample->peer)
        return;
    double rate = fmin(rates[sample->node], rates[sample->peer]);
    if (rate > 0)
        compare(grader, sample, grade, BASIS_PORT_RATE, -log(rate), -log(grader->port_share));
}

static struct grade grade_sample(const struct grader *grader, const struct gate_sample *sample)
{
    const struct weighing *weighing = grader->weighing;
    if (sample->outcome != OUTCOME_OK)
        return (struct grade){ .counts = true, .is_bad = true, .excess = NAN };
    struct grade grade = { .counts = weighing->measured.under_load || isinf(weighing->least_change),
                           .excess = NAN };
    if (!grade.counts) {
        compare_with_peers(grader, sample, &grade);
        compare_with_past(grader, sample, &grade);
        compare_with_port(grader, sample, &grade);
    }
    if (grader->floor)
        compare(grader, sample, &grade, BASIS_FLOOR,
                slowness_of(weighing->measured.measure, grader->floor->value), 0);
    return grade;
}

void gate_grade(struct weighing *weighing)
{
    const struct gate *gate = weighing->gate;
    const struct gate_measure *measured = &weighing->measured;
    const char *group = gate->cluster->nodes[measured->now.items->node].group;
    struct grader grader = {
        .weighing = weighing,
        .floor = measured->under_load ? NULL : config_floor(gate->config, group, measured->measure),
        .port_share = port_share(weighing),
    };
    if (!measured->under_load && !isinf(weighing->least_change))
        set_limits(&grader);
    weighing->grades = arena_new(weighing->scratch, struct grade, measured->now.count);
    for (size_t i = 0; i < measured->now.count; i++)
        weighing->grades[i] = grade_sample(&grader, &measured->now.items[i]);
}
