/* noise.c - a pass must rest on enough samples. Amid much noise no single sample of a slow node
 * looks bad, so each node's are also taken together, in Wald's sequential test of "as it should be"
 * against "at fault". This only holds a node back: failing it is left to the votes. */
#include "base/memory.h"
#include "gate/parts.h"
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

static void weigh_node(const struct weighing *weighing, size_t index, const struct node_noise *node,
                       struct standard group)
{
    size_t count = node->samples.count;
    double *excesses = arena_new(weighing->scratch, double, count);
    double *slownesses = arena_new(weighing->scratch, double, count);
    const struct measure *measure = weighing->measured.measure;
    double variance = 0;
    bool has_past = true;
    for (size_t i = 0; i < count; i++) {
        size_t sample = node->samples.items[i];
        const struct grade *grade = &weighing->grades[sample];
        excesses[i] = grade->excess;
        slownesses[i] = slowness_of(measure, weighing->measured.now.items[sample].value);
        variance += grade->spread * grade->spread / (double)count;
        has_past &= grade->has_past;
    }
    double fault = fmax(fmin(fmax(FAULT_SPREADS * sqrt(variance), LEAST_FAULT), GREATEST_FAULT),
                        2 * weighing->least_change);

    /* Among few nodes a slow one pulls the level along, so it is held against the others alone.
     * Beside a past, they count only as far as they are surely faster. */
    double others = fmax((double)(group.count - node->own.count), 1);
    double usual = (group.excess - node->own.excess) / others;
    double excess = robust_median(excesses, count) -
                    (has_past ? fmin(usual + sqrt(variance / others), 0) : usual);
    double error_squared =
        variance * (VARIANCE_OF_A_MEDIAN / (double)count + (has_past ? 0 : 1 / others));
    if (fault * (fault / 2 - excess) >= log(ODDS_FOR_A_PASS) * error_squared)
        return;
    double slowness = robust_median(slownesses, count);
    complaint_keep(&weighing->gate->nodes[index].unproven,
                   &(struct complaint){ measure, .where = BAD_WITHIN_THE_NOISE,
                                        .value = value_of(measure, slowness),
                                        .expected = value_of(measure, slowness - excess) });
}

void gate_weigh_noise(const struct weighing *weighing)
{
    const struct gate *gate = weighing->gate;
    struct node_noise *nodes =
        arena_new(weighing->scratch, struct node_noise, gate->cluster->count);
    struct standard group = { 0 };
    for (size_t i = 0; i < weighing->measured.now.count; i++) {
        const struct gate_sample *sample = &weighing->measured.now.items[i];
        const struct grade *grade = &weighing->grades[i];
        if (!isfinite(grade->excess) || sample->tries_route)
            continue;
        const size_t ends[] = { sample->node, sample->peer };
        bool sets_standard = sample->accepted_at_most == 0;
        if (sets_standard)
            add_to_standard(&group, grade);
        for (int end = 0; end <= (ends[0] != ends[1]); end++) {
            struct node_noise *node = &nodes[ends[end]];
            if (sets_standard)
                add_to_standard(&node->own, grade);
            if (!gate_node_is_suspect(&gate->nodes[ends[!end]]))
                *arena_push(weighing->scratch, node->samples.items, node->samples.count) = i;
        }
    }
    for (size_t i = 0; i < gate->cluster->count; i++)
        if (nodes[i].samples.count)
            weigh_node(weighing, i, &nodes[i], group);
}
