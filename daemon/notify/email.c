/* email.c - the message as a plain-text mail, over SMTP. libcurl writes only the envelope. */
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "notify/transfer.h"
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { LINE_LENGTH = 76, ENCODED_WORD_LENGTH = 44 };

/* RFC 2047. A word may not end inside a character, and a line not pass 76 columns. */
static void add_encoded_words(struct text *mail, const char *value)
{
    text_add(mail, " =?UTF-8?Q?");
    size_t start = mail->length;
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        if (mail->length - start >= ENCODED_WORD_LENGTH && (*c & 0xc0) != 0x80) {
            text_add(mail, "?=\r\n =?UTF-8?Q?");
            start = mail->length;
        }
        if (*c == ' ')
            text_add(mail, "_");
        else
            text_printf(mail, *c < 0x80 && (isalnum(*c) || *c == '-') ? "%c" : "=%02X", *c);
    }
    text_add(mail, "?=");
}

/* Folds the line at its spaces. */
static void add_header(struct text *mail, const char *name, const char *value)
{
    size_t line_start = mail->length;
    text_printf(mail, "%s:", name);
    for (const char *word = value; *word;) {
        size_t length = strcspn(word, " ");
        if (word != value && length > 0 && mail->length - line_start + length >= LINE_LENGTH) {
            text_add(mail, "\r\n");
            line_start = mail->length;
        }
        text_printf(mail, " %.*s", (int)length, word);
        word += length + (word[length] == ' ');
    }
    text_add(mail, "\r\n");
}

static void add_subject(struct text *mail, const char *subject)
{
    /* Text that looks encoded must be, or a reader would decode it. */
    bool is_plain = !strstr(subject, "=?");
    for (const char *c = subject; *c; c++)
        is_plain &= !(*c & 0x80);
    if (is_plain) {
        add_header(mail, "Subject", subject);
        return;
    }
    text_add(mail, "Subject:");
    add_encoded_words(mail, subject);
    text_add(mail, "\r\n");
}

/* RFC 2045, which keeps lines short and lets UTF-8 through any relay. */
static void add_quoted_printable(struct text *mail, const char *body)
{
    size_t line_start = mail->length;
    for (const unsigned char *c = (const unsigned char *)body; *c; c++) {
        if (*c == '\n' || mail->length - line_start >= LINE_LENGTH - 3) {
            text_add(mail, *c == '\n' ? "\r\n" : "=\r\n");
            line_start = mail->length;
        }
        bool is_plain = *c == ' ' ? c[1] != '\n' : *c > ' ' && *c < 0x7f && *c != '=';
        if (*c != '\n')
            text_printf(mail, is_plain ? "%c" : "=%02X", *c);
    }
}

/* The time of confirmation tells apart the ids of two databases on one host. */
static const char *mail_id(const char *what, int64_t number, const struct told_incident *incident,
                           struct arena *arena)
{
    return arena_printf(arena, "<plumbline.%s.%" PRId64 ".%" PRId64 "@%s>", what, number,
                        incident->confirmed_us / SECOND_US, local_hostname(arena));
}

static void compose(struct text *mail, const struct attempt *attempt)
{
    struct arena *arena = attempt->arena;
    const struct message *message = attempt->message;
    const struct notice *lead = message_lead(message);
    const char *headline = message_headline(message, arena);
    char date[64];
    time_t now = attempt->now_us / SECOND_US;
    struct tm utc;
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&now, &utc));

    add_header(mail, "Date", date);
    add_header(mail, "From", attempt->channel->from);
    add_header(mail, "To", strings_join(&attempt->channel->recipients, ", ", arena));
    add_subject(mail, arena_printf(arena, "[plumbline] %s", headline));
    add_header(mail, "Message-ID", mail_id("event", lead->event_id, &lead->incident, arena));
    if (message->count == 1) /* so that an incident is one thread */
        add_header(mail, "References",
                   mail_id("incident", lead->incident.id, &lead->incident, arena));
    add_header(mail, "Auto-Submitted", "auto-generated");
    add_header(mail, "MIME-Version", "1.0");
    add_header(mail, "Content-Type", "text/plain; charset=UTF-8");
    add_header(mail, "Content-Transfer-Encoding", "quoted-printable");
    text_add(mail, "\r\n");
    add_quoted_printable(mail,
                         arena_printf(arena, "%s\n\n%s", headline, message_body(message, arena)));
}

