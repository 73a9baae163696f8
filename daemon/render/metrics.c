#include "render/metrics.h"
#include "base/clock.h"
#include "base/memory.h"
#include "render/prometheus.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CULPRIT_LENGTH = 100 };

static double timestamp(int64_t time_us)
{
    return time_us ? floor((double)time_us / SECOND_US) : NAN;
}

static void add_coverage(struct exposition *page, const struct coverage *coverage)
{
    exposition_family(page, "nodes", "Watched nodes, by how lately they were measured.");
    exposition_line(page, LABELS("coverage", "fresh"), (double)coverage->fresh);
    exposition_line(page, LABELS("coverage", "pending"), (double)coverage->pending);
    exposition_line(page, LABELS("coverage", "stale"), (double)coverage->stale);
    exposition_gauge(page, "nodes_stale_in_service", "Stale nodes that are not down or drained.",
                     (double)coverage->stale_in_service);
    exposition_gauge(page, "last_measured_timestamp_seconds", "The newest measurement of any node.",
                     timestamp(coverage->latest_us));
    exposition_gauge(page, "budget_limit_ratio", "The share of node-hours that may be used.",
                     isinf(coverage->budget) ? NAN : coverage->budget);
    exposition_gauge(page, "budget_used_ratio", "The share of node-hours used in the last day.",
                     coverage->used);
}

static void add_state(struct exposition *page, const struct status *status)
{
    const struct overview *overview = &status->overview;
    exposition_family(page, "build_info", "The version, as a label.");
    exposition_line(page, LABELS("version", PLUMBLINE_VERSION), 1);
    exposition_gauge(page, "heartbeat_timestamp_seconds", "When the cycle last finished a turn.",
                     timestamp(status->daemon.turned_us));
    exposition_gauge(page, "paused", "1 while no new job is started.", status->pause.since_us != 0);
    exposition_family(page, "incidents_open", "Open incidents.");
    for (size_t i = 0; i < COUNT_OF(severity_names); i++)
        exposition_line(page, LABELS("severity", severity_names[i]), (double)overview->open[i]);
    exposition_gauge(page, "suspects", "Findings that await confirmation.",
                     (double)overview->suspects);
    add_coverage(page, &status->coverage);
    exposition_family(page, "jobs", "Jobs in flight.");
    exposition_line(page, LABELS("state", "queued"), (double)overview->queued_jobs);
    exposition_line(page, LABELS("state", "running"), (double)overview->running_jobs);
}

static void add_channels(struct exposition *page, const struct status *status)
{
    const struct config *config = status->config;
    exposition_family(page, "channel_up", "0 if the channel's latest message failed.");
    for (size_t i = 0; i < config->channel_count; i++)
        exposition_line(page, LABELS("channel", config->channels[i].name),
                        !status->channels[i].error);
    exposition_family(page, "channel_waiting_events", "Events that a channel has yet to hear.");
    for (size_t i = 0; i < config->channel_count; i++)
        exposition_line(page, LABELS("channel", config->channels[i].name),
                        (double)status->channels[i].waiting);
}

static void add_incidents(struct exposition *page, const struct incident_list *list,
                          struct arena *arena)
{
    exposition_family(page, "incident_nodes",
                      "Nodes affected by each of the worst open incidents.");
    for (size_t i = 0; i < list->count; i++) {
        const struct incident *incident = &list->items[i];
        const char *culprit = incident->culprit;
        const char *const labels[] = {
            "id",       arena_printf(arena, "%" PRId64, incident->id),
            "severity", severity_names[incident->severity],
            "kind",     incident_kind_names[incident->kind],
            "scope",    scope_names[incident->scope],
            "culprit",  utf8_repair(culprit, strnlen(culprit, MAX_CULPRIT_LENGTH), arena),
            "acked",    incident->acked ? "true" : "false",
            "silenced", incident->silenced ? "true" : "false",
            NULL,
        };
        exposition_line(page, labels, (double)incident->nodes.count);
    }
}

/* ---- Nodes */

static const struct node_family {
    const char *name, *help;
    const char *unit; /* the measure's; "" for any other, and NULL for the distance */
    double factor;
} node_families[] = {
    { "node_latency_seconds", "A node's latest time, on its worst rail.", "us", 1e-6 },
    { "node_bandwidth_bytes_per_second", "A node's latest bandwidth, on its worst rail.", "MB/s",
      1e6 },
    { "node_value", "A node's latest result in any other unit.", "", 1 },
    { "node_peer_distance_ratio", "A node's result over what is expected, minus 1.", NULL, 1 },
};

static void add_gauge(struct exposition *page, const struct node_family *family,
                      const struct node *node, const struct node_gauge *gauge)
{
    const struct measure *measure = gauge->measure;
    bool is_base_unit = same(measure->unit, "us") || same(measure->unit, "MB/s");
    if (family->unit && !same(family->unit, is_base_unit ? measure->unit : ""))
        return;
    struct label bytes = { "" };
    if (measure->bytes != NO_BYTES)
        snprintf(bytes.text, sizeof bytes.text, "%" PRId64, measure->bytes);
    const char *const labels[] = {
        "node",   node->name,      "check",   measure->check,
        "metric", measure->metric, "bytes",   bytes.text,
        "stack",  measure->stack,  "variant", measure->variant,
        "rail",   measure->rail,   "unit",    family->unit && !is_base_unit ? measure->unit : "",
        "group",  node->group,     "switch",  node->switch_name,
        NULL,
    };
    exposition_line(page, labels, family->unit ? gauge->value * family->factor : gauge->distance);
}

static void add_nodes(struct exposition *page, const struct metrics *metrics)
{
    const struct cluster *cluster = &metrics->cluster;
    for (size_t f = 0; f < COUNT_OF(node_families); f++) {
        exposition_family(page, node_families[f].name, node_families[f].help);
        for (size_t h = 0; h < metrics->headline_count; h++)
            for (size_t i = 0; i < cluster->count; i++)
                if (metrics->headlines[h][i].measure)
                    add_gauge(page, &node_families[f], &cluster->nodes[i],
                              &metrics->headlines[h][i]);
    }
    /* Of the first headline alone, since a job measures them together. */
    exposition_family(page, "node_measured_timestamp_seconds", "When a node was last measured.");
    for (size_t i = 0; metrics->headline_count && i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        exposition_line(
            page, LABELS("node", node->name, "group", node->group, "switch", node->switch_name),
            timestamp(metrics->headlines[0][i].time_us));
    }
}

void text_add_metrics(struct text *out, const struct metrics *metrics, struct arena *arena)
{
    struct exposition page = { .text = out, .cluster = metrics->status.config->label };
    add_state(&page, &metrics->status);
    add_channels(&page, &metrics->status);
    add_incidents(&page, &metrics->incidents, arena);
    add_nodes(&page, metrics);
}
