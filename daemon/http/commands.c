/* commands.c - the table of commands, as routes. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "http/request.h"
#include "render/json.h"
#include <netdb.h>
#include <string.h>

enum { STREAM_BLOCK_BYTES = 64 << 10, MAX_WHO_BYTES = 64 };

/* A command with its arguments. */
struct command_request {
    struct http_request *request;
    const struct command *command;
    json_t *args;
    const char *who;
    int64_t deadline_mono_us;
    bool has_bad_text;
};

static const char *replace_all(const char *text, char from, char to, struct arena *arena)
{
    char *copy = arena_strdup(arena, text);
    for (char *c = copy; (c = strchr(c, from)); c++)
        *c = to;
    return copy;
}

/* ---- Arguments */

/* A parameter without a value is a flag. */
static mhd_result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                const char *text)
{
    (void)kind;
    struct command_request *invocation = context;
    if (is_empty(name))
        return MHD_YES;
    if (args_add(invocation->args, name, json_string(text ? text : "true")) < 0)
        invocation->has_bad_text = true;
    return MHD_YES;
}

static int read_arguments(struct command_request *invocation, struct pl_error *err)
{
    const struct http_request *request = invocation->request;
    json_error_t fault = { 0 };
    invocation->args =
        request->is_post && request->body.length
            ? json_loadb(request->body.data, request->body.length, JSON_REJECT_DUPLICATES, &fault)
            : json_object();
    if (!invocation->args)
        return pl_refuse(err, "the body is not JSON: %s, at line %d, column %d", fault.text,
                         fault.line, fault.column);
    if (!json_is_object(invocation->args))
        return pl_refuse(err, "the body must be a JSON object");
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter,
                              invocation);
    return invocation->has_bad_text ? pl_refuse(err, "the query is not valid UTF-8") : 0;
}

/* The token proves no name, so the address is recorded beside one that is only claimed. */
static const char *who_acts(const struct http_request *request, const char *claimed)
{
    const char *user = request_user(request);
    if (user)
        return arena_strndup(request->arena, user, strnlen(user, MAX_WHO_BYTES));

    const struct sockaddr *client =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    socklen_t length =
        client->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    char address[NI_MAXHOST] = "an unknown address";
    getnameinfo(client, length, address, sizeof address, NULL, 0, NI_NUMERICHOST);

    return arena_printf(request->arena, "%.*s (HTTP from %s)", MAX_WHO_BYTES,
                        is_empty(claimed) ? "token" : claimed, address);
}

/* ---- Running */

static int invoke(const struct command_request *invocation, struct reply *reply,
                  struct pl_error *err)
{
    const struct http_request *request = invocation->request;
    struct readers *readers = request->site->readers;
    struct call call = {
        .door = DOOR_HTTP,
        .store = request->is_post ? store_open(request->config->state_dir, STORE_WRITE, err)
                                  : readers_borrow(readers, invocation->deadline_mono_us, err),
        .config = request->config,
        .now_us = clock_unix_us(),
        .who = invocation->who,
        .is_guest = request->rights < MAY_CHANGE,
        .arena = request->arena,
    };
    if (!call.store)
        return -1;
    int result = api_invoke(invocation->command, &call, invocation->args, reply, err);
    if (request->is_post) {
        store_close(call.store);
        cache_forget(request->site->cache);
    } else {
        readers_return(readers, call.store);
    }
    return result;
}

static int make_answer(void *context, struct text *answer, struct pl_error *err)
{
    struct reply reply = { 0 };
    int result = invoke(context, &reply, err);
    if (result == 0 && reply.answer)
        text_add_json(answer, reply.answer);
    else if (result == 0)
        text_append(answer, reply.json.data, reply.json.length);
    reply_free(&reply);
    return result;
}

static int recall_answer(struct command_request *invocation, struct text *answer,
                         struct pl_error *err)
{
    struct text key = { 0 };
    text_printf(&key, "%d %s", invocation->request->rights == MAY_CHANGE,
                invocation->command->name);
    text_add_json(&key, invocation->args);
    int result = cache_answer(invocation->request->site->cache, key.data, make_answer, invocation,
                              answer, err);
    text_free(&key);
    return result;
}

/* ---- Streams */

