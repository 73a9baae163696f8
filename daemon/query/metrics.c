#include "query/metrics.h"
#include "query/headlines.h"
#include "query/incidents.h"
#include "query/standings.h"
#include "query/status.h"
#include <math.h>

enum { MAX_INCIDENTS = 50 };

static bool differs_only_in_rail(const struct measure *a, const struct measure *b)
{
    struct measure twin = *b;
    twin.rail = a->rail;
    return measures_match(a, &twin);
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

static int take_rail(struct expectations *expectations, const struct measure *measure,
                     struct node_standing **standings, struct node_gauge *gauges,
                     struct pl_error *err)
{
    const struct survey *survey = expectations->survey;
    if (standings_at(expectations, measure, survey->now_us, NULL, standings, err) < 0)
        return -1;
    for (size_t i = 0; i < survey->cluster.count; i++) {
        const struct node_standing *own = &(*standings)[i];
        struct node_gauge gauge = { measure, own->value, own->distance, own->last_us };
        if (own->samples && is_worse(&gauge, &gauges[i]))
            gauges[i] = gauge;
    }
    return 0;
}

int query_metrics(struct survey *survey, const struct coverage *coverage, struct metrics *metrics,
                  struct pl_error *err)
{
    struct topics topics;
    struct expectations expectations;
    struct node_standing *standings = NULL;
    if (query_status(survey, coverage, 0, &metrics->status, err) < 0 ||
        incidents_find(survey, &(struct incident_search){ .limit = MAX_INCIDENTS },
                       &metrics->incidents, err) < 0 ||
        standings_open(survey, survey->now_us, &expectations, err) < 0 ||
        survey_topics(survey, NULL, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, survey->arena);
    metrics->cluster = survey->cluster;
    metrics->headline_count = headlines.count;
    metrics->headlines = arena_new(survey->arena, struct node_gauge *, headlines.count);
    for (size_t h = 0; h < headlines.count; h++) {
        metrics->headlines[h] = arena_new(survey->arena, struct node_gauge, survey->cluster.count);
        for (size_t i = 0; i < topics.count; i++)
            if (differs_only_in_rail(topics.items[i].measure, headlines.items[h].measure) &&
                take_rail(&expectations, topics.items[i].measure, &standings, metrics->headlines[h],
                          err) < 0)
                return -1;
    }
    return 0;
}
