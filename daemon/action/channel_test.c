#include "action/channel_test.h"
#include "cycle/own.h"
#include "notify/sender.h"
#include "render/incident.h"
#include "store/health.h"

/* At the least severity that the channel takes, so that it goes the way of a real one. Returns
 * whether it was delivered. */
static bool try_channel(const struct actor *actor, struct attempt *attempt, const char *url)
{
    const struct channel *channel = attempt->channel;
    const char *summary =
        arena_printf(actor->arena, "This is a test of channel %s, sent by %s. Nothing is wrong.",
                     channel->name, actor->who);
    struct incident incident = own_incident("test", channel->min_severity, summary, actor->now_us);
    struct message message = { .dashboard_url = url };
    message_add(&message, (struct notice){ .event_id = actor->now_us,
                                           .event = EVENT_OPENED,
                                           .json = json_incident(&incident, NULL) });
    attempt->message = &message;
    bool is_delivered = attempt_send(attempt) == SEND_DONE;
    attempt->message = NULL;
    message_free(&message);
    return is_delivered;
}

/* A channel that dropped its last message would otherwise count as failing until the next alert. */
static int forget_failure(const struct actor *actor, const char *channel, struct pl_error *err)
{
    struct channel_health health;
    if (store_channel_health(actor->store, channel, actor->arena, &health, err) < 0)
        return -1;
    if (!health.error || health.waiting)
        return 0;
    struct store *store = store_open(actor->config->state_dir, STORE_WRITE, err);
    int result = store ? store_channel_works(store, channel, err) : -1;
    store_close(store);
    return result;
}

int channels_test(const struct actor *actor, const struct strings *names,
                  struct channel_tests *tests, struct pl_error *err)
{
    const struct config *config = actor->config;
    if (config->channel_count == 0)
        return pl_refuse(err, "no channel is configured; add one under `notify`");
    for (size_t i = 0; i < names->count; i++)
        if (!config_channel(config, names->items[i]))
            return pl_missing(err, "there is no channel %s under `notify`", names->items[i]);
    const char *url;
    if (store_dashboard_url(actor->store, config, actor->arena, &url, err) < 0)
        return -1;

    senders_init();
    *tests = (struct channel_tests){ 0 };
    for (size_t i = 0; i < config->channel_count; i++) {
        const struct channel *channel = &config->channels[i];
        if (names->count > 0 && !strings_contain(names, channel->name))
            continue;
        struct attempt attempt = { .channel = channel,
                                   .folder = config->folder,
                                   .now_us = actor->now_us,
                                   .arena = actor->arena };
        bool is_delivered = try_channel(actor, &attempt, url);
        if (is_delivered && forget_failure(actor, channel->name, err) < 0)
            return -1;
        const char *error = is_delivered ? NULL : arena_strdup(actor->arena, attempt.error.text);
        *arena_push(actor->arena, tests->items, tests->count) =
            (struct channel_test){ channel, error, attempt.output };
        tests->failures += !is_delivered;
    }
    return 0;
}
