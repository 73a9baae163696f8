/* learn.c - the judge's yardstick, learned from the gate's samples. */
#include "base/clock.h"
#include "base/memory.h"
#include "gate/parts.h"
#include <math.h>
#include <stdlib.h>

struct observation gate_observe(const struct gate *gate, struct yardstick *yardstick,
                                const struct gate_sample *sample)
{
    const struct node *node = &gate->cluster->nodes[sample->node];
    return (struct observation){
        .time_us = sample->time_us,
        .subject = (int32_t)node->id,
        .peer = sample->peer == sample->node ? 0 : (int32_t)gate->cluster->nodes[sample->peer].id,
        .job = (uint32_t)sample->batch,
        .series =
            (uint16_t)yardstick_series_named(yardstick, node->group, node->group, sample->path),
        .slowness = (float)slowness_of(yardstick->measure, sample->value) - sample->accepted,
        .residual = NAN,
    };
}

static int by_time(const void *left, const void *right)
{
    return COMPARE(((const struct observation *)left)->time_us,
                   ((const struct observation *)right)->time_us);
}

struct yardstick *gate_learn(const struct gate *gate, const struct measure *measure,
                             struct gate_samples samples)
{
    const struct check *check = config_check(gate->config, measure->check);
    struct yardstick *yardstick =
        yardstick_create(measure, check ? &check->judging : NULL, gate->cluster);
    struct observation *observations = xcalloc(samples.count, sizeof *observations);
    size_t count = 0;
    for (size_t i = 0; i < samples.count; i++)
        if (samples.items[i].outcome == OUTCOME_OK && samples.items[i].value > 0)
            observations[count++] = gate_observe(gate, yardstick, &samples.items[i]);
    array_sort(observations, count, sizeof *observations, by_time);

    /* A day at a time, as the judge learns. */
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && observations[end].time_us < observations[first].time_us + DAY_US)
            end++;
        for (size_t i = first; i < end; i++) {
            struct series *series = yardstick->series[observations[i].series];
            series->first_us = series->first_us ? series->first_us : observations[i].time_us;
        }
        yardstick_learn(yardstick, observations + first, end - first, (struct known_faults){ 0 });
    }
    free(observations);
    return yardstick;
}
