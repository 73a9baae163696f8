/* metrics: the answers of `status`, `incidents` and `map`, for Prometheus.
 *
 * The number of series is bounded: a few for each node and headline measure, whatever the checks,
 * the sizes and the history. */
#include "api/api.h"
#include "base/clock.h"
#include "base/memory.h"
#include "query/headlines.h"
#include "render/json.h"
#include "render/prometheus.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INCIDENT_SERIES = 50, MAX_CULPRIT_LENGTH = 100 };

static double seconds_since_epoch(const json_t *object, const char *key)
{
    int64_t time_us = json_get_time(object, key);
    return time_us ? (double)time_us / SECOND_US : NAN;
}

/* A line for each of the object's members that are named, labelled with that name. */
static void add_breakdown(struct exposition *page, const char *label, const json_t *object,
                          const char *const *keys)
{
    for (; *keys; keys++)
        exposition_line(page, LABELS(label, *keys), json_get_number(object, *keys));
}

static void add_state(struct exposition *page, const json_t *status)
{
    const json_t *incidents = json_object_get(status, "incidents");
    const json_t *coverage = json_object_get(status, "coverage");
    const json_t *budget = json_object_get(status, "budget");
    exposition_family(page, "build_info", "The version, as a label.");
    exposition_line(page, LABELS("version", PLUMBLINE_VERSION), 1);
    exposition_gauge(page, "heartbeat_timestamp_seconds", "When the cycle last finished a turn.",
                     seconds_since_epoch(json_object_get(status, "daemon"), "heartbeat"));
    exposition_gauge(page, "paused", "1 while no new job is started.",
                     json_is_object(json_object_get(status, "paused")));
    exposition_family(page, "incidents_open", "Open incidents.");
    add_breakdown(page, "severity", incidents, LABELS("info", "warning", "critical"));
    exposition_gauge(page, "suspects", "Findings that await confirmation.",
                     json_get_number(incidents, "suspect"));
    exposition_family(page, "nodes", "Watched nodes, by how lately they were measured.");
    add_breakdown(page, "coverage", coverage, LABELS("fresh", "pending", "stale"));
    exposition_gauge(page, "nodes_stale_in_service", "Stale nodes that are not down or drained.",
                     json_get_number(coverage, "stale_in_service"));
    exposition_gauge(page, "last_measured_timestamp_seconds", "The newest measurement of any node.",
                     seconds_since_epoch(coverage, "latest"));
    exposition_gauge(page, "budget_limit_ratio", "The share of node-hours that may be used.",
                     json_get_number(budget, "limit"));
    exposition_gauge(page, "budget_used_ratio", "The share of node-hours used in the last day.",
                     json_get_number(budget, "used"));
    exposition_family(page, "jobs", "Jobs in flight.");
    add_breakdown(page, "state", json_object_get(status, "jobs"), LABELS("queued", "running"));
}

static void add_channels(struct exposition *page, const json_t *channels)
{
    size_t i;
    const json_t *channel;
    exposition_family(page, "channel_up", "0 if the channel's latest message failed.");
    json_array_foreach (channels, i, channel)
        exposition_line(page, LABELS("channel", json_get_text(channel, "name")),
                        is_empty(json_get_text(channel, "error")));
    exposition_family(page, "channel_waiting_events", "Events that a channel has yet to hear.");
    json_array_foreach (channels, i, channel)
        exposition_line(page, LABELS("channel", json_get_text(channel, "name")),
                        json_get_number(channel, "waiting"));
}

static const char *word_for(bool flag)
{
    return flag ? "true" : "false";
}

static void add_incidents(struct exposition *page, const json_t *incidents, struct arena *arena)
{
    size_t i;
    const json_t *incident;
    exposition_family(page, "incident_nodes",
                      "Nodes affected by each of the worst open incidents.");
    json_array_foreach (incidents, i, incident) {
        const char *id = arena_printf(arena, "%" PRId64, json_get_integer(incident, "id"));
        const char *culprit = json_get_text(incident, "culprit");
        culprit = utf8_repair(culprit, strnlen(culprit, MAX_CULPRIT_LENGTH), arena);
        exposition_line(page,
                        LABELS("id", id, "severity", json_get_text(incident, "severity"), "kind",
                               json_get_text(incident, "kind"), "scope",
                               json_get_text(incident, "scope"), "culprit", culprit, "acked",
                               word_for(json_get_flag(incident, "acked")), "silenced",
                               word_for(json_get_flag(incident, "silenced"))),
                        (double)json_array_size(json_object_get(incident, "nodes")));
    }
}

/* ---- Nodes */

static const struct node_family {
    const char *name, *help;
    const char *column; /* of the map */
    const char *unit;   /* the measure's; "" for any other, and NULL for all */
    double factor;
} node_families[] = {
    { "node_latency_seconds", "A node's latest time.", "value", "us", 1e-6 },
    { "node_bandwidth_bytes_per_second", "A node's latest bandwidth.", "value", "MB/s", 1e6 },
    { "node_value", "A node's latest result in any other unit.", "value", "", 1 },
    { "node_peer_distance_ratio", "A node's result over its peers', minus 1.", "distance", NULL,
      1 },
};

