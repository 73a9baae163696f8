/* request.h - one request, and the ways of answering it. For the files of http/ alone. */
#pragma once
#include "api/api.h"
#include "http/cache.h"
#include "http/listener.h"
#include "http/readers.h"
#include <microhttpd.h>

#if MHD_VERSION >= 0x00097002
typedef enum MHD_Result mhd_result;
#else
typedef int mhd_result;
#endif

/* By number, because libmicrohttpd's names for them change between versions. */
enum http_status {
    HTTP_OK = 200,
    HTTP_MOVED = 301,
    HTTP_NOT_MODIFIED = 304,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_TROUBLE = 500,
    HTTP_BUSY = 503,
};

/* What all requests share. */
struct site {
    struct listener listener;
    struct readers *readers;
    struct cache *cache;
    _Atomic bool database_is_writable;
};

enum rights {
    MAY_NOTHING,
    MAY_READ_AS_ANYONE, /* without a token, where reads need none */
    MAY_READ,
    MAY_CHANGE,
};

struct http_request {
    struct site *site;
    struct MHD_Connection *connection;
    const struct config *config;
    struct arena *arena;
    const char *path; /* without the prefix of http.url */
    bool is_post;
    enum rights rights;
    struct text body; /* kept only under MAY_CHANGE */
    size_t body_bytes;

    struct reply reply; /* this and the rest are for an answer that is streamed */
    struct text piece;
    size_t piece_sent;
    bool is_last_piece;
};

const char *request_header(const struct http_request *request, const char *name); /* or NULL */

/* Adds the headers that every answer has, queues the response and releases it. */
mhd_result respond(struct http_request *request, enum http_status status, const char *media_type,
                   struct MHD_Response *response);
/* Takes over the text. */
mhd_result respond_json_text(struct http_request *request, enum http_status status,
                             struct text *json);
/* Takes over the value. */
mhd_result respond_json(struct http_request *request, enum http_status status, json_t *value);
mhd_result respond_error(struct http_request *request, enum http_status status, const char *format,
                         ...) PL_PRINTF(3);
/* With the status that fits the error's kind. */
mhd_result respond_failure(struct http_request *request, const struct pl_error *err);

/* access.c */
enum rights request_rights(const struct http_request *request);
/* Whom a proxy that holds the token has signed in, or NULL. */
const char *request_user(const struct http_request *request);
bool request_may_be_cross_site(const struct http_request *request);
/* NULL if the Host header is one of ours, else the name in it. */
const char *request_foreign_host(const struct http_request *request);
mhd_result respond_unauthorized(struct http_request *request);

/* The routes: commands.c, assets.c and healthz.c. */
mhd_result serve_command(struct http_request *request, const char *name);
mhd_result serve_command_list(struct http_request *request);
mhd_result serve_asset(struct http_request *request);
mhd_result serve_health(struct http_request *request);