static size_t read_mail(char *buffer, size_t size, size_t count, void *context)
{
    const char **unsent = context;
    size_t length = strnlen(*unsent, size * count);
    memcpy(buffer, *unsent, length);
    *unsent += length;
    return length;
}

/* One talk with the server. */
struct session {
    struct strings recipients;
    const char *unsent;
    int64_t deadline_mono_us;
    long status;
    size_t named;    /* how many recipients the server has heard of... */
    bool was_naming; /* ...and whether the talk ended there */
};

/* libcurl gives up at the first recipient that is refused, and only its trace tells which. */
static int follow_commands(CURL *curl, curl_infotype type, char *bytes, size_t size, void *context)
{
    (void)curl;
    struct session *session = context;
    if (type == CURLINFO_HEADER_OUT && size >= 4 && memcmp(bytes, "QUIT", 4) != 0) {
        session->was_naming = memcmp(bytes, "RCPT", 4) == 0;
        session->named += session->was_naming;
    }
    return 0;
}

static int talk(struct attempt *attempt, struct session *session)
{
    const struct channel *channel = attempt->channel;
    CURL *curl = transfer_create(attempt, attempt->target);
    if (!curl)
        return -1;
    struct curl_slist *recipients = NULL;
    for (size_t i = 0; i < session->recipients.count; i++)
        recipients = curl_slist_append(recipients, session->recipients.items[i]);
    long left_ms = (long)((session->deadline_mono_us - clock_mono_us()) / MILLISECOND_US);

    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, MAX(left_ms, 1L));
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, channel->from);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, read_mail);
    curl_easy_setopt(curl, CURLOPT_READDATA, &session->unsent);
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, follow_commands);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, session);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    if (channel->starttls)
        curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL);
    int result = transfer_perform(curl, attempt, &session->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(recipients);
    return result;
}

static struct strings all_but(const struct strings *list, size_t index, struct arena *arena)
{
    struct strings rest = { 0 };
    for (size_t i = 0; i < list->count; i++)
        if (i != index)
            strings_add(&rest, arena, list->items[i]);
    return rest;
}

/* An address that is refused for good must not keep the mail from the others. One that is only put
 * off, as by greylisting, is waited for. */
static enum send_result send_mail(struct attempt *attempt)
{
    struct arena *arena = attempt->arena;
    struct text text = { 0 };
    compose(&text, attempt);
    const char *mail = text_finish(&text, arena);
    int64_t deadline_mono_us = clock_mono_us() + attempt->channel->timeout_us;
    struct strings recipients = attempt->channel->recipients, refused = { 0 };
    for (;;) {
        struct session session = { recipients, mail, .deadline_mono_us = deadline_mono_us };
        if (talk(attempt, &session) == 0)
            break;
        /* A refusal that comes after the text is of the text, and an earlier one of the channel. */
        if (!session.was_naming || session.status < 400 || session.named > recipients.count)
            return session.status >= 500 && is_empty(session.unsent) ? SEND_REJECTED : SEND_FAILED;
        strings_add(
            &refused, arena,
            arena_printf(arena, "%s (%ld)", recipients.items[session.named - 1], session.status));
        recipients = all_but(&recipients, session.named - 1, arena);
        if (session.status < 500 || recipients.count == 0) {
            pl_error_set(&attempt->error, PL_TROUBLE, "the server refused mail to %s",
                         strings_join(&refused, ", ", arena));
            return SEND_FAILED;
        }
    }
    if (refused.count == 0)
        return SEND_DONE;
    pl_error_set(&attempt->error, PL_TROUBLE,
                 "the server refused mail to %s, and took it for the others",
                 strings_join(&refused, ", ", arena));
    return SEND_PARTLY;
}

const struct sender email_sender = { .send = send_mail };