static void add_nodes(struct exposition *page, const struct node_family *family, const json_t *map,
                      struct arena *arena)
{
    const json_t *measure = json_object_get(map, "measure");
    const char *unit = json_get_text(measure, "unit");
    bool is_base_unit = same(unit, "us") || same(unit, "MB/s");
    if (family->unit && !same(family->unit, is_base_unit ? unit : ""))
        return;
    const char *bytes = json_is_integer(json_object_get(measure, "bytes"))
                            ? arena_printf(arena, "%" PRId64, json_get_integer(measure, "bytes"))
                            : "";
    const char *labels[] = {
        "node",    "",
        "check",   json_get_text(measure, "check"),
        "metric",  json_get_text(measure, "metric"),
        "bytes",   bytes,
        "stack",   json_get_text(measure, "stack"),
        "variant", json_get_text(measure, "variant"),
        "rail",    json_get_text(measure, "rail"),
        "unit",    same(family->name, "node_value") ? unit : "",
        NULL,
    };
    size_t i;
    const json_t *value, *names = json_object_get(map, "names");
    json_array_foreach (json_object_get(map, family->column), i, value) {
        labels[1] = json_string_value(json_array_get(names, i));
        if (json_is_number(value))
            exposition_line(page, labels, json_number_value(value) * family->factor);
    }
}

/* Of the first headline alone, since a job measures them together. */
static void add_ages(struct exposition *page, const json_t *map)
{
    size_t i;
    const json_t *age_s, *names = json_object_get(map, "names");
    exposition_family(page, "node_measured_timestamp_seconds", "When a node was last measured.");
    json_array_foreach (json_object_get(map, "age_s"), i, age_s)
        if (json_is_number(age_s))
            exposition_line(page, LABELS("node", json_string_value(json_array_get(names, i))),
                            seconds_since_epoch(map, "time") - json_number_value(age_s));
}

static int add_headlines(struct exposition *page, struct call *call, struct pl_error *err)
{
    struct survey survey = call_survey(call);
    struct topics topics;
    if (survey_topics(&survey, &(struct filter){ .bytes = NO_BYTES }, &topics, err) < 0)
        return -1;
    struct topics headlines = headlines_of(&topics, call->arena);
    json_t *maps = json_array();
    int result = 0;
    for (size_t i = 0; i < headlines.count && result == 0; i++) {
        json_t *args = json_pack("{s:I}", "measure", (json_int_t)headlines.items[i].measure->id);
        result = json_push(maps, api_ask(call, "map", args, err));
    }
    for (size_t f = 0; f < COUNT_OF(node_families); f++) {
        exposition_family(page, node_families[f].name, node_families[f].help);
        for (size_t i = 0; i < json_array_size(maps); i++)
            add_nodes(page, &node_families[f], json_array_get(maps, i), call->arena);
    }
    add_ages(page, json_array_get(maps, 0));
    json_decref(maps);
    return result;
}

/* ---- The command */

static int compose(struct exposition *page, struct call *call, struct pl_error *err)
{
    json_t *status = api_ask(call, "status", NULL, err);
    if (!status)
        return -1;
    add_state(page, status);
    add_channels(page, json_object_get(status, "channels"));
    json_decref(status);

    json_t *open =
        api_ask(call, "incidents", json_pack("{s:i}", "limit", MAX_INCIDENT_SERIES), err);
    if (!open)
        return -1;
    add_incidents(page, json_object_get(open, "incidents"), call->arena);
    json_decref(open);
    return add_headlines(page, call, err);
}

/* The page is made at once, so that a failure is an error and not half a scrape. */
struct metrics {
    struct stream stream;
    struct exposition page;
};

static int next(struct stream *stream, struct store *store, struct text *out, struct pl_error *err)
{
    (void)store, (void)err;
    struct text *text = &((struct metrics *)stream)->page.text;
    text_append(out, text->data, text->length);
    text_free(text);
    return 0;
}

static void destroy(struct stream *stream)
{
    text_free(&((struct metrics *)stream)->page.text);
    free(stream);
}

static struct stream *open_stream(struct call *call, struct pl_error *err)
{
    struct metrics *metrics = xcalloc(1, sizeof *metrics);
    metrics->stream = (struct stream){ PROMETHEUS_MEDIA_TYPE, next, destroy };
    if (compose(&metrics->page, call, err) == 0)
        return &metrics->stream;
    destroy(&metrics->stream);
    return NULL;
}

const struct command command_metrics = {
    .name = "metrics",
    .summary = "Print what /metrics serves to Prometheus",
    .flags = COMMAND_GET,
    .open_stream = open_stream,
};
