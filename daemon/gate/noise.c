/* noise.c - a pass must rest on enough samples. Amid much noise no single sample of a slow node
 * looks bad, so each node's are also taken together, in Wald's sequential test of "as it should be"
 * against "at fault". For a node with an incident, the fault is that one. This only holds a node
 * back: failing it is left to the votes. */
#include "base/memory.h"
#include "gate/parts.h"
#include "model/comparison.h"
#include "stats/robust.h"
#include <math.h>

/* The fault that a pass rules out is so many standard deviations of the noise, within these limits:
 * half as slow again, and twice as slow. */
#define FAULT_SPREADS 4.0
#define LEAST_FAULT log(1.5)
#define GREATEST_FAULT log(2.0)
#define ODDS_FOR_A_PASS 20.0
#define VARIANCE_OF_A_MEDIAN 1.57 /* over that of a mean */

/* Samples as a standard for the nodes that took no part in them. */
struct standard {
    double excess;
    size_t count;
};

struct node_noise {
    struct sample_indexes samples; /* that no partner explains */
    struct standard own;           /* its part in the whole group's */
};

/* Capped, so that a wild run or another slow node excuses little. */
static void add_to_standard(struct standard *standard, const struct grade *grade)
{
    standard->excess += fmin(grade->excess, GREATEST_FAULT / 2);
    standard->count++;
}

/* A node's samples, taken together. */
struct node_level {
    double slowness, excess; /* medians */
    double variance;         /* of one sample */
    size_t count;
    bool has_past;
};

static struct node_level level_of(const struct weighing *weighing, struct sample_indexes samples)
{
    double *excesses = arena_new(weighing->scratch, double, samples.count);
    double *slownesses = arena_new(weighing->scratch, double, samples.count);
    struct node_level level = { .count = samples.count, .has_past = true };
    for (size_t i = 0; i < samples.count; i++) {
        const struct grade *grade = &weighing->grades[samples.items[i]];
        excesses[i] = grade->excess;
        slownesses[i] = slowness_of(weighing->measured.measure,
                                    weighing->measured.now.items[samples.items[i]].value);
        level.variance += grade->spread * grade->spread / (double)samples.count;
        level.has_past &= grade->has_past;
    }
    level.excess = robust_median(excesses, samples.count);
    level.slowness = robust_median(slownesses, samples.count);
    return level;
}

static double variance_of_median(const struct node_level *level)
{
    return VARIANCE_OF_A_MEDIAN * level->variance / (double)level->count;
}

static bool rules_out(double fault, double excess, double error_squared)
{
    return fault * (fault / 2 - excess) >= log(ODDS_FOR_A_PASS) * error_squared;
}

static bool rules_out_any_fault(const struct weighing *weighing, const struct node_level *level,
                                struct standard own, struct standard group)
{
    double fault =
        fmax(fmin(fmax(FAULT_SPREADS * sqrt(level->variance), LEAST_FAULT), GREATEST_FAULT),
             2 * weighing->least_change);

    /* Among few nodes a slow one pulls the level along, so it is held against the others alone.
     * Beside a past, they count only as far as they are surely faster. */
    double others = fmax((double)(group.count - own.count), 1);
    double usual = (group.excess - own.excess) / others, doubt = level->variance / others;
    if (level->has_past)
        return rules_out(fault, level->excess - fmin(usual + sqrt(doubt), 0),
                         variance_of_median(level));
    return rules_out(fault, level->excess - usual, variance_of_median(level) + doubt);
}

/* How much slower the judge holds the node to be in this measure, or 0. */
static double known_slowdown(const struct gate_node *node, const struct measure *measure)
{
    double size = 0;
    for (size_t i = 0; i < node->demand_count; i++) {
        const struct demand *demand = &node->demands[i].demand;
        const struct incident *incident = demand->incident;
        if (incident && incident->kind == KIND_SLOW &&
            (incident->scope == SCOPE_NODE || incident->scope == SCOPE_GROUP) &&
            demand->measure->id == incident->measure.id && demand_is_about(demand, measure))
            size = fmax(size, worsening_of(measure, 1 + incident->change));
    }
    return size;
}

/* A pass closes the node's incident, so it must rule out that fault, however small. Today's load
 * may be as large, and is taken from the samples of nodes that have no incident. */
static bool rules_out_slowdown(double size, const struct node_level *level,
                               const struct node_level *sound)
{
    if (sound->count == 0)
        return rules_out(size, level->excess, variance_of_median(level));
    return rules_out(size, level->excess - sound->excess,
                     variance_of_median(level) + variance_of_median(sound));
}

static void weigh_node(const struct weighing *weighing, struct gate_node *node,
                       const struct node_noise *noise, struct standard group,
                       const struct node_level *sound)
{
    const struct measure *measure = weighing->measured.measure;
    struct node_level level = level_of(weighing, noise->samples);
    double slowdown = known_slowdown(node, measure);
    bool is_mended = slowdown == 0 || rules_out_slowdown(slowdown, &level, sound);
    if (is_mended && rules_out_any_fault(weighing, &level, noise->own, group))
        return;
    complaint_keep(
        &node->unproven,
        &(struct complaint){ measure, .where = is_mended ? BAD_WITHIN_THE_NOISE : BAD_AS_BEFORE,
                             .value = value_of(measure, level.slowness),
                             .expected = value_of(measure, level.slowness - level.excess) });
}

void gate_weigh_noise(const struct weighing *weighing)
{
    const struct gate *gate = weighing->gate;
    struct node_noise *nodes =
        arena_new(weighing->scratch, struct node_noise, gate->cluster->count);
    struct standard group = { 0 };
    struct sample_indexes sound = { 0 };
    for (size_t i = 0; i < weighing->measured.now.count; i++) {
        const struct gate_sample *sample = &weighing->measured.now.items[i];
        const struct grade *grade = &weighing->grades[i];
        if (!isfinite(grade->excess) || sample->tries_route)
            continue;
        const size_t ends[] = { sample->node, sample->peer };
        bool sets_standard = sample->accepted_at_most == 0;
        if (sets_standard)
            add_to_standard(&group, grade);
        if (!gate->nodes[ends[0]].has_incident && !gate->nodes[ends[1]].has_incident)
            *arena_push(weighing->scratch, sound.items, sound.count) = i;
        for (int end = 0; end <= (ends[0] != ends[1]); end++) {
            struct node_noise *node = &nodes[ends[end]];
            if (sets_standard)
                add_to_standard(&node->own, grade);
            if (!gate_node_is_suspect(&gate->nodes[ends[!end]]))
                *arena_push(weighing->scratch, node->samples.items, node->samples.count) = i;
        }
    }
    struct node_level sound_level = level_of(weighing, sound);
    for (size_t i = 0; i < gate->cluster->count; i++)
        if (nodes[i].samples.count)
            weigh_node(weighing, &gate->nodes[i], &nodes[i], group, &sound_level);
}
