/* alertmanager.c - incidents as alerts, through Prometheus Alertmanager's API.
 *
 * An alert is known by its labels, and ends by itself unless it is sent again in time. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "notify/transfer.h"
#include "render/json.h"
#include <inttypes.h>

#define ALERTS_PATH "api/v2/alerts"
#define REFRESH_US MINUTE_US
#define LIFETIME_US (15 * MINUTE_US) /* a head node's reboot resolves nothing */
enum { NODES_LENGTH = 200 };

static void put_unless_empty(json_t *object, const char *name, const char *text)
{
    if (!is_empty(text))
        json_put(object, name, json_text(text));
}

/* Only what a route may want. Whatever changes as an incident grows is an annotation. */
static json_t *labels_of(const struct told_incident *incident, struct arena *arena)
{
    json_t *labels = json_object();
    json_put(labels, "alertname", json_string("PlumblineIncident"));
    json_put(labels, "instance", json_text(local_hostname(arena)));
    json_put(labels, "incident", json_string(arena_printf(arena, "%" PRId64, incident->id)));
    json_put(labels, "severity", json_string(severity_names[incident->severity]));
    json_put(labels, "kind", json_string(incident_kind_names[incident->kind]));
    json_put(labels, "scope", json_string(scope_names[incident->scope]));
    put_unless_empty(labels, "watch", incident->watch);
    if (incident->scope != SCOPE_GROUP)
        put_unless_empty(labels, "culprit", incident->culprit);
    return labels;
}

/* Takes over the labels. */
static void add_alert(json_t *alerts, const struct notice *notice, json_t *labels, int64_t ends_us,
                      struct arena *arena)
{
    const struct told_incident *incident = &notice->incident;
    json_t *alert = json_object();
    json_push(alerts, alert);
    json_put(alert, "labels", labels);
    json_t *annotations = json_put_object(alert, "annotations");
    put_unless_empty(annotations, "summary", notice_headline(notice, arena));
    put_unless_empty(annotations, "description", incident->summary);
    put_unless_empty(annotations, "nodes", hostlist_fold(&incident->nodes, NODES_LENGTH, arena));
    put_unless_empty(annotations, "next", strings_join(&incident->next, "\n", arena));
    int64_t confirmed_us = incident->confirmed_us;
    json_put(alert, "startsAt", json_time(confirmed_us ? MIN(confirmed_us, ends_us) : ends_us));
    json_put(alert, "endsAt", json_time(ends_us));
    put_unless_empty(alert, "generatorURL", incident->url);
}

static void add_alerts(json_t *alerts, const struct notice *notice, int64_t now_us,
                       struct arena *arena)
{
    bool is_firing = notice->event != EVENT_RESOLVED;
    json_t *labels = labels_of(&notice->incident, arena);
    json_t *fired = labels_of(&notice->heard, arena);
    if (!is_firing || !json_equal(fired, labels))
        add_alert(alerts, notice, json_incref(fired), now_us, arena);
    if (is_firing)
        add_alert(alerts, notice, json_incref(labels), now_us + LIFETIME_US, arena);
    json_decref(fired);
    json_decref(labels);
}

static enum send_result send_alerts(struct attempt *attempt)
{
    json_t *alerts = json_array();
    for (size_t i = 0; i < attempt->message->count; i++)
        add_alerts(alerts, &attempt->message->notices[i], attempt->now_us, attempt->arena);

    const char *url = attempt->target;
    if (!ends_with(url, ALERTS_PATH))
        url = arena_printf(attempt->arena, "%s%s" ALERTS_PATH, url, ends_with(url, "/") ? "" : "/");
    return transfer_post_json(attempt, url, alerts, NULL);
}

const struct sender alertmanager_sender = { .send = send_alerts, .refresh_us = REFRESH_US };
