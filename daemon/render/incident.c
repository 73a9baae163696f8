#include "render/incident.h"
#include "base/hostlist.h"
#include "render/json.h"
#include <inttypes.h>

static json_t *json_cause(const struct cause *cause)
{
    json_t *object = json_object();
    if (cause->fact) {
        json_put(object, "type", json_string("fact"));
        json_put(object, "fact", json_text(cause->fact));
        json_put(object, "from", json_text(cause->from));
        json_put(object, "to", json_text(cause->to));
    } else {
        json_put(object, "type", json_string("mark"));
        json_put(object, "mark", json_id(cause->mark));
        json_put(object, "text", json_text(cause->text));
    }
    json_put(object, "time", json_time(cause->time_us));
    json_put(object, "affected_with", json_integer(cause->affected_with));
    json_put(object, "others_with", json_integer(cause->others_with));
    json_put(object, "others", json_integer(cause->others));
    return object;
}

json_t *json_incident(const struct incident *incident, const char *dashboard_url)
{
    struct arena *scratch = arena_create();
    json_t *object = json_object();
    json_put(object, "id", json_id(incident->id));
    json_put(object, "state", json_string(incident_state_names[incident->state]));
    json_put(object, "severity", json_string(severity_names[incident->severity]));
    json_put(object, "kind", json_string(incident_kind_names[incident->kind]));
    json_put(object, "scope", json_string(scope_names[incident->scope]));
    json_put(object, "culprit", json_text(incident->culprit));
    json_put(object, "nodes", json_strings(&incident->nodes));
    json_put(object, "hostlist", json_hostlist(&incident->nodes, scratch));
    json_put(object, "measure", json_id(incident->measure.id));
    json_put_measure(object, &incident->measure);
    json_put(object, "change", json_measured(incident->change));
    json_put(object, "last_good", json_time(incident->last_good_us));
    json_put(object, "began", json_time(incident->began_us));
    json_put(object, "confirmed", json_time(incident->confirmed_us));
    json_put(object, "worsened", json_time(incident->worsened_us));
    json_put(object, "resolved", json_time(incident->resolved_us));
    json_put(object, "merged_into", json_id(incident->merged_into));
    json_put(object, "watch", json_text(incident->watch));
    json_put(object, "acked", json_boolean(incident->acked));
    json_put(object, "silenced", json_boolean(incident->silenced));
    json_put(object, "drained", json_boolean(incident->drained != NULL));
    json_put(object, "summary", json_text(incident->summary));
    json_put(object, "next", json_strings(&incident->next));
    json_incident_link(object, dashboard_url);
    json_t *causes = json_put_array(object, "causes");
    for (size_t i = 0; i < incident->cause_count; i++)
        json_push(causes, json_cause(&incident->causes[i]));
    arena_destroy(scratch);
    return object;
}

void json_incident_link(json_t *incident, const char *dashboard_url)
{
    int64_t id = json_get_integer(incident, "id");
    struct text url = { 0 };
    if (dashboard_url && id)
        text_printf(&url, INCIDENT_URL, dashboard_url, id);
    else if (dashboard_url)
        text_add(&url, dashboard_url);
    json_put(incident, "url", json_text(text_string(&url)));
    text_free(&url);
}

const char *cause_phrase(const struct cause *cause, struct arena *arena)
{
    if (is_empty(cause->fact))
        return arena_printf(arena, "mark %" PRId64 ", \"%s\"", cause->mark, cause->text);
    if (is_empty(cause->from))
        return arena_printf(arena, "%s is %s", cause->fact, cause->to);
    return arena_printf(arena, "%s went from %s to %s", cause->fact, cause->from, cause->to);
}
