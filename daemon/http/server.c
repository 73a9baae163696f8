#include "http/server.h"
#include "base/file.h"
#include "base/log.h"
#include "base/memory.h"
#include "http/clients.h"
#include "http/request.h"
#include "http/url.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_BODY_BYTES = 1 << 20,
    MAX_HEADER_BYTES = 128 << 10, /* room for a hostlist of thousands of scattered nodes */
    MAX_PEM_BYTES = 1 << 20,
    THREAD_STACK_BYTES = 1 << 20,
    SILENCE_TIMEOUT_S = 30,
};

#define API_ROOT "/api/v1/"

struct http_server {
    struct arena *arena;
    struct live_config *config;
    struct site site;
    struct clients *clients;
    struct MHD_Daemon *daemon;
    const char *url;
};

/* ---- Routes */

/* The page's links are relative, so its own address must end in a slash. */
static mhd_result redirect_to_folder(struct http_request *request, const char *prefix)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(0, "", MHD_RESPMEM_PERSISTENT);
    if (response)
        MHD_add_response_header(response, "Location", arena_printf(request->arena, "%s/", prefix));
    return respond(request, HTTP_MOVED, "text/plain", response);
}

static mhd_result route(struct http_request *request, const char *method)
{
    const char *host = request_foreign_host(request);
    if (host)
        return respond_error(request, HTTP_FORBIDDEN,
                             "this server does not answer to the name %s; add it to http.hosts",
                             host);
    if (!request->is_post && !same(method, "GET") && !same(method, "HEAD"))
        return respond_error(request, HTTP_WRONG_METHOD, "only GET, HEAD and POST are served");

    /* Some proxies strip the prefix, and some pass it on. */
    const char *url = request->config->http.url;
    const char *prefix = url ? url_split(url, request->arena).path : "";
    if (!is_empty(prefix) && same(request->path, prefix))
        return redirect_to_folder(request, prefix);
    if (starts_with(request->path, prefix) && request->path[strlen(prefix)] == '/')
        request->path += strlen(prefix);

    if (starts_with(request->path, API_ROOT) && !same(request->path, API_ROOT))
        return serve_command(request, request->path + strlen(API_ROOT));
    if (request->is_post)
        return respond_error(request, HTTP_WRONG_METHOD, "%s takes GET", request->path);
    if (same(request->path, API_ROOT))
        return serve_command_list(request);
    if (same(request->path, "/metrics"))
        return serve_command(request, "metrics");
    if (same(request->path, "/healthz"))
        return serve_health(request);
    return serve_asset(request);
}

/* ---- The life of a request */

static struct client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static struct http_request *begin_request(struct http_server *server,
                                          struct MHD_Connection *connection, const char *path,
                                          const char *method)
{
    struct arena *arena = arena_create();
    struct http_request *request = arena_new(arena, struct http_request, 1);
    *request = (struct http_request){
        .site = &server->site,
        .connection = connection,
        .config = live_config_hold(server->config),
        .arena = arena,
        .path = arena_strdup(arena, path),
        .is_post = same(method, "POST"),
    };
    request->rights = request_rights(request);
    return request;
}

static mhd_result refuse_body(struct http_request *request)
{
    return respond_error(request, HTTP_TOO_LARGE, "the body is over %d MiB", MAX_BODY_BYTES >> 20);
}

/* Called with the headers, then with each piece of the body, then once more for the answer. */
static mhd_result on_request(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *upload,
                             size_t *upload_size, void **state)
{
    (void)version;
    struct http_server *server = context;
    struct http_request *request = *state;
    if (!request) {
        *state = request = begin_request(server, connection, path, method);
        const char *length = request_header(request, "Content-Length");
        return length && strtoull(length, NULL, 10) > MAX_BODY_BYTES ? refuse_body(request)
                                                                     : MHD_YES;
    }
    if (*upload_size > 0) {
        request->body_bytes += *upload_size;
        if (request->rights == MAY_CHANGE && request->body_bytes <= MAX_BODY_BYTES)
            text_append(&request->body, upload, *upload_size);
        *upload_size = 0;
        /* No answer can be given before the body ends, so one that will not end is hung up on. */
        return request->body_bytes > 8 * (size_t)MAX_BODY_BYTES ? MHD_NO : MHD_YES;
    }
    clients_await(server->clients, client_of(connection), false);
    return request->body_bytes > MAX_BODY_BYTES ? refuse_body(request) : route(request, method);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why)
{
    (void)why;
    struct http_server *server = context;
    struct http_request *request = *state;
    if (!request)
        return;
    *state = NULL;
    reply_free(&request->reply);
    text_free(&request->piece);
    text_free(&request->body);
    live_config_release(server->config, request->config);
    arena_destroy(request->arena);
    clients_await(server->clients, client_of(connection), true);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode what)
{
    struct http_server *server = context;
    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *client = clients_add(server->clients, fd);
    } else {
        clients_remove(server->clients, *client);
    }
}

