/* metrics: the page that Prometheus scrapes. */
#include "render/metrics.h"
#include "api/api.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cycle/coverage.h"
#include "query/headlines.h"
#include "query/incidents.h"
#include "query/status.h"
#include "render/json.h"
#include "render/prometheus.h"
#include <math.h>
#include <stdlib.h>

enum { MAX_INCIDENTS = 50 };

static bool differs_only_in_rail(const struct measure *a, const struct measure *b)
{
    return same(a->check, b->check) && same(a->metric, b->metric) && same(a->stack, b->stack) &&
           same(a->variant, b->variant) && same(a->unit, b->unit) && a->bytes == b->bytes &&
           a->node_count == b->node_count && a->ranks == b->ranks && a->threads == b->threads;
}

/* Rails may differ by design, so the distance decides where both have one. */
static bool is_worse(const struct node_gauge *a, const struct node_gauge *b)
{
    if (!b->measure || isnan(a->value) || isnan(b->value))
        return !b->measure || isnan(b->value);
    double lead =
        isnan(a->distance - b->distance) ? a->value - b->value : a->distance - b->distance;
    return a->measure->better == BETTER_HIGHER ? lead < 0 : lead > 0;
}

static double number_at(const json_t *map, const char *column, size_t index)
{
    const json_t *value = json_array_get(json_object_get(map, column), index);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static int take_rail(struct call *call, const struct cluster *cluster,
                     const struct measure *measure, struct node_gauge *gauges, struct pl_error *err)
{
    json_t *map = api_ask(call, "map", json_pack("{s:I}", "measure", (json_int_t)measure->id), err);
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(map, "names"), i, name) {
        const struct node *node = cluster_node_named(cluster, json_string_value(name));
        double age_s = number_at(map, "age_s", i);
        if (!node || isnan(age_s))
            continue;
        struct node_gauge gauge = { measure, number_at(map, "value", i),
                                    number_at(map, "distance", i),
                                    call->now_us - (int64_t)age_s * SECOND_US };
        if (is_worse(&gauge, &gauges[node - cluster->nodes]))
            gauges[node - cluster->nodes] = gauge;
    }
    json_decref(map);
    return map ? 0 : -1;
}

static int gather(struct call *call, struct metrics *metrics, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct coverage coverage;
    struct topics topics;
    if (cycle_coverage(call->store, call->config, call->now_us, &coverage, err) < 0 ||
        query_status(&survey, &coverage, 0, &metrics->status, err) < 0 ||
        incidents_find(&survey, &(struct incident_search){ .limit = MAX_INCIDENTS },
                       &metrics->incidents, err) < 0 ||
        survey_cluster(&survey, err) < 0 ||
        survey_topics(&survey, &(struct filter){ .bytes = NO_BYTES }, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, call->arena);
    metrics->cluster = survey.cluster;
    metrics->headline_count = headlines.count;
    metrics->headlines = arena_new(call->arena, struct node_gauge *, headlines.count);
    for (size_t h = 0; h < headlines.count; h++) {
        metrics->headlines[h] = arena_new(call->arena, struct node_gauge, survey.cluster.count);
        for (size_t i = 0; i < topics.count; i++)
            if (differs_only_in_rail(topics.items[i].measure, headlines.items[h].measure) &&
                take_rail(call, &survey.cluster, topics.items[i].measure, metrics->headlines[h],
                          err) < 0)
                return -1;
    }
    return 0;
}

/* The page is made at once, so that a failure is an error and not half a scrape. */
struct scrape {
    struct stream stream;
    struct text page;
};

static int next(struct stream *stream, struct store *store, struct text *out, struct pl_error *err)
{
    (void)store, (void)err;
    struct text *page = &((struct scrape *)stream)->page;
    text_append(out, page->data, page->length);
    text_free(page);
    return 0;
}

static void destroy(struct stream *stream)
{
    text_free(&((struct scrape *)stream)->page);
    free(stream);
}

static struct stream *open_stream(struct call *call, struct pl_error *err)
{
    struct metrics metrics;
    if (gather(call, &metrics, err) < 0)
        return NULL;
    struct scrape *scrape = xcalloc(1, sizeof *scrape);
    scrape->stream = (struct stream){ PROMETHEUS_MEDIA_TYPE, next, destroy };
    text_add_metrics(&scrape->page, &metrics, call->arena);
    return &scrape->stream;
}

const struct command command_metrics = {
    .name = "metrics",
    .summary = "Print what /metrics serves to Prometheus",
    .flags = COMMAND_GET,
    .open_stream = open_stream,
};
