#include "notify/sender.h"
#include "base/file.h"
#include <curl/curl.h>
#include <string.h>

enum { MAX_SECRET_BYTES = 16 << 10 };

static const struct sender *const senders[] = {
    [CHANNEL_WEBHOOK] = &webhook_sender, [CHANNEL_SLACK] = &slack_sender,
    [CHANNEL_EMAIL] = &email_sender,     [CHANNEL_ALERTMANAGER] = &alertmanager_sender,
    [CHANNEL_COMMAND] = &command_sender,
};

const struct sender *sender_of(const struct channel *channel)
{
    return senders[channel->kind];
}

static int reveal(const struct secret *secret, struct attempt *attempt, const char **text)
{
    *text = secret->text;
    if (!secret->file)
        return 0;
    struct text content = { 0 };
    int result = file_read(secret->file, MAX_SECRET_BYTES, &content, &attempt->error);
    char *saved = text_finish(&content, attempt->arena);
    *text = trim(saved + bom_length(saved));
    if (result == 0 && is_empty(*text))
        return pl_refuse(&attempt->error, "%s is empty", secret->file);
    return result;
}

enum send_result attempt_send(struct attempt *attempt)
{
    const struct channel *channel = attempt->channel;
    if (reveal(&channel->target, attempt, &attempt->target) < 0 ||
        reveal(&channel->token, attempt, &attempt->token) < 0 ||
        reveal(&channel->password, attempt, &attempt->password) < 0 ||
        channel_check_target(channel, attempt->target, &attempt->error) < 0)
        return SEND_FAILED;
    if (attempt->token && strpbrk(attempt->token, "\r\n")) {
        pl_error_set(&attempt->error, PL_BAD_INPUT, "the token must be one line");
        return SEND_FAILED;
    }
    return sender_of(channel)->send(attempt);
}

void senders_init(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}
