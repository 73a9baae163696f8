#include "http/request.h"
#include "base/log.h"
#include "base/memory.h"
#include "render/json.h"
#include <stdarg.h>

static const struct setting common_headers[] = {
    { "Content-Security-Policy", "default-src 'self'; img-src 'self' data:; object-src 'none'; "
                                 "base-uri 'none'; form-action 'self'; frame-ancestors 'none'" },
    { "X-Content-Type-Options", "nosniff" },
    { "Referrer-Policy", "no-referrer" },
    { "Cache-Control", "no-cache" },
};

const char *request_header(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

mhd_result respond(struct http_request *request, enum http_status status, const char *media_type,
                   struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < COUNT_OF(common_headers); i++)
        MHD_add_response_header(response, common_headers[i].name, common_headers[i].value);
    MHD_add_response_header(response, "Content-Type", media_type);
    if (status == HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"plumbline\"");
    mhd_result result = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

mhd_result respond_json_text(struct http_request *request, enum http_status status,
                             struct text *json)
{
    text_add(json, "\n");
    struct MHD_Response *response =
        MHD_create_response_from_buffer(json->length, json->data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        text_free(json);
    return respond(request, status, "application/json", response);
}

mhd_result respond_json(struct http_request *request, enum http_status status, json_t *value)
{
    struct text json = { 0 };
    text_add_json(&json, value);
    json_decref(value);
    return respond_json_text(request, status, &json);
}

mhd_result respond_error(struct http_request *request, enum http_status status, const char *format,
                         ...)
{
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    json_t *error = json_object();
    json_put(error, "error", json_text(sentence));
    return respond_json(request, status, error);
}

mhd_result respond_failure(struct http_request *request, const struct pl_error *err)
{
    static const enum http_status statuses[] = {
        [PL_TROUBLE] = HTTP_TROUBLE,
        [PL_BAD_INPUT] = HTTP_BAD_REQUEST,
        [PL_NOT_FOUND] = HTTP_NOT_FOUND,
    };
    if (err->kind == PL_TROUBLE)
        log_warning("cannot answer %s: %s", request->path, err->text);
    return respond_error(request, statuses[err->kind], "%s", err->text);
}
