#include "notify/route.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "notify/post.h"
#include "notify/sender.h"
#include <stdlib.h>

#define POLL_US (400 * MILLISECOND_US)
#define SLOW_POLL_US (2 * SECOND_US) /* while events are held, which costs more to look at */
#define LONGEST_BACKOFF_US (2 * MINUTE_US)

struct route {
    char *name;
    struct live_config *config;
    struct store *store;
    struct thread *thread;

    /* Kept here as well as stored, so that a full disk makes no message go out twice. */
    struct channel_health health;
    struct pl_error last_error; /* which health.error points into */
    bool is_unrecorded;
    enum outbox_result unrecorded;

    int64_t retry_mono_us, refresh_mono_us;
    bool store_is_failing;

    pthread_mutex_t mutex;   /* for new_alarm alone */
    struct notice new_alarm; /* its JSON is NULL while there is none */
    struct notice alarm;
    bool alarm_is_sent;
};

/* One step's worth of context. */
struct trip {
    struct route *route;
    const struct config *config;
    const struct channel *channel;
    struct arena *arena;
    struct message message;
    int64_t wait_us;
};

/* A quarter of the outage so far: a blip costs a second, and a dead server is left in peace. */
static int64_t backoff_us(const struct channel_health *health)
{
    int64_t outage_us = health->attempted_us - health->failing_since_us;
    return MAX(SECOND_US, MIN(outage_us / 4, LONGEST_BACKOFF_US));
}

static void note_result(struct route *route, const struct attempt *attempt, enum send_result result)
{
    struct channel_health *health = &route->health;
    health->attempted_us = clock_unix_us();
    int64_t wait_us = sender_of(attempt->channel)->spacing_us;
    if (result == SEND_DONE) {
        if (health->error)
            log_info("channel %s works again", route->name);
        health->delivered_us = health->attempted_us;
        health->failing_since_us = 0;
        health->error = NULL;
    } else {
        if (result == SEND_REJECTED)
            log_error("channel %s rejected a message, which is dropped: %s", route->name,
                      attempt->error.text);
        else if (result == SEND_PARTLY)
            log_error("channel %s: %s", route->name, attempt->error.text);
        else if (!same(health->error, attempt->error.text))
            log_warning("channel %s failed, and will be tried again: %s", route->name,
                        attempt->error.text);
        route->last_error = attempt->error;
        health->error = route->last_error.text;
        if (!health->failing_since_us)
            health->failing_since_us = health->attempted_us;
        if (result == SEND_FAILED)
            wait_us = MAX(attempt->retry_after_us, backoff_us(health));
    }
    health->retry_us = health->attempted_us + wait_us;
    route->retry_mono_us = clock_mono_us() + wait_us;
    route->is_unrecorded = true;
}

static enum send_result send_message(struct trip *trip)
{
    struct attempt attempt = {
        .channel = trip->channel,
        .message = &trip->message,
        .folder = trip->config->folder,
        .now_us = clock_unix_us(),
        .arena = trip->arena,
    };
    enum send_result result = attempt_send(&attempt);
    note_result(trip->route, &attempt, result);
    trip->wait_us = 0;
    return result;
}

static int record(struct route *route, struct pl_error *err)
{
    if (!route->is_unrecorded)
        return 0;
    if (store_outbox_record(route->store, route->name, &route->health, route->unrecorded, err) < 0)
        return -1;
    route->is_unrecorded = false;
    route->unrecorded = OUTBOX_UNCHANGED;
    return 0;
}

static bool refresh_is_due(const struct trip *trip)
{
    return sender_of(trip->channel)->refresh_us && clock_mono_us() >= trip->route->refresh_mono_us;
}

static void add_alarm(struct trip *trip)
{
    struct notice alarm = trip->route->alarm;
    json_incref(alarm.json);
    message_add(&trip->message, alarm);
}

/* Returns whether there was one to send. */
static bool send_alarm(struct trip *trip)
{
    struct route *route = trip->route;
    pthread_mutex_lock(&route->mutex);
    if (route->new_alarm.json) {
        json_decref(route->alarm.json);
        route->alarm = route->new_alarm;
        route->new_alarm.json = NULL;
        route->alarm_is_sent = false;
    }
    pthread_mutex_unlock(&route->mutex);
    if (!route->alarm.json || route->alarm_is_sent)
        return false;
    add_alarm(trip);
    route->alarm_is_sent = send_message(trip) != SEND_FAILED;
    return true;
}

