/* assets.c - the dashboard's files, from inside the program. */
#include "base/embedded.h"
#include "base/hash.h"
#include "base/memory.h"
#include "http/request.h"
#include <inttypes.h>

static const struct setting media_types[] = {
    { ".html", "text/html; charset=utf-8" }, { ".js", "text/javascript; charset=utf-8" },
    { ".css", "text/css; charset=utf-8" },   { ".svg", "image/svg+xml" },
    { ".json", "application/json" },         { ".png", "image/png" },
};

static const char *media_type_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(media_types); i++)
        if (ends_with(path, media_types[i].name))
            return media_types[i].value;
    return "text/plain; charset=utf-8";
}

/* FNV-1a of the content. */
static const char *entity_tag(const struct embedded_file *file, struct arena *arena)
{
    uint64_t hash = hash_add(HASH_START, file->data, file->size);
    return arena_printf(arena, "\"%016" PRIx64 "\"", hash);
}

mhd_result serve_asset(struct http_request *request)
{
    const char *path = same(request->path, "/") ? "/index.html" : request->path;
    const struct embedded_file *file = embedded_find(arena_printf(request->arena, "web%s", path));
    if (!file)
        return respond_error(request, HTTP_NOT_FOUND, "there is nothing at %s", request->path);

    const char *tag = entity_tag(file, request->arena);
    bool is_known = same(request_header(request, "If-None-Match"), tag);
    struct MHD_Response *response = MHD_create_response_from_buffer(
        is_known ? 0 : file->size, (void *)file->data, MHD_RESPMEM_PERSISTENT);
    if (response)
        MHD_add_response_header(response, "ETag", tag);
    return respond(request, is_known ? HTTP_NOT_MODIFIED : HTTP_OK, media_type_of(path), response);
}
