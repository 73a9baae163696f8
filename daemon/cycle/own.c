#include "cycle/own.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "store/incidents.h"
#include <math.h>

struct incident own_incident(const char *watch, enum severity severity, const char *summary,
                             int64_t now_us)
{
    return (struct incident){
        .state = INCIDENT_OPEN,
        .severity = severity,
        .kind = KIND_SETUP,
        .scope = SCOPE_CLUSTER,
        .culprit = "plumbline",
        .measure = { .bytes = NO_BYTES, .better = BETTER_NEITHER },
        .change = NAN,
        .began_us = now_us,
        .confirmed_us = now_us,
        .summary = summary,
        .watch = watch,
    };
}

int own_incident_find(struct store *store, const char *watch, struct arena *arena,
                      struct incident *open, struct pl_error *err)
{
    struct incident *incidents;
    size_t count;
    *open = (struct incident){ 0 };
    if (store_own_incidents(store, arena, &incidents, &count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (same(incidents[i].watch, watch))
            *open = incidents[i];
    return 0;
}

static int save(struct store *store, struct incident *incident, enum incident_event event,
                bool tell, int64_t now_us, struct pl_error *err)
{
    if (STORE_TRANSACTION(store, store_incident_save(store, incident, event, tell, now_us, err),
                          err) < 0)
        return -1;
    if (event == EVENT_OPENED)
        log_warning("%s", incident->summary);
    else if (event == EVENT_RESOLVED)
        log_info("resolved: %s", incident->summary);
    return 0;
}

int own_incident_raise(struct store *store, struct incident *incident, bool tell, int64_t now_us,
                       struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct incident open;
    int result = own_incident_find(store, incident->watch, scratch, &open, err);
    if (result == 0 && !open.id) {
        result = save(store, incident, EVENT_OPENED, tell, now_us, err);
    } else if (result == 0) {
        incident->id = open.id;
        incident->began_us = open.began_us;
        incident->confirmed_us = open.confirmed_us;
        incident->severity = MAX(incident->severity, open.severity);
        if (incident->severity != open.severity)
            result = save(store, incident, EVENT_UPDATED, tell, now_us, err);
        else if (!same(incident->summary, open.summary))
            result = save(store, incident, EVENT_NONE, false, now_us, err);
    }
    arena_destroy(scratch);
    return result;
}

int own_incident_clear(struct store *store, const char *watch, bool tell, int64_t now_us,
                       struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct incident open;
    int result = own_incident_find(store, watch, scratch, &open, err);
    if (result == 0 && open.id) {
        open.state = INCIDENT_RESOLVED;
        open.resolved_us = now_us;
        result = save(store, &open, EVENT_RESOLVED, tell, now_us, err);
    }
    arena_destroy(scratch);
    return result;
}

int64_t watch_patience_us(const struct config *config)
{
    if (config->watch_patience_us)
        return config->watch_patience_us;
    /* Long enough for a controller's restart, on a site that measures a few times a day. */
    int64_t patience_us = 15 * MINUTE_US;
    for (size_t i = 0; i < config->check_count; i++)
        if (config->checks[i].every_us < patience_us / 10)
            patience_us = 10 * config->checks[i].every_us;
    return patience_us;
}

int watch_disk(struct store *store, const char *watch, const char *folder,
               const struct disk_room *room, int64_t now_us, struct pl_error *err)
{
    if (room->free_bytes >= DISK_MARGIN * room->low_bytes)
        return own_incident_clear(store, watch, true, now_us, err);
    if (room->free_bytes >= room->low_bytes)
        return 0;

    struct arena *scratch = arena_create();
    const char *summary = arena_printf(
        scratch, "The disk that holds %s is nearly full. Measuring stops when it is.", folder);
    struct incident incident = own_incident(watch, SEVERITY_WARNING, summary, now_us);
    strings_add(&incident.next, scratch,
                arena_printf(scratch, "df -h %s", shell_word(folder, scratch)));
    int result = own_incident_raise(store, &incident, true, now_us, err);
    arena_destroy(scratch);
    return result;
}