/* For a receiver that forgets what it is not reminded of. */
static int refresh(struct trip *trip, struct pl_error *err)
{
    struct route *route = trip->route;
    if (post_standing(route->store, trip->channel, clock_unix_us(), trip->arena, &trip->message,
                      err) < 0)
        return -1;
    if (route->alarm.event == EVENT_OPENED)
        add_alarm(trip);
    if (trip->message.count == 0 || send_message(trip) != SEND_FAILED)
        route->refresh_mono_us = clock_mono_us() + sender_of(trip->channel)->refresh_us;
    return 0;
}

static int send_next(struct trip *trip, struct pl_error *err)
{
    struct route *route = trip->route;
    bool is_holding;
    if (record(route, err) < 0 ||
        post_next(route->store, trip->config, trip->channel, clock_unix_us(), trip->arena,
                  &trip->message, &is_holding, err) < 0)
        return -1;
    if (trip->message.count == 0) {
        trip->wait_us = is_holding ? SLOW_POLL_US : POLL_US;
        return 0;
    }
    enum send_result result = send_message(trip);
    if (result != SEND_FAILED)
        route->unrecorded = result == SEND_REJECTED ? OUTBOX_REJECTED : OUTBOX_SENT;
    return 0;
}

static int travel(struct trip *trip, struct pl_error *err)
{
    struct route *route = trip->route;
    if (clock_mono_us() < route->retry_mono_us) {
        trip->wait_us = MIN(route->retry_mono_us - clock_mono_us(), POLL_US);
        return 0;
    }
    int result = store_dashboard_url(route->store, trip->config, trip->arena,
                                     &trip->message.dashboard_url, err);
    if (!send_alarm(trip) && result == 0) {
        result = send_next(trip, err);
        if (trip->message.count == 0 && refresh_is_due(trip) && refresh(trip, err) < 0)
            result = -1;
    }
    return result < 0 ? -1 : record(route, err);
}

static int64_t step(void *context)
{
    struct route *route = context;
    struct trip trip = { .route = route, .config = live_config_hold(route->config) };
    trip.wait_us = POLL_US;
    trip.channel = config_channel(trip.config, route->name);
    if (trip.channel) {
        struct pl_error err;
        trip.arena = arena_create();
        bool has_failed = travel(&trip, &err) < 0;
        if (has_failed && !route->store_is_failing)
            log_error("alerts for channel %s are held up: %s", route->name, err.text);
        route->store_is_failing = has_failed;
        message_free(&trip.message);
        arena_destroy(trip.arena);
    }
    live_config_release(route->config, trip.config);
    return trip.wait_us;
}

/* Takes up the last daemon's wait, so that a restart does not defy a Retry-After. */
static int recall_health(struct route *route, struct pl_error *err)
{
    struct arena *scratch = arena_create();
    struct channel_health *health = &route->health;
    int result = store_channel_health(route->store, route->name, scratch, health, err);
    if (health->error) {
        pl_error_set(&route->last_error, PL_TROUBLE, "%s", health->error);
        health->error = route->last_error.text;
    }
    route->retry_mono_us =
        clock_mono_us() + health->retry_us - MAX(clock_unix_us(), health->attempted_us);
    arena_destroy(scratch);
    return result;
}

struct route *route_start(const char *name, struct live_config *config, const char *state_dir,
                          struct pl_error *err)
{
    struct route *route = xcalloc(1, sizeof *route);
    route->name = xstrdup(name);
    route->config = config;
    pthread_mutex_init(&route->mutex, NULL);
    route->store = store_open(state_dir, STORE_WRITE, err);
    if (route->store && recall_health(route, err) == 0)
        route->thread = thread_start("courier", step, route, err);
    if (!route->thread) {
        route_stop(route, 0);
        return NULL;
    }
    return route;
}

bool route_stop(struct route *route, int64_t deadline_mono_us)
{
    if (!thread_stop(route->thread, deadline_mono_us))
        return false;
    store_close(route->store);
    json_decref(route->new_alarm.json);
    json_decref(route->alarm.json);
    pthread_mutex_destroy(&route->mutex);
    free(route->name);
    free(route);
    return true;
}

void route_alarm(struct route *route, struct notice alarm)
{
    pthread_mutex_lock(&route->mutex);
    json_decref(route->new_alarm.json);
    route->new_alarm = alarm;
    pthread_mutex_unlock(&route->mutex);
}