/* A reader is held for one piece, never while a slow client downloads it. */
static int next_piece(struct http_request *request, struct pl_error *err)
{
    struct readers *readers = request->site->readers;
    struct store *store =
        readers_borrow(readers, clock_mono_us() + request->config->http.query_timeout_us, err);
    if (!store)
        return -1;
    text_clear(&request->piece);
    request->piece_sent = 0;
    struct stream *stream = request->reply.stream;
    int more = stream->next(stream, store, &request->piece, err);
    readers_return(readers, store);
    request->is_last_piece = more == 0;
    return more < 0 ? -1 : 0;
}

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct http_request *request = context;
    while (request->piece_sent == request->piece.length) {
        struct pl_error err;
        if (request->is_last_piece)
            return (ssize_t)MHD_CONTENT_READER_END_OF_STREAM;
        if (next_piece(request, &err) < 0) {
            log_warning("cannot finish %s: %s", request->path, err.text);
            return (ssize_t)MHD_CONTENT_READER_END_WITH_ERROR;
        }
    }
    size = MIN(size, request->piece.length - request->piece_sent);
    memcpy(buffer, request->piece.data + request->piece_sent, size);
    request->piece_sent += size;
    return (ssize_t)size;
}

/* ---- Routes */

static mhd_result respond_to_failure(const struct command_request *invocation,
                                     const struct pl_error *err)
{
    struct http_request *request = invocation->request;
    if (request->is_post || clock_mono_us() < invocation->deadline_mono_us)
        return respond_failure(request, err);
    return respond_error(request, HTTP_BUSY,
                         "there was no answer within %s (http.query_timeout); "
                         "ask for less, or use the command line",
                         duration_label(request->config->http.query_timeout_us).text);
}

static mhd_result respond_with_answer(struct command_request *invocation)
{
    struct http_request *request = invocation->request;
    struct pl_error err;
    if (invocation->command->open_stream) {
        if (invoke(invocation, &request->reply, &err) < 0 || next_piece(request, &err) < 0)
            return respond_to_failure(invocation, &err);
        return respond(request, HTTP_OK, request->reply.stream->media_type,
                       MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES,
                                                         read_stream, request, NULL));
    }
    struct text answer = { 0 };
    if ((request->is_post ? make_answer(invocation, &answer, &err)
                          : recall_answer(invocation, &answer, &err)) < 0) {
        text_free(&answer);
        return respond_to_failure(invocation, &err);
    }
    return respond_json_text(request, HTTP_OK, &answer);
}

mhd_result serve_command(struct http_request *request, const char *name)
{
    const struct command *command = api_find(replace_all(name, '/', ' ', request->arena));
    if (!command || !(command->flags & (COMMAND_GET | COMMAND_POST)))
        return respond_error(request, HTTP_NOT_FOUND, "there is no route %s; /api/v1/ lists them",
                             request->path);
    if (!(command->flags & (request->is_post ? COMMAND_POST : COMMAND_GET)))
        return respond_error(request, HTTP_WRONG_METHOD, "%s takes %s", request->path,
                             request->is_post ? "GET" : "POST");
    if (request->rights < (request->is_post ? MAY_CHANGE : MAY_READ_AS_ANYONE))
        return respond_unauthorized(request);
    if (request->is_post && request_may_be_cross_site(request))
        return respond_error(request, HTTP_FORBIDDEN,
                             "a change from a browser needs 'Content-Type: application/json'");

    struct command_request invocation = {
        .request = request,
        .command = command,
        .who = "",
        .deadline_mono_us = clock_mono_us() + request->config->http.query_timeout_us,
    };
    struct pl_error err;
    mhd_result result;
    if (read_arguments(&invocation, &err) < 0) {
        result = respond_failure(request, &err);
    } else {
        if (request->is_post) {
            const char *who = who_acts(request, json_get_text(invocation.args, "who"));
            invocation.who = printable(who, false, request->arena);
            json_object_del(invocation.args, "who");
        }
        result = respond_with_answer(&invocation);
    }
    json_decref(invocation.args);
    return result;
}

mhd_result serve_command_list(struct http_request *request)
{
    json_t *answer = json_object();
    json_put(answer, "user", json_text(request_user(request)));
    json_put(answer, "may_change", json_boolean(request->rights == MAY_CHANGE));
    json_t *routes = json_put_array(answer, "routes");
    for (const struct command *const *command = api_commands; *command; command++) {
        if (!((*command)->flags & (COMMAND_GET | COMMAND_POST)))
            continue;
        json_t *route = json_object();
        json_push(routes, route);
        json_put(route, "name", json_text(replace_all((*command)->name, ' ', '/', request->arena)));
        json_put(route, "method", json_string((*command)->flags & COMMAND_POST ? "POST" : "GET"));
        json_put(route, "summary", json_text((*command)->summary));
        json_t *parameters = json_put_object(route, "parameters");
        const struct param *param;
        for (size_t i = 0; (param = api_param_at(*command, i)); i++)
            if (!(param->flags & PARAM_LOCAL))
                json_put(parameters, param->name, json_text(param->help));
    }
    return respond_json(request, HTTP_OK, answer);
}
