/* http.c - the section `http`. */
#include "config/fields.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int read_url(struct reader *reader, struct value *value, void *target)
{
    if (read_text(reader, value, target) < 0)
        return -1;
    if ((!starts_with(value->text, "http://") && !starts_with(value->text, "https://")) ||
        strpbrk(value->text, " \t\r\n?#"))
        return value_refuse(reader->err, value,
                            "give the dashboard's address, such as https://example.org/plumbline/");
    return 0;
}

static int read_listen(struct reader *reader, struct value *value, void *target)
{
    if (read_text(reader, value, target) < 0)
        return -1;
    const char *colon = strrchr(value->text, ':');
    char *end;
    if (colon && colon > value->text && isdigit((unsigned char)colon[1]) &&
        strtol(colon + 1, &end, 10) <= UINT16_MAX && !end[strspn(end, "/")])
        return 0;
    return value_refuse(reader->err, value, "give HOST:PORT, such as 127.0.0.1:7380");
}

static int read_token_rule(struct reader *reader, struct value *value, void *target)
{
    bool is_needed;
    if (read_flag(reader, value, &is_needed) < 0)
        return -1;
    *(enum read_token *)target = is_needed ? READ_TOKEN_ALWAYS : READ_TOKEN_NEVER;
    return 0;
}

static int read_header_name(struct reader *reader, struct value *value, void *target)
{
    if (read_text(reader, value, target) < 0)
        return -1;
    const char *end = value->text;
    while (isalnum((unsigned char)*end) || *end == '-' || *end == '_')
        end++;
    if (*end || end == value->text)
        return value_refuse(reader->err, value, "give a header's name, such as X-Remote-User");
    if (strcasecmp(value->text, "Authorization") == 0)
        return value_refuse(reader->err, value, "that header carries the token");
    return 0;
}

static const struct field http_fields[] = {
    FIELD(struct http_config, "listen", listen, read_listen),
    FIELD(struct http_config, "url", url, read_url),
    FIELD(struct http_config, "hosts", hosts, read_names),
    FIELD(struct http_config, "token_for_reads", token_for_reads, read_token_rule),
    FIELD(struct http_config, "user_header", user_header, read_header_name),
    FIELD(struct http_config, "tls_certificate", tls_certificate, read_path),
    FIELD(struct http_config, "tls_key", tls_key, read_path),
    FIELD(struct http_config, "query_timeout", query_timeout_us, read_duration),
    { 0 },
};

int read_http(struct reader *reader, struct value *value, void *target)
{
    struct http_config *http = &((struct config *)target)->http;
    if (read_fields(reader, value, http_fields, http) < 0)
        return -1;
    if (!http->tls_certificate != !http->tls_key)
        return value_refuse(reader->err, value, "tls_certificate and tls_key go together");
    return 0;
}
