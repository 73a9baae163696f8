/* How the simulated cluster's samples scatter while it is healthy. */
#include "base/memory.h"
#include "sim/machine_parts.h"
#include "support/normal.h"

#include <math.h>

/* Real noise is seldom normal. These are quantiles of slowness, in per cent, at `shares`. */
enum { QUANTILES = 10 };
static const double shares[QUANTILES] = { 0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.84, 0.86, 0.99, 1 };
static const double shapes[][QUANTILES] = {
    { -2.8, -2.1, -1.2, -0.6, 0, 0.7, 1.2, 1.4, 3.1, 5 },   /* latency on a quiet fabric */
    { -0.2, -0.15, -0.1, -0.05, 0, 0.2, 0.6, 0.7, 1.9, 4 }, /* bandwidth at the port's rate */
    { -4, -3.2, -2, -1.1, 0, 1.9, 3.4, 3.9, 11, 16 },       /* a long tail */
    { -4, -3, -1.8, -1, 0, 1.4, 3, 8, 11, 13 },             /* a second hump */
    { -20, -13, -4.5, -2.2, 0, 2.1, 3.2, 3.5, 6.5, 9 },     /* wide, and now and then lucky */
};

void machine_set_weather(struct machine_options *options, enum weather_kind kind)
{
    struct weather *weather = &options->weather;
    if (kind == WEATHER_STORMY) {
        weather->wild_nodes = weather->slower_end_sets_speed = options->random_pairs = true;
        weather->congestion_us = options->busy ? 4 * HOUR_US : 3 * options->sweep_us;
    } else if (kind == WEATHER_MOODY) {
        weather->hump_share = 0.2;
        weather->hump = 0.1;
        weather->memory = 0.6;
        weather->failure_share = 0.002;
    } else if (kind == WEATHER_NOISY) {
        weather->noise = 0.03;
        weather->node_spread = 0.01;
        weather->load = 0.04;
        weather->congested_share = 0.1;
    }
}

static double noise(struct machine *machine, int64_t measure)
{
    if (machine->options.weather.noise > 0)
        return machine->options.weather.noise * random_normal(&machine->random);
    size_t count = COUNT_OF(shapes), i = 1;
    const double *shape = shapes[(size_t)(machine_fate(machine, measure, 0, 9) * (double)count)];
    double draw = random_uniform(&machine->random);
    while (i < QUANTILES - 1 && shares[i] < draw)
        i++;
    double along = (draw - shares[i - 1]) / (shares[i] - shares[i - 1]);
    return (shape[i - 1] + along * (shape[i] - shape[i - 1])) / 100;
}

/* Between -1 and 1, with a new aim in each period. */
static double wander(const struct machine *machine, int64_t time_us, int64_t period_us)
{
    int64_t period = time_us / period_us;
    double along = (double)(time_us % period_us) / (double)period_us;
    return 2 * ((1 - along) * machine_fate(machine, period, period_us, 10) +
                along * machine_fate(machine, period + 1, period_us, 10)) -
           1;
}

static double load(const struct machine *machine, int64_t time_us)
{
    const struct weather *weather = &machine->options.weather;
    if (!weather->irregular_load)
        return weather->load * sin(2 * M_PI * (double)(time_us % DAY_US) / DAY_US);
    return weather->load * (0.6 * wander(machine, time_us, 70 * MINUTE_US) +
                            0.7 * wander(machine, time_us, 9 * HOUR_US) +
                            0.5 * wander(machine, time_us, 55 * HOUR_US));
}

static double wildness(const struct sitting *sitting, const struct sample *sample, int64_t node)
{
    const struct weather *weather = &sitting->machine->options.weather;
    int64_t launch = weather->wild_nodes ? sitting->time_us : sample->run;
    double draw = machine_fate(sitting->machine, launch, node, 3) / weather->wild_share;
    return draw < 1 ? weather->wild_min + draw * (weather->wild_max - weather->wild_min) : 0;
}

/* On a busy machine one launch holds all of a job's rounds, and each has its own luck. */
static int64_t pair_key(const struct sitting *sitting, const struct sample *sample)
{
    return sitting->machine->options.busy ? sample->subject | sample->peer << 32 : sample->subject;
}

static double congestion(const struct sitting *sitting, const struct sample *sample)
{
    const struct machine_options *options = &sitting->machine->options;
    const struct weather *weather = &options->weather;
    double draw = machine_fate(sitting->machine, sample->run, pair_key(sitting, sample), 4);
    if (weather->congestion_us > 0) {
        int64_t a = (sample->subject - 1) / options->switch_size;
        int64_t b = (sample->peer - 1) / options->switch_size;
        int64_t spell = sitting->time_us / weather->congestion_us;
        draw = machine_fate(sitting->machine, spell, MIN(a, b), MAX(a, b));
    }
    draw /= weather->congested_share;
    return draw < 1 ? weather->congestion * (0.2 + 0.8 * draw) : 0;
}

double weather_cost(const struct sitting *sitting, const struct sample *sample, int level)
{
    struct machine *machine = sitting->machine;
    const struct weather *weather = &machine->options.weather;
    bool fails_whole = machine->options.busy && sample->peer;
    if (!fails_whole &&
        machine_fate(machine, sample->run, sample->subject, 5) < weather->failure_share)
        return INFINITY;
    double cost = sitting->cost + noise(machine, sample->measure);
    cost += load(machine, sample->time_us) * (level > 1 ? 2 : 1);
    cost += machine->offsets[sample->subject - 1] + machine->moods[sample->subject - 1];
    cost += wildness(sitting, sample,
                     weather->wild_nodes ? sample->subject : pair_key(sitting, sample));
    if (random_uniform(&machine->random) < weather->hump_share)
        cost += weather->hump;
    if (sample->peer)
        cost += machine->offsets[sample->peer - 1] + machine->moods[sample->peer - 1];
    if (sample->peer && weather->wild_nodes)
        cost += wildness(sitting, sample, sample->peer);
    return level > 1 ? cost + congestion(sitting, sample) : cost;
}

double weather_job_cost(struct machine *machine)
{
    const struct weather *weather = &machine->options.weather;
    double cost = weather->job_spread * random_normal(&machine->random);
    if (random_uniform(&machine->random) < weather->disturbed_share)
        cost += weather->disturbance * random_uniform(&machine->random);
    return cost;
}

void weather_change_mood(struct machine *machine, int node)
{
    double memory = machine->options.weather.memory;
    if (memory > 0)
        machine->moods[node] =
            memory * machine->moods[node] + 0.01 * random_normal(&machine->random);
}
