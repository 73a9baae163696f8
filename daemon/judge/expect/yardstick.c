#include "judge/expect/yardstick.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double slowness_of(const struct measure *measure, double value)
{
    return measure->better == BETTER_HIGHER ? -log(value) : log(value);
}

double value_of(const struct measure *measure, double slowness)
{
    return exp(measure->better == BETTER_HIGHER ? -slowness : slowness);
}

int compare_at_random(double a, double b)
{
    uint64_t first = hash_add(HASH_START, (const char *)&a, sizeof a);
    uint64_t second = hash_add(HASH_START, (const char *)&b, sizeof b);
    return COMPARE(first, second);
}

bool are_of_one_launch(const struct observation *a, const struct observation *b)
{
    return a->run == b->run && (a->run || a->time_us == b->time_us);
}

bool takes_part(int32_t node, const struct observation *observation)
{
    return node && (observation->subject == node || observation->peer == node);
}

struct yardstick *yardstick_create(const struct measure *measure, const struct judging *judging,
                                   const struct cluster *cluster)
{
    struct yardstick *yardstick = xcalloc(1, sizeof *yardstick);
    yardstick->measure = measure;
    yardstick->least_size = log1p(judging_min_change(judging, measure->metric));
    yardstick->offset_count =
        cluster->count ? (size_t)cluster->nodes[cluster->count - 1].id + 1 : 1;
    yardstick->offsets = xcalloc(yardstick->offset_count, sizeof *yardstick->offsets);
    yardstick->seats = xcalloc(yardstick->offset_count, sizeof *yardstick->seats);
    yardstick->first_number = 1;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        yardstick->seats[node->id] = seat_of(node->name);
        if (yardstick->seats[node->id].number == 0 && strchr(node->name, '0'))
            yardstick->first_number = 0;
    }
    return yardstick;
}

void yardstick_destroy(struct yardstick *yardstick)
{
    if (!yardstick)
        return;
    for (size_t i = 0; i < yardstick->series_count; i++)
        free(yardstick->series[i]);
    free(yardstick->series);
    free(yardstick->offsets);
    free(yardstick->seats);
    free(yardstick);
}

void place_groups(const struct sample_place *place, const char **group, const char **peer_group)
{
    const char *a = place->node_count ? place->nodes[0]->group : "";
    const char *b = place->is_pair ? place->nodes[1]->group : a;
    bool in_order = a == b || strcmp(a, b) <= 0;
    *group = in_order ? a : b;
    *peer_group = in_order ? b : a;
}

size_t yardstick_series_keyed(struct yardstick *yardstick, struct series_key key)
{
    for (size_t i = 0; i < yardstick->series_count; i++)
        if (!memcmp(&yardstick->series[i]->key, &key, sizeof key))
            return i;
    struct series *series = xcalloc(1, sizeof *series);
    series->key = key;
    series->level = series->anchor = NAN;
    *array_push(yardstick->series, yardstick->series_count) = series;
    return yardstick->series_count - 1;
}

size_t yardstick_series_named(struct yardstick *yardstick, const char *group,
                              const char *peer_group, enum path path)
{
    uint32_t first = (uint32_t)hash_add(HASH_START, group, strlen(group));
    uint32_t second = peer_group == group
                          ? first
                          : (uint32_t)hash_add(HASH_START, peer_group, strlen(peer_group));
    return yardstick_series_keyed(yardstick, (struct series_key){ first, second, path });
}

size_t yardstick_series(struct yardstick *yardstick, const struct sample_place *place)
{
    const char *group, *peer_group;
    place_groups(place, &group, &peer_group);
    return yardstick_series_named(yardstick, group, peer_group, place->crossing.path);
}

double yardstick_expected(const struct yardstick *yardstick, const struct observation *observation)
{
    struct allowance allowance = yardstick_allowance(yardstick, observation);
    return yardstick->series[observation->series]->level + allowance.offset + allowance.gain +
           allowance.step;
}

void yardstick_hold(const struct yardstick *yardstick, struct observation *observation)
{
    observation->residual =
        (float)(observation->slowness - yardstick_expected(yardstick, observation));
    observation->in_block =
        observation->subject > 0 && observation->peer > 0 &&
        blocks_join(&yardstick->series[observation->series]->blocks,
                    yardstick->seats[observation->subject], yardstick->seats[observation->peer]);
}

/* A gain counts once so many samples in a row have had it, of which a day gives two at most. Where
 * some runs are lucky, a few nodes in a thousand have four of those in a row. */
enum { TIMES_TO_GAIN = 7 };

/* A pair runs at the pace of its slower end, so it gains only what both have. */
struct allowance yardstick_allowance(const struct yardstick *yardstick,
                                     const struct observation *observation)
{
    struct allowance allowance = { .gain = observation->subject > 0 ? -INFINITY : 0 };
    if (observation->subject > 0 && observation->peer > 0)
        allowance.step = blocks_step(&yardstick->series[observation->series]->blocks,
                                     yardstick->seats[observation->subject],
                                     yardstick->seats[observation->peer]);
    const int32_t ends[] = { observation->subject, observation->peer };
    for (size_t i = 0; i < 2 && ends[i] > 0 && (i == 0 || ends[1] != ends[0]); i++) {
        const struct node_offset *node = &yardstick->offsets[ends[i]];
        allowance.offset += node->offset;
        allowance.gain =
            fmaxf(allowance.gain, node->times_faster >= TIMES_TO_GAIN ? node->gain : 0);
    }
    return allowance;
}

bool yardstick_observe(struct yardstick *yardstick, const struct sample *sample,
                       const struct sample_place *place, struct observation *observation)
{
    *observation = (struct observation){
        .time_us = sample->time_us,
        .run = sample->run,
        .subject = sample->subject < 0 || place->ends[0] ? (int32_t)sample->subject : 0,
        .peer = place->ends[1] ? (int32_t)sample->peer : 0,
        .series = (uint16_t)yardstick_series(yardstick, place),
        .live = !sample->imported,
        .slowness = INFINITY,
        .residual = INFINITY,
    };
    if (sample->outcome != OUTCOME_OK)
        return true;
    double value = sample->values.median;
    double expected = value == 0 ? yardstick_expected(yardstick, observation) : NAN;
    if (value > 0)
        observation->slowness = (float)slowness_of(yardstick->measure, value);
    else if (yardstick->measure->better == BETTER_HIGHER && expected < 0)
        observation->slowness = (float)(expected + 2 * CRAWL_SIZE);
    else
        return false;
    yardstick_hold(yardstick, observation);
    return true;
}
