/* access.c - who may ask what. A head node has many users, so loopback is no boundary. */
#include "base/hostlist.h"
#include "http/request.h"
#include "http/url.h"
#include "store/token.h"
#include <arpa/inet.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The file is read each time, so that a replaced token applies at once. */
static bool is_token(const struct http_request *request, enum token_kind kind, const char *offered)
{
    struct pl_error ignored;
    const char *token = token_read(request->config->state_dir, kind, request->arena, &ignored);
    return token && token_matches(token, offered);
}

enum rights request_rights(const struct http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *authorization = request_header(request, "Authorization");
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0) {
        const char *offered = trim(arena_strdup(request->arena, authorization + strlen(scheme)));
        if (is_token(request, TOKEN_FULL, offered))
            return MAY_CHANGE;
        if (is_token(request, TOKEN_READ_ONLY, offered))
            return MAY_READ;
    }
    enum read_token rule = request->config->http.token_for_reads;
    bool is_open = rule == READ_TOKEN_NEVER ||
                   (rule == READ_TOKEN_BEYOND_LOOPBACK && request->site->listener.is_loopback);
    return is_open ? MAY_READ_AS_ANYONE : MAY_NOTHING;
}

mhd_result respond_unauthorized(struct http_request *request)
{
    if (request->rights == MAY_READ)
        return respond_error(
            request, HTTP_FORBIDDEN,
            "this token can only read; `plumbline token` prints the one for changes");
    if (request_header(request, "Authorization"))
        return respond_error(request, HTTP_UNAUTHORIZED,
                             "the token is wrong; `plumbline token` prints the one in force");
    return respond_error(request, HTTP_UNAUTHORIZED,
                         "this needs the header 'Authorization: Bearer TOKEN'; "
                         "`plumbline token` prints the token");
}

struct header_search {
    const char *name;
    const char *last_value;
};

static mhd_result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                              const char *value)
{
    (void)kind;
    struct header_search *search = context;
    if (strcasecmp(name, search->name) == 0)
        search->last_value = value;
    return MHD_YES;
}

/* A proxy that adds its header, rather than set it, puts it after any that the client sent. */
const char *request_user(const struct http_request *request)
{
    struct header_search search = { .name = request->config->http.user_header };
    if (search.name && request->rights == MAY_CHANGE)
        MHD_get_connection_values(request->connection, MHD_HEADER_KIND, note_header, &search);
    return is_empty(search.last_value) ? NULL : search.last_value;
}

/* A proxy that signs people in adds the token to all that their browsers send, a form on another
 * site included. A browser sends JSON to another site only with its consent, which we never give.
 */
bool request_may_be_cross_site(const struct http_request *request)
{
    static const char json[] = "application/json";
    const char *type = request_header(request, "Content-Type");
    bool is_from_browser = request->config->http.user_header && request_header(request, "Origin");
    return is_from_browser && (!type || strncasecmp(type, json, strlen(json)) != 0);
}

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

/* A page on another site can point its own name at this host, and then read answers as if it had
 * served them (DNS rebinding). That takes a name, so addresses are always welcome. */
const char *request_foreign_host(const struct http_request *request)
{
    const struct http_config *http = &request->config->http;
    struct arena *arena = request->arena;
    const char *header = request_header(request, "Host");
    const char *host = header ? url_split(header, arena).host : "";
    if (is_empty(host) || is_address(host))
        return NULL;

    char full_name[HOSTLIST_MAX_NAME + 1] = "";
    gethostname(full_name, sizeof full_name - 1);
    struct strings ours = { 0 };
    strings_add(&ours, arena, "localhost");
    strings_add(&ours, arena, full_name);
    strings_add(&ours, arena, local_hostname(arena));
    strings_add(&ours, arena, request->site->listener.host);
    if (http->url)
        strings_add(&ours, arena, url_split(http->url, arena).host);
    for (size_t i = 0; i < http->hosts.count; i++)
        strings_add(&ours, arena, url_split(http->hosts.items[i], arena).host);

    for (size_t i = 0; i < ours.count; i++)
        if (strcasecmp(ours.items[i], host) == 0)
            return NULL;
    return host;
}
