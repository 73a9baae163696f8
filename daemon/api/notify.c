/* notify test: a made-up incident to each channel, straight from this process. */
#include "api/api.h"
#include "base/clock.h"
#include "cycle/own.h"
#include "notify/sender.h"
#include "render/incident.h"
#include "render/json.h"
#include "store/health.h"

/* At the least severity that the channel takes, so that it goes the way of a real one. Returns
 * whether it was delivered. */
static bool try_channel(const struct call *call, struct attempt *attempt, const char *url)
{
    const struct channel *channel = attempt->channel;
    const char *summary =
        arena_printf(call->arena, "This is a test of channel %s, sent by %s. Nothing is wrong.",
                     channel->name, call->who);
    struct incident incident = own_incident("test", channel->min_severity, summary, call->now_us);
    struct message message = { .dashboard_url = url };
    message_add(&message, (struct notice){ .event_id = call->now_us,
                                           .event = EVENT_OPENED,
                                           .json = json_incident(&incident, NULL) });
    attempt->message = &message;
    bool is_delivered = attempt_send(attempt) == SEND_DONE;
    attempt->message = NULL;
    message_free(&message);
    return is_delivered;
}

/* A channel that dropped its last message would otherwise count as failing until the next alert. */
static int forget_failure(const struct call *call, const char *channel, struct pl_error *err)
{
    struct channel_health health;
    if (store_channel_health(call->store, channel, call->arena, &health, err) < 0)
        return -1;
    if (!health.error || health.waiting)
        return 0;
    struct store *store = store_open(call->config->state_dir, STORE_WRITE, err);
    int result = store ? store_channel_works(store, channel, err) : -1;
    store_close(store);
    return result;
}

static json_t *json_attempt(const struct attempt *attempt, bool is_delivered)
{
    json_t *outcome = json_object();
    json_put(outcome, "name", json_text(attempt->channel->name));
    json_put(outcome, "kind", json_text(channel_kind_names[attempt->channel->kind]));
    json_put(outcome, "delivered", json_boolean(is_delivered));
    json_put(outcome, "error", json_text(is_delivered ? NULL : attempt->error.text));
    json_put(outcome, "output", json_text(attempt->output));
    return outcome;
}

static void add_row(struct table *table, const struct attempt *attempt, bool is_delivered)
{
    const char *output = attempt->output ? attempt->output : "";
    table_text(table, attempt->channel->name);
    table_text(table, channel_kind_names[attempt->channel->kind]);
    table_cell(table, is_delivered ? TONE_GOOD : TONE_BAD, "%s",
               is_delivered ? "delivered" : "failed");
    table_cell(table, TONE_PLAIN, "%s%s%s", is_delivered ? "" : attempt->error.text,
               *output ? ": " : "", output);
}

static int answer(struct call *call, json_t *json, struct pl_error *err)
{
    const struct config *config = call->config;
    struct strings names = arg_list(call, "channel");
    if (config->channel_count == 0)
        return pl_refuse(err, "no channel is configured; add one under `notify`");
    for (size_t i = 0; i < names.count; i++)
        if (!config_channel(config, names.items[i]))
            return pl_missing(err, "there is no channel %s under `notify`", names.items[i]);
    const char *url;
    if (store_dashboard_url(call->store, config, call->arena, &url, err) < 0)
        return -1;

    senders_init();
    json_t *outcomes = call->terminal ? NULL : json_put_array(json, "channels");
    struct table *table =
        call->terminal ? table_create(call->terminal, "CHANNEL|KIND|RESULT|WHY") : NULL;
    for (size_t i = 0; i < config->channel_count; i++) {
        struct attempt attempt = { .channel = &config->channels[i],
                                   .folder = config->folder,
                                   .now_us = call->now_us,
                                   .arena = call->arena };
        if (names.count > 0 && !strings_contain(&names, attempt.channel->name))
            continue;
        bool is_delivered = try_channel(call, &attempt, url);
        if (!is_delivered)
            call->exit_status = 2;
        else if (forget_failure(call, attempt.channel->name, err) < 0)
            return -1;
        if (table)
            add_row(table, &attempt, is_delivered);
        else
            json_push(outcomes, json_attempt(&attempt, is_delivered));
    }
    if (table)
        table_print(table);
    return 0;
}

static const struct param params[] = {
    { "channel", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REPEATED, "CHANNEL", "(default: all)" },
    { 0 },
};

const struct command command_notify_test = {
    .name = "notify test",
    .summary = "Send a test alert through each channel",
    .params = params,
    .answer = answer,
};
