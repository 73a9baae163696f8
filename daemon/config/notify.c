/* notify.c - the sections `notify`, `drain` and `watch`. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "config/fields.h"
#include "launch/scheduler.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_US (10 * SECOND_US)
#define DEFAULT_MAIL_SERVER "smtp://localhost:25"

/* The secret itself, or {file: PATH}. */
static int read_secret_or_file(struct reader *reader, struct value *value, void *target)
{
    static const struct field fields[] = { FIELD(struct secret, "file", file, read_path), { 0 } };
    struct secret *secret = target;
    *secret = (struct secret){ 0 };
    if (value->type != VALUE_MAP)
        return read_secret(reader, value, &secret->text);
    if (read_fields(reader, value, fields, secret) < 0)
        return -1;
    if (!secret->file)
        return value_refuse(reader->err, value, "give the value itself, or {file: PATH}");
    if (access(secret->file, F_OK) < 0 && errno == ENOENT)
        return value_refuse(reader->err, value, "there is no file %s", secret->file);
    return 0;
}

static int read_target(struct reader *reader, struct value *value, void *target)
{
    struct channel *channel = target;
    if (read_secret_or_file(reader, value, &channel->target) < 0)
        return -1;
    if (channel->target.text &&
        channel_check_target(channel, channel->target.text, reader->err) < 0)
        return value_context(reader->err, value);
    return 0;
}

/* Old libcurl pastes an address straight into its SMTP commands. */
static int check_address(struct reader *reader, const struct value *value, const char *address)
{
    bool is_plain = !is_empty(address) && !strpbrk(address, "<>(),;:\"\\");
    for (const unsigned char *c = (const unsigned char *)address; *c; c++)
        is_plain &= *c > ' ' && *c < 0x7f;
    return is_plain
               ? 0
               : value_refuse(reader->err, value,
                              "\"%.60s\" is not a plain address such as ops@example.org", address);
}

static int read_recipients(struct reader *reader, struct value *value, void *target)
{
    struct strings *addresses = target;
    if (read_names(reader, value, addresses) < 0)
        return -1;
    for (size_t i = 0; i < addresses->count; i++)
        if (check_address(reader, value, addresses->items[i]) < 0)
            return -1;
    return addresses->count ? 0 : value_refuse(reader->err, value, "this names nobody");
}

static int read_address(struct reader *reader, struct value *value, void *target)
{
    return read_text(reader, value, target) < 0 ? -1 : check_address(reader, value, value->text);
}

#define COMMON_FIELDS                                                   \
    FIELD(struct channel, "min_severity", min_severity, read_severity), \
        FIELD(struct channel, "timeout", timeout_us, read_duration)
#define LOGIN_FIELDS                                \
    FIELD(struct channel, "user", user, read_text), \
        FIELD(struct channel, "password", password, read_secret_or_file)
#define TOKEN_FIELD FIELD(struct channel, "token", token, read_secret_or_file)

static const struct field webhook_fields[] = {
    WHOLE("webhook", read_target), TOKEN_FIELD, LOGIN_FIELDS, COMMON_FIELDS, { 0 },
};
static const struct field alertmanager_fields[] = {
    WHOLE("alertmanager", read_target), TOKEN_FIELD, LOGIN_FIELDS, COMMON_FIELDS, { 0 },
};
static const struct field slack_fields[] = { WHOLE("slack", read_target), COMMON_FIELDS, { 0 } };
static const struct field command_fields[] = { WHOLE("command", read_target),
                                               COMMON_FIELDS,
                                               { 0 } };
static const struct field email_fields[] = {
    FIELD(struct channel, "email", recipients, read_recipients),
    FIELD(struct channel, "from", from, read_address),
    WHOLE("smtp", read_target),
    FIELD(struct channel, "starttls", starttls, read_flag),
    LOGIN_FIELDS,
    COMMON_FIELDS,
    { 0 },
};

static const struct field *const fields_of_kind[] = {
    [CHANNEL_WEBHOOK] = webhook_fields, [CHANNEL_SLACK] = slack_fields,
    [CHANNEL_EMAIL] = email_fields,     [CHANNEL_ALERTMANAGER] = alertmanager_fields,
    [CHANNEL_COMMAND] = command_fields,
};

/* The key that names a channel's kind also says where it leads. */
static int read_kind(struct reader *reader, const struct value *value, enum channel_kind *kind)
{
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(channel_kind_names); i++) {
        const struct value *item = value_get(value, channel_kind_names[i]);
        if (item && item->type != VALUE_NULL) {
            *kind = i;
            found++;
        }
    }
    if (found == 1)
        return 0;
    struct strings kinds = { (const char **)channel_kind_names, COUNT_OF(channel_kind_names) };
    return value_refuse(reader->err, value,
                        "a channel has exactly one of the keys %s, as in {webhook: URL}",
                        strings_join(&kinds, ", ", reader->arena));
}

static int read_channel(struct reader *reader, struct value *value, void *target)
{
    struct channel *channel = target;
    channel->min_severity = SEVERITY_WARNING;
    channel->timeout_us = DEFAULT_TIMEOUT_US;
    if (read_kind(reader, value, &channel->kind) < 0)
        return -1;
    if (channel->kind == CHANNEL_EMAIL) {
        channel->target.text = DEFAULT_MAIL_SERVER;
        channel->from = arena_printf(reader->arena, "plumbline@%s", local_hostname(reader->arena));
        channel->starttls = value_get(value, "password"); /* never in clear text by default */
    }
    if (read_fields(reader, value, fields_of_kind[channel->kind], channel) < 0)
        return -1;
    if (!channel->user != !(channel->password.text || channel->password.file))
        return value_refuse(reader->err, value, "user and password go together");
    return 0;
}

int read_notify(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    return read_named(reader, value, read_channel, sizeof *config->channels, &config->channels,
                      &config->channel_count);
}

int read_drain(struct reader *reader, struct value *value, void *target)
{
    static const struct field fields[] = {
        FIELD(struct drain_config, "enabled", enabled, read_flag),
        FIELD(struct drain_config, "max_nodes", max_nodes, read_count),
        { 0 },
    };
    struct config *config = target;
    if (read_fields(reader, value, fields, &config->drain) < 0)
        return -1;
    if (config->drain.enabled && !scheduler_of(config)->drain)
        return value_refuse(reader->err, value,
                            "only a scheduler can drain; set cluster.scheduler");
    return 0;
}

int read_watch(struct reader *reader, struct value *value, void *target)
{
    static const struct field fields[] = {
        FIELD(struct config, "patience", watch_patience_us, read_duration),
        { 0 },
    };
    return read_fields(reader, value, fields, target);
}
