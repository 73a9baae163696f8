#include "render/spread.h"
#include "base/memory.h"
#include "model/sample.h"

static void put_figures(json_t *object, const struct spread *spread)
{
    const struct summary summary = { .min = spread->min,
                                     .p10 = spread->p10,
                                     .median = spread->median,
                                     .p90 = spread->p90,
                                     .max = spread->max,
                                     .count = spread->count };
    json_put_summary(object, &summary, spread->failed);
    json_put(object, "first", json_time(spread->first_us));
    json_put(object, "last", json_time(spread->last_us));
    json_put(object, "sampled", json_boolean(spread->sampled));
}

void json_put_curves(json_t *object, const struct spreads *spreads)
{
    json_t *rows = json_put_array(object, "points");
    bool sampled = false;
    for (size_t i = 0; i < spreads->count; i++) {
        json_t *row = json_topic(spreads->items[i].measure);
        put_figures(row, &spreads->items[i]);
        json_push(rows, row);
        sampled |= spreads->items[i].sampled;
    }
    json_put(object, "sampled", json_boolean(sampled));
}

void json_put_distribution(json_t *object, const struct spread *spread)
{
    json_put(object, "measure", json_topic(spread->measure));
    put_figures(object, spread);
    json_t *edges = json_put_array(object, "edges"), *counts = json_put_array(object, "counts");
    for (size_t i = 0; spread->count && i < COUNT_OF(spread->edges); i++)
        json_push(edges, json_measured(spread->edges[i]));
    for (size_t i = 0; spread->count && i < COUNT_OF(spread->counts); i++)
        json_push(counts, json_integer((json_int_t)spread->counts[i]));
    json_t *outcomes = json_put_object(object, "outcomes");
    for (size_t i = 0; i < COUNT_OF(spread->outcomes); i++)
        json_put(outcomes, outcome_names[i], json_integer((json_int_t)spread->outcomes[i]));
}
