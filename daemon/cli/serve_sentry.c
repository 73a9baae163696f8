#include "cli/serve_sentry.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/own.h"
#include "launch/spool.h"
#include <math.h>

#define DISK_FLOOR_BYTES (SPOOL_FLOOR_MIB * 1048576.0)
#define BEAT_US (10 * SECOND_US)
/* A healthy turn may wait out a few of the scheduler's timeouts. */
#define LONGEST_TURN_US (2 * MINUTE_US)
enum { FAILED_BEATS_TO_ALARM = 3 };

static int beat(struct sentry *sentry, struct pl_error *err)
{
    struct store *store = sentry->store;
    if (STORE_TRANSACTION(store, store_daemon_health_set(store, &sentry->health, err), err) < 0) {
        sentry->failed_beats++;
        return -1;
    }
    sentry->failed_beats = 0;
    sentry->beat_mono_us = clock_mono_us();
    return 0;
}

int sentry_begin(struct sentry *sentry, struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct incident alarm;
    int result = own_incident_find(sentry->store, WATCH_DATABASE, scratch, &alarm, err);
    sentry->is_alarmed = alarm.id != 0;
    sentry->alarm_incident = alarm.id;
    sentry->alarm_us = alarm.began_us;
    arena_destroy(scratch);
    struct pl_error ignored; /* the first rounds raise the alarm */
    beat(sentry, &ignored);
    return result;
}

/* The outbox is in the database, so the courier is told directly. The incident is stored as well
 * if there is room, for `status`. */
static void raise_alarm(struct sentry *sentry, const char *why, int64_t now_us, struct arena *arena)
{
    const char *summary = arena_printf(
        arena, "plumbline cannot store results or alerts until this is mended: %s.", why);
    struct incident incident = own_incident(WATCH_DATABASE, SEVERITY_CRITICAL, summary, now_us);
    strings_add(&incident.next, arena, "df -h");
    struct pl_error err;
    if (own_incident_raise(sentry->store, &incident, false, now_us, &err) < 0) {
        log_error("%s", summary);
        incident.id = 0;
    }
    sentry->is_alarmed = true;
    sentry->alarm_incident = incident.id;
    sentry->alarm_us = now_us;
    courier_alarm(sentry->courier, &incident, now_us);
}

static void end_alarm(struct sentry *sentry, int64_t now_us)
{
    struct pl_error err;
    /* Every step failed for this one reason, which has been told. */
    if (store_troubles_forget(sentry->store, &err) < 0 ||
        own_incident_clear(sentry->store, WATCH_DATABASE, false, now_us, &err) < 0)
        return;
    struct incident incident = own_incident(WATCH_DATABASE, SEVERITY_CRITICAL,
                                            "plumbline can store results again.", sentry->alarm_us);
    incident.id = sentry->alarm_incident;
    incident.state = INCIDENT_RESOLVED;
    incident.resolved_us = now_us;
    log_info("%s", incident.summary);
    sentry->is_alarmed = false;
    courier_alarm(sentry->courier, &incident, now_us);
}

static void watch_database(struct sentry *sentry, const struct config *config, double free_bytes,
                           int64_t now_us, struct arena *arena)
{
    struct pl_error failure = { 0 };
    bool has_room = free_bytes >= DISK_MARGIN * DISK_FLOOR_BYTES;
    if (clock_mono_us() - sentry->beat_mono_us >= BEAT_US || (sentry->is_alarmed && has_room))
        beat(sentry, &failure);

    if (sentry->is_alarmed) {
        if (has_room && sentry->failed_beats == 0)
            end_alarm(sentry, now_us);
    } else if (free_bytes < DISK_FLOOR_BYTES) {
        raise_alarm(sentry,
                    arena_printf(arena, "the disk that holds %s is full", config->state_dir),
                    now_us, arena);
    } else if (sentry->failed_beats >= FAILED_BEATS_TO_ALARM) {
        raise_alarm(sentry, failure.text, now_us, arena);
    }
}

static int watch_cycle(struct sentry *sentry, const struct config *config, int64_t silence_us,
                       int64_t now_us, struct arena *arena, struct pl_error *err)
{
    int64_t limit_us = config->watch_patience_us ? config->watch_patience_us
                                                 : MAX(watch_patience_us(config), LONGEST_TURN_US);
    if (silence_us < limit_us)
        return own_incident_clear(sentry->store, WATCH_CYCLE, true, now_us, err);

    const char *summary = arena_printf(arena,
                                       "plumbline has been stuck for over %s and measures nothing. "
                                       "The scheduler, or the filesystem of %s, may be hanging.",
                                       duration_label(limit_us).text, config->cluster.spool);
    struct incident incident = own_incident(WATCH_CYCLE, SEVERITY_CRITICAL, summary, now_us);
    incident.began_us = now_us - silence_us;
    strings_add(&incident.next, arena, "plumbline doctor");
    return own_incident_raise(sentry->store, &incident, true, now_us, err);
}

void sentry_round(struct sentry *sentry, const struct config *config, int64_t silence_us,
                  int64_t now_us)
{
    struct arena *arena = arena_create();
    struct pl_error err;
    struct disk_room room = { .free_bytes = INFINITY };
    int result = disk_room(config->state_dir, &room, &err);
    sentry->health.turned_us = now_us - silence_us;
    watch_database(sentry, config, room.free_bytes, now_us, arena);
    if (result == 0 && !sentry->is_alarmed) {
        result = watch_disk(sentry->store, WATCH_DISK, config->state_dir, &room, now_us, &err);
        if (result == 0)
            result = watch_cycle(sentry, config, silence_us, now_us, arena, &err);
    }
    /* What keeps failing here fails the heartbeat too, and is told by the alarm. */
    if (result < 0)
        log_debug("%s", err.text);
    arena_destroy(arena);
}
