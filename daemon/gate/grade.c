/* grade.c - holds each sample against all that it can be compared with. */
#include "base/memory.h"
#include "gate/parts.h"
#include <math.h>

/* Where a kind of path has no past, all of its samples may be slow: those between two switches, or
 * a few that have one node in common. No healthy fabric sets two kinds this far apart. */
#define OTHER_PATH_FACTOR 3.0

struct grader {
    const struct weighing *weighing;
    const struct floor *floor;
    double port_share;
    struct norm now[PATH_COUNT], past[PATH_COUNT];
    double past_reach[PATH_COUNT];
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

/* How far behind the past a sample may fall. The whole group's median is known far better than one
 * sample, so where that has moved, a sample need only be nearer to the new level than to the old.
 */
static double reach_of_past(const struct norm *now, const struct norm *past, double least_change)
{
    double reach = fmax(now->reach, past->fast_reach);
    double shift = now->centre - past->centre;
    double spread = fmax(now->spread, fmin(past->spread, past->fast_reach));
    double error = 1.25 * spread * sqrt(1.0 / (double)now->count + 1.0 / (double)past->count);
    double drift = isnan(past->drift) ? spread / 2 : past->drift;
    return shift > fmax(least_change, 3 * hypot(error, drift)) ? shift / 2
                                                               : fmax(reach, least_change);
}

/* The first comparison that a sample loses is the one that is told. */
static void compare(const struct grader *grader, const struct gate_sample *sample,
                    struct grade *grade, enum basis basis, double expected, double margin)
{
    const struct measure *measure = grader->weighing->measured.measure;
    if (!isnan(expected) && !grade->is_bad)
        *grade = (struct grade){ true, gate_slowness(measure, sample->value) > expected + margin,
                                 basis, gate_value(measure, expected) };
}

static void compare_with_peers(const struct grader *grader, const struct gate_sample *sample,
                               struct grade *grade)
{
    const struct norm *now = &grader->now[sample->path];
    double reach = fmax(now->reach, grader->weighing->least_change);
    if (now->nodes >= (sample->node == sample->peer ? 2 : 3))
        compare(grader, sample, grade, BASIS_PEERS, now->centre, reach);
    if (sample->path < PATH_SAME_SWITCH || grader->past[sample->path].count)
        return;
    for (enum path path = PATH_SAME_SWITCH; path <= PATH_ACROSS_4; path++)
        if (path != sample->path && grader->now[path].count)
            compare(grader, sample, grade, BASIS_PEERS, grader->now[path].centre,
                    log(OTHER_PATH_FACTOR));
}

static void compare_with_past(const struct grader *grader, const struct gate_sample *sample,
                              struct grade *grade)
{
    const struct norm *now = &grader->now[sample->path], *past = &grader->past[sample->path];
    if (!past->count)
        return;
    compare(grader, sample, grade, BASIS_PAST, past->centre, grader->past_reach[sample->path]);
    double own = past->levels[sample->node], peers = past->levels[sample->peer];
    if (!isnan(own + peers))
        compare(grader, sample, grade, BASIS_OWN_PAST, fmax(own, peers),
                fmax(fmax(now->reach, past->fast_reach), grader->weighing->least_change));
    grader->weighing->gate->nodes[sample->node].has_past = true;
    grader->weighing->gate->nodes[sample->peer].has_past = true;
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
        return (struct grade){ .counts = true, .is_bad = true };
    struct grade grade = { .counts =
                               weighing->measured.under_load || isinf(weighing->least_change) };
    if (!grade.counts) {
        compare_with_peers(grader, sample, &grade);
        compare_with_past(grader, sample, &grade);
        compare_with_port(grader, sample, &grade);
    }
    if (grader->floor)
        compare(grader, sample, &grade, BASIS_FLOOR,
                gate_slowness(weighing->measured.measure, grader->floor->value), 0);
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
    for (int path = 0; path < PATH_COUNT && !isinf(weighing->least_change); path++) {
        struct norm *now = &grader.now[path], *past = &grader.past[path];
        *now = gate_norm(gate, measured->measure, measured->now, path, weighing->least_change,
                         weighing->scratch);
        *past = gate_norm(gate, measured->measure, measured->past, path, weighing->least_change,
                          weighing->scratch);
        grader.past_reach[path] = now->count && past->count
                                      ? reach_of_past(now, past, weighing->least_change)
                                      : weighing->least_change;
    }
    weighing->grades = arena_new(weighing->scratch, struct grade, measured->now.count);
    for (size_t i = 0; i < measured->now.count; i++)
        weighing->grades[i] = grade_sample(&grader, &measured->now.items[i]);
}