/* %00 would silently end a value, so it becomes a byte that is refused as no UTF-8. */
static size_t on_escaped_text(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    size_t length = MHD_http_unescape(text);
    for (char *nul; (nul = memchr(text, '\0', length));)
        *nul = '\xff';
    return length;
}

/* ---- The server */

static char *read_pem(const char *path, struct arena *arena, struct pl_error *err)
{
    struct text pem = { 0 };
    int result = file_read(path, MAX_PEM_BYTES, &pem, err);
    char *content = text_finish(&pem, arena);
    return result < 0 ? NULL : content;
}

static int start_daemon(struct http_server *server, const struct http_config *http,
                        struct pl_error *err)
{
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC;
    struct MHD_OptionItem tls[3] = { { MHD_OPTION_END, 0, NULL } };
    if (http->tls_certificate) {
        if (MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
            return pl_fail(err, "http.tls_certificate is set, but libmicrohttpd has no TLS here");
        char *certificate = read_pem(http->tls_certificate, server->arena, err);
        char *key = certificate ? read_pem(http->tls_key, server->arena, err) : NULL;
        if (!key)
            return -1;
        flags |= MHD_USE_TLS;
        tls[0] = (struct MHD_OptionItem){ MHD_OPTION_HTTPS_MEM_CERT, 0, certificate };
        tls[1] = (struct MHD_OptionItem){ MHD_OPTION_HTTPS_MEM_KEY, 0, key };
    }
    /* There is no limit for each address, because behind a proxy or on a head node all clients have
     * the same one. clients.h keeps room for newcomers instead. */
    /* clang-format off */
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, server->site.listener.fd,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_UNESCAPE_CALLBACK, on_escaped_text, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CLIENTS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENCE_TIMEOUT_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEADER_BYTES,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)THREAD_STACK_BYTES,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon)
        return 0;
    if (http->tls_certificate)
        return pl_fail(err, "cannot serve TLS: %s and %s must be a certificate and its key, in PEM",
                       http->tls_certificate, http->tls_key);
    return pl_fail_errno(err, "cannot start the HTTP server");
}

static int open_server(struct http_server *server, const char *listen, const struct config *config,
                       struct pl_error *err)
{
    struct site *site = &server->site;
    site->database_is_writable = true;
    site->readers = readers_create(config->state_dir);
    site->cache = cache_create(config->state_dir, err);
    if (!site->cache || listener_open(listen, server->arena, &site->listener, err) < 0)
        return -1;
    bool is_ipv6 = strchr(site->listener.host, ':');
    server->url = arena_printf(server->arena, "%s://%s%s%s:%d/",
                               config->http.tls_certificate ? "https" : "http", is_ipv6 ? "[" : "",
                               site->listener.host, is_ipv6 ? "]" : "", site->listener.port);
    return start_daemon(server, &config->http, err);
}

struct http_server *http_server_start(const char *listen, struct live_config *config,
                                      struct pl_error *err)
{
    struct arena *arena = arena_create();
    struct http_server *server = arena_new(arena, struct http_server, 1);
    server->arena = arena;
    server->config = config;
    server->clients = clients_create();
    server->site.listener.fd = -1;

    const struct config *first = live_config_hold(config);
    int result = open_server(server, listen, first, err);
    live_config_release(config, first);
    if (result < 0) {
        http_server_stop(server);
        return NULL;
    }
    return server;
}

void http_server_stop(struct http_server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon); /* which closes the socket */
    else if (server->site.listener.fd >= 0)
        close(server->site.listener.fd);
    cache_destroy(server->site.cache);
    readers_destroy(server->site.readers);
    clients_destroy(server->clients);
    arena_destroy(server->arena);
}

const char *http_server_url(const struct http_server *server)
{
    return server->url;
}

void http_server_tick(struct http_server *server, bool database_is_writable)
{
    server->site.database_is_writable = database_is_writable;
    clients_expire(server->clients);
    cache_trim(server->site.cache);
}
