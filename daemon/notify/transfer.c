#include "notify/transfer.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/json.h"
#include <errno.h>
#include <string.h>
#include <strings.h>

#define LONGEST_RETRY_AFTER_US HOUR_US

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes;
    (void)context;
    return size * count;
}

CURL *transfer_create(struct attempt *attempt, const char *url)
{
    const struct channel *channel = attempt->channel;
    CURL *curl = curl_easy_init();
    if (!curl) {
        pl_error_set(&attempt->error, PL_TROUBLE, "cannot set up libcurl");
        return NULL;
    }
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(channel->timeout_us / MILLISECOND_US));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    if (channel->user) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, channel->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, attempt->password);
    }
    return curl;
}

int transfer_perform(CURL *curl, struct attempt *attempt, long *status)
{
    CURLcode code = curl_easy_perform(curl);
    long os_error = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &os_error);
    if (code == CURLE_OK)
        return 0;
    /* libcurl's longer messages may quote the URL, which is a secret. */
    struct pl_error *err = &attempt->error;
    errno = (int)os_error;
    if (code == CURLE_OPERATION_TIMEDOUT)
        return pl_fail(err, "no answer within %s",
                       duration_label(attempt->channel->timeout_us).text);
    if (code == CURLE_COULDNT_CONNECT && errno)
        return pl_fail_errno(err, "cannot connect");
    if (code == CURLE_USE_SSL_FAILED)
        return pl_fail(err, "the server offers no STARTTLS; `starttls: false` does without it");
    if (*status >= 400)
        return pl_fail(err, "the server answered %ld (%s)", *status, curl_easy_strerror(code));
    return pl_fail(err, "%s", curl_easy_strerror(code));
}

/* Retry-After is a number of seconds or a date. */
static size_t read_header(char *bytes, size_t size, size_t count, void *context)
{
    static const char name[] = "Retry-After:";
    struct attempt *attempt = context;
    size_t length = size * count;
    if (length < strlen(name) || strncasecmp(bytes, name, strlen(name)) != 0)
        return length;
    char *value = trim(arena_strndup(attempt->arena, bytes + strlen(name), length - strlen(name)));
    int64_t seconds;
    if (!parse_integer(value, &seconds))
        seconds = curl_getdate(value, NULL) - attempt->now_us / SECOND_US;
    attempt->retry_after_us = MAX(0, MIN(seconds, LONGEST_RETRY_AFTER_US / SECOND_US)) * SECOND_US;
    return length;
}

static enum send_result result_of(long status, struct attempt *attempt)
{
    if (status >= 200 && status < 300)
        return SEND_DONE;
    pl_error_set(&attempt->error, PL_TROUBLE, "the server answered %ld%s", status,
                 status >= 300 && status < 400 ? ", and redirections are not followed" : "");
    /* These say that the message itself is wrong. Any other refusal, such as 401 or 404, ends when
     * an admin mends the channel, so the message is kept. */
    bool is_bad_message = status == 400 || status == 413 || status == 415 || status == 422;
    return is_bad_message ? SEND_REJECTED : SEND_FAILED;
}

enum send_result transfer_post_json(struct attempt *attempt, const char *url, json_t *body,
                                    long *status)
{
    struct text json = { 0 };
    text_add_json(&json, body);
    json_decref(body);
    const char *content = text_finish(&json, attempt->arena);
    CURL *curl = transfer_create(attempt, url);
    if (!curl)
        return SEND_FAILED;

    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:"); /* small receivers never say "continue" */
    if (attempt->token)
        headers = curl_slist_append(
            headers, arena_printf(attempt->arena, "Authorization: Bearer %s", attempt->token));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "plumbline/" PLUMBLINE_VERSION);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, content);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, read_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, attempt);

    long code = 0;
    enum send_result result =
        transfer_perform(curl, attempt, &code) < 0 ? SEND_FAILED : result_of(code, attempt);
    if (status)
        *status = code;
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return result;
}
