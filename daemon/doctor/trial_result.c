#include "doctor/trial_result.h"
#include "ingest/ingest.h"
#include <math.h>
#include <string.h>

struct gathering {
    struct arena *arena;
    struct trial_result result;
    bool is_nominal; /* the port that is being described shows a rate that no pair gets, as EFA's */
};

static int take_reading(void *context, const struct reading *reading, struct pl_error *err)
{
    (void)err;
    struct trial_result *result = &((struct gathering *)context)->result;
    if (same(reading->measure.metric, "latency")) {
        result->latency_us = reading->values.median;
        result->fastest_us = reading->values.min;
    }
    return 0;
}

/* A port's `rate` comes after its link layer. Of the ports with a `speed`, only Slingshot's count.
 */
static void take_port(struct gathering *gathering, const struct fact *fact)
{
    if (ends_with(fact->name, ".link_layer"))
        gathering->is_nominal = same(fact->value, "Unknown");
    bool is_verbs = ends_with(fact->name, ".rate") && !gathering->is_nominal;
    bool is_cxi = starts_with(fact->name, "cxi") && ends_with(fact->name, ".speed");
    double mb_per_s = fact_port_rate(fact);
    if ((is_verbs || is_cxi) && mb_per_s > 0 && !(mb_per_s <= gathering->result.port_mb_per_s)) {
        gathering->result.port_mb_per_s = mb_per_s;
        gathering->result.port = arena_strndup(gathering->arena, fact->name,
                                               (size_t)(strrchr(fact->name, '.') - fact->name));
    }
}

static int take_fact(void *context, const struct fact *fact, struct pl_error *err)
{
    (void)err;
    struct gathering *gathering = context;
    struct trial_result *result = &gathering->result;
    if (starts_with(fact->name, "path."))
        result->path = arena_strdup(gathering->arena, fact->value);
    else if (same(fact->name, "mpi.version"))
        result->library = arena_strndup(gathering->arena, fact->value, strcspn(fact->value, ",\n"));
    else if (same(fact->name, "rank.affinity"))
        result->affinity = arena_strdup(gathering->arena, fact->value);
    else if (same(fact->name, FACT_EFFECT))
        result->effect = arena_strdup(gathering->arena, fact->value);
    else
        take_port(gathering, fact);
    return 0;
}

static int skip_counter(void *context, const struct counter *counter, struct pl_error *err)
{
    (void)context;
    (void)counter;
    (void)err;
    return 0;
}

struct trial_result trial_result_read(struct run run, enum trial_kind trial, struct arena *arena)
{
    struct gathering gathering = {
        arena, .result = { .latency_us = NAN, .fastest_us = NAN, .port_mb_per_s = NAN }
    };
    struct sink sink = { &gathering, take_reading, take_fact, skip_counter };
    struct pl_error ignored; /* only a sink can fail */
    ingest_probe_run(&trial_checks[trial], &run, &sink, arena, &ignored);
    return gathering.result;
}
